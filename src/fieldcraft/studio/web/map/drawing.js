// Drawing the map, its analysis, the game's markers and the stroke in progress.

/** @import { Camera2D } from "../../../web/camera.js" */
/** @import { HeatMap } from "../../../web/heatmap.js" */
/** @import { XY } from "../types.js" */
/** @import { MapAnalysis, Marker, Stroke } from "./types.js" */
import { FLOOR_COLOUR, seeThroughPattern } from "../../../replay/web/top-down.js";
import { disc, line as drawLine, prepareCanvas } from "../../../web/canvas.js";
import { BACKGROUND, teamColour, TEXT } from "../../../web/colours.js";
import { drawHeatMap } from "../../../web/heatmap.js";
import { FLIPS, imageOf } from "./mirror.js";

/**
 * @typedef {object} Picture Everything that the map editor draws.
 * @property {ReturnType<typeof toPaths> | null} map
 * @property {HeatMap | null} heatMap
 * @property {Marker[]} markers
 * @property {Map<number, XY>} placesLeft Where pieces stood before the game moved them, by their index.
 * @property {string} mirror
 * @property {number[][]} view The rings of the area that is visible from the pointer.
 * @property {Stroke[]} strokes Strokes that the server has not yet applied, and the brush preview.
 */

export const MARKER_RADIUS = 14; // pixels

const WALL = "#39465b";
const EDGE = "#aebbd0";
const CHOKE = "#ff7eb6";
const MIRROR = "#f0e442b0";

