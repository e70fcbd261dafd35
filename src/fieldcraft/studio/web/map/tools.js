// The map editor's tool panel.

/** @import { XY } from "../types.js" */
/** @import { MapAnalysis, Stroke } from "./types.js" */
import { byId, element, fillList } from "../../../web/dom.js";
import { formatMeasure, paintRamp } from "./measures.js";

/** @typedef {{text: string, offer?: [label: string, action: () => void]}} Note */

const BRUSH_STEPS = 120; // the smallest brush is the map's longer side over this, and at least a cell

export function mountTools(/** @type {() => void} */ onMeasure, /** @type {() => void} */ onOther) {
  const form = byId("form", "tools");
  form.onchange = ({ target }) => (target === form.elements.namedItem("measure") ? onMeasure() : onOther());
  paintRamp(byId("canvas", "ramp"));
}

/** The value of one field of the tool panel. A box that is not ticked gives "". */
export function toolValue(/** @type {string} */ field) {
  return String(new FormData(byId("form", "tools")).get(field) ?? "");
}

/**
 * The stroke that the chosen tool would start at a point.
 * @param {MapAnalysis} analysis
 * @param {XY} point
 * @returns {Stroke | null}
 */
export function strokeAt({ bounds: [left, top, right, bottom], cellSize }, point) {
  const kind = toolValue("tool");
  if (kind !== "wall" && kind !== "floor") return null;
  const step = Math.max(right - left, bottom - top) / BRUSH_STEPS;
  const width =
    Number(toolValue("size")) * (cellSize ? cellSize * Math.max(Math.round(step / cellSize), 1) : step);
  return {
    kind,
    points: [point],
    width: toolValue("shape") === "box" ? null : width,
    mirror: toolValue("mirror"),
  };
}

/**
 * @param {string} measure
 * @param {{least: number, most: number, hasUnreached: boolean} | null} scale
 */
export function showLegend(measure, scale) {
  byId("div", "legend").hidden = !scale;
  byId("p", "unreached").hidden = !scale?.hasUnreached;
  byId("span", "least").textContent = scale && formatMeasure(measure, scale.least);
  byId("span", "most").textContent = scale && formatMeasure(measure, scale.most);
}

export function showCounts(
  /** @type {Record<string, number>} */ counts,
  /** @type {number | null} */ botSize,
) {
  /** @type {[string, string][]} */
  const rows = Object.entries(counts).map(([label, count]) => [
    label,
    Math.round(count).toLocaleString("en"),
  ]);
  if (botSize) rows.push(["Bot size", formatMeasure("width", botSize)]);
  fillList(byId("dl", "counts"), rows);
}

/** Show notes about the map. A note may offer a button, by its text and action. @param {Note[]} notes */
export function showNotes(notes) {
  const items = notes.map(({ text, offer }) =>
    element("li", {}, text, offer ? element("button", { onclick: offer[1] }, offer[0]) : null),
  );
  const list = byId("ul", "map-notes");
  list.replaceChildren(...items);
  list.hidden = !items.length;
}
