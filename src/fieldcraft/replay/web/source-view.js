// A bot's source in the sidebar, with some lines marked and annotated.

/** @import { Brain } from "./decisions.js" */
import { element } from "../../web/dom.js";
import { Highlighter } from "../../web/highlight.js";

/** @typedef {{ file: number, number: number, role: keyof typeof ROLES }} MarkedLine */

const ROLES = {
  acts: "This line gives the order",
  leads: "This line leads to the order",
  cause: "This transition led to the state",
  blocked: "There is no plan for this line",
  asks: "This line is part of the query that is drawn",
};

/** A bot's source, in which the lines of its current plan can be highlighted. */
export class SourceView {
  element = element("div", { className: "source", tabIndex: 0 });
  /** @type {HTMLElement[][]} By file and line. */
  #rows;
  /** @type {HTMLElement[]} */
  #active = [];
  #notes = /** @type {HTMLElement[]} */ ([]);
  /** @type {HTMLElement | undefined} */
  #shown;

  /**
   * @param {Brain["files"]} files @param {Record<string, string>} colouring
   * @param {{ file: number, number: number }} [only] The first line of a definition, to show nothing but that.
   */
  constructor(files, colouring, only) {
    const highlighter = new Highlighter(colouring);
    this.#rows = files.map(({ name, text }, file) => {
      const rows = /** @type {HTMLElement[]} */ ([]);
      if (only && only.file !== file) return rows;
      const lines = text.trimEnd().split("\n");
      const [start, end] = only ? [only.number - 1, endOfBlock(lines, only.number - 1)] : [0, lines.length];
      if (files.length > 1) this.element.append(element("div", "file", name));
      for (let index = start; index < end; index++) {
        const number = element("span", "number", String(index + 1));
        rows[index] = element("div", "line", number, codeOf(lines[index], highlighter));
        this.element.append(rows[index]);
      }
      return rows;
    });
  }

  /** @template {MarkedLine} Line @param {Line[]} lines @param {(line: Line) => string | Node} noteOn */
  highlight(lines, noteOn) {
    for (const row of this.#active) Object.assign(row, { className: "line", title: "" });
    for (const note of this.#notes.splice(0)) note.remove();
    this.#active = lines.map((line) => {
      const row = this.#rows[line.file][line.number - 1];
      const text = line.role === "cause" ? "the last transition" : noteOn(line);
      if (text) this.#notes.push(row.appendChild(element("span", "read", text)));
      return Object.assign(row, { className: `line ${line.role}`, title: ROLES[line.role] });
    });

    // Scroll only when the decision moves, so that the user can read elsewhere meanwhile.
    const deciding =
      this.#active.findLast((_, index) => lines[index].role === "acts") ??
      this.#active.findLast((_, index) => lines[index].role !== "asks");
    const { scrollTop, clientHeight } = this.element;
    if (!deciding || deciding === this.#shown || clientHeight === 0) return;
    const { offsetTop, offsetHeight } = (this.#shown = deciding);
    if (offsetTop < scrollTop || offsetTop + offsetHeight > scrollTop + clientHeight) {
      this.element.scrollTop = offsetTop - (clientHeight - offsetHeight) / 2;
    }
  }
}

function codeOf(/** @type {string} */ text, /** @type {Highlighter} */ highlighter) {
  const code = element("code", "", ...highlighter.spans(text));
  code.style.setProperty("--indent", `${text.length - text.trimStart().length + 2}ch`);
  return code;
}

/** The index after the last line of a block. `first` is the index of its heading, which is not indented. */
function endOfBlock(/** @type {string[]} */ lines, /** @type {number} */ first) {
  const next = lines.findIndex((line, index) => index > first && /^[^\s#]/.test(line));
  return lines.slice(0, next < 0 ? undefined : next).findLastIndex((line) => /^\s*[^\s#]/.test(line)) + 1;
}
