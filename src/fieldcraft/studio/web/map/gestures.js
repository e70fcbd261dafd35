// The mouse, a pen and fingers on the map: panning, zooming, dragging a piece and drawing a stroke.

/** @import { Camera2D } from "../../../web/camera.js" */
/** @import { Point } from "../../../web/canvas.js" */
/** @import { XY } from "../types.js" */
/** @import { Edit, Marker, Stroke } from "./types.js" */
import { wheelZoom } from "../../../web/camera.js";
import { pointerIn } from "../../../web/canvas.js";
import { MARKER_RADIUS } from "./drawing.js";

/**
 * @typedef {object} MapSurface What the gestures act on.
 * @property {() => Marker[]} markers
 * @property {(at: XY) => Stroke | null} brush The stroke that the chosen tool would start there.
 * @property {(index: number, to: XY) => Edit | null} dragPiece The edit that would move a piece there.
 * @property {(edit: Edit | null) => void} preview Redraws, with the edit that is being made.
 * @property {(at: XY | null) => void} hover
 * @property {() => (edit: Edit) => void} begin Returns the way to add an edit to the map that is shown now.
 *
 * @typedef {{move: (event: PointerEvent) => void, end?: () => void}} Drag
 */

const MIN_STEP = 3; // pixels between the points of a stroke, and that a press must move to be a drag
const MAX_POINTS = 5000; // in a stroke, as in studio/maps/messages.py
const FINGER_RADIUS = 24; // pixels from a piece's centre, within which a finger takes hold of it

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera2D} camera
 * @param {MapSurface} surface
 * @returns {() => void} Abandons the gesture in progress.
 */
export function mountGestures(canvas, camera, surface) {
  /** @type {Drag | null} */
  let drag = null;
  /** @type {Map<number, Point>} The pixel of each pointer that is down. */
  const pressed = new Map();

  /** @type {(event: MouseEvent) => XY} */
  const worldPoint = (event) => {
    const { x, y } = camera.toWorld(pointerIn(canvas, event));
    return [x, y];
  };
  /** @type {(one: XY, other: XY) => number} */
  const pixelsBetween = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY) * camera.scale;

  /** The index of the nearest piece that is under the pointer, or -1. */
  function pieceAt(/** @type {PointerEvent} */ event) {
    const distances = surface.markers().map(({ x, y }) => pixelsBetween([x, y], worldPoint(event)));
    const radius = event.pointerType === "touch" ? FINGER_RADIUS : MARKER_RADIUS;
    return distances.lastIndexOf(Math.min(radius, ...distances));
  }

  /** Pan with one pointer, or pan and zoom with two. A tap probes the map. @returns {Drag} */
  function movingCamera() {
    const measure = () => {
      const [one, other = one] = pressed.values();
      const middle = { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2 };
      return { middle, spread: Math.hypot(one.x - other.x, one.y - other.y) };
    };
    const start = measure();
    const [held, zoom] = [camera.toWorld(start.middle), camera.pose.zoom];
    let isTap = pressed.size === 1;
    return {
      move() {
        const { middle, spread } = measure();
        isTap &&= Math.hypot(middle.x - start.middle.x, middle.y - start.middle.y) < MIN_STEP;
        if (start.spread) camera.zoom((zoom * spread) / start.spread / camera.pose.zoom);
        camera.panTo(held, middle);
        surface.preview(null);
      },
      end: () => isTap && surface.hover([held.x, held.y]),
    };
  }

  /** @type {(index: number, start: XY) => Drag} */
  function draggingPiece(index, start) {
    const commit = surface.begin();
    /** @type {Edit | null} */
    let edit = null;
    return {
      move(event) {
        if (edit || pixelsBetween(start, worldPoint(event)) >= MIN_STEP)
          edit = surface.dragPiece(index, worldPoint(event));
        surface.preview(edit);
      },
      end: () => edit && commit(edit),
    };
  }

  /** @type {(stroke: Stroke) => Drag} */
  function drawingStroke(stroke) {
    const commit = surface.begin();
    const { points } = stroke;
    return {
      move(event) {
        const point = worldPoint(event);
        if (stroke.width === null || event.shiftKey) points.splice(1, Infinity, point);
        else if (pixelsBetween(point, points[points.length - 1]) >= MIN_STEP) points.push(point);
        if (points.length === MAX_POINTS) commit({ ...stroke, points: points.splice(0, Infinity, point) });
        surface.preview(stroke);
      },
      end: () => commit(stroke),
    };
  }

  function abandon() {
    drag = null;
    surface.preview(null);
  }

  canvas.onpointerdown = (event) => {
    pressed.set(event.pointerId, pointerIn(canvas, event));
    canvas.setPointerCapture(event.pointerId);
    abandon(); // a second finger turns a stroke into a pinch
    const point = worldPoint(event);
    const isEdit = event.button === 0 && pressed.size === 1;
    const [piece, stroke] = isEdit ? [pieceAt(event), surface.brush(point)] : [-1, null];
    drag = piece >= 0 ? draggingPiece(piece, point) : stroke ? drawingStroke(stroke) : movingCamera();
    surface.hover(null);
  };
  canvas.onpointermove = (event) => {
    if (pressed.has(event.pointerId)) {
      pressed.set(event.pointerId, pointerIn(canvas, event));
      return drag?.move(event);
    }
    const isOnPiece = pieceAt(event) >= 0;
    canvas.style.cursor = isOnPiece ? "grab" : "crosshair";
    surface.hover(worldPoint(event));
    surface.preview(isOnPiece ? null : surface.brush(worldPoint(event)));
  };
  canvas.onpointercancel = abandon;
  canvas.onlostpointercapture = ({ pointerId }) => {
    pressed.delete(pointerId);
    drag?.end?.();
    abandon();
  };
  canvas.onpointerleave = ({ pointerType }) => {
    if (pointerType !== "touch") surface.hover(null); // a finger leaves at the end of every tap
    surface.preview(null);
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom(wheelZoom(event), pointerIn(canvas, event));
    surface.preview(null);
  };
  return abandon;
}
