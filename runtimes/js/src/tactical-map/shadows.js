// How much of a straight walk some threats can see, exactly, with no line of sight to any point of it.
//
// Along a walk, a threat's view begins or ends only at a *window*: the segment that carries on from a corner
// which the threat sees in silhouette, as far as the next wall. Crossing a window adds or removes one
// *watcher*, so it is enough to know how many threats see the start.

/** @import { Point } from "./search.js" */
/** @import { Space } from "./space.js" */
/** @import { Tables } from "./tables.js" */
import { isOnEdge, length, sideOf, squaredDistance, unit } from "./geometry.js";
import { NO_EDGE } from "./space.js";

const MAX_WINDOWS = 16384; // of all the threats to one path
const INTO_WALL = 4; // lattice units; how far a window's ends reach into the walls, so no walk slips round
const SHORT_OF_DOOR = 4; // lattice units; sight may not touch a door, so it stops this short of a corner

/** @typedef {[ox: number, oy: number, px: number, py: number, qx: number, qy: number]} Corner At p. */

/** The shadows of some threats. Its points are in the level's coordinates. */
export class Shadows {
  /** @type {Window[]} */
  #windows = [];
  /** How many threats see the start. */
  watchersAtStart = 0;
  /** How many threats see the end of the walk that `seenLength` last measured. */
  watchersAtEnd = 0;
  #sight;

  /**
   * A threat in a wall, or whose windows no longer fit, is left out.
   * @param {Tables} tables
   * @param {Point[]} threats
   * @param {Point} start
   */
  constructor({ sight, file }, threats, start) {
    this.#sight = sight;
    for (const [x, y] of threats) {
      if (!sight.contains(x, y)) continue;
      const windows = findWindows(sight, file.reflexCorners, sight.onLatticeX(x), sight.onLatticeY(y));
      if (this.#windows.length + windows.length > MAX_WINDOWS) continue;
      this.#windows = this.#windows.concat(windows);
      if (sight.isClear(x, y, ...start)) this.watchersAtStart++;
    }
  }

  /**
   * The windows within `reach` of a point, and the distance to the nearest of all.
   * @type {(x: number, y: number, reach: number) => { near: Window[], margin: number }}
   */
  windowsNear(x, y, reach) {
    const sight = this.#sight;
    const ax = sight.toLatticeX(x);
    const ay = sight.toLatticeY(y);
    reach /= sight.outline.unit;
    const near = [];
    let least = Infinity;
    for (const window of this.#windows) {
      const squared = squaredDistance(window.x0, window.y0, window.x1, window.y1, ax, ay);
      least = Math.min(least, squared);
      if (squared <= reach * reach) near.push(window);
    }
    return { near, margin: Math.sqrt(least) * sight.outline.unit };
  }

  /**
   * The length that any threat sees of a straight walk, which starts with `watchers` and may cross `windows`.
   * @type {(watchers: number, x0: number, y0: number, x1: number, y1: number, windows?: Window[]) => number}
   */
  seenLength(watchers, x0, y0, x1, y1, windows = this.#windows) {
    const sight = this.#sight;
    const ax = sight.onLatticeX(x0);
    const ay = sight.onLatticeY(y0);
    const bx = sight.onLatticeX(x1);
    const by = sight.onLatticeY(y1);
    const crossings = [];
    for (const window of windows) {
      const before = window.depth(ax, ay);
      const after = window.depth(bx, by);
      if (before > 0 === after > 0) continue;
      if (
        sideOf(ax, ay, bx, by, window.x0, window.y0) > 0 ===
        sideOf(ax, ay, bx, by, window.x1, window.y1) > 0
      )
        continue;
      crossings.push({ share: before / (before - after), change: before > 0 ? 1 : -1 });
    }
    if (crossings.length > 1) crossings.sort((one, other) => one.share - other.share);
    let seen = 0;
    let start = 0;
    for (const { share, change } of crossings) {
      if (watchers > 0) seen += share - start;
      start = share;
      watchers += change;
    }
    if (watchers > 0) seen += 1 - start;
    this.watchersAtEnd = watchers;
    return seen * length(x1 - x0, y1 - y0);
  }
}

/**
 * The windows of a threat at a point of the lattice.
 * @type {(sight: Space, reflexCorners: Int32Array, eyeX: number, eyeY: number) => Window[]}
 */
function findWindows(sight, reflexCorners, eyeX, eyeY) {
  const { x, y, edges } = sight.outline;
  const eye = sight.toLevel(eyeX, eyeY);
  const windows = [];
  let screen = edges[0]; // the edge that hid the latest corner, and may well hide the next
  for (const at of reflexCorners) {
    /** @type {Corner} */
    const corner = [x[at - 1], y[at - 1], x[at], y[at], x[at + 1], y[at + 1]];
    const side = shadowSide(eyeX, eyeY, corner);
    if (side === 0 || sight.exitsBy(screen, eyeX, eyeY, x[at], y[at])) continue;
    const found = sight.exitEdge(eyeX, eyeY, x[at], y[at]);
    if (found !== NO_EDGE) screen = found;
    else if (sight.isClear(...eye, ...sight.toLevel(x[at], y[at])))
      windows.push(new Window(sight, eyeX, eyeY, corner, side));
  }
  for (const { beforeX, beforeY, x0, y0, x1, y1 } of sight.doors.flatMap((door) => door.edges)) {
    /** @type {Corner} */
    const corner = [x1, y1, x0, y0, beforeX, beforeY]; // a door's outline runs the other way round
    const side = shadowSide(eyeX, eyeY, corner);
    if (side === 0) continue;
    const short = SHORT_OF_DOOR / length(x0 - eyeX, y0 - eyeY);
    const near = sight.toLevel(x0 - short * (x0 - eyeX), y0 - short * (y0 - eyeY));
    if (sight.isClear(...eye, ...near)) windows.push(new Window(sight, eyeX, eyeY, corner, side));
  }
  return windows;
}

/**
 * From (x, y), 1 if a corner casts a shadow to the left, -1 if to the right, or 0 if neither. One of its
 * edges must face the eye, or be seen end on, and the other must face away.
 * @type {(x: number, y: number, corner: Corner) => number}
 */
function shadowSide(x, y, [ox, oy, px, py, qx, qy]) {
  const facesFirst = sideOf(ox, oy, px, py, x, y) >= 0 || isOnEdge(ox, oy, px, py, x, y);
  const facesSecond = sideOf(px, py, qx, qy, x, y) >= 0 || isOnEdge(px, py, qx, qy, x, y);
  return sideOf(ox, oy, px, py, qx, qy) < 0 ? Number(facesSecond) - Number(facesFirst) : 0;
}

/** An edge of a shadow, from (x0, y0) to (x1, y1), each just inside a wall. It is on the lattice of sight. */
class Window {
  /**
   * @param {Space} sight
   * @param {number} eyeX
   * @param {number} eyeY
   * @param {Corner} corner
   * @param {number} side What `shadowSide` answered.
   */
  constructor(sight, eyeX, eyeY, [ox, oy, px, py, qx, qy], side) {
    this.eyeX = eyeX;
    this.eyeY = eyeY;
    // Along the line through the threat and the corner, with the shadow on the left.
    this.run = side * (px - eyeX);
    this.rise = side * (py - eyeY);
    const [backX, backY] = unit(ox - px, oy - py);
    const [onX, onY] = unit(qx - px, qy - py);
    this.x0 = px + INTO_WALL * (backX + onX);
    this.y0 = py + INTO_WALL * (backY + onY);

    const scale = sight.outline.grid.span / length(this.run, this.rise);
    const run = side * scale * this.run;
    const rise = side * scale * this.rise;
    const hit = this.#firstHit(sight, px, py, run, rise) + INTO_WALL / length(run, rise);
    this.x1 = px + hit * run;
    this.y1 = py + hit * rise;
  }

