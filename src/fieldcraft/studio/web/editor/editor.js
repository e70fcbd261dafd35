// A text editor: a transparent textarea over a highlighted copy of its lines. The browser does the editing,
// with its own undo, input methods and accessibility.

/** @import { Problem } from "../types.js" */
import { byId, element } from "../../../web/dom.js";
import { Highlighter } from "../../../web/highlight.js";

/** @typedef {{problems: Problem[], active: number[], firings: Map<number, number>}} Marks By line number. */

const INDENT = "    ";
// A line that is incomplete without an indented block: a definition, or one that ends in one of these words.
const OPENS_BLOCK =
  /^\s*(QUERY|TREE|ACTION|TASK|METHOD|STATE|GOAL|INTERRUPT)\s|(^|\s)(THEN|ELSE|ALWAYS|CHOOSE|SEQUENCE|FALLBACK|PARALLEL|STATES|GOALS|PLAN|METHOD)\s*$/i;

export class Editor {
  source = byId("textarea", "source");
  #highlighter = new Highlighter({});
  #lines = byId("div", "lines");
  /** @type {string[]} A key for each drawn line, so that typing redraws only the line that changed. */
  #drawn = [];

  constructor() {
    // This listens on the parent, so that the completion list sees each key first.
    byId("div", "editor-layers").addEventListener("keydown", (event) => this.#indent(event));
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
    const offset = above.reduce((sum, text) => sum + text.length + 1, column - 1);
    this.source.focus({ preventScroll: true });
    this.source.setSelectionRange(offset, offset);
    this.#lines.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  /** Scroll to the last active line, unless the user is typing. */
  revealActiveLine() {
    if (document.activeElement === this.source) return;
    [...this.#lines.querySelectorAll(".active")].at(-1)?.scrollIntoView({ block: "nearest" });
  }

  /** Make a change that may shrink the editor, and scroll if that hides the line being typed. */
  keepingCaretInView(/** @type {() => void} */ change) {
    const index = this.source.value.slice(0, this.source.selectionStart).split("\n").length - 1;
    const frame = byId("div", "editor").getBoundingClientRect();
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

  /** Type in place of the selection. Only execCommand, though deprecated, keeps the browser's undo. */
  type(/** @type {string} */ text) {
    this.source.focus();
    document.execCommand(text ? "insertText" : "delete", false, text);
  }

  /** Enter keeps the indent or opens a block, and Tab changes it. Escape leaves the editor, since Tab cannot. */
  #indent(/** @type {KeyboardEvent} */ event) {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const { before } = this.aroundCaret();
    const { value, selectionStart: start, selectionEnd: end } = this.source;
    if (event.key === "Escape") {
      byId("details", "words").querySelector("summary")?.focus();
    } else if (event.key === "Enter") {
      const step = OPENS_BLOCK.test(before.split("#")[0])
        ? (/^[ \t]+(?=\S)/m.exec(value)?.[0] ?? INDENT)
        : "";
      this.type(`\n${/^\s*/.exec(before)?.[0]}${step}`);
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
