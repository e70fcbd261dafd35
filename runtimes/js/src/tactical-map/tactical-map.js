/** @import * as api from "../../index.js" */
/** @import { TacticsFile } from "./file-format.js" */
/** @import { Point } from "./search.js" */
import { FieldcraftError } from "../binary.js";
import { Tactics } from "../tactics/functions.js";
import { readTactics } from "./file-format.js";
import { findHiddenPath } from "./hidden-path.js";
import { legLengths, sampleRoute } from "./route.js";
import { Search } from "./search.js";
import { NO_SPOT, Tables } from "./tables.js";

const DEFAULT_CAUTION = 4; // a step in a threat's sight costs as much as five hidden steps
const KEPT_SEARCHES = 4;
const PEEK_REACH = 2.5; // spacings of walking; on open ground it takes in the spots a knight's move away

/** @typedef {ArrayLike<number>} Place A point of the level, as `[x, y]`. */
/**
 * @typedef {object} Path
 * @property {Point[]} points From the start to the goal.
 * @property {number} length In the level's units.
 * @property {number} cost The length, with each stretch weighted by the ground's travel cost.
 */

/**
 * Read a `.tactics` file. Every door is open. A damaged file throws a `FieldcraftError`.
 * @param {ArrayBuffer | ArrayBufferView} bytes
 */
export function loadTacticalMap(bytes) {
  return new TacticalMap(readTactics(bytes));
}

/**
 * Sight, walking distances and hidden paths on a level. Make one with `loadTacticalMap`.
 *
 * The members marked internal are for the brain runtime. They take plain numbers and check nothing.
 * Python's `core/tactics` has them as:
 *
 *     tables.spots[i].x, len(tables.spots)   tables.spots.x[i], tables.spots.count
 *     is_chokepoint                          tables.spots.isChokepoint[i], which is 0 or 1
 *     first_link, end_link                   tables.links.firsts[i] and [i + 1]
 *     tables.links[k].spot, .cost            tables.links.spot[k], tables.links.cost[k]
 *     sees, spots_see, nearest_spot          tables.sight.isClear, tables.spotsSee, tables.nearestSpot
 *     search_from                            searchFrom, then walkTo, walkToSpot, spotsWithin, spotByRank
 *     overlooks, vantage                     spotOverlooks, vantageSpot
 *     new tables when a door changes         the same tables, and a higher doorChanges
 * @implements {api.TacticalMap}
 */
export class TacticalMap {
  /** @type {Set<string>} */
  #closed = new Set();
  #keptSearches; // the most recently used first
  #ownSearch; // for the questions that finish with their search before they return
  #route = { x0: NaN, y0: NaN, x1: NaN, y1: NaN, spots: /** @type {number[]} */ ([]) };

  /**
   * @param {TacticsFile} file
   * @internal
   */
  constructor(file) {
    /** @internal */
    this.tables = new Tables(file);
    /** @internal */
    this.doorChanges = 0;
    this.#keptSearches = Array.from({ length: KEPT_SEARCHES }, () => new Search(this.tables));
    this.#ownSearch = new Search(this.tables);
  }