  /**
   * Positive on the side of the window's line where the shadow is.
   * @type {(x: number, y: number) => number}
   */
  depth(x, y) {
    return this.run * (y - this.eyeY) - this.rise * (x - this.eyeX);
  }

  /**
   * The share of the ray from the corner at a at which it first meets a wall or a door.
   * @type {(sight: Space, ax: number, ay: number, run: number, rise: number) => number}
   */
  #firstHit({ outline, doors, line }, ax, ay, run, rise) {
    let hit = 1;
    /** @type {(px: number, py: number, qx: number, qy: number) => void} */
    const tryEdge = (px, py, qx, qy) => {
      const ahead = sideOf(px, py, qx, qy, ax, ay);
      const slant = (qy - py) * run - (qx - px) * rise;
      if (ahead > 0 && slant > 0 && this.depth(px, py) > 0 !== this.depth(qx, qy) > 0)
        hit = Math.min(hit, ahead / slant);
    };
    for (const door of doors) for (const edge of door.edges) tryEdge(edge.x1, edge.y1, edge.x0, edge.y0);
    const { firsts, edges, skips, x, y } = outline;
    line.start(ax, ay, ax + run, ay + rise);
    for (let share = 0; share < hit; ) {
      const cell = line.enter(share);
      for (let place = firsts[cell]; place < firsts[cell + 1]; place++) {
        const edge = edges[place];
        tryEdge(x[edge], y[edge], x[edge + 1], y[edge + 1]);
      }
      const leaving = line.shareOnLeaving(skips[cell]);
      if (leaving < share - line.overshoot) break; // it has left the grid
      share = Math.max(share, leaving) + line.overshoot;
    }
    return hit;
  }
}