/** Turn an analysis into canvas paths, once for all the frames that show it. */
export function toPaths(/** @type {MapAnalysis} */ analysis) {
  const skeleton = [];
  for (let at = 0; at < analysis.skeleton.length; at += 4) skeleton.push(analysis.skeleton.slice(at, at + 4));
  const floor = pathOf(analysis.floor, true);
  const costs = pathOf(analysis.costs, true);
  return {
    analysis,
    floor,
    seeThrough: pathOf(analysis.seeThrough, true),
    costs,
    skeleton: pathOf(skeleton, false),
    chokepoints: pathOf(analysis.chokepoints, false),
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Camera2D} camera
 * @param {Picture} picture
 * @param {(layer: string) => boolean} isShown
 */
export function drawPicture(canvas, camera, picture, isShown) {
  const { map, heatMap, markers, placesLeft, mirror, view, strokes } = picture;
  const { context, width, height } = prepareCanvas(canvas);
  if (!map) return;
  camera.fit(width, height);
  const [left, top, right, bottom] = map.analysis.bounds;
  const screen = new DOMMatrix().scale(devicePixelRatio);
  context.setTransform(screen.multiply(camera.matrix));

  /** @type {(path: Path2D, colour: string | CanvasPattern) => void} */
  const fill = (path, colour) => {
    context.fillStyle = colour;
    context.fill(path, "evenodd");
  };
  /** @type {(path: Path2D, colour: string, pixels: number) => void} */
  const line = (path, colour, pixels) => {
    context.strokeStyle = colour;
    context.lineWidth = pixels / camera.scale;
    context.stroke(path);
  };

  fill(pathOf([[left, top, right, top, right, bottom, left, bottom]], true), WALL);
  fill(map.seeThrough, seeThroughPattern(context));
  fill(map.floor, FLOOR_COLOUR);
  context.save();
  context.clip(map.floor, "evenodd");
  context.setTransform(screen);
  if (heatMap) drawHeatMap(context, camera, heatMap);
  context.setTransform(screen.multiply(camera.matrix));
  fill(map.costs, "#b89b5a45");
  context.setLineDash([2 / camera.scale, 4 / camera.scale]);
  line(map.costs, EDGE, 1);
  context.restore();
  if (isShown("view")) fill(pathOf(view, true), "#ffffff38");
  line(map.floor, EDGE, 1.25);
  if (isShown("skeleton")) line(map.skeleton, "#ffffffb0", 1.25);
  if (isShown("chokepoints")) {
    line(map.chokepoints, BACKGROUND, 6);
    line(map.chokepoints, CHOKE, 3.5);
  }
  for (const stroke of strokes) drawStroke(context, stroke, map.analysis.bounds);

  context.setTransform(screen);
  drawMirror(context, camera, mirror);
  for (const [index, marker] of markers.entries()) {
    const other = marker.playedAt ?? placesLeft.get(index);
    if (other) drawOtherPlace(context, marker, camera.toScreen(marker), camera.project(...other));
  }
  for (const marker of markers) drawMarker(context, marker, camera.toScreen(marker));
}

/**
 * Draw a mirror's axis, or the centre of a half turn.
 * @type {(context: CanvasRenderingContext2D, camera: Camera2D, mirror: string) => void}
 */
function drawMirror(context, camera, mirror) {
  const [left, top, right, bottom] = camera.bounds;
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const style = { stroke: MIRROR, width: 1.5, dash: [6, 5] };
  if (mirror === "across") drawLine(context, [camera.project(x, top), camera.project(x, bottom)], style);
  if (mirror === "down") drawLine(context, [camera.project(left, y), camera.project(right, y)], style);
  if (mirror === "turn") disc(context, camera.project(x, y), MARKER_RADIUS + 6, style);
}

/**
 * Draw a dashed ring where a piece was, or is in matches, with a line to the piece.
 * @param {CanvasRenderingContext2D} context
 * @param {Marker} marker
 * @param {{ x: number, y: number }} at
 * @param {{ x: number, y: number }} other
 */
function drawOtherPlace(context, { team }, at, other) {
  const stroke = team === null ? TEXT : teamColour(team);
  drawLine(context, [at, other], { stroke, dash: [2, 5] });
  disc(context, other, MARKER_RADIUS - 3, { fill: BACKGROUND, stroke, width: 2, dash: [4, 4] });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Stroke} stroke
 * @param {number[]} bounds
 */
function drawStroke(context, { kind, points, width, mirror }, bounds) {
  context.strokeStyle = context.fillStyle = kind === "wall" ? "#c3cddccc" : "#0e131bb0";
  for (const path of FLIPS[mirror]
    ? [points, points.map((point) => imageOf(point, mirror, bounds))]
    : [points]) {
    const [[x, y], [farX, farY]] = [path[0], path[path.length - 1]];
    if (width === null) {
      context.fillRect(x, y, farX - x, farY - y);
    } else {
      context.lineWidth = width;
      context.stroke(pathOf([[x + width / 1000, y, ...path.flat()]], false)); // a line of no length is not drawn
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Marker} marker
 * @param {{ x: number, y: number }} at
 */
function drawMarker(context, { word, team }, { x, y }) {
  context.beginPath();
  context.arc(x, y, MARKER_RADIUS, 0, 2 * Math.PI);
  Object.assign(context, {
    fillStyle: team === null ? TEXT : teamColour(team),
    strokeStyle: BACKGROUND,
    lineWidth: 3,
  });
  context.fill();
  context.stroke();
  Object.assign(context, {
    fillStyle: BACKGROUND,
    font: "600 13px system-ui",
    textAlign: "center",
    textBaseline: "middle",
  });
  if (team === null) context.fill(new Path2D(`M${x - 5} ${y - 8} h2 l11 5 l-11 5 v6 h-2 z`));
  else context.fillText(String(team), x, y + 1);
  context.fillStyle = TEXT;
  context.strokeText(word, x, y + MARKER_RADIUS + 11);
  context.fillText(word, x, y + MARKER_RADIUS + 11);
}

function pathOf(/** @type {number[][]} */ lines, /** @type {boolean} */ isClosed) {
  const path = new Path2D();
  for (const line of lines) {
    path.moveTo(line[0], line[1]);
    for (let at = 2; at < line.length; at += 2) path.lineTo(line[at], line[at + 1]);
    if (isClosed) path.closePath();
  }
  return path;
}
