// The list of words that opens during typing. Tab accepts the chosen word, and so does Enter after an arrow key.

/** @import { CaretAnswer, Word } from "../types.js" */
/** @import { Editor } from "./editor.js" */
import { byId, element } from "../../../web/dom.js";
import { kindName } from "./word-help.js";

const MAX_SUGGESTIONS = 7;
const MIN_LETTERS = 2;

export class CompletionList {
  #editor;
  #list = byId("ul", "completions");
  /** The words that fit at some offset of the text, and the text before that offset. */
  #fitting = { textBefore: "", words: /** @type {Word[]} */ ([]) };
  /** @type {Word[]} */
  #suggestions = [];
  #typed = "";
  #chosen = 0;
  #hasBrowsed = false;
  #isTyping = false;

  constructor(/** @type {Editor} */ editor) {
    this.#editor = editor;
    const dismiss = () => this.#dismiss();
    editor.source.addEventListener("input", (event) => {
      this.#isTyping = /^(insertText|insertComposition|deleteContent)/.test(
        /** @type {InputEvent} */ (event).inputType,
      );
      this.#suggest();
    });
    editor.source.addEventListener("keydown", (event) => this.#handleKey(event));
    editor.source.addEventListener("blur", dismiss);
    editor.source.addEventListener("mousedown", dismiss);
    byId("div", "editor").addEventListener("wheel", dismiss, { passive: true });
  }

  /**
   * Take the server's answer about a caret. It holds for as long as the user goes on with the same word.
   * @param {CaretAnswer} answer
   * @param {string} upToCaret The text that it was asked about, as far as the caret.
   */
  offer({ start, completions }, upToCaret) {
    const lineStart = upToCaret.lastIndexOf("\n") + 1;
    const head = [...upToCaret.slice(lineStart)].slice(0, start - 1).join("");
    const textBefore = upToCaret.slice(0, lineStart) + head;
    const isShown = textBefore === this.#fitting.textBefore && this.#suggestions.length > 0;
    this.#fitting = { textBefore, words: completions };
    if (!isShown) this.#suggest();
  }

  #suggest() {
    const { value, selectionStart: caret } = this.#editor.source;
    const { textBefore, words } = this.#fitting;
    const applies = this.#isTyping && value.startsWith(textBefore) && !/^\w/.test(value.slice(caret));
    this.#typed = applies ? value.slice(textBefore.length, caret) : "";
    const typed = this.#typed.toLowerCase();
    const place = (/** @type {Word} */ { word }) => word.toLowerCase().indexOf(typed);
    const matching = typed.length < MIN_LETTERS ? [] : words.filter((word) => place(word) >= 0);
    const isWhole = matching.some(({ word }) => word.length === typed.length);
    matching.sort((one, other) => place(one) - place(other) || one.word.length - other.word.length);
    this.#suggestions = isWhole ? [] : matching.slice(0, MAX_SUGGESTIONS);
    this.#chosen = 0;
    this.#hasBrowsed = false;
    this.#draw();
  }

  #draw() {
    const list = this.#list;
    list.hidden = !this.#suggestions.length;
    if (list.hidden) return;
    const items = this.#suggestions.map((suggestion, index) => {
      const { word, isCall, usage, kind } = suggestion;
      const item = element("li", { role: "option", ariaSelected: String(index === this.#chosen) }, word);
      item.append(element("span", "muted", isCall ? usage : kindName(kind)));
      item.onmousedown = (event) => {
        event.preventDefault(); // so that the focus stays in the editor
        this.#accept(suggestion);
      };
      return item;
    });
    list.replaceChildren(...items);
    const box = this.#editor.boxOf(this.#editor.source.selectionStart - this.#typed.length);
    const isRoomBelow = box.bottom + list.offsetHeight < innerHeight;
    list.style.left = `${Math.max(0, Math.min(box.left, innerWidth - list.offsetWidth))}px`;
    list.style.top = `${isRoomBelow ? box.bottom + 2 : box.top - list.offsetHeight - 2}px`;
  }

  #accept(/** @type {Word} */ { word, isCall }) {
    const { source } = this.#editor;
    const opens = isCall && !this.#editor.aroundCaret().after.startsWith("(");
    source.setSelectionRange(source.selectionStart - this.#typed.length, source.selectionStart);
    this.#editor.type(opens ? `${word}(` : word);
  }

  #dismiss() {
    this.#isTyping = false;
    this.#suggest();
  }

  #handleKey(/** @type {KeyboardEvent} */ event) {
    const count = this.#suggestions.length;
    if (count && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      this.#chosen = (this.#chosen + (event.key === "ArrowDown" ? 1 : count - 1)) % count;
      this.#hasBrowsed = true;
      this.#draw();
    } else if (
      count &&
      ((event.key === "Tab" && !event.shiftKey) || (event.key === "Enter" && this.#hasBrowsed))
    ) {
      this.#accept(this.#suggestions[this.#chosen]);
    } else {
      this.#dismiss();
      if (!count || event.key !== "Escape") return;
    }
    event.preventDefault();
  }
}
