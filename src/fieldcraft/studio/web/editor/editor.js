// A text editor: a transparent textarea over a highlighted copy of its lines. The browser does the editing,
// with its own input methods and accessibility. Undo is in history.js.

/** @import { Problem } from "../types.js" */
import { byId, element } from "../../../web/dom.js";
import { Highlighter } from "../../../web/highlight.js";
import { changeBetween } from "./history.js";
import { mountIndenting } from "./indenting.js";

/** @typedef {{problems: Problem[], active: number[], firings: Map<number, number>}} Marks By line number. */

export class Editor {
  source = byId("textarea", "source");
  #highlighter = new Highlighter({});
  #lines = byId("div", "lines");
  /** @type {string[]} A key for each drawn line, so that typing redraws only the line that changed. */
  #drawn = [];

  constructor() {
    mountIndenting(this);
  }

  setColouring(/** @type {Record<string, string>} */ colouring) {
    this.#highlighter = new Highlighter(colouring);
    this.#drawn = [];
  }

  draw(/** @type {Marks} */ { problems, active, firings }) {
    const lines = this.source.value.split("\n");
    while (this.#lines.children.length > lines.length) this.#lines.lastChild?.remove();
    this.#drawn.length = this.#lines.children.length;
    lines.forEach((text, index) => {
      const own = problems.filter(({ line }) => line === index + 1);
      const isActive = active.includes(index + 1);
      const count = firings.get(index + 1);
      const key = JSON.stringify([text, own, isActive, count]);
      if (key === this.#drawn[index]) return;
      this.#drawn[index] = key;
      const row = element("div", { className: own[0] ? `has-${own[0].severity}` : "" });
      row.append(...this.#highlighter.spans(text, own));
      row.classList.toggle("active", isActive);
      if (count !== undefined) row.dataset.fired = count.toLocaleString("en", { notation: "compact" });
      if (this.#lines.children[index]) this.#lines.children[index].replaceWith(row);
      else this.#lines.append(row);
    });
  }

  goTo(/** @type {number} */ line, /** @type {number} */ column) {
    const above = this.source.value.split("\n").slice(0, line - 1);
    const head = [...(this.source.value.split("\n")[line - 1] ?? "")].slice(0, column - 1).join("");
    const offset = above.reduce((sum, text) => sum + text.length + 1, head.length);
    this.source.focus({ preventScroll: true });
    this.source.setSelectionRange(offset, offset);
    this.#lines.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  /** Scroll the editor, and never the page, to the last active line, unless the user is typing. */
  revealActiveLine() {
    const line = [...this.#lines.querySelectorAll(".active")].at(-1)?.getBoundingClientRect();
    if (!line || document.activeElement === this.source) return;
    const scroller = byId("div", "editor");
    const frame = scroller.getBoundingClientRect();
    scroller.scrollTop += Math.min(line.top - frame.top, 0) + Math.max(line.bottom - frame.bottom, 0);
  }

  /** Make a change that may shrink the editor, and scroll if that hides the line being typed. */
  keepingCaretInView(/** @type {() => void} */ change) {
    const frame = byId("div", "editor").getBoundingClientRect();
    const top = this.#caretLine()?.getBoundingClientRect().top ?? NaN;
    change();
    if (document.activeElement === this.source && frame.top <= top && top < frame.bottom) this.revealCaret();
  }

  /** The caret's line, in its parts before and after the caret. */
  aroundCaret() {
    const { value, selectionStart: caret } = this.source;
    const end = value.indexOf("\n", caret);
    const before = value.slice(0, caret);
    return {
      before: before.slice(before.lastIndexOf("\n") + 1),
      after: value.slice(caret, end < 0 ? undefined : end),
    };
  }

  /**
   * Where a character is drawn, in the window.
   * @param {number} offset The character's index in the whole text.
   */
  boxOf(offset) {
    const above = this.source.value.slice(0, offset).split("\n");
    const row = this.#lines.children[above.length - 1];
    let column = above[above.length - 1].length;
    for (const { firstChild: text } of row.children) {
      if (!(text instanceof Text)) continue;
      if (column < text.length) {
        const range = new Range();
        range.setStart(text, column);
        range.setEnd(text, column + 1);
        return range.getBoundingClientRect();
      }
      column -= text.length;
    }
    return row.getBoundingClientRect();
  }

  /** Type in place of the selection, as one step of undo. */
  type(/** @type {string} */ text) {
    const { source } = this;
    if (source.readOnly) return;
    source.focus({ preventScroll: true });
    source.setRangeText(text, source.selectionStart, source.selectionEnd, "end");
    source.dispatchEvent(new InputEvent("input", { bubbles: true }));
    this.revealCaret();
  }

  /** Show a text that has changed elsewhere. The selection stays on the same words. */
  follow(/** @type {string} */ text) {
    if (text === this.source.value) return;
    const { at, removed, inserted } = changeBetween(this.source.value, text);
    this.source.setRangeText(inserted, at, at + removed.length, "preserve");
  }

  revealCaret() {
    this.#caretLine()?.scrollIntoView({ block: "nearest" });
  }

  /** @returns {Element | undefined} */
  #caretLine() {
    return this.#lines.children[
      this.source.value.slice(0, this.source.selectionStart).split("\n").length - 1
    ];
  }
}
