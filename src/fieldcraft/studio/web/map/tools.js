// The map editor's input: the tool panel, and the mouse on the map.

/** @import { Camera2D } from "../../../web/camera.js" */
/** @import { XY } from "../types.js" */
/** @import { Edit, MapAnalysis, Marker, Stroke } from "./types.js" */
import { wheelZoom } from "../../../web/camera.js";
import { pointerIn } from "../../../web/canvas.js";
import { byId, fillList } from "../../../web/dom.js";
import { MARKER_RADIUS } from "./drawing.js";
import { formatMeasure, paintRamp } from "./measures.js";

const BRUSH_STEPS = 120; // the smallest brush is the map's longer side over this, and at least a cell

/**
 * @typedef {object} MapSurface What the mouse acts on.
 * @property {() => Marker[]} markers
 * @property {(at: XY) => Stroke | null} brush The stroke that the chosen tool would start there.
 * @property {(stroke: Stroke | null) => void} preview Redraws, with the stroke that is being drawn.
 * @property {(at: XY | null) => void} hover
 * @property {(edit: Edit) => void} commit
 */

const MIN_STEP = 3; // pixels between the points of a stroke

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
 * @param {{least: number, most: number} | null} scale
 */
export function showLegend(measure, scale) {
  byId("div", "legend").hidden = !scale;
  byId("span", "least").textContent = scale && formatMeasure(measure, scale.least);
  byId("span", "most").textContent = scale && formatMeasure(measure, scale.most);
}

export function showCounts(/** @type {Record<string, number>} */ counts) {
  const list = byId("dl", "counts");
  fillList(
    list,
    Object.entries(counts).map(([label, count]) => [label, Math.round(count).toLocaleString("en")]),
  );
}

/**
 * Make the mouse pan, zoom, drag a marker or draw a stroke.
 * @param {HTMLCanvasElement} canvas
 * @param {Camera2D} camera
 * @param {MapSurface} surface
 */
export function mountGestures(canvas, camera, surface) {
  /** @type {{move: (event: PointerEvent) => void, end?: () => void} | null} */
  let drag = null;

  /** @type {(event: MouseEvent) => XY} */
  const worldPoint = (event) => {
    const { x, y } = camera.toWorld(pointerIn(canvas, event));
    return [x, y];
  };
  /** @type {(one: XY, other: XY) => number} */
  const pixelsBetween = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY) * camera.scale;
  /** @param {XY} point */
  const markerAt = (point) =>
    surface.markers().find(({ x, y }) => pixelsBetween([x, y], point) <= MARKER_RADIUS);

  function panning(/** @type {XY} */ held) {
    return {
      move(/** @type {PointerEvent} */ event) {
        camera.panTo({ x: held[0], y: held[1] }, pointerIn(canvas, event));
        surface.preview(null);
      },
    };
  }

  function draggingMarker(/** @type {Marker} */ marker) {
    const markers = surface.markers();
    let hasMoved = false;
    return {
      move(/** @type {PointerEvent} */ event) {
        [marker.x, marker.y] = worldPoint(event);
        hasMoved = true;
        surface.preview(null);
      },
      end() {
        if (hasMoved)
          surface.commit({ kind: "place", pieces: markers.map(({ word, x, y }) => [word, [x, y]]) });
      },
    };
  }

  function drawingStroke(/** @type {Stroke} */ stroke) {
    const { points } = stroke;
    return {
      move(/** @type {PointerEvent} */ event) {
        const point = worldPoint(event);
        if (stroke.width === null || event.shiftKey) points.splice(1, Infinity, point);
        else if (pixelsBetween(point, points[points.length - 1]) >= MIN_STEP) points.push(point);
        surface.preview(stroke);
      },
      end: () => surface.commit(stroke),
    };
  }

  canvas.onpointerdown = (event) => {
    const point = worldPoint(event);
    const [marker, stroke] = event.button === 0 ? [markerAt(point), surface.brush(point)] : [];
    drag = marker ? draggingMarker(marker) : stroke ? drawingStroke(stroke) : panning(point);
    canvas.setPointerCapture(event.pointerId);
    surface.hover(null);
  };
  canvas.onpointermove = (event) => {
    if (drag) return drag.move(event);
    const point = worldPoint(event);
    const stroke = markerAt(point) ? null : surface.brush(point);
    canvas.style.cursor = markerAt(point) ? "grab" : "crosshair";
    surface.hover(point);
    surface.preview(stroke);
  };
  canvas.onlostpointercapture = () => {
    drag?.end?.();
    drag = null;
  };
  canvas.onpointerleave = () => {
    surface.hover(null);
    surface.preview(null);
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom(wheelZoom(event), pointerIn(canvas, event));
    surface.preview(null);
  };
}
