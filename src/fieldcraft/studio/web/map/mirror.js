// The map editor's mirrors, which all pass through the middle of the map.

/** @import { XY } from "../types.js" */

/** @type {Partial<Record<string, [boolean, boolean]>>} Whether each mirror flips x, and y. */
export const FLIPS = { turn: [true, true], across: [true, false], down: [false, true] };

/**
 * A point's image in a mirror. With no mirror, it is the point itself.
 * @type {(point: XY, mirror: string, bounds: number[]) => XY}
 */
export function imageOf([x, y], mirror, [left, top, right, bottom]) {
  const [flipsX, flipsY] = FLIPS[mirror] ?? [];
  return [flipsX ? left + right - x : x, flipsY ? top + bottom - y : y];
}
