// A bot's source, with the lines of its present plan lit.

/** @import { Brain, LitLine } from "./thoughts.js" */
import { element } from "./dom.js";

const ROLES = {
  acts: "This line gives the order",
  leads: "This line leads to the order",
  cause: "This transition led to the state",
};

export class Listing {
  element = element("div", { className: "listing", tabIndex: 0 });
  /** @type {HTMLElement[][]} By file and line. */
  #rows;
  /** @type {HTMLElement[]} */
  #lit = [];
  #notes = /** @type {HTMLElement[]} */ ([]);
  /** @type {HTMLElement | undefined} */
  #shown;

  /** @param {Brain["files"]} files @param {Record<string, string>} colouring */
  constructor(files, colouring) {
    const scopes = Object.keys(colouring).map((scope) => scope.split(".").slice(0, 2).join("-"));
    const sources = Object.values(colouring).map(
      (source, index) => `(?<scope${index}>${source.replace("(?i)", "")})`,
    );
    const pattern = new RegExp(sources.join("|"), "gi");
    this.#rows = files.map(({ name, text }) => {
      const rows = text
        .trimEnd()
        .split("\n")
        .map((line, index) =>
          element(
            "div",
            "line",
            element("span", "number", String(index + 1)),
            coloured(line, pattern, scopes),
          ),
        );
      if (files.length > 1) this.element.append(element("div", "file", name));
      for (const row of rows) this.element.append(row);
      return rows;
    });
  }

  /** @param {LitLine[]} lines @param {(line: LitLine) => string} noteOn What the line read. */
  light(lines, noteOn) {
    for (const row of this.#lit) Object.assign(row, { className: "line", title: "" });
    for (const note of this.#notes.splice(0)) note.remove();
    this.#lit = lines.map((line) => {
      const [row, text] = [
        this.#rows[line.file][line.number - 1],
        line.role === "cause" ? "the last transition" : noteOn(line),
      ];
      if (text) this.#notes.push(row.appendChild(element("span", "read", text)));
      return Object.assign(row, { className: `line ${line.role}`, title: ROLES[line.role] });
    });

    // Scroll only when the decision moves, so that the user can read elsewhere meanwhile.
    const deciding = this.#lit.findLast((_, index) => lines[index].role === "acts") ?? this.#lit.at(-1);
    const { scrollTop, clientHeight } = this.element;
    if (!deciding || deciding === this.#shown || clientHeight === 0) return;
    const { offsetTop, offsetHeight } = (this.#shown = deciding);
    if (offsetTop < scrollTop || offsetTop + offsetHeight > scrollTop + clientHeight) {
      this.element.scrollTop = offsetTop - (clientHeight - offsetHeight) / 2;
    }
  }
}

function coloured(/** @type {string} */ line, /** @type {RegExp} */ pattern, /** @type {string[]} */ scopes) {
  const code = element("code", "");
  let done = 0;
  for (const match of line.matchAll(pattern)) {
    const scope = scopes.find((_, index) => match.groups?.[`scope${index}`] !== undefined);
    code.append(line.slice(done, match.index), element("span", scope ?? "", match[0]));
    done = match.index + match[0].length;
  }
  code.append(line.slice(done));
  code.style.setProperty("--indent", `${line.length - line.trimStart().length + 2}ch`);
  return code;
}
