/** @import { Tables } from "./tables.js" */
import { length } from "./geometry.js";
import { Heap } from "./heap.js";
import { NO_SPOT } from "./tables.js";

/** @typedef {[x: number, y: number]} Point */

/**
 * One run of Dijkstra's algorithm on the links, which goes only as far as it has been asked.
 * A distance is a length weighted by the ground's travel cost. It is Infinity where there is no way.
 */
export class Search {
  /** The origin, or NaN if there is none. */
  x = NaN;
  y = NaN;
  #tables;
  #parents; // for each spot, the spot before it, or NO_SPOT if it joins the origin
  #order; // the settled spots, nearest first
  #settled = 0;

  /** @param {Tables} tables */
  constructor(tables) {
    const { count } = tables.spots;
    this.#tables = tables;
    this.#parents = new Int32Array(count);
    this.#order = new Int32Array(count);
    /** For each spot, the least cost found so far. */
    this.distances = new Float64Array(count).fill(Infinity);
    /** The spots that are reached but not settled. */
    this.waiting = new Heap(count);
  }

  /**
   * Take a new origin, and forget every spot. Only the spots that were reached are touched.
   * @type {(x: number, y: number) => void}
   */
  clear(x, y) {
    const { distances, waiting } = this;
    while (this.#settled > 0) distances[this.#order[--this.#settled]] = Infinity;
    for (let place = 0; place < waiting.size; place++) distances[waiting.items[place]] = Infinity;
    waiting.clear();
    this.x = x;
    this.y = y;
  }

  /**
   * Begin again, from the spots at which a point joins the links.
   * @type {(x: number, y: number) => void}
   */
  start(x, y) {
    this.clear(x, y);
    const { joined, joinCosts } = this.#tables;
    const count = this.#tables.join(x, y);
    for (let place = 0; place < count; place++) this.reach(joined[place], NO_SPOT, joinCosts[place], 0);
  }

  /**
   * Record a better way to a spot. `estimate` is A*'s guess at the rest of the way, or 0.
   * @type {(spot: number, parent: number, cost: number, estimate: number) => void}
   */
  reach(spot, parent, cost, estimate) {
    this.distances[spot] = cost;
    this.#parents[spot] = parent;
    this.waiting.push(spot, cost + estimate);
  }

  /** Settle the first waiting spot, and return it. */
  settle() {
    const spot = this.waiting.pop();
    this.#order[this.#settled++] = spot;
    return spot;
  }

  /** Settle the nearest waiting spot, and follow its links. */
  step() {
    const { links } = this.#tables;
    const spot = this.settle();
    for (let link = links.firsts[spot]; link < links.firsts[spot + 1]; link++) {
      const cost = this.distances[spot] + links.cost[link];
      if (cost < this.distances[links.spot[link]]) this.reach(links.spot[link], spot, cost, 0);
    }
  }

  /**
   * The distance along the links to a spot.
   * @param {number} spot
   */
  walkToSpot(spot) {
    while (this.waiting.size > 0 && this.waiting.keys[0] < this.distances[spot]) this.step();
    return this.distances[spot];
  }

  /**
   * The distance to any point: straight if it can be, or else along the links. To a spot it is always along
   * the links, so that it is the same here as in a query.
   * @type {(x: number, y: number) => number}
   */
  walkTo(x, y) {
    const spot = this.#tables.spotAt(x, y);
    if (spot !== NO_SPOT) return this.walkToSpot(spot);
    const straight = this.#tables.straightWalk(this.x, this.y, x, y);
    if (straight <= length(x - this.x, y - this.y)) return straight;
    return Math.min(straight, this.lastSpotTo(x, y).cost);
  }

  /**
   * The nearest spot for rank 0, the next for 1, and so on. NO_SPOT if it is more than `limit` away.
   * @type {(rank: number, limit: number) => number}
   */
  spotByRank(rank, limit) {
    while (this.#settled <= rank && this.waiting.size > 0 && this.waiting.keys[0] <= limit) this.step();
    return rank < this.#settled && this.distances[this.#order[rank]] <= limit ? this.#order[rank] : NO_SPOT;
  }

  /**
   * Write to `found` the spots at most `limit` away, nearest first, as many as fit. Returns how many.
   * @type {(limit: number, found: Int32Array) => number}
   */
  spotsWithin(limit, found) {
    for (let rank = 0; rank < found.length; rank++) {
      const spot = this.spotByRank(rank, limit);
      if (spot === NO_SPOT) return rank;
      found[rank] = spot;
    }
    return found.length;
  }

  /**
   * The last spot on the best way along the links to a point, or NO_SPOT, and the whole way's cost.
   * @type {(x: number, y: number) => { spot: number, cost: number }}
   */
  lastSpotTo(x, y) {
    const { joined, joinCosts } = this.#tables;
    const count = this.#tables.join(x, y);
    let spot = NO_SPOT;
    let least = Infinity;
    for (let place = 0; place < count; place++) {
      const cost = this.walkToSpot(joined[place]) + joinCosts[place];
      if (cost < least) {
        spot = joined[place];
        least = cost;
      }
    }
    return { spot, cost: least };
  }

  /**
   * The origin, the spots on the way to `last`, and (x, y).
   * @type {(last: number, x: number, y: number) => Point[]}
   */
  traceBack(last, x, y) {
    const { spots } = this.#tables;
    /** @type {Point[]} */
    const points = [[x, y]];
    for (let spot = last; spot !== NO_SPOT; spot = this.#parents[spot])
      points.push([spots.x[spot], spots.y[spot]]);
    points.push([this.x, this.y]);
    return points.reverse();
  }
}
