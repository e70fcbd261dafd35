/** What the game's words mean: the one at the caret, and a list of them all to search. */

import { find, make } from "../dom.js";

/**
 * @param {import("./editor.js").Editor} editor
 * @param {() => import("../types.js").Word[]} words
 * @returns {() => void} Lists them afresh.
 */
export function mountWords(editor, words) {
  const [search, help] = [find("input", "word-search"), find("span", "word-help")];

  function explain() {
    const { before, after } = editor.aroundCaret();
    const spelling = `${/\w*$/.exec(before)?.[0]}${/^\w*/.exec(after)?.[0]}`.toLowerCase();
    const known = words().find((word) => word.help && word.word.toLowerCase() === spelling);
    help.textContent = help.title = known ? `${known.word}: ${known.help}` : "what a bot can sense and do";
  }

  function list() {
    const wanted = search.value.trim().toLowerCase();
    const rows = words()
      .filter(({ word, detail, help }) => help && `${word} ${detail} ${help}`.toLowerCase().includes(wanted))
      .flatMap(({ word, kind, detail, help }) => [
        make(
          "dt",
          {},
          make("button", { className: kind, title: "Type it", onclick: () => editor.type(word) }, word),
        ),
        make(
          "dd",
          {},
          help,
          make("span", { className: "muted" }, ` ${[kind, detail].filter(Boolean).join(": ")}`),
        ),
      ]);
    find("dl", "word-list").replaceChildren(...rows);
    explain();
  }

  search.oninput = list;
  for (const event of ["keyup", "click", "input"]) editor.source.addEventListener(event, explain);
  return list;
}
