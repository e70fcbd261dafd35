// What one peer of a networked match knows of the other ships, and where that is wrong.

/** @import { Replay, Sheet } from "../../../replay/web/replay.js" */
/** @import { Vector } from "./vectors.js" */
import { addScaled, distance, positionAt } from "./vectors.js";

/**
 * @typedef {object} Belief The peer's picture of a ship that it believes to be alive.
 * @property {number} ship
 * @property {Vector} position
 * @property {number} error Metres from the true position.
 * @property {number} age Seconds since the update was sent.
 *
 * @typedef {object} Mistake
 * @property {"missed" | "phantom" | "misplaced"} kind
 * @property {number} ship
 * @property {Belief | null} belief Null if the ship is missed.
 * @property {number | null} believedRange Metres from the peer's own ship to where it believes this one is.
 * @property {number | null} range The true metres from the peer's own ship. Null if this one is dead.
 */

export const TOLERANCE = 100; // metres by which a belief may be off without counting as a mistake

/** The peer to show: the selected ship's, or null if that was not recorded. By default, the first. */
export function peerOf(/** @type {Replay} */ replay, /** @type {number | null} */ selected) {
  /** @type {number[]} */
  const peers = replay.header.facts.network.peers;
  return selected === null ? peers[0] : peers.includes(selected) ? selected : null;
}

/** A peer's `beliefs`, the ships truly `near` it, its `mistakes` with the nearest first, and its `hosts`. */
export function knowledgeOf(
  /** @type {Replay} */ replay,
  /** @type {number} */ peer,
  /** @type {number} */ frame,
) {
  const { vision } = replay.header.facts;
  const here = replay.positionOf(peer, frame);
  const beliefs = beliefsOf(replay, peer, frame);
  const beliefOf = new Map(beliefs.map((belief) => [belief.ship, belief]));
  /** @type {Set<number>} */
  const near = new Set();
  /** @type {Mistake[]} */
  const mistakes = [];
  for (const ship of replay.teams.flat().filter((ship) => ship !== peer)) {
    const belief = beliefOf.get(ship) ?? null;
    const believedRange = belief && distance(belief.position, here);
    const range = replay.value("alive", ship, frame) ? distance(replay.positionOf(ship, frame), here) : null;
    const isFarOff = belief !== null && belief.error > TOLERANCE;
    const facts = { ship, belief, believedRange, range };
    if (range !== null && range <= vision) {
      near.add(ship);
      if (!belief || isFarOff) mistakes.push({ kind: belief ? "misplaced" : "missed", ...facts });
    } else if (believedRange !== null && believedRange <= vision && (range === null || isFarOff)) {
      mistakes.push({ kind: "phantom", ...facts });
    }
  }
  const nearness = (/** @type {Mistake} */ { range, believedRange }) =>
    Math.min(range ?? Infinity, believedRange ?? Infinity);
  mistakes.sort((one, other) => nearness(one) - nearness(other));

  const links = replay.sheet("links");
  const hosts = new Set(rowsOf(links, peer, frame).map((row) => links.columns.host[row]));
  hosts.delete(peer);
  return { beliefs, near, mistakes, hosts };
}

/** @returns {Belief[]} */
function beliefsOf(/** @type {Replay} */ replay, /** @type {number} */ peer, /** @type {number} */ frame) {
  const sheet = replay.sheet("beliefs");
  const { columns } = sheet;
  return rowsOf(sheet, peer, frame)
    .filter((row) => columns.alive[row] && columns.bot[row] !== peer)
    .map((row) => {
      const error = positionAt(columns, row, "error_");
      return {
        ship: columns.bot[row],
        position: addScaled(replay.positionOf(columns.bot[row], frame), error),
        error: Math.hypot(error.x, error.y, error.z),
        age: columns.age[row],
      };
    });
}

function rowsOf(/** @type {Sheet} */ sheet, /** @type {number} */ peer, /** @type {number} */ frame) {
  const [start, end] = sheet.rowRange(frame);
  const rows = Array.from({ length: end - start }, (_, index) => start + index);
  return rows.filter((row) => sheet.columns.peer[row] === peer);
}
