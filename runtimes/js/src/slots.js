// The layout of an agent's values: a row of doubles, each index of which is a *slot*. A fact is 1 or 0, a
// label is its index in its group, and a time is in game seconds.

export const NONE = -1; // no slot, index or entity

// The types of values.
export const NUMBER = 0;
export const FACT = 1;
export const LABEL = 2;
export const POINT = 3;
export const ENTITY = 4;

// A place takes four slots: x, y, z and an id, which is NONE for a point. A missing place has an infinite x.
export const ID = 3;
export const PLACE_SIZE = 4;

// Fixed slots.
export const SELF = 0; // the agent's own place
export const SCALE = 4; // multiplies every distance
export const NOW = 5; // the time of the agent's latest step
export const FIRST_SENSE = 6;

// Offsets in an inbox or an outbox.
export const ARRIVED = 0; // inbox: when the message came. Outbox: whether it was said in this step
export const RECIPIENT = 1; // a place, which is missing if the message is for all allies
export const SENDER = 5; // a place; the message's fields follow it

// Offsets in an order.
export const SOURCE = 0; // the slot that the target was read from
export const TARGET = 1; // a place
export const FIRST_ARGUMENT = 5;

// Offsets in a role.
export const HOLDS = 0; // whether the agent holds the role
export const HOLDERS = 1; // how many of its allies do
export const ANNOUNCED = 2; // HOLDS, as the allies have counted it
export const ROLE_SIZE = 3;

// Offsets in a query. Those before ASKED_AT are saved, and the rest are written by each call.
export const ANSWER = 0; // a place
export const SEARCH_AT = 4; // until this time the answer is only checked, and no other candidate is tried
export const SEARCH_COUNT = 5; // keys the random numbers of each search
export const ASKED_AT = 6;
export const CENTRE = 7; // a place: its AROUND
export const WITHIN = 11;
export const CLAIM_RADIUS = 12; // 0 if it claims nothing
export const KEEP = 13;
export const CANDIDATE = 14; // a place: the `spot` of its lines
export const QUERY_SIZE = 18;

// Offsets in a claim, after the place that is claimed.
export const CLAIMED_RADIUS = 4;
export const CLAIMED_AT = 5;
export const CLAIM_SIZE = 6;

/** @param {number} type */
export const isPlace = (type) => type === POINT || type === ENTITY;

/** @param {number} type */
export const sizeOf = (type) => (isPlace(type) ? PLACE_SIZE : 1);

/**
 * Whether the place at a slot is not missing. One at a slot that does not exist is missing.
 * @type {(values: Float64Array, place: number) => boolean}
 */
export const isKnown = (values, place) => values[place] < Infinity;

/**
 * The distance between the places at two slots. It is infinite if either is missing.
 * @type {(values: Float64Array, one: number, other: number) => number}
 */
export function distance(values, one, other) {
  if (!(isKnown(values, one) && isKnown(values, other))) return Infinity;
  const dx = values[one] - values[other];
  const dy = values[one + 1] - values[other + 1];
  const dz = values[one + 2] - values[other + 2];
  return Math.sqrt(dx * dx + dy * dy + dz * dz) * values[SCALE];
}

/**
 * Copy `count` values. `set` would need a subarray, which is an allocation.
 * @type {(source: Float64Array, start: number, target: Float64Array, at: number, count: number) => void}
 */
export function copy(source, start, target, at, count) {
  for (let index = 0; index < count; index++) target[at + index] = source[start + index];
}

/**
 * The value at a slot, as a game sees it. A place is its position, or null if it is missing.
 * @param {import("./program.js").Typed} typed
 * @param {Float64Array} values
 * @param {number} slot
 * @param {number} dimensions
 * @returns {import("../index.js").Value}
 */
export function valueAt({ type, labels }, values, slot, dimensions) {
  if (isPlace(type)) return isKnown(values, slot) ? positionAt(values, slot, dimensions) : null;
  if (type === LABEL) return labels[values[slot]] ?? labels[0];
  return type === FACT ? values[slot] !== 0 : values[slot];
}

/** @type {(values: Float64Array, place: number, dimensions: number) => import("../index.js").Position} */
export const positionAt = (values, place, dimensions) =>
  dimensions === 2
    ? [values[place], values[place + 1]]
    : [values[place], values[place + 1], values[place + 2]];

/**
 * Whether a value is a whole number from `start` up to, but not including, `end`.
 * @type {(value: any, start: number, end: number) => boolean}
 */
export const isIn = (value, start, end) => Number.isInteger(value) && value >= start && value < end;
