// Unsaved edits to bots. A stamp is the hash of a file, by which the server refuses to overwrite
// a version that the page has not seen.

/** @import { BotFile } from "../types.js" */
import { post } from "../api.js";
import { BrowserStore } from "../browser-store.js";

/**
 * @typedef {object} BotDraft
 * @property {string} text
 * @property {string} saved The text on disk that the edits began from.
 * @property {string | null} stamp The hash of the saved text; null for a bundled bot, which is never written.
 * @property {string} [earlier] The text before the last save.
 */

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
