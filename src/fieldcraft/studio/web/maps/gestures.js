/** What the mouse does on the map: it pans, zooms, drags a piece or makes a stroke. */

import { PIECE_RADIUS } from "./drawing.js";

/** @import { Edit, Piece, Point, Stroke } from "../types.js" */

/**
 * @typedef {object} Board What the gestures act on.
 * @property {() => Piece[]} pieces
 * @property {(at: Point) => Stroke | null} brush The stroke that the chosen tool would start there.
 * @property {(stroke: Stroke | null) => void} preview Redraws, with the stroke in hand.
 * @property {(at: Point | null) => void} hover
 * @property {(edit: Edit) => void} commit
 */

const LEAST_STEP = 3; // pixels between the points of a stroke

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./camera.js").Camera} camera
 * @param {Board} board
 */
export function mountGestures(canvas, camera, board) {
  /** @type {{move: (event: PointerEvent) => void, end?: () => void} | null} */
  let drag = null;

  /** @type {(one: Point, other: Point) => number} */
  const pixelsBetween = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY) * camera.scale;
  /** @param {Point} point */
  const pieceAt = (point) => board.pieces().find(({ x, y }) => pixelsBetween([x, y], point) <= PIECE_RADIUS);

  /** @param {Point} held */
  function panning(held) {
    return {
      /** @param {PointerEvent} event */
      move(event) {
        camera.hold(held, event);
        board.preview(null);
      },
    };
  }

  /** @param {Piece} piece */
  function carrying(piece) {
    const pieces = board.pieces();
    let hasMoved = false;
    return {
      /** @param {PointerEvent} event */
      move(event) {
        [piece.x, piece.y] = camera.pointOf(event);
        hasMoved = true;
        board.preview(null);
      },
      end() {
        if (hasMoved) board.commit({ kind: "place", pieces: pieces.map(({ word, x, y }) => [word, [x, y]]) });
      },
    };
  }

  /** @param {Stroke} stroke */
  function stroking(stroke) {
    const { points } = stroke;
    return {
      /** @param {PointerEvent} event */
      move(event) {
        const point = camera.pointOf(event);
        if (stroke.width === null || event.shiftKey) points.splice(1, Infinity, point);
        else if (pixelsBetween(point, points[points.length - 1]) >= LEAST_STEP) points.push(point);
        board.preview(stroke);
      },
      end: () => board.commit(stroke),
    };
  }

  canvas.onpointerdown = (event) => {
    const point = camera.pointOf(event);
    const [piece, stroke] = event.button === 0 ? [pieceAt(point), board.brush(point)] : [];
    drag = piece ? carrying(piece) : stroke ? stroking(stroke) : panning(point);
    canvas.setPointerCapture(event.pointerId);
    board.hover(null);
  };
  canvas.onpointermove = (event) => {
    if (drag) return drag.move(event);
    const point = camera.pointOf(event);
    const stroke = pieceAt(point) ? null : board.brush(point);
    canvas.style.cursor = pieceAt(point) ? "grab" : "crosshair";
    board.hover(point);
    board.preview(stroke);
  };
  canvas.onlostpointercapture = () => {
    drag?.end?.();
    drag = null;
  };
  canvas.onpointerleave = () => {
    board.hover(null);
    board.preview(null);
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    camera.zoom(event);
    board.preview(null);
  };
}
