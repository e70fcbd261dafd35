// Vectors, with z up.

/** @typedef {import("../../../replay/web/film.js").Place} Vector */

export const UP = { x: 0, y: 0, z: 1 };

/** `from`, plus so many times `way`. */
export function along(/** @type {Vector} */ from, /** @type {Vector} */ way, times = 1) {
  return { x: from.x + way.x * times, y: from.y + way.y * times, z: from.z + way.z * times };
}

export function dot(/** @type {Vector} */ a, /** @type {Vector} */ b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

export function cross(/** @type {Vector} */ a, /** @type {Vector} */ b) {
  return { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x };
}

export function gap(/** @type {Vector} */ a, /** @type {Vector} */ b) {
  return Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

/** East, if it has no length. */
export function unit(/** @type {Vector} */ { x, y, z }) {
  const length = Math.hypot(x, y, z);
  return length > 1e-9 ? { x: x / length, y: y / length, z: z / length } : { x: 1, y: 0, z: 0 };
}

export function direction(/** @type {number} */ yaw, /** @type {number} */ pitch) {
  return { x: Math.cos(yaw) * Math.cos(pitch), y: Math.sin(yaw) * Math.cos(pitch), z: Math.sin(pitch) };
}

/** A row of a sheet that has the columns x, y and z. */
export function placeAt(
  /** @type {Record<string, ArrayLike<number>>} */ columns,
  /** @type {number} */ row,
  prefix = "",
) {
  return { x: columns[`${prefix}x`][row], y: columns[`${prefix}y`][row], z: columns[`${prefix}z`][row] };
}

/** From 0 to 1, and always the same for a number. */
export function scatter(/** @type {number} */ number) {
  const mixed = Math.imul(number ^ (number >>> 15), 0x2c1b3c6d) + 0x9e3779b9;
  const again = Math.imul(mixed ^ (mixed >>> 13), 0x297a2d39);
  return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
}
