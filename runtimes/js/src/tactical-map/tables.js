// A file's tables with the doors in one state: straight lines, and how any point is tied to the spots.

/** @import { TacticsFile } from "./file-format.js" */
import { clamp, length, squaredLength } from "./geometry.js";
import { GridLine } from "./grid.js";
import { Space } from "./space.js";

export const NO_SPOT = -1;

const JOIN_REACH = 1.5; // spacings; a point joins the spots this near. It doubles until one can be joined
const FIRST_REACH = 0.75; // spacings; on open ground the nearest spot is within this
const FAR = 1e9; // spacings; a point that is farther from the spots is taken to be this far

/** @typedef {(x0: number, y0: number, x1: number, y1: number) => number} LineMeasure */

export class Tables {
  #costLine;
  #nearby; // what the latest `#listNearby` found

  /** @param {TacticsFile} file */
  constructor(file) {
    this.file = file;
    /** A column for each field: `spots.x[spot]`. */
    this.spots = file.spots;
    /** A spot's links are from `firsts[spot]` up to `firsts[spot + 1]`. A closed door costs Infinity. */
    this.links = { ...file.links, cost: file.links.cost.slice() };
    this.spacing = file.spots.grid.side;
    /** The floor and the see-through ground. */
    this.sight = new Space(file.sight);
    this.floor = new Space(file.floor);
    /** Where the body's centre can be. */
    this.body = new Space(file.body);
    /** What the latest `join` found. */
    this.joined = new Int32Array(file.spots.count);
    this.joinCosts = new Float64Array(file.spots.count);
    this.#nearby = new Int32Array(file.spots.count);
    this.#costLine = new GridLine(file.costs.grid);
  }

  /**
   * Close these doors, and open the rest.
   * @param {TacticsFile["doors"]} doors In the file's order.
   */
  closeDoors(doors) {
    this.sight.doors = doors.map((door) => door.sight);
    this.floor.doors = doors.map((door) => door.floor);
    this.body.doors = doors.map((door) => door.body);
    const { firsts, spot, cost } = this.file.links;
    for (let from = 0; from < this.spots.count; from++) {
      for (let link = firsts[from]; link < firsts[from + 1]; link++) {
        const isCut = this.#isDoorBetween(this.body, Math.min(from, spot[link]), Math.max(from, spot[link]));
        this.links.cost[link] = isCut ? Infinity : cost[link];
      }
    }
  }

  /**
   * What `sight.isClear` answers for two spots. It reads one bit, if the map has the bits.
   * @type {(one: number, other: number) => boolean}
   */
  spotsSee(one, other) {
    const { x, y, count } = this.spots;
    const bits = this.file.sightBits;
    if (bits.length === 0) return this.sight.isClear(x[one], y[one], x[other], y[other]);
    const bit = (bits[one * ((count + 7) >> 3) + (other >> 3)] >> (other & 7)) & 1;
    return bit === 1 && !this.#isDoorBetween(this.sight, Math.max(one, other), Math.min(one, other));
  }

  /**
   * The length of a straight line, weighted by the ground's travel cost. Walls are ignored.
   * @type {LineMeasure}
   */
  lineCost(x0, y0, x1, y1) {
    const { grid, cost, skips } = this.file.costs;
    const distance = length(x1 - x0, y1 - y0);
    if (cost.length === 0 || !grid.holds(x0, y0) || !grid.holds(x1, y1)) return distance;
    const line = this.#costLine;
    line.start(x0, y0, x1, y1);
    let extra = 0;
    for (let share = 0; share < 1; ) {
      const cell = line.enter(share);
      const end = Math.min(1, Math.max(share, line.shareOnLeaving(skips[cell])) + line.overshoot);
      extra += (cost[cell] - 1) * (end - share);
      share = end;
    }
    return distance * (1 + extra);
  }

  /**
   * The cost of walking straight between two points, or Infinity if something is in the way. If the body does
   * not fit at one of two nearby points, a line over the floor will do.
   * @type {LineMeasure}
   */
  straightWalk(x0, y0, x1, y1) {
    const distance = length(x1 - x0, y1 - y0);
    if (distance === 0) return 0;
    const isNear = distance <= JOIN_REACH * this.spacing;
    const isSqueezed = isNear && !(this.body.contains(x0, y0) && this.body.contains(x1, y1));
    return (isSqueezed ? this.floor : this.body).isClear(x0, y0, x1, y1)
      ? this.lineCost(x0, y0, x1, y1)
      : Infinity;
  }

