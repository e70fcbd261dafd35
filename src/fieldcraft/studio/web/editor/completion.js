// Completion and help for the words of the language, the game's vocabulary and the bot's definitions.

/** @import { Word } from "../types.js" */
/** @import { Editor } from "./editor.js" */
import { byId, element } from "../../../web/dom.js";

const MAX_SUGGESTIONS = 7;
const MIN_LETTERS = 2;

/** Suggest words during typing. Tab accepts the chosen word, and so does Enter after an arrow key. */
export function mountCompletion(/** @type {Editor} */ editor, /** @type {() => Word[]} */ words) {
  const { source } = editor;
  const list = byId("ul", "completions");
  /** @type {Word[]} */
  let suggestions = [];
  let typed = "";
  let chosen = 0;
  let hasBrowsed = false;

  function suggest() {
    const { before, after } = editor.aroundCaret();
    typed = before.includes("#") || /^\w/.test(after) ? "" : (/\w*$/.exec(before)?.[0] ?? "");
    const place = (/** @type {Word} */ { word }) => word.toLowerCase().indexOf(typed.toLowerCase());
    const fitting = typed.length < MIN_LETTERS ? [] : words().filter((word) => place(word) >= 0);
    const isWhole = fitting.some(({ word }) => word.length === typed.length);
    suggestions = isWhole
      ? []
      : fitting
          .sort((one, other) => place(one) - place(other) || one.word.length - other.word.length)
          .slice(0, MAX_SUGGESTIONS);
    chosen = 0;
    hasBrowsed = false;
    draw();
  }

  function draw() {
    list.hidden = !suggestions.length;
    if (list.hidden) return;
    const items = suggestions.map((suggestion, index) => {
      const item = element("li", { role: "option", ariaSelected: String(index === chosen) }, suggestion.word);
      item.append(element("span", "muted", suggestion.usage || suggestion.kind));
      item.onmousedown = (event) => {
        event.preventDefault(); // so that the focus stays in the editor
        accept(suggestion);
      };
      return item;
    });
    list.replaceChildren(...items);
    const box = editor.boxOf(source.selectionStart - typed.length);
    const isRoomBelow = box.bottom + list.offsetHeight < innerHeight;
    list.style.left = `${box.left}px`;
    list.style.top = `${isRoomBelow ? box.bottom + 2 : box.top - list.offsetHeight - 2}px`;
  }

  function accept(/** @type {Word} */ { word, usage }) {
    const opens = usage && !editor.aroundCaret().after.startsWith("(");
    source.setSelectionRange(source.selectionStart - typed.length, source.selectionStart);
    editor.type(opens ? `${word}(` : word);
  }

  function dismiss() {
    suggestions = [];
    draw();
  }

  source.addEventListener("input", suggest);
  source.addEventListener("blur", dismiss);
  source.addEventListener("mousedown", dismiss);
  byId("div", "editor").addEventListener("wheel", dismiss, { passive: true });
  source.addEventListener("keydown", (event) => {
    if (!suggestions.length) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      chosen = (chosen + (event.key === "ArrowDown" ? 1 : suggestions.length - 1)) % suggestions.length;
      hasBrowsed = true;
      draw();
    } else if ((event.key === "Tab" && !event.shiftKey) || (event.key === "Enter" && hasBrowsed)) {
      accept(suggestions[chosen]);
    } else {
      dismiss();
      if (event.key !== "Escape") return;
    }
    event.preventDefault();
  });
}

/**
 * Show help for the word or the call at the caret, and a searchable list of all but the keywords and labels.
 * @param {Editor} editor
 * @param {() => Word[]} words
 * @returns {() => void} Call it to list the words again.
 */
export function mountWordHelp(editor, words) {
  const search = byId("input", "word-search");
  const help = byId("span", "word-help");
  const listed = () => words().filter(({ kind }) => kind !== "label" && kind !== "keyword");

  function explain() {
    const { before, after } = editor.aroundCaret();
    const spelling = `${/\w*$/.exec(before)?.[0]}${/^\w*/.exec(after)?.[0]}`.toLowerCase();
    const isCalled = /^\w*\s*\(/.test(after); // `width` is a sense, and `width(place)` a function
    const call = isCalled ? spelling : openCall(before);
    const known =
      listed().find(({ word }) => !isCalled && word.toLowerCase() === spelling) ??
      listed().find(({ word, usage }) => usage && word.toLowerCase() === call);
    help.textContent = help.title = known
      ? `${known.usage || known.word}: ${known.help || known.kind}`
      : "what a bot can sense and do";
  }

  function list() {
    const wanted = search.value.trim().toLowerCase();
    const rows = listed()
      .filter(({ word, detail, help }) => `${word} ${detail} ${help}`.toLowerCase().includes(wanted))
      .flatMap(({ word, kind, detail, help, usage }) => [
        element(
          "dt",
          {},
          element("button", { className: kind, title: "Type it", onclick: () => editor.type(word) }, word),
        ),
        element(
          "dd",
          {},
          [usage, help].filter(Boolean).join(": "),
          element("span", "muted", ` ${[kind, detail].filter(Boolean).join(": ")}`),
        ),
      ]);
    byId("dl", "word-list").replaceChildren(...rows);
    explain();
  }

  search.oninput = list;
  for (const event of ["keyup", "click", "input"]) editor.source.addEventListener(event, explain);
  return list;
}

/** The name, in lower case, before the innermost bracket that a text leaves open. */
function openCall(/** @type {string} */ text) {
  const names = [];
  for (const [, name] of text.matchAll(/(\w*)\s*\(|\)/g)) {
    if (name === undefined) names.pop();
    else names.push(name.toLowerCase());
  }
  return names.at(-1);
}
