/** The lines by which two texts differ, from their longest common subsequence. */

import { make } from "../dom.js";

/** @typedef {["same" | "removed" | "added", string]} Row */

const CONTEXT = 2; // unchanged lines shown round a change
const MOST_CELLS = 4e6; // past this, lines are simply paired off in order

/**
 * @param {string} before
 * @param {string} after
 * @param {[string, string]} titles
 */
export function drawDifference(before, after, titles) {
  const rows = align(before.split("\n"), after.split("\n"));
  const isShown = (/** @type {number} */ index) =>
    rows.slice(Math.max(index - CONTEXT, 0), index + CONTEXT + 1).some(([kind]) => kind !== "same");
  const key = make("p", {}, make("del", {}, `− ${titles[0]}`), make("ins", {}, `+ ${titles[1]}`));
  const box = make("div", { className: "difference" }, key);
  rows.forEach(([kind, text], index) => {
    if (isShown(index)) box.append(make("div", { className: kind }, text));
    else if (index > 0 && isShown(index - 1)) box.append(make("div", { className: "same" }, "⋯"));
  });
  return box;
}

/**
 * @param {string[]} old
 * @param {string[]} now
 * @returns {Row[]}
 */
function align(old, now) {
  const isSmall = old.length * now.length <= MOST_CELLS;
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

/**
 * At [i][j], how many lines the two have in common from those places on.
 * @param {string[]} old
 * @param {string[]} now
 */
function commonLengths(old, now) {
  const lengths = Array.from({ length: old.length + 1 }, () => new Uint32Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      lengths[i][j] =
        old[i] === now[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  return lengths;
}
