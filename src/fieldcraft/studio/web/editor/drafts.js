// The text of each bot that has been opened, with its unsaved edits. All of the studio's browser tabs show the
// same edits, which the browser keeps until they are saved or reverted.

/** @import { BotFile } from "../types.js" */
import { post, RequestError } from "../api.js";
import { BrowserStore } from "../browser-store.js";
import { applyChange, changeBetween, UndoHistory } from "./history.js";
import { SavedVersions } from "./versions.js";

/**
 * @typedef {object} BotDraft
 * @property {string} text
 * @property {string} saved The text on disk that the edits began from.
 * @property {string | null} stamp The hash of that file, by which the server refuses to overwrite a version
 *   that the page has not seen. It is null for a bundled bot, which is never written.
 *
 * @typedef {object} DraftListener It is told of each change, whether made here, in another tab or on disk.
 * @property {(name: string) => void} onText
 * @property {() => void} onSaveState A bot has become saved or unsaved, or is based on another version of its file.
 */

export class BotDrafts {
  versions = new SavedVersions();
  #store;
  #listener;
  /** @type {Map<string, BotDraft>} */
  #drafts;
  /** @type {Map<string, UndoHistory>} */
  #histories = new Map();
  /** @type {Set<string>} The bots whose latest text the browser has refused to store. */
  #unstored = new Set();

  /**
   * @param {string} folder
   * @param {DraftListener} listener
   */
  constructor(folder, listener) {
    this.#store = new BrowserStore(folder, "bot");
    this.#listener = listener;
    this.#drafts = new Map(this.#store.entries());
    for (const [name, { saved }] of this.#drafts) this.versions.note(name, saved);
    this.#store.listen((name, shared) => {
      if (!shared) return; // #share has already sent what is left
      const { caret, ...draft } = shared;
      const change = changeBetween(this.get(name)?.text ?? "", draft.text, caret);
      // The other tab never saw a text that was not stored, so only undo can bring that back.
      if (this.#unstored.delete(name)) this.#historyOf(name).recordUnasked(change);
      else this.#historyOf(name).rebase(change);
      this.#set(name, draft);
    });
  }

  get(/** @type {string} */ name) {
    return this.#drafts.get(name);
  }

  /** @param {string} name */
  isUnsaved = (name) => this.get(name)?.text !== this.get(name)?.saved;

  /** Whether the browser has kept the latest edits. It cannot if its storage is full or forbidden. */
  isStored(/** @type {string} */ name) {
    return !this.#unstored.has(name);
  }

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

  /**
   * Give a bot the text that the user has made.
   * @param {string} name
   * @param {string} text
   * @param {{caret?: number, inputType?: string}} [input] What groups changes into steps of undo.
   */
  edit(name, text, { caret, inputType } = {}) {
    const draft = this.get(name);
    if (!draft) return;
    this.#historyOf(name).record(changeBetween(draft.text, text, caret), inputType);
    this.#share(name, { ...draft, text }, caret);
  }

  /** Undo or redo one of this browser tab's steps. Returns where its change ends, if there was a step. */
  step(/** @type {string} */ name, /** @type {"undo" | "redo"} */ direction) {
    const draft = this.get(name);
    const change = this.#historyOf(name).step(direction);
    if (!draft || !change) return undefined;
    const caret = change.at + change.inserted.length;
    this.#share(name, { ...draft, text: applyChange(draft.text, change) }, caret);
    return caret;
  }

  /** Go back to the saved text, in a step that can be undone. */
  revert(/** @type {string} */ name) {
    const draft = this.get(name);
    if (draft) this.edit(name, draft.saved);
  }

  /** Save a draft to the file `target`, and return its stamp. If that is a new file, the edits move to it. */
  async save(/** @type {string} */ name, /** @type {string} */ target) {
    const draft = this.get(name);
    if (!draft) throw new RequestError(`${name} is not open.`);
    if (target !== name && this.isUnsaved(target)) {
      throw new RequestError(`${target} has unsaved edits of its own. Choose another name.`);
    }
    const { text } = draft;
    /** @type {string} */
    const stamp = await post("bot/save", { name: target, text, stamp: target === name ? draft.stamp : null });
    const latest = this.get(name) ?? draft; // with what was typed during the save
    if (target !== name) {
      this.versions.copy(name, target);
      this.#histories.set(target, this.#historyOf(name));
      this.#histories.delete(name);
    }
    this.#share(target, { text: latest.text, saved: text, stamp });
    if (target !== name) this.#share(name, { ...latest, text: latest.saved });
    return stamp;
  }

  /**
   * Reload each open bot that another program has changed, unless it has unsaved edits. A reload can be undone.
   * @param {BotFile[]} files
   * @returns {Promise<string[]>} The names of those whose text has changed.
   */
  async reloadChanged(files) {
    const time = Date.now(); // files that change together make one version
    const changed = [];
    for (const { name, stamp: onDisk } of files) {
      const draft = this.get(name);
      if (!draft || !onDisk || draft.stamp === onDisk || this.isUnsaved(name)) continue;
      const { text, stamp } = await post("bot/open", { name });
      if (this.get(name) !== draft) continue;
      this.#historyOf(name).recordUnasked(changeBetween(draft.text, text));
      this.#set(name, { text, saved: text, stamp }, time);
      if (text !== draft.text) changed.push(name);
    }
    return changed;
  }

  #historyOf(/** @type {string} */ name) {
    const history = this.#histories.get(name) ?? new UndoHistory();
    this.#histories.set(name, history);
    return history;
  }

  /** Set a draft here and in the other browser tabs. The browser keeps it only if it is unsaved. */
  #share(/** @type {string} */ name, /** @type {BotDraft} */ draft, caret = 0) {
    if (this.#store.write(name, { ...draft, caret })) this.#unstored.delete(name);
    else this.#unstored.add(name);
    if (draft.text === draft.saved) this.#store.write(name, null);
    this.#set(name, draft);
  }

  #set(/** @type {string} */ name, /** @type {BotDraft} */ draft, time = Date.now()) {
    const before = this.get(name) ?? { ...draft, text: draft.saved };
    const wasUnsaved = this.isUnsaved(name);
    this.#drafts.set(name, draft);
    this.versions.note(name, draft.saved, time);
    if (draft.text !== before.text) this.#listener.onText(name);
    if (draft.stamp !== before.stamp || this.isUnsaved(name) !== wasUnsaved) this.#listener.onSaveState();
  }
}
