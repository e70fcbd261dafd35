/** The text of every bot that has been opened. Turning to another bot or game discards nothing. */

import { ask } from "./api.js";
import { Keeping } from "./keeping.js";

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {string} saved The text on disk that the edits began from.
 * @property {string | null} stamp Of that; null for a bundled bot, which is never written.
 * @property {string} [earlier] The text before the last save.
 */

export class BotDrafts {
  #keeping;
  /** @type {Map<string, Draft>} */
  #drafts;

  /** @param {string} folder */
  constructor(folder) {
    this.#keeping = new Keeping(folder, "bot");
    this.#drafts = new Map(this.#keeping.entries());
  }

  /** @param {string} name */
  get(name) {
    return this.#drafts.get(name);
  }

  /** @param {string} name */
  isUnsaved = (name) => this.get(name)?.text !== this.get(name)?.saved;

  /** The texts as they stand, by name. */
  texts() {
    return new Map([...this.#drafts].map(([name, draft]) => [name, draft.text]));
  }

  /** Those of them that are unsaved. */
  unsaved() {
    return Object.fromEntries([...this.texts()].filter(([name]) => this.isUnsaved(name)));
  }

  /** @param {string} name */
  async open(name) {
    if (this.get(name)) return;
    const { text, stamp } = await ask("bot/open", { name });
    if (!this.get(name)) this.#set(name, { text, saved: text, stamp });
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  edit(name, text) {
    const draft = this.get(name);
    if (draft) this.#set(name, { ...draft, text });
  }

  /** @param {string} name */
  discard(name) {
    this.#drafts.delete(name);
    this.#keeping.keep(name, null);
  }

  /**
   * Write a draft to its own file, or as a new one, to which it then belongs.
   * @param {string} name
   * @param {string} target
   */
  async save(name, target) {
    const draft = this.get(name);
    if (!draft) return;
    const { text, saved } = draft;
    const stamp = await ask("bot/save", { name: target, text, stamp: target === name ? draft.stamp : null });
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
   * Take up what another program has written, wherever there is no edit to lose.
   * @param {import("./types.js").BotFile[]} files
   * @param {() => void} onChange Called at once, so that nobody can type on over the older text.
   */
  async follow(files, onChange) {
    for (const { name, stamp: onDisk } of files) {
      const draft = this.get(name);
      if (!draft || !onDisk || draft.stamp === onDisk || this.isUnsaved(name)) continue;
      const { text, stamp } = await ask("bot/open", { name });
      if (this.get(name) !== draft || stamp === draft.stamp) continue;
      this.#set(name, { text, saved: text, stamp, earlier: draft.saved });
      onChange();
    }
  }

  /**
   * @param {string} name
   * @param {Draft} draft
   */
  #set(name, draft) {
    const wasUnsaved = this.isUnsaved(name);
    this.#drafts.set(name, draft);
    // Merely opening a bot must not wipe what another tab keeps of it.
    if (this.isUnsaved(name) || wasUnsaved) this.#keeping.keep(name, this.isUnsaved(name) ? draft : null);
  }
}
