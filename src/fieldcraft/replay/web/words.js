// Numbers, times and events, as text.

/** @import { Film } from "./film.js" */
/** @import { Phrase } from "./scene.js" */
import { element } from "./dom.js";
import { inTeamColour } from "./palette.js";

/** Three figures, or all the whole ones. */
export function figure(/** @type {number} */ value) {
  if (!Number.isFinite(value)) return value > 0 ? "∞" : value < 0 ? "−∞" : "–";
  return Math.abs(value) >= 100
    ? Math.round(value).toLocaleString("en")
    : String(Number(value.toPrecision(3)));
}

export function percent(/** @type {number} */ share) {
  return `${Math.round(100 * share)}%`;
}

export function clock(/** @type {number} */ seconds) {
  const tenths = Math.floor(seconds * 10 + 1e-6);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

export function spaced(/** @type {string} */ name) {
  return name.replaceAll("_", " ");
}

export function verdict(/** @type {Film} */ { header: { result, teams } }) {
  if (!result) return "";
  const outcome = result.winner === null ? "A draw" : `${teams[result.winner]} wins`;
  return `${outcome} by ${spaced(result.ending)}`;
}

export function sentence(/** @type {Film} */ film, /** @type {Phrase[]} */ phrases) {
  const parts = phrases.map((phrase) =>
    typeof phrase === "string"
      ? phrase
      : inTeamColour(element("b", "name", film.nameOf(phrase.bot)), film.teamOf(phrase.bot)),
  );
  return element("span", "sentence", ...parts);
}
