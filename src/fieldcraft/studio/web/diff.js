// A line-by-line diff of two texts.

import { element } from "../../web/dom.js";

/** @typedef {["same" | "removed" | "added", string]} Row */

const CONTEXT = 2; // unchanged lines shown round a change
const MAX_TABLE_CELLS = 4e6; // past this, lines are simply paired off in order

/**
 * An element that shows the lines removed and added between two texts.
 * @param {string} before
 * @param {string} after
 * @param {[string, string]} titles
 * @param {string} file
 */
export function diffElement(before, after, titles, file) {
  const rows = align(before.split("\n"), after.split("\n"));
  const isShown = (/** @type {number} */ index) =>
    rows.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some(([kind]) => kind !== "same");
  const key = element(
    "p",
    {},
    element("strong", {}, file),
    element("del", {}, `− ${titles[0]}`),
    element("ins", {}, `+ ${titles[1]}`),
  );
  const box = element("div", "diff", key);
  rows.forEach(([kind, text], index) => {
    if (isShown(index)) box.append(element("div", kind, text));
    else if (index > 0 && isShown(index - 1)) box.append(element("div", "same", "⋯"));
  });
  return box;
}

/** @returns {Row[]} */
function align(/** @type {string[]} */ old, /** @type {string[]} */ now) {
  const isSmall = old.length * now.length <= MAX_TABLE_CELLS;
  const common = isSmall ? commonLengths(old, now) : null;
  /** @type {Row[]} */
  const rows = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    if (old[i] === now[j]) {
      rows.push(["same", old[i++]]);
      j++;
    } else if (
      j === now.length ||
      (i < old.length && (common ? common[i + 1][j] >= common[i][j + 1] : i <= j))
    ) {
      rows.push(["removed", old[i++]]);
    } else {
      rows.push(["added", now[j++]]);
    }
  }
  return rows;
}

/** The table of the longest common subsequence: at [i][j], its length from those two lines on. */
function commonLengths(/** @type {string[]} */ old, /** @type {string[]} */ now) {
  const lengths = Array.from({ length: old.length + 1 }, () => new Uint32Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      lengths[i][j] =
        old[i] === now[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  return lengths;
}
