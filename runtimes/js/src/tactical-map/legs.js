// Making a hidden path cheaper, by dropping and moving its corners.

/** @import { Point } from "./search.js" */
/** @import { Shadows } from "./shadows.js" */
/** @import { Tables } from "./tables.js" */
import { unit } from "./geometry.js";
import { ROUNDING } from "./route.js";

const MIN_GAIN = 0.02; // steps; a move must save this much
const MAX_SWEEPS = 4; // along the path, with each size of step

/**
 * @typedef {object} Corner
 * @property {number} x
 * @property {number} y
 * @property {number} cost Of the leg that ends here.
 * @property {number} watchers How many threats see it.
 * @property {boolean} isSettled Whether no move of the present size helps.
 */

/**
 * A path with the same ends that costs less. Its corners move by half a spacing, and then by less and less.
 * @type {(tables: Tables, shadows: Shadows, caution: number, points: Point[]) => Point[]}
 */
export function improvePath(tables, shadows, caution, [[startX, startY], ...points]) {
  /** @type {Corner[]} */
  let corners = [{ x: startX, y: startY, cost: 0, watchers: shadows.watchersAtStart, isSettled: false }];
  for (const [x, y] of points) corners.push(legTo(corners[corners.length - 1], x, y));
  for (let step = tables.spacing / 2; ; step /= 2) {
    dropCorners();
    if (step < tables.file.detail) return corners.map(({ x, y }) => [x, y]);
    for (const corner of corners) corner.isSettled = false;
    for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      for (let index = 1; index < corners.length - 1; index++) {
        if (!corners[index].isSettled) moveCorner(index, step);
      }
    }
  }

  /**
   * The corner at the end of a leg, whether or not the body can walk it.
   * @type {(start: Corner, x: number, y: number) => Corner}
   */
  function legTo(start, x, y) {
    const seen = shadows.seenLength(start.watchers, start.x, start.y, x, y);
    const cost = tables.lineCost(start.x, start.y, x, y) + caution * seen;
    return { x, y, cost, watchers: shadows.watchersAtEnd, isSettled: false };
  }

  /** @type {(start: Corner, end: Corner) => boolean} */
  function canWalk(start, end) {
    return tables.body.isClear(start.x, start.y, end.x, end.y);
  }

  /** Drop each corner that a straight leg can skip at no more cost. */
  function dropCorners() {
    const kept = [corners[0]];
    for (const corner of corners.slice(1)) {
      while (kept.length > 1) {
        const start = kept[kept.length - 2];
        const short = legTo(start, corner.x, corner.y).cost;
        if (short > (kept[kept.length - 1].cost + corner.cost) * ROUNDING || !canWalk(start, corner)) break;
        corner.cost = short;
        kept.pop();
      }
      kept.push(corner);
    }
    corners = kept;
  }

  /**
   * Move a corner one step, if that is cheaper: into its bend, out of it, or along either of its legs.
   * @type {(index: number, step: number) => void}
   */
  function moveCorner(index, step) {
    const [before, corner, after] = corners.slice(index - 1, index + 2);
    const limit = corner.cost + after.cost - MIN_GAIN * step;
    const back = unit(before.x - corner.x, before.y - corner.y);
    const on = unit(after.x - corner.x, after.y - corner.y);
    const inward = unit(back[0] + on[0], back[1] + on[1]);
    for (const [run, rise] of [inward, [-inward[0], -inward[1]], back, on]) {
      const moved = legTo(before, corner.x + step * run, corner.y + step * rise);
      const onward = legTo(moved, after.x, after.y).cost;
      if (moved.cost + onward < limit && canWalk(before, moved) && canWalk(moved, after)) {
        corners[index] = moved;
        after.cost = onward;
        before.isSettled = after.isSettled = false;
        return;
      }
    }
    corner.isSettled = true;
  }
}
