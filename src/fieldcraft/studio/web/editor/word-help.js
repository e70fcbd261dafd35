// The Words bar under the editor: help for the word at the caret, and a searchable list of words.

/** @import { Word } from "../types.js" */
/** @import { Editor } from "./editor.js" */
import { byId, element } from "../../../web/dom.js";

const UNLISTED_KINDS = ["keyword", "label", "constant", "type", "candidates"];

export class WordHelp {
  #editor;
  #search = byId("input", "word-search");
  /** @type {Word[]} */
  #words = [];

  constructor(/** @type {Editor} */ editor) {
    this.#editor = editor;
    this.#search.oninput = () => this.#draw();
    this.explain(null);
  }

  explain(/** @type {Word | null} */ word) {
    const help = byId("span", "word-help");
    help.textContent = help.title = word
      ? `${word.usage}: ${word.help || word.detail || word.kind}`
      : "what a bot can sense and do";
  }

  list(/** @type {Word[]} */ words) {
    this.#words = words.filter(({ kind }) => !UNLISTED_KINDS.includes(kind));
    this.#draw();
  }

  #draw() {
    const wanted = this.#search.value.trim().toLowerCase();
    const rows = this.#words
      .filter(({ word, detail, help }) => `${word} ${detail} ${help}`.toLowerCase().includes(wanted))
      .flatMap(({ word, kind, detail, help, usage, isCall }) => {
        const onclick = () => this.#editor.type(word);
        const facts = [kindName(kind), detail].filter(Boolean).join(": ");
        return [
          element("dt", {}, element("button", { className: kind, title: "Type it", onclick }, word)),
          element(
            "dd",
            {},
            [isCall && usage, help].filter(Boolean).join(": "),
            element("span", "muted", ` ${facts}`),
          ),
        ];
      });
    byId("dl", "word-list").replaceChildren(...rows);
  }
}

export function kindName(/** @type {string} */ kind) {
  return kind.replace("_", " ");
}
