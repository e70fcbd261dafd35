// Plane geometry with only + - * / and sqrt, which give the same bits in every language. So `Math.hypot` is
// not used, and no expression here or beside this file may be rearranged.

const TINY = 1e-300; // keeps a divisor from zero
const TOLERANCE = 1; // lattice units; a point this near an edge is on it, since both have been rounded

/**
 * @typedef {(x0: number, y0: number, x1: number, y1: number, x: number, y: number) => number} LineAndPoint
 */

/** @type {(x: number, y: number) => number} */
export const length = (x, y) => Math.sqrt(x * x + y * y);

/** @type {(x: number, y: number) => number} */
export const squaredLength = (x, y) => x * x + y * y;

/**
 * The direction of a vector. Zero stays zero.
 * @type {(x: number, y: number) => [number, number]}
 */
export function unit(x, y) {
  const scale = 1 / (length(x, y) + TINY);
  return [x * scale, y * scale];
}

/**
 * `value`, kept from `least` to `most`. NaN gives `least`.
 * @type {(value: number, least: number, most: number) => number}
 */
export const clamp = (value, least, most) => (value > least ? Math.min(value, most) : least);

/**
 * Positive if (x, y) is to the left of the line from (x0, y0) to (x1, y1), and zero if it is on it.
 * @type {LineAndPoint}
 */
export const sideOf = (x0, y0, x1, y1, x, y) => (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0);

/**
 * How far along a segment, from 0 to 1, it is nearest to (x, y).
 * @type {LineAndPoint}
 */
export function shareNearest(x0, y0, x1, y1, x, y) {
  const ahead = (x - x0) * (x1 - x0) + (y - y0) * (y1 - y0);
  const span = squaredLength(x1 - x0, y1 - y0);
  return ahead >= span ? 1 : Math.max(ahead, 0) / span;
}

/**
 * The squared distance from a segment to (x, y). Segments that share their nearest end tie exactly.
 * @type {LineAndPoint}
 */
export function squaredDistance(x0, y0, x1, y1, x, y) {
  const along = shareNearest(x0, y0, x1, y1, x, y);
  if (along === 1) return squaredLength(x - x1, y - y1);
  return squaredLength(x - x0 - along * (x1 - x0), y - y0 - along * (y1 - y0));
}

/**
 * Whether (x, y) is within TOLERANCE of the edge from p to q.
 * @type {(px: number, py: number, qx: number, qy: number, x: number, y: number) => boolean}
 */
export const isOnEdge = (px, py, qx, qy, x, y) =>
  Math.abs(sideOf(px, py, qx, qy, x, y)) <= TOLERANCE * (Math.abs(qx - px) + Math.abs(qy - py)) &&
  Math.min(px, qx) - TOLERANCE <= x &&
  x <= Math.max(px, qx) + TOLERANCE &&
  Math.min(py, qy) - TOLERANCE <= y &&
  y <= Math.max(py, qy) + TOLERANCE;

/**
 * Whether the segments pq and ab cross. A line through the corner between two edges crosses just one of them.
 * @type {(px: number, py: number, qx: number, qy: number,
 *   ax: number, ay: number, bx: number, by: number) => boolean}
 */
export const doCross = (px, py, qx, qy, ax, ay, bx, by) =>
  sideOf(ax, ay, bx, by, px, py) > 0 !== sideOf(ax, ay, bx, by, qx, qy) > 0 &&
  sideOf(px, py, qx, qy, ax, ay) > 0 !== sideOf(px, py, qx, qy, bx, by) > 0;
