// Unsaved edits to bots and maps. A stamp is the hash of a file, by which the server refuses to overwrite
// a version that the page has not seen.

/** @import { BotFile, Edit } from "./types.js" */
import { post } from "./api.js";

/**
 * @typedef {object} BotDraft
 * @property {string} text
 * @property {string} saved The text on disk that the edits began from.
 * @property {string | null} stamp The hash of the saved text; null for a bundled bot, which is never written.
 * @property {string} [earlier] The text before the last save.
 *
 * @typedef {object} MapDraft
 * @property {Edit[]} edits
 * @property {Edit[]} undone
 * @property {string | null} stamp The hash of the map's file, if the studio may write over that file.
 */

/** A part of localStorage, so that unsaved edits outlive a closed tab or a stopped studio. */
export class BrowserStore {
  #prefix;

  constructor(/** @type {string[]} */ ...scope) {
    this.#prefix = ["fieldcraft", ...scope, ""].join("\n");
  }

  /** @returns {[string, any][]} */
  entries() {
    try {
      return Object.entries(localStorage)
        .filter(([key]) => key.startsWith(this.#prefix))
        .map(([key, text]) => [key.slice(this.#prefix.length), JSON.parse(text)]);
    } catch {
      return [];
    }
  }

  /** Store a value under a name, or with null remove it. */
  write(/** @type {string} */ name, /** @type {object | null} */ value) {
    try {
      if (value) localStorage.setItem(this.#prefix + name, JSON.stringify(value));
      else localStorage.removeItem(this.#prefix + name);
    } catch {
      // Storage is full or forbidden. The page still warns before it is left with unsaved edits.
    }
  }
}

/** The text of every bot that has been opened, by name. Switching bot or game discards nothing. */
export class BotDrafts {
  #store;
  /** @type {Map<string, BotDraft>} */
  #drafts;

  constructor(/** @type {string} */ folder) {
    this.#store = new BrowserStore(folder, "bot");
    this.#drafts = new Map(this.#store.entries());
  }

  get(/** @type {string} */ name) {
    return this.#drafts.get(name);
  }

  /** @param {string} name */
  isUnsaved = (name) => this.get(name)?.text !== this.get(name)?.saved;

  /** The texts as they stand, by name. */
  texts() {
    return new Map([...this.#drafts].map(([name, draft]) => [name, draft.text]));
  }

  /** The texts that have unsaved edits, by name. */
  unsaved() {
    return Object.fromEntries([...this.texts()].filter(([name]) => this.isUnsaved(name)));
  }

  async open(/** @type {string} */ name) {
    if (this.get(name)) return;
    const { text, stamp } = await post("bot/open", { name });
    if (!this.get(name)) this.#set(name, { text, saved: text, stamp });
  }

  edit(/** @type {string} */ name, /** @type {string} */ text) {
    const draft = this.get(name);
    if (draft) this.#set(name, { ...draft, text });
  }

  discard(/** @type {string} */ name) {
    this.#drafts.delete(name);
    this.#store.write(name, null);
  }

  /** Save a draft to the file `target`. If that is a new file, the draft moves to the new name. */
  async save(/** @type {string} */ name, /** @type {string} */ target) {
    const draft = this.get(name);
    if (!draft) return;
    const { text, saved } = draft;
    const stamp = await post("bot/save", { name: target, text, stamp: target === name ? draft.stamp : null });
    const typedSince = this.get(name)?.text ?? text;
    this.discard(name);
    this.#set(target, {
      text: typedSince,
      saved: text,
      stamp,
      earlier: text === saved ? draft.earlier : saved,
    });
  }

  /**
   * Reload each open bot that another program has changed, unless it has unsaved edits.
   * @param {BotFile[]} files
   * @param {() => void} onChange Called at once, so that the user cannot go on typing in the older text.
   */
  async reloadChanged(files, onChange) {
    for (const { name, stamp: onDisk } of files) {
      const draft = this.get(name);
      if (!draft || !onDisk || draft.stamp === onDisk || this.isUnsaved(name)) continue;
      const { text, stamp } = await post("bot/open", { name });
      if (this.get(name) !== draft || stamp === draft.stamp) continue;
      this.#set(name, { text, saved: text, stamp, earlier: draft.saved });
      onChange();
    }
  }

  #set(/** @type {string} */ name, /** @type {BotDraft} */ draft) {
    const wasUnsaved = this.isUnsaved(name);
    this.#drafts.set(name, draft);
    // Merely opening a bot must not wipe what another tab keeps of it.
    if (this.isUnsaved(name) || wasUnsaved) this.#store.write(name, this.isUnsaved(name) ? draft : null);
  }
}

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
