// 3D vector arithmetic, with z up.

/** @import { Point3 } from "../../../replay/web/replay.js" */

/** @typedef {Point3} Vector */

export const UP = { x: 0, y: 0, z: 1 };

/** The vector `from` + `offset` × `times`. */
export function addScaled(/** @type {Vector} */ from, /** @type {Vector} */ offset, times = 1) {
  return { x: from.x + offset.x * times, y: from.y + offset.y * times, z: from.z + offset.z * times };
}

export function subtract(/** @type {Vector} */ a, /** @type {Vector} */ b) {
  return addScaled(a, b, -1);
}

export function dot(/** @type {Vector} */ a, /** @type {Vector} */ b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

export function cross(/** @type {Vector} */ a, /** @type {Vector} */ b) {
  return { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x };
}

export function distance(/** @type {Vector} */ a, /** @type {Vector} */ b) {
  return Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

/** The unit vector in the same direction. A zero vector gives the x axis. */
export function normalise(/** @type {Vector} */ { x, y, z }) {
  const length = Math.hypot(x, y, z);
  return length > 1e-9 ? { x: x / length, y: y / length, z: z / length } : { x: 1, y: 0, z: 0 };
}

export function direction(/** @type {number} */ yaw, /** @type {number} */ pitch) {
  return { x: Math.cos(yaw) * Math.cos(pitch), y: Math.sin(yaw) * Math.cos(pitch), z: Math.sin(pitch) };
}

/** A row of a sheet that has the columns x, y and z. */
export function positionAt(
  /** @type {Record<string, ArrayLike<number>>} */ columns,
  /** @type {number} */ row,
  prefix = "",
) {
  return { x: columns[`${prefix}x`][row], y: columns[`${prefix}y`][row], z: columns[`${prefix}z`][row] };
}

/** A hash of a whole number, from 0 to 1. It stands in for a random number that never changes. */
export function hashToUnit(/** @type {number} */ number) {
  const mixed = Math.imul(number ^ (number >>> 15), 0x2c1b3c6d) + 0x9e3779b9;
  const again = Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39);
  return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
}
