/** @import { TacticalMap } from "../tactical-map/tactical-map.js" */
import { RandomStream } from "../random.js";
import { NONE } from "../slots.js";
import { NO_SPOT } from "../tactical-map/tables.js";

/** A place that a query may answer with. */
export class Candidate {
  x = 0;
  y = 0;
  z = 0;
  entity = NONE;
  spot = NO_SPOT;
}

/** The memory in which queries run, which all the agents on one map share. */
export class Workspace {
  /** @type {WeakMap<TacticalMap, Workspace>} */
  static #byMap = new WeakMap();

  /** @param {TacticalMap} map */
  static of(map) {
    const workspace = Workspace.#byMap.get(map) ?? new Workspace(map);
    Workspace.#byMap.set(map, workspace);
    return workspace;
  }

  /** @type {Candidate[]} It grows, and is never emptied. */
  candidates = [new Candidate()];
  /** The spot of the candidate whose lines are being evaluated, or NO_SPOT. */
  spot = NO_SPOT;
  /** @type {Float64Array[]} The values of each ally whose claim holds. Only the first `claimCount` count. */
  claimants = [];
  claimCount = 0;
  /** The random numbers of the search that is under way, and those of its candidate. */
  searchStream = new RandomStream();
  candidateStream = new RandomStream();
  /** The latest route that `detour` has measured, which it is asked about for every candidate. */
  route = { x0: NaN, y0: NaN, x1: NaN, y1: NaN, doorChanges: 0, cost: NaN };

  /** @param {TacticalMap} map */
  constructor(map) {
    this.map = map;
    /** Room for a list of spots. */
    this.found = new Int32Array(map.tables.spots.count);
  }
}

/**
 * Whether the map can be asked about the place at a slot.
 * @type {(values: Float64Array, place: number) => boolean}
 */
export const isLocated = (values, place) =>
  Number.isFinite(values[place]) && Number.isFinite(values[place + 1]);