  /**
   * The places among which queries choose, as a new array. The body fits at each.
   * @returns {Point[]}
   */
  get spots() {
    return Array.from(this.tables.spots.x, (_, spot) => this.#placeOf(spot));
  }

  /** The distance between neighbouring spots on open ground. */
  get spacing() {
    return this.tables.spacing;
  }

  /** The radius of the agent's body. */
  get radius() {
    return this.tables.file.radius;
  }

  /** The names of the doors that were saved with the map. */
  get doors() {
    return this.tables.file.doors.map((door) => door.name);
  }

  /** The names of those that are closed. */
  get closedDoors() {
    return [...this.#closed];
  }

  /**
   * Whether no wall or closed door lies between `a` and `b`. Sight crosses see-through ground.
   * @param {Place} a
   * @param {Place} b
   */
  sees(a, b) {
    return this.tables.sight.isClear(...checked(a), ...checked(b));
  }

  /**
   * The walking distance from `a` to `b`, weighted by the ground's travel cost. Infinity if there is no way.
   * It is quickest with one `a` and many `b`.
   * @param {Place} a
   * @param {Place} b
   */
  walk(a, b) {
    return this.searchFrom(...checked(a)).walkTo(...checked(b));
  }

  /**
   * The share, 0 to 1, of the shortest route from `a` to `b` that the spot nearest to `place` sees.
   * @param {Place} place
   * @param {Place} a
   * @param {Place} b
   */
  overlooks(place, a, b) {
    return this.spotOverlooks(this.#nearest(place), ...checked(a), ...checked(b));
  }

  /**
   * How much longer the walk from `a` to `b` becomes by way of `place`. Infinity if any is cut off.
   * @param {Place} place
   * @param {Place} a
   * @param {Place} b
   */
  detour(place, a, b) {
    const byPlace = this.walk(a, place) + this.walk(b, place);
    const direct = this.walk(a, b);
    return direct === Infinity ? Infinity : byPlace - direct;
  }

  /**
   * The angle at `at` between `a` and `b`, from 0 to 180 degrees. It is 0 if either of them is `at`.
   * @param {Place} at
   * @param {Place} a
   * @param {Place} b
   */
  angle(at, a, b) {
    const [atX, atY] = checked(at);
    const [first, second] = [checked(a), checked(b)].map(([x, y]) =>
      x === atX && y === atY ? NaN : Math.atan2(y / 2 - atY / 2, x / 2 - atX / 2) * (180 / Math.PI),
    );
    const turn = Math.abs(first - second);
    return Math.min(turn, 360 - turn) || 0;
  }

  /**
   * The spot that sees `threat` and is the shortest walk from `cover`, within 2.5 spacings, or null.
   * @param {Place} cover
   * @param {Place} threat
   */
  vantage(cover, threat) {
    const spot = this.vantageSpot(...checked(cover), ...checked(threat));
    return spot === NO_SPOT ? null : this.#placeOf(spot);
  }

  /**
   * The width of the passage at the spot nearest to `place`.
   * @param {Place} place
   */
  width(place) {
    return this.tables.spots.width[this.#nearest(place)];
  }

  /**
   * How sharply the passage turns at the spot nearest to `place`, as 1 / its radius.
   * @param {Place} place
   */
  curvature(place) {
    return this.tables.spots.curvature[this.#nearest(place)];
  }

  /**
   * The distance to a wall from the spot nearest to `place`.
   * @param {Place} place
   */
  clearance(place) {
    return this.tables.spots.clearance[this.#nearest(place)];
  }

  /**
   * The share of the floor, 0 to 1, that sees the spot nearest to `place`.
   * @param {Place} place
   */
  exposure(place) {
    return this.tables.spots.exposure[this.#nearest(place)];
  }

  /**
   * The share, 0 to 1, of all shortest routes that pass by the spot nearest to `place`.
   * @param {Place} place
   */
  traffic(place) {
    return this.tables.spots.traffic[this.#nearest(place)];
  }

  /**
   * A path that prefers ground which the threats in `avoid` cannot see, or null if there is none.
   *
   * Each unit of length that a threat sees costs `caution` more. A threat that is null or NaN is skipped. An
   * end at which the body does not fit is moved to the nearest place where it does.
   * @param {Place} start
   * @param {Place} goal
   * @param {{ avoid?: Iterable<Place | null | undefined>, caution?: number }} [options]
   * @returns {Path | null}
   */
  path(start, goal, { avoid = [], caution = DEFAULT_CAUTION } = {}) {
    if (!(Number.isFinite(caution) && caution >= 0)) {
      throw new FieldcraftError(`The caution must be a number, zero or more, not ${caution}.`);
    }
    const known = [...avoid].filter((threat) => threat != null);
    if (!known.every((threat) => threat.length === 2)) {
      throw new FieldcraftError("Give `avoid` as a list of points, such as [[3, 4]], even for one threat.");
    }
    const threats = known.filter(isFinitePoint).map(checked);
    const points = findHiddenPath(
      this.tables,
      this.#ownSearch,
      checked(start),
      checked(goal),
      threats,
      caution,
    );
    return (
      points && {
        points,
        length: legLengths(points).reduce((sum, each) => sum + each),
        cost: points
          .slice(1)
          .reduce((sum, end, leg) => sum + this.tables.lineCost(...points[leg], ...end), 0),
      }
    );
  }

  /**
   * Close a door, on this map only. It stops walks, paths and sight.
   * @param {string} name One of `doors`.
   */
  block(name) {
    if (this.#closed.has(this.#checkedDoor(name))) return;
    this.#closed.add(name);
    this.#updateDoors();
  }

  /**
   * Open a door.
   * @param {string} name One of `doors`.
   */
  unblock(name) {
    if (this.#closed.delete(this.#checkedDoor(name))) this.#updateDoors();
  }

  /** A map that shares this one's file, and has doors of its own, which start as this map's are. */
  copy() {
    const twin = new TacticalMap(this.tables.file);
    twin.#closed = new Set(this.#closed);
    twin.#updateDoors();
    return twin;
  }

  /**
   * A team's view of the map. Brains reach that code only from here, so a bundle without a map leaves it out.
   * @param {import("../program.js").TacticalRules} rules
   * @internal
   */
  newTactics(rules) {
    return new Tactics(this, rules);
  }

  /**
   * The search from a point. It stays valid while up to three other origins are asked for.
   * @param {number} x
   * @param {number} y
   * @internal
   */
  searchFrom(x, y) {
    const kept = this.#keptSearches;
    let place = 0;
    while (place < KEPT_SEARCHES - 1 && !(kept[place].x === x && kept[place].y === y)) place++;
    const search = kept[place];
    for (; place > 0; place--) kept[place] = kept[place - 1];
    kept[0] = search;
    if (!(search.x === x && search.y === y)) search.start(x, y);
    return search;
  }

  /**
   * The share of the shortest route between two points that a spot sees. 0 if there is no route.
   * @type {(spot: number, x0: number, y0: number, x1: number, y1: number) => number}
   * @internal
   */
  spotOverlooks(spot, x0, y0, x1, y1) {
    let route = this.#route;
    if (!(route.x0 === x0 && route.y0 === y0 && route.x1 === x1 && route.y1 === y1)) {
      route = this.#route = {
        x0,
        y0,
        x1,
        y1,
        spots: sampleRoute(this.tables, this.#ownSearch, x0, y0, x1, y1),
      };
    }
    let seen = 0;
    for (const sample of route.spots) if (this.tables.spotsSee(spot, sample)) seen++;
    return seen / Math.max(route.spots.length, 1);
  }

  /**
   * The spot that `vantage` finds, or NO_SPOT.
   * @type {(x: number, y: number, threatX: number, threatY: number) => number}
   * @internal
   */
  vantageSpot(x, y, threatX, threatY) {
    const { spots, sight, spacing } = this.tables;
    this.#ownSearch.start(x, y);
    for (let rank = 0; ; rank++) {
      const spot = this.#ownSearch.spotByRank(rank, PEEK_REACH * spacing);
      if (spot === NO_SPOT || sight.isClear(spots.x[spot], spots.y[spot], threatX, threatY)) return spot;
    }
  }

  /** @param {Place} place */
  #nearest(place) {
    return this.tables.nearestSpot(...checked(place));
  }

  /** @type {(spot: number) => Point} */
  #placeOf(spot) {
    return [this.tables.spots.x[spot], this.tables.spots.y[spot]];
  }

  /** @param {string} name */
  #checkedDoor(name) {
    const { doors } = this;
    if (doors.includes(name)) return name;
    const cure = doors.length
      ? `Choose from: ${doors.join(", ")}.`
      : "Name its doors with --door when you save it.";
    throw new FieldcraftError(`This map has no door '${name}'. ${cure}`);
  }

  #updateDoors() {
    this.tables.closeDoors(this.tables.file.doors.filter((door) => this.#closed.has(door.name)));
    for (const search of this.#keptSearches) search.x = NaN;
    this.#route.x0 = NaN;
    this.doorChanges++;
  }
}

/** @param {Place} place */
function isFinitePoint(place) {
  return place?.length === 2 && Number.isFinite(place[0]) && Number.isFinite(place[1]);
}

/** @type {(place: Place) => Point} */
function checked(place) {
  if (!isFinitePoint(place)) throw new FieldcraftError("Give a point as [x, y], with two finite numbers.");
  return [place[0], place[1]];
}
