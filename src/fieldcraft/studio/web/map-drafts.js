/** The unsaved edits of each map. The server applies them afresh to every request that names the map. */

import { ask } from "./api.js";
import { Keeping } from "./keeping.js";

/**
 * @typedef {object} Draft
 * @property {import("./types.js").Edit[]} edits
 * @property {import("./types.js").Edit[]} undone
 * @property {string | null} stamp Of the file that the edits began from, if it can be written in place.
 */

export class MapDrafts {
  #keeping;
  /** @type {Map<string, Draft>} */
  #drafts;

  /** @param {string} folder */
  constructor(folder) {
    this.#keeping = new Keeping(folder, "map");
    this.#drafts = new Map(this.#keeping.entries());
  }

  /**
   * @param {string} name
   * @returns {Draft}
   */
  get(name) {
    return this.#drafts.get(name) ?? { edits: [], undone: [], stamp: null };
  }

  /** @param {string} name */
  isUnsaved = (name) => this.get(name).edits.length > 0;

  unsaved() {
    return [...this.#drafts.keys()].filter(this.isUnsaved);
  }

  /**
   * Note which version is on disk, unless edits have already begun from one.
   * @param {string} name
   */
  async open(name) {
    if (this.isUnsaved(name)) return;
    const stamp = await ask("map/open", { name });
    if (!this.isUnsaved(name)) this.#drafts.set(name, { ...this.get(name), stamp });
  }

  /**
   * @param {string} name
   * @param {Partial<Draft>} change
   */
  update(name, change) {
    this.#drafts.set(name, { ...this.get(name), ...change });
    this.#keeping.keep(name, this.isUnsaved(name) ? this.get(name) : null);
  }

  /** @param {string} name */
  undo(name) {
    const { edits, undone } = this.get(name);
    this.update(name, { edits: edits.slice(0, -1), undone: [...undone, ...edits.slice(-1)] });
  }

  /** @param {string} name */
  redo(name) {
    const { edits, undone } = this.get(name);
    this.update(name, { edits: [...edits, ...undone.slice(-1)], undone: undone.slice(0, -1) });
  }

  /**
   * Write a map to its own file, or as a new one.
   * @param {string} name
   * @param {string} target
   */
  async save(name, target) {
    const { edits, stamp: known } = this.get(name);
    const stamp = await ask("map/save", {
      name: target,
      map: { name, edits },
      stamp: target === name ? known : null,
    });
    const drawnSince = this.get(name).edits.slice(edits.length);
    this.update(name, { edits: [], undone: [] });
    this.update(target, { edits: drawnSince, undone: [], stamp });
  }
}
