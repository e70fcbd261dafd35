/** Drawing the map, its analysis, the game's pieces and the edit in hand. */

import { FLOOR } from "../../../replay/web/level.js";
import { INK, NIGHT, teamColour } from "../../../replay/web/palette.js";

/** @import { Piece, Point, Stroke, Survey } from "../types.js" */

/**
 * @typedef {object} Picture All that is drawn.
 * @property {ReturnType<typeof trace> | null} map
 * @property {ReturnType<typeof import("./shading.js").paintShading> | null} shading
 * @property {Piece[]} pieces
 * @property {number[][]} view What is seen from the pointer.
 * @property {Stroke[]} strokes Those that the map does not show yet, and the brush.
 */

export const PIECE_RADIUS = 14; // pixels

const WALL = "#39465b";
const EDGE = "#aebbd0";
const CHOKE = "#ff7eb6";
/** @type {Record<string, Point>} */
const FLIPS = { turn: [-1, -1], across: [-1, 1], down: [1, -1] };

/**
 * A survey's outlines, made once for all the frames that show it.
 * @param {Survey} survey
 */
export function trace(survey) {
  const skeleton = [];
  for (let at = 0; at < survey.skeleton.length; at += 4) skeleton.push(survey.skeleton.slice(at, at + 4));
  const [floor, costs] = [pathOf(survey.floor, true), pathOf(survey.costs, true)];
  return {
    survey,
    floor,
    costs,
    skeleton: pathOf(skeleton, false),
    chokepoints: pathOf(survey.chokepoints, false),
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./camera.js").Camera} camera
 * @param {Picture} picture
 * @param {(layer: string) => boolean} isShown
 */
export function drawPicture(canvas, camera, { map, shading, pieces, view, strokes }, isShown) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  if (!pen || !map) return;
  const [left, top, right, bottom] = map.survey.bounds;
  const screen = new DOMMatrix().scale(devicePixelRatio);
  pen.setTransform(screen.multiply(camera.matrix));
  pen.lineCap = pen.lineJoin = "round";

  /** @type {(path: Path2D, colour: string) => void} */
  const fill = (path, colour) => {
    pen.fillStyle = colour;
    pen.fill(path, "evenodd");
  };
  /** @type {(path: Path2D, colour: string, pixels: number) => void} */
  const line = (path, colour, pixels) => {
    [pen.strokeStyle, pen.lineWidth] = [colour, pixels / camera.scale];
    pen.stroke(path);
  };

  fill(pathOf([[left, top, right, top, right, bottom, left, bottom]], true), WALL);
  fill(map.floor, FLOOR);
  pen.save();
  pen.clip(map.floor, "evenodd");
  if (shading) {
    const { image, step } = shading;
    pen.drawImage(image, left, top, image.width * step, image.height * step);
  }
  fill(map.costs, "#b89b5a45");
  pen.setLineDash([2 / camera.scale, 4 / camera.scale]);
  line(map.costs, EDGE, 1);
  pen.restore();
  if (isShown("view")) fill(pathOf(view, true), "#ffffff38");
  line(map.floor, EDGE, 1.25);
  if (isShown("skeleton")) line(map.skeleton, "#ffffffb0", 1.25);
  if (isShown("chokepoints")) {
    line(map.chokepoints, NIGHT, 6);
    line(map.chokepoints, CHOKE, 3.5);
  }
  for (const stroke of strokes) drawStroke(pen, stroke, [(left + right) / 2, (top + bottom) / 2]);

  pen.setTransform(screen);
  for (const piece of pieces) drawPiece(pen, piece, camera.matrix.transformPoint(piece));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Stroke} stroke
 * @param {Point} middle
 */
function drawStroke(pen, { kind, points, width, mirror }, middle) {
  pen.strokeStyle = pen.fillStyle = kind === "wall" ? "#c3cddccc" : "#0e131bb0";
  for (const flip of FLIPS[mirror] ? [[1, 1], FLIPS[mirror]] : [[1, 1]]) {
    const path = points.map((point) =>
      point.map((value, axis) => middle[axis] + (value - middle[axis]) * flip[axis]),
    );
    const [[x, y], [farX, farY]] = [path[0], path[path.length - 1]];
    if (width === null) {
      pen.fillRect(x, y, farX - x, farY - y);
    } else {
      pen.lineWidth = width;
      pen.stroke(pathOf([[x + width / 1000, y, ...path.flat()]], false)); // a line of no length is not drawn
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Piece} piece
 * @param {DOMPoint} at
 */
function drawPiece(pen, { word, team }, { x, y }) {
  pen.beginPath();
  pen.arc(x, y, PIECE_RADIUS, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: team === null ? INK : teamColour(team), strokeStyle: NIGHT, lineWidth: 3 });
  pen.fill();
  pen.stroke();
  Object.assign(pen, {
    fillStyle: NIGHT,
    font: "600 13px system-ui",
    textAlign: "center",
    textBaseline: "middle",
  });
  if (team === null) pen.fill(new Path2D(`M${x - 5} ${y - 8} h2 l11 5 l-11 5 v6 h-2 z`));
  else pen.fillText(String(team), x, y + 1);
  pen.fillStyle = INK;
  pen.strokeText(word, x, y + PIECE_RADIUS + 11);
  pen.fillText(word, x, y + PIECE_RADIUS + 11);
}

/**
 * @param {number[][]} lines
 * @param {boolean} isClosed
 */
function pathOf(lines, isClosed) {
  const path = new Path2D();
  for (const line of lines) {
    path.moveTo(line[0], line[1]);
    for (let at = 2; at < line.length; at += 2) path.lineTo(line[at], line[at + 1]);
    if (isClosed) path.closePath();
  }
  return path;
}
