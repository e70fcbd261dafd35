// Unsaved edits to maps.

/** @import { Edit } from "./types.js" */
import { post } from "../api.js";
import { BrowserStore } from "../browser-store.js";

/**
 * @typedef {object} MapDraft
 * @property {Edit[]} edits
 * @property {Edit[]} undone
 * @property {string | null} stamp The hash of the map's file, if the studio may write over that file.
 */

/** The unsaved edits of each map. The server applies them afresh in every request that names the map. */
export class MapDrafts {
  #store;
  /** @type {Map<string, MapDraft>} */
  #drafts;

  constructor(/** @type {string} */ folder) {
    this.#store = new BrowserStore(folder, "map");
    this.#drafts = new Map(this.#store.entries());
  }

  /** @returns {MapDraft} */
  get(/** @type {string} */ name) {
    return this.#drafts.get(name) ?? { edits: [], undone: [], stamp: null };
  }

  /** A map with its edits, as a request names it. It is different whenever the map is. */
  request(/** @type {string} */ name) {
    return { name, edits: this.get(name).edits };
  }

  /** @param {string} name */
  isUnsaved = (name) => this.get(name).edits.length > 0;

  unsaved() {
    return [...this.#drafts.keys()].filter(this.isUnsaved);
  }

  /** Note the stamp of the file on disk, unless the map already has edits. */
  async open(/** @type {string} */ name) {
    if (this.isUnsaved(name)) return;
    const stamp = await post("map/open", { name });
    if (!this.isUnsaved(name)) this.#drafts.set(name, { ...this.get(name), stamp });
  }

  update(/** @type {string} */ name, /** @type {Partial<MapDraft>} */ change) {
    this.#drafts.set(name, { ...this.get(name), ...change });
    this.#store.write(name, this.isUnsaved(name) ? this.get(name) : null);
  }

  undo(/** @type {string} */ name) {
    const { edits, undone } = this.get(name);
    this.update(name, { edits: edits.slice(0, -1), undone: [...undone, ...edits.slice(-1)] });
  }

  redo(/** @type {string} */ name) {
    const { edits, undone } = this.get(name);
    this.update(name, { edits: [...edits, ...undone.slice(-1)], undone: undone.slice(0, -1) });
  }

  /** Save a map to the file `target`, which is its own file or a new one. */
  async save(/** @type {string} */ name, /** @type {string} */ target) {
    const { edits, stamp: known } = this.get(name);
    const stamp = await post("map/save", {
      name: target,
      map: { name, edits },
      stamp: target === name ? known : null,
    });
    const drawnSince = this.get(name).edits.slice(edits.length);
    this.update(name, { edits: [], undone: [] });
    this.update(target, { edits: drawnSince, undone: [], stamp });
  }
}
