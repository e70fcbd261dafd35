/** Offering the game's words as one is typed. Tab takes the chosen one, and so does Enter after an arrow key. */

import { find, make } from "../dom.js";

/** @import { Word } from "../types.js" */

const MOST_OFFERED = 7;
const FEWEST_LETTERS = 2;

/**
 * @param {import("./editor.js").Editor} editor
 * @param {() => Word[]} words
 */
export function mountCompletion(editor, words) {
  const { source } = editor;
  const list = find("ul", "completions");
  /** @type {Word[]} */
  let offers = [];
  let [typed, chosen, hasBrowsed] = ["", 0, false];

  function suggest() {
    const { before, after } = editor.aroundCaret();
    typed = before.includes("#") || /^\w/.test(after) ? "" : (/\w*$/.exec(before)?.[0] ?? "");
    const place = (/** @type {Word} */ { word }) => word.toLowerCase().indexOf(typed.toLowerCase());
    const fitting = typed.length < FEWEST_LETTERS ? [] : words().filter((word) => place(word) >= 0);
    const isWhole = fitting.some(({ word }) => word.length === typed.length);
    offers = isWhole ? [] : fitting.sort((one, other) => place(one) - place(other)).slice(0, MOST_OFFERED);
    [chosen, hasBrowsed] = [0, false];
    draw();
  }

  function draw() {
    list.hidden = !offers.length;
    if (list.hidden) return;
    const items = offers.map((offer, index) => {
      const item = make("li", { role: "option", ariaSelected: String(index === chosen) }, offer.word);
      item.append(make("span", { className: "muted" }, offer.kind));
      item.onmousedown = (event) => {
        event.preventDefault(); // which leaves the focus in the editor
        accept(offer);
      };
      return item;
    });
    list.replaceChildren(...items);
    const box = editor.boxOf(source.selectionStart - typed.length);
    const isRoomBelow = box.bottom + list.offsetHeight < innerHeight;
    list.style.left = `${box.left}px`;
    list.style.top = `${isRoomBelow ? box.bottom + 2 : box.top - list.offsetHeight - 2}px`;
  }

  /** @param {Word} offer */
  function accept({ word }) {
    source.setSelectionRange(source.selectionStart - typed.length, source.selectionStart);
    editor.type(word);
  }

  function dismiss() {
    offers = [];
    draw();
  }

  source.addEventListener("input", suggest);
  source.addEventListener("blur", dismiss);
  source.addEventListener("mousedown", dismiss);
  find("div", "editor").addEventListener("wheel", dismiss, { passive: true });
  source.addEventListener("keydown", (event) => {
    if (!offers.length) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      chosen = (chosen + (event.key === "ArrowDown" ? 1 : offers.length - 1)) % offers.length;
      hasBrowsed = true;
      draw();
    } else if (event.key === "Tab" || (event.key === "Enter" && hasBrowsed)) {
      accept(offers[chosen]);
    } else {
      dismiss();
      if (event.key !== "Escape") return;
    }
    event.preventDefault();
  });
}
