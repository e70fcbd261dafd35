/**
 * A text editor: a transparent textarea over a coloured copy of its lines. The browser does the editing,
 * with its own undo, input methods and accessibility.
 */

import { find, make } from "../dom.js";
import { Highlighter } from "./highlighting.js";

/** @import { Problem } from "../types.js" */
/** @typedef {{problems: Problem[], lit: number[], firings: Map<number, number>}} Marks By line number. */

const INDENT = "    ";

export class Editor {
  source = find("textarea", "source");
  #highlighter = new Highlighter([]);
  #lines = find("div", "lines");
  /** @type {string[]} What each line was last drawn from, so that typing redraws only one. */
  #drawn = [];

  constructor() {
    // On the parent, so that whatever listens on the textarea itself has the first say.
    find("div", "sheet").addEventListener("keydown", (event) => this.#indent(event));
  }

  /** @param {import("../types.js").Pattern[]} patterns */
  setGrammar(patterns) {
    this.#highlighter = new Highlighter(patterns);
    this.#drawn = [];
  }

  /** @param {Marks} marks */
  draw({ problems, lit, firings }) {
    const lines = this.source.value.split("\n");
    while (this.#lines.children.length > lines.length) this.#lines.lastChild?.remove();
    this.#drawn.length = this.#lines.children.length;
    lines.forEach((text, index) => {
      const own = problems.filter(({ line }) => line === index + 1);
      const [isLit, count] = [lit.includes(index + 1), firings.get(index + 1)];
      const key = JSON.stringify([text, own, isLit, count]);
      if (key === this.#drawn[index]) return;
      this.#drawn[index] = key;
      const row = make("div", { className: own[0] ? `has-${own[0].severity}` : "" });
      row.append(...this.#highlighter.paint(text, own));
      row.classList.toggle("lit", isLit);
      if (count !== undefined) row.dataset.fired = count.toLocaleString("en", { notation: "compact" });
      if (this.#lines.children[index]) this.#lines.children[index].replaceWith(row);
      else this.#lines.append(row);
    });
  }

  /**
   * @param {number} line
   * @param {number} column
   */
  goTo(line, column) {
    const above = this.source.value.split("\n").slice(0, line - 1);
    const place = above.reduce((sum, text) => sum + text.length + 1, column - 1);
    this.source.focus({ preventScroll: true });
    this.source.setSelectionRange(place, place);
    this.#lines.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  /** Scroll to the last lit line, unless the user is typing. */
  revealLit() {
    if (document.activeElement === this.source) return;
    [...this.#lines.querySelectorAll(".lit")].at(-1)?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Make a change that may shrink the editor, and scroll if that hides the line being typed.
   * @param {() => void} change
   */
  keepingCaretInView(change) {
    const index = this.source.value.slice(0, this.source.selectionStart).split("\n").length - 1;
    const frame = find("div", "editor").getBoundingClientRect();
    const top = this.#lines.children[index]?.getBoundingClientRect().top;
    change();
    if (frame.top <= top && top < frame.bottom)
      this.#lines.children[index].scrollIntoView({ block: "nearest" });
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
   * @param {number} place In the whole text.
   */
  boxOf(place) {
    const above = this.source.value.slice(0, place).split("\n");
    const row = this.#lines.children[above.length - 1];
    let offset = above[above.length - 1].length;
    for (const { firstChild: text } of row.children) {
      if (!(text instanceof Text)) continue;
      if (offset < text.length) {
        const range = new Range();
        range.setStart(text, offset);
        range.setEnd(text, offset + 1);
        return range.getBoundingClientRect();
      }
      offset -= text.length;
    }
    return row.getBoundingClientRect();
  }

  /**
   * Type in place of the selection. Only execCommand, though deprecated, keeps the browser's undo.
   * @param {string} text
   */
  type(text) {
    this.source.focus();
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  /**
   * Enter keeps the indent, and Tab changes it. Escape leaves the editor, since Tab cannot.
   * @param {KeyboardEvent} event
   */
  #indent(event) {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const { before } = this.aroundCaret();
    const { value, selectionStart: start, selectionEnd: end } = this.source;
    if (event.key === "Escape") {
      find("details", "words").querySelector("summary")?.focus();
    } else if (event.key === "Enter") {
      this.type(`\n${/^\s*/.exec(before)?.[0]}`);
    } else if (event.key === "Tab" && !event.shiftKey && start === end) {
      this.type(INDENT);
    } else if (event.key === "Tab") {
      const first = start - before.length;
      const block = value.slice(first, end);
      const moved = event.shiftKey ? block.replace(/^( {1,4}|\t)/gm, "") : block.replace(/^(?=.)/gm, INDENT);
      if (moved !== block) {
        this.source.setSelectionRange(first, end);
        this.type(moved);
        this.source.setSelectionRange(start === end ? first + moved.length : first, first + moved.length);
      }
    } else {
      return;
    }
    event.preventDefault();
  }
}
