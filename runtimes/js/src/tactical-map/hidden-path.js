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
const NEAR_SLACK = 1.01; // a window is near a spot within this many times its longest link, for rounding

/**
 * A path's corners, or null if there is none. An end at which the body does not fit is moved.
 * @param {Tables} tables
 * @param {Search} search
 * @param {Point} start
 * @param {Point} goal
 * @param {Point[]} threats
 * @param {number} caution
 */
export function findHiddenPath(tables, search, start, goal, threats, caution) {
  start = whereBodyFits(tables, ...start);
  goal = whereBodyFits(tables, ...goal);
  const shadows = new Shadows(tables, threats, start);
  let straight = Infinity;
  if (tables.body.isClear(...start, ...goal)) {
    const seen = shadows.seenLength(shadows.watchersAtStart, ...start, ...goal);
    straight = tables.lineCost(...start, ...goal) + caution * seen;
  }
  search.clear(...start);
  let last = NO_SPOT;
  if (straight > length(goal[0] - start[0], goal[1] - start[1])) {
    const isGoalSeen = threats.some((threat) => tables.sight.isClear(...threat, ...goal));
    const inSight = isGoalSeen ? shadows.windowsNear(...goal, 0).margin : 0;
    last = searchLinks(tables, search, shadows, caution, goal, inSight, straight);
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

/**
 * A*, from the origin of a cleared search. Returns the last spot of a way cheaper than `least`, or NO_SPOT.
 * @param {Tables} tables
 * @param {Search} search
 * @param {Shadows} shadows
 * @param {number} caution
 * @param {Point} goal
 * @param {number} inSight All the ground this near to the goal is seen.
 * @param {number} least
 */
function searchLinks(tables, search, shadows, caution, goal, inSight, least) {
  const { spots, links, joined, joinCosts } = tables;
  const { x, y } = spots;
  const { distances, waiting } = search;
  const watchersAt = new Int32Array(spots.count); // how many threats see each spot that is reached
  const margins = new Float64Array(spots.count); // no window is nearer than this to the spot

  for (let place = 0, count = tables.join(search.x, search.y); place < count; place++) {
    const spot = joined[place];
    const seen = shadows.seenLength(shadows.watchersAtStart, search.x, search.y, x[spot], y[spot]);
    arrive(spot, NO_SPOT, joinCosts[place] + caution * seen, shadows.watchersAtEnd, 0);
  }
  const exits = joined.subarray(0, tables.join(...goal));
  let last = NO_SPOT;
  while (waiting.size > 0 && waiting.keys[0] < least) {
    const spot = search.settle();
    const exit = exits.indexOf(spot);
    if (exit >= 0) {
      const seen = shadows.seenLength(watchersAt[spot], x[spot], y[spot], ...goal);
      const cost = distances[spot] + joinCosts[exit] + caution * seen;
      if (cost < least) {
        last = spot;
        least = cost;
      }
    }
    followLinks(spot);
  }
  return last;

  /**
   * Far from every window, a spot's links are all seen or all hidden.
   * @param {number} spot
   */
  function followLinks(spot) {
    const first = links.firsts[spot];
    const end = links.firsts[spot + 1];
    if (first === end) return;
    const farthest = links.spot[end - 1];
    const reach = NEAR_SLACK * length(x[farthest] - x[spot], y[farthest] - y[spot]);
    const { near, margin } =
      margins[spot] <= reach
        ? shadows.windowsNear(x[spot], y[spot], reach)
        : { near: [], margin: margins[spot] };
    for (let link = first; link < end; link++) {
      const other = links.spot[link];
      let cost = distances[spot] + links.cost[link];
      const isSettled = distances[other] < Infinity && !waiting.has(other);
      if (isSettled || cost >= distances[other]) continue;
      const distance = length(x[other] - x[spot], y[other] - y[spot]);
      let watchers = watchersAt[spot];
      if (near.length > 0) {
        cost += caution * shadows.seenLength(watchers, x[spot], y[spot], x[other], y[other], near);
        watchers = shadows.watchersAtEnd;
      } else if (watchers > 0) {
        cost += caution * distance;
      }
      if (cost < distances[other]) arrive(other, spot, cost, watchers, margin - distance);
    }
  }

  /**
   * The rest of the way from a spot is taken to be straight, with its last stretch in sight.
   * @type {(spot: number, parent: number, cost: number, watchers: number, margin: number) => void}
   */
  function arrive(spot, parent, cost, watchers, margin) {
    const walk = length(goal[0] - x[spot], goal[1] - y[spot]);
    search.reach(spot, parent, cost, HEURISTIC_WEIGHT * (walk + caution * Math.min(walk, inSight)));
    watchersAt[spot] = watchers;
    margins[spot] = margin;
  }
}