  /**
   * The spot that is exactly at a point, or NO_SPOT.
   * @type {(x: number, y: number) => number}
   */
  spotAt(x, y) {
    for (let place = 0, nearby = this.#listNearby(x, y, 0); place < nearby; place++) {
      const spot = this.#nearby[place];
      if (this.spots.x[spot] === x && this.spots.y[spot] === y) return spot;
    }
    return NO_SPOT;
  }

  /**
   * The nearest spot that is not behind a wall or a closed door. For a point in a wall, the nearest of all.
   * @type {(x: number, y: number) => number}
   */
  nearestSpot(x, y) {
    const spots = this.spots;
    const { grid } = spots;
    const far = FAR * this.spacing;
    x = clamp(x, grid.left - far, grid.left + far);
    y = clamp(y, grid.top - far, grid.top + far);
    let needsLine = this.floor.contains(x, y);
    let reach = grid.holds(x, y) ? FIRST_REACH * this.spacing : Infinity;
    for (;;) {
      let nearest = NO_SPOT;
      let least = Infinity;
      for (let place = 0, nearby = this.#listNearby(x, y, reach); place < nearby; place++) {
        const spot = this.#nearby[place];
        const squared = squaredLength(spots.x[spot] - x, spots.y[spot] - y);
        if (squared >= least || this.#isUnderDoor(spot)) continue;
        if (needsLine && !this.floor.isClear(x, y, spots.x[spot], spots.y[spot])) continue;
        nearest = spot;
        least = squared;
      }
      if (nearest !== NO_SPOT && least <= reach * reach) return nearest;
      if (reach < grid.span) reach *= 2;
      else if (nearest !== NO_SPOT) return nearest;
      else if (needsLine) needsLine = false;
      else return 0; // doors have closed on every spot
    }
  }

  /**
   * List the spots at which a point joins the links, in `joined` and `joinCosts`. Returns how many.
   *
   * They are the nearby spots to which the body can go straight, or just the spot that the point is on. Where
   * the body does not fit, a line over the floor will do. A point in a wall joins at its nearest spot.
   * @type {(x: number, y: number) => number}
   */
  join(x, y) {
    const fits = this.body.contains(x, y);
    if (fits || this.floor.contains(x, y)) {
      for (let reach = JOIN_REACH * this.spacing; ; reach *= 2) {
        const count = this.#joinWithin(x, y, reach, fits);
        if (count > 0) return count;
        if (reach >= this.spots.grid.span) break;
      }
    }
    if (fits) return 0; // doors have shut the body in, away from every spot
    const spot = this.nearestSpot(x, y);
    this.joined[0] = spot;
    this.joinCosts[0] = length(this.spots.x[spot] - x, this.spots.y[spot] - y);
    return this.joinCosts[0] < Infinity && !this.#isUnderDoor(spot) ? 1 : 0;
  }

  /** @type {(x: number, y: number, reach: number, fits: boolean) => number} */
  #joinWithin(x, y, reach, fits) {
    const { spots, joined, joinCosts } = this;
    const space = fits ? this.body : this.floor;
    let count = 0;
    for (let place = 0, nearby = this.#listNearby(x, y, reach); place < nearby; place++) {
      const spot = this.#nearby[place];
      const squared = squaredLength(spots.x[spot] - x, spots.y[spot] - y);
      if (squared === 0 && fits) {
        joined[0] = spot;
        joinCosts[0] = 0;
        return 1;
      }
      if (squared > reach * reach || !space.isClear(x, y, spots.x[spot], spots.y[spot])) continue;
      if (!fits && this.#isUnderDoor(spot)) continue;
      joined[count] = spot;
      joinCosts[count++] = this.lineCost(x, y, spots.x[spot], spots.y[spot]);
    }
    return count;
  }

  /**
   * List the spots of the cells within `reach` of a point. Returns how many.
   * @type {(x: number, y: number, reach: number) => number}
   */
  #listNearby(x, y, reach) {
    const { grid, firsts } = this.spots;
    let count = 0;
    for (let row = grid.rowAt(y - reach); row <= grid.rowAt(y + reach); row++) {
      const end = firsts[grid.cellInRow(row, x + reach) + 1];
      for (let spot = firsts[grid.cellInRow(row, x - reach)]; spot < end; spot++)
        this.#nearby[count++] = spot;
    }
    return count;
  }

  /** @param {number} spot */
  #isUnderDoor(spot) {
    return this.#isDoorBetween(this.body, spot, spot);
  }

  /** @type {(space: Space, start: number, end: number) => boolean} */
  #isDoorBetween(space, start, end) {
    const { x, y } = this.spots;
    return space.meetsDoor(x[start], y[start], x[end], y[end]);
  }
}
