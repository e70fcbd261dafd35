// Syntax highlighting for bot source. The rules come from a vocabulary, and the colours from theme.css.

import { element } from "./dom.js";

/** @typedef {{ column: number | null, severity: string }} Underline The word at a column, counted from 1. */

export class Highlighter {
  #classes;
  #pattern;

  /** `colouring` has a regular expression for each TextMate scope. The first that matches wins. */
  constructor(/** @type {Record<string, string>} */ colouring) {
    this.#classes = Object.keys(colouring).map((scope) => scope.split(".").slice(0, 2).join("-"));
    const rules = Object.values(colouring).map((rule, index) => `(?<r${index}>${rule.replace("(?i)", "")})`);
    this.#pattern = new RegExp(rules.join("|"), "gi");
  }

  /** Cut one line into spans, each with the CSS classes of its scope and of any underline. */
  spans(/** @type {string} */ line, /** @type {Underline[]} */ underlines = []) {
    const classes = Array(line.length + 1).fill("");
    for (const found of line.matchAll(this.#pattern)) {
      const name = this.#classes.find((_, index) => found.groups?.[`r${index}`] !== undefined);
      classes.fill(name, found.index, found.index + found[0].length);
    }
    for (const { column, severity } of underlines) {
      const start = Math.max(Math.min((column ?? 1) - 1, line.trimEnd().length - 1), 0);
      const length = /^("[^"]*"|[\p{L}\p{N}_.]+)/u.exec(line.slice(start))?.[0].length ?? 1;
      for (let index = start; index < start + length; index++) classes[index] += ` ${severity}`;
    }

    const spans = [];
    for (let start = 0, end = 1; start < line.length; end++) {
      if (end < line.length && classes[end] === classes[start]) continue;
      spans.push(element("span", classes[start], line.slice(start, end)));
      start = end;
    }
    return spans;
  }
}
