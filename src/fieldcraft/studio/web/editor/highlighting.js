/** Colouring a line by the TextMate grammar that the server derives from a game's vocabulary. */

import { make } from "../dom.js";

/** @import { Pattern, Problem } from "../types.js" */

export class Highlighter {
  #classes;
  #expression;

  /** @param {Pattern[]} patterns In order of precedence. */
  constructor(patterns) {
    this.#classes = patterns.map(({ name }) => name.split(".").slice(0, 2).join("-"));
    const choices = patterns.map(({ match }, index) => `(?<rule${index}>${match.replace("(?i)", "")})`);
    this.#expression = new RegExp(choices.join("|"), "gi");
  }

  /**
   * The spans of one line, with the word at each problem's column underlined.
   * @param {string} line
   * @param {Problem[]} problems
   */
  paint(line, problems) {
    const classes = Array(line.length + 1).fill("");
    for (const found of line.matchAll(this.#expression)) {
      const name = this.#classes.find((_, index) => found.groups?.[`rule${index}`] !== undefined);
      classes.fill(name, found.index, found.index + found[0].length);
    }
    for (const { column, severity } of problems) {
      const start = Math.max(Math.min((column ?? 1) - 1, line.trimEnd().length - 1), 0);
      const length = /^("[^"]*"|[\p{L}\p{N}_.]+)/u.exec(line.slice(start))?.[0].length ?? 1;
      for (let index = start; index < start + length; index++) classes[index] += ` ${severity}`;
    }

    const spans = [];
    for (let start = 0, end = 1; start < line.length; end++) {
      if (end < line.length && classes[end] === classes[start]) continue;
      spans.push(make("span", { className: classes[start] }, line.slice(start, end)));
      start = end;
    }
    return spans;
  }
}
