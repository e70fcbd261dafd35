// The shortest route between two points, as the spots that `overlooks` looks at.

/** @import { Point, Search } from "./search.js" */
/** @import { Tables } from "./tables.js" */
import { length } from "./geometry.js";
import { NO_SPOT } from "./tables.js";

/** A short cut may cost this many times as much, so that corners in a row are dropped. */
export const ROUNDING = 1 + 1e-9;

const SPARE_SAMPLES = 64; // of a route, beyond one for each spot

/**
 * The length of each leg of a path.
 * @param {Point[]} points
 */
export const legLengths = (points) =>
  points.slice(1).map(([x, y], leg) => length(x - points[leg][0], y - points[leg][1]));

/**
 * The spots nearest to points of the route, one in each spacing. None if there is no route.
 * @type {(tables: Tables, search: Search, x0: number, y0: number, x1: number, y1: number) => number[]}
 */
export function sampleRoute(tables, search, x0, y0, x1, y1) {
  search.start(x0, y0);
  const last = search.lastSpotTo(x1, y1);
  const straight = tables.straightWalk(x0, y0, x1, y1);
  if (Math.min(last.cost, straight) === Infinity) return [];
  const points = straighten(tables, search.traceBack(straight <= last.cost ? NO_SPOT : last.spot, x1, y1));

  const lengths = legLengths(points);
  const total = lengths.reduce((sum, each) => sum + each);
  const samples = Math.trunc(Math.min(total / tables.spacing + 1, tables.spots.count + SPARE_SAMPLES));
  const spots = [];
  let leg = 0;
  let passed = 0;
  for (let sample = 0; sample < samples; sample++) {
    const along = ((sample + 0.5) * total) / samples;
    while (leg < lengths.length - 1 && passed + lengths[leg] < along) passed += lengths[leg++];
    const share = along > passed ? (along - passed) / lengths[leg] : 0;
    const [fromX, fromY] = points[leg];
    const [toX, toY] = points[leg + 1];
    spots.push(tables.nearestSpot(fromX + share * (toX - fromX), fromY + share * (toY - fromY)));
  }
  return spots;
}

/**
 * A way along the links, without its zigzags.
 * @type {(tables: Tables, points: Point[]) => Point[]}
 */
function straighten(tables, points) {
  const kept = points.slice(0, 2);
  for (const point of points.slice(2)) {
    const [from, by] = kept.slice(-2);
    const bent = tables.lineCost(...from, ...by) + tables.lineCost(...by, ...point);
    if (tables.straightWalk(...from, ...point) <= bent * ROUNDING) kept.pop();
    kept.push(point);
  }
  return kept;
}
