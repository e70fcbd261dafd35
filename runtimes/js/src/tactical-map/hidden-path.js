// Paths that keep out of sight.
//
// A path costs its length, weighted by the ground's travel cost, plus `caution` times the length that any
// threat sees. A* finds the cheapest way along the links, and legs.js then improves it.

/** @import { Point, Search } from "./search.js" */
/** @import { Tables } from "./tables.js" */
import { length } from "./geometry.js";
import { improvePath } from "./legs.js";
import { Shadows } from "./shadows.js";
import { NO_SPOT } from "./tables.js";

const HEURISTIC_WEIGHT = 1.1; // above 1, A* settles fewer spots, and may find a slightly worse way
const NEAR_SLACK = 1.01; // a window counts as near a spot within this many times its longest link, for rounding

/**
 * A path's corners, or null if there is none. An end at which the body does not fit is moved to where it does.
 * @type {(tables: Tables, search: Search, start: Point, goal: Point, threats: Point[], caution: number) => Point[] | null}
 */
export function findHiddenPath(tables, search, start, goal, threats, caution) {
  start = whereBodyFits(tables, ...start);
  goal = whereBodyFits(tables, ...goal);
  const shadows = new Shadows(tables, threats, start);
  let straight = Infinity;
  if (tables.body.isClear(...start, ...goal)) {
    const seen = shadows.seenLength(shadows.windows, shadows.watchersAtStart, ...start, ...goal);
    straight = tables.lineCost(...start, ...goal) + caution * seen;
  }
  search.clear(...start);
  let last = NO_SPOT;
  if (straight > length(goal[0] - start[0], goal[1] - start[1])) {
    const isGoalSeen = threats.some((threat) => tables.sight.isClear(...threat, ...goal));
    const inSight = isGoalSeen ? shadows.windowsNear(...goal, 0).margin : 0;
    last = new AStar(tables, search, shadows, caution, goal, inSight).run(straight);
  }
  if (last === NO_SPOT && straight === Infinity) return null;
  return improvePath(tables, shadows, caution, search.traceBack(last, ...goal));
}

/** @type {(tables: Tables, x: number, y: number) => Point} */
function whereBodyFits(tables, x, y) {
  if (tables.body.contains(x, y)) return [x, y];
  const [nearX, nearY] = tables.body.nearestOnOutline(x, y);
  const spot = tables.nearestSpot(x, y);
  const spotX = tables.spots.x[spot];
  const spotY = tables.spots.y[spot];
  const isNearer = length(nearX - x, nearY - y) <= length(spotX - x, spotY - y);
  return isNearer && tables.body.contains(nearX, nearY) ? [nearX, nearY] : [spotX, spotY];
}

/** One search of the links, from the origin of a cleared `Search`. */
class AStar {
  /**
   * @param {Tables} tables
   * @param {Search} search
   * @param {Shadows} shadows
   * @param {number} caution
   * @param {Point} goal
   * @param {number} inSight All the ground this near to the goal is seen.
   */
  constructor(tables, search, shadows, caution, goal, inSight) {
    this.tables = tables;
    this.search = search;
    this.shadows = shadows;
    this.caution = caution;
    this.goal = goal;
    this.inSight = inSight;
    /** For each spot that is reached, how many threats see it. */
    this.watchers = new Int32Array(tables.spots.count);
    /** For each spot that is reached, a distance within which there is no window. */
    this.margins = new Float64Array(tables.spots.count);
  }

  /**
   * The last spot of a way that is cheaper than `least`, or NO_SPOT.
   * @param {number} least
   */
  run(least) {
    const { search, shadows, caution } = this;
    const { x, y } = this.tables.spots;
    for (const [spot, cost] of this.#joins(search.x, search.y)) {
      const seen = shadows.seenLength(
        shadows.windows,
        shadows.watchersAtStart,
        search.x,
        search.y,
        x[spot],
        y[spot],
      );
      this.#reach(spot, NO_SPOT, cost + caution * seen, shadows.watchersAtEnd, 0);
    }
    const exits = this.#joins(...this.goal);
    let last = NO_SPOT;
    while (search.waiting.size > 0 && search.waiting.keys[0] < least) {
      const spot = search.settle();
      const exitCost = exits.get(spot);
      if (exitCost !== undefined) {
        const seen = shadows.seenLength(shadows.windows, this.watchers[spot], x[spot], y[spot], ...this.goal);
        const cost = search.distances[spot] + exitCost + caution * seen;
        if (cost < least) {
          last = spot;
          least = cost;
        }
      }
      this.#followLinks(spot);
    }
    return last;
  }

  /**
   * The spots at which a point joins the links, each with the cost of going straight there.
   * @type {(x: number, y: number) => Map<number, number>}
   */
  #joins(x, y) {
    const { joined, joinCosts } = this.tables;
    return new Map(
      Array.from({ length: this.tables.join(x, y) }, (_, place) => [joined[place], joinCosts[place]]),
    );
  }

  /**
   * Far from every window, a spot's links are all seen or all hidden.
   * @param {number} spot
   */
  #followLinks(spot) {
    const { shadows } = this;
    const { distances, waiting } = this.search;
    const {
      spots: { x, y },
      links,
    } = this.tables;
    const first = links.firsts[spot];
    const end = links.firsts[spot + 1];
    if (first === end) return;
    const farthest = links.spot[end - 1];
    const reach = NEAR_SLACK * length(x[farthest] - x[spot], y[farthest] - y[spot]);
    const { near, margin } =
      this.margins[spot] <= reach
        ? shadows.windowsNear(x[spot], y[spot], reach)
        : { near: [], margin: this.margins[spot] };
    for (let link = first; link < end; link++) {
      const other = links.spot[link];
      let cost = distances[spot] + links.cost[link];
      const isSettled = distances[other] < Infinity && !waiting.has(other);
      if (isSettled || cost >= distances[other]) continue;
      const distance = length(x[other] - x[spot], y[other] - y[spot]);
      let watchers = this.watchers[spot];
      if (near.length > 0) {
        cost += this.caution * shadows.seenLength(near, watchers, x[spot], y[spot], x[other], y[other]);
        watchers = shadows.watchersAtEnd;
      } else if (watchers > 0) {
        cost += this.caution * distance;
      }
      if (cost < distances[other]) this.#reach(other, spot, cost, watchers, margin - distance);
    }
  }

  /**
   * The rest of the way from a spot is taken to be straight, with its last stretch in sight.
   * @type {(spot: number, parent: number, cost: number, watchers: number, margin: number) => void}
   */
  #reach(spot, parent, cost, watchers, margin) {
    const { x, y } = this.tables.spots;
    const walk = length(this.goal[0] - x[spot], this.goal[1] - y[spot]);
    this.search.reach(
      spot,
      parent,
      cost,
      HEURISTIC_WEIGHT * (walk + this.caution * Math.min(walk, this.inSight)),
    );
    this.watchers[spot] = watchers;
    this.margins[spot] = margin;
  }
}
