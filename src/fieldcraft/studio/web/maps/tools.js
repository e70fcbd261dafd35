/** The panel beside the map: the chosen tool and layers, the scale of the shading, and the counts. */

import { fillList, find } from "../dom.js";
import { paintRamp, spell } from "./shading.js";

/** @import { Point, Stroke, Survey } from "../types.js" */

const BRUSH_STEPS = 120; // the smallest brush is about this part of the map's longer side, and at least a cell

/**
 * @param {() => void} onMeasure
 * @param {() => void} onOther
 */
export function mountTools(onMeasure, onOther) {
  const form = find("form", "tools");
  form.onchange = ({ target }) => (target === form.elements.namedItem("measure") ? onMeasure() : onOther());
  paintRamp(find("canvas", "ramp"));
}

/**
 * A field of the panel. A box that is not ticked gives "".
 * @param {string} field
 */
export function chosen(field) {
  return String(new FormData(find("form", "tools")).get(field) ?? "");
}

/**
 * The stroke that the chosen tool would start at a point.
 * @param {Survey} survey
 * @param {Point} point
 * @returns {Stroke | null}
 */
export function strokeAt({ bounds: [left, top, right, bottom], cellSize }, point) {
  const kind = chosen("tool");
  if (kind !== "wall" && kind !== "floor") return null;
  const step = Math.max(right - left, bottom - top) / BRUSH_STEPS;
  const width =
    Number(chosen("size")) * (cellSize ? cellSize * Math.max(Math.round(step / cellSize), 1) : step);
  return { kind, points: [point], width: chosen("shape") === "box" ? null : width, mirror: chosen("mirror") };
}

/**
 * @param {string} measure
 * @param {{least: number, most: number} | null} scale
 */
export function showLegend(measure, scale) {
  find("div", "legend").hidden = !scale;
  find("span", "least").textContent = scale && spell(measure, scale.least);
  find("span", "most").textContent = scale && spell(measure, scale.most);
}

/** @param {Record<string, number>} counts */
export function showCounts(counts) {
  const list = find("dl", "counts");
  fillList(
    list,
    Object.entries(counts).map(([label, count]) => [label, Math.round(count).toLocaleString("en")]),
  );
}
