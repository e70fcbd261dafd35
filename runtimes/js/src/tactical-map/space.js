// Exact tests of points and straight lines against an outline and its closed doors.
//
// The ends of a line are rounded to the outline's lattice of whole numbers. Differences are then exact, and
// so a cross product is exactly zero for points in a row. A line may graze a corner or run along a wall, but
// not pass between two walls that touch. It may not touch a closed door.

/** @import { Door, Outline } from "./file-format.js" */
import { clamp, doCross, isOnEdge, shareNearest, sideOf, squaredDistance } from "./geometry.js";
import { GridLine } from "./grid.js";

export const NO_EDGE = -1;

// Where in its cell the point that `Outline.isInside` describes lies, as shares of the cell's side.
const PROBE_X = 0.4142135623730951;
const PROBE_Y = 0.5772156649015329;

/** @typedef {(x0: number, y0: number, x1: number, y1: number) => boolean} LineTest */
/** @typedef {(edge: number, ax: number, ay: number, bx: number, by: number) => boolean} EdgeTest */

/** An area within which lines are tested. Points a, b, p and q are on the lattice; others are the level's. */
export class Space {
  /**
   * The doors that are closed.
   * @type {Door[]}
   */
  doors = [];

  /** @param {Outline} outline */
  constructor(outline) {
    this.outline = outline;
    this.line = new GridLine(outline.grid);
  }

  /** @param {number} x */
  toLatticeX(x) {
    return (x - this.outline.originX) / this.outline.unit;
  }

  /** @param {number} y */
  toLatticeY(y) {
    return (y - this.outline.originY) / this.outline.unit;
  }

  /** @param {number} x */
  onLatticeX(x) {
    return Math.floor(this.toLatticeX(x) + 0.5);
  }

  /** @param {number} y */
  onLatticeY(y) {
    return Math.floor(this.toLatticeY(y) + 0.5);
  }

  /** @type {(ax: number, ay: number) => [number, number]} */
  toLevel(ax, ay) {
    const { unit, originX, originY } = this.outline;
    return [ax * unit + originX, ay * unit + originY];
  }

  /**
   * Whether a straight line stays inside. The answer is the same from either end.
   * @type {LineTest}
   */
  isClear(x0, y0, x1, y1) {
    if (x1 < x0 || (x1 === x0 && y1 < y0)) return this.isClear(x1, y1, x0, y0);
    const ax = this.onLatticeX(x0);
    const ay = this.onLatticeY(y0);
    const bx = this.onLatticeX(x1);
    const by = this.onLatticeY(y1);
    return (
      this.outline.grid.holds(ax, ay) &&
      this.outline.grid.holds(bx, by) &&
      this.exitEdge(ax, ay, bx, by) === NO_EDGE &&
      this.#startsInside(ax, ay, bx, by) &&
      !this.meetsDoor(x0, y0, x1, y1)
    );
  }

  /**
   * Whether a point is inside or on the outline.
   * @type {(x: number, y: number) => boolean}
   */
  contains(x, y) {
    const ax = this.onLatticeX(x);
    const ay = this.onLatticeY(y);
    return (
      this.outline.grid.holds(ax, ay) && this.#startsInside(ax, ay, ax, ay) && !this.meetsDoor(x, y, x, y)
    );
  }

  /**
   * Whether a straight line touches a closed door, or lies inside one.
   * @type {LineTest}
   */
  meetsDoor(x0, y0, x1, y1) {
    if (this.doors.length === 0) return false;
    const ax = this.toLatticeX(x0);
    const ay = this.toLatticeY(y0);
    const bx = this.toLatticeX(x1);
    const by = this.toLatticeY(y1);
    for (const door of this.doors) {
      if (Math.max(ax, bx) < door.left || Math.min(ax, bx) > door.right) continue;
      if (Math.max(ay, by) < door.top || Math.min(ay, by) > door.bottom) continue;
      let isInside = false;
      for (const { x0: px, y0: py, x1: qx, y1: qy } of door.edges) {
        if (doCross(px, py, qx, qy, ax, ay, bx, by)) return true;
        if (py > ay !== qy > ay && sideOf(px, py, qx, qy, ax, ay) > 0 === qy > ay) isInside = !isInside;
      }
      if (isInside) return true;
    }
    return false;
  }

  /**
   * The nearest point of the outline. A point off the grid is first moved to the grid's border.
   * @type {(x: number, y: number) => [number, number]}
   */
  nearestOnOutline(levelX, levelY) {
    const { grid, firsts, edges, x, y } = this.outline;
    const ax = clamp(this.toLatticeX(levelX), grid.left, grid.left + grid.columns * grid.side);
    const ay = clamp(this.toLatticeY(levelY), grid.top, grid.top + grid.rows * grid.side);
    let nearest = NO_EDGE;
    let least = Infinity;
    let reach = grid.side / 4;
    while (least > reach * reach) {
      reach *= 2;
      for (let row = grid.rowAt(ay - reach); row <= grid.rowAt(ay + reach); row++) {
        const end = firsts[grid.cellInRow(row, ax + reach) + 1];
        for (let place = firsts[grid.cellInRow(row, ax - reach)]; place < end; place++) {
          const edge = edges[place];
          const squared = squaredDistance(x[edge], y[edge], x[edge + 1], y[edge + 1], ax, ay);
          if (squared < least) {
            least = squared;
            nearest = edge;
          }
        }
      }
    }
    const px = x[nearest];
    const py = y[nearest];
    const qx = x[nearest + 1];
    const qy = y[nearest + 1];
    const along = shareNearest(px, py, qx, qy, ax, ay);
    return this.toLevel(px + along * (qx - px), py + along * (qy - py));
  }

  /**
   * An edge by which a line between two points on the grid goes outside, or NO_EDGE.
   * @type {(ax: number, ay: number, bx: number, by: number) => number}
   */
  exitEdge(ax, ay, bx, by) {
    const { firsts, edges, skips } = this.outline;
    const line = this.line;
    line.start(ax, ay, bx, by);
    for (let share = 0; share < 1; ) {
      const cell = line.enter(share);
      for (let place = firsts[cell]; place < firsts[cell + 1]; place++) {
        if (this.exitsBy(edges[place], ax, ay, bx, by)) return edges[place];
      }
      share = Math.max(share, line.shareOnLeaving(skips[cell])) + line.overshoot;
    }
    return NO_EDGE;
  }

  /**
   * Whether a line goes outside through an edge, or through its first corner.
   * @type {EdgeTest}
   */
  exitsBy(edge, ax, ay, bx, by) {
    const { x, y } = this.outline;
    const px = x[edge];
    const py = y[edge];
    const qx = x[edge + 1];
    const qy = y[edge + 1];
    const pSide = sideOf(ax, ay, bx, by, px, py);
    if (pSide === 0) {
      const isBetween = (px - ax) * (bx - px) + (py - ay) * (by - py) > 0;
      return isBetween && this.#isInWedge(edge, ax, ay) !== this.#isInWedge(edge, bx, by);
    }
    return (
      pSide < 0 &&
      sideOf(ax, ay, bx, by, qx, qy) > 0 &&
      sideOf(px, py, qx, qy, bx, by) < 0 &&
      sideOf(px, py, qx, qy, ax, ay) >= 0 &&
      !isOnEdge(px, py, qx, qy, bx, by)
    );
  }

  /**
   * Whether a is inside the outline, or is on it and the line to b does not head straight out. It counts the
   * edges between a and its cell's probe, of which the tables say whether it is inside.
   * @type {LineTest}
   */
  #startsInside(ax, ay, bx, by) {
    const { grid, firsts, edges, x, y } = this.outline;
    const column = grid.columnAt(ax);
    const row = grid.rowAt(ay);
    const cell = row * grid.columns + column;
    const probeX = grid.left + (column + PROBE_X) * grid.side;
    const probeY = grid.top + (row + PROBE_Y) * grid.side;
    let isInside = this.outline.isInside[cell] === 1;
    let isOnOutline = false;
    for (let place = firsts[cell]; place < firsts[cell + 1]; place++) {
      const edge = edges[place];
      const px = x[edge];
      const py = y[edge];
      const qx = x[edge + 1];
      const qy = y[edge + 1];
      if (isOnEdge(px, py, qx, qy, ax, ay)) {
        if (this.#headsInside(edge, ax, ay, bx, by)) return true;
        isOnOutline = true;
      }
      if (doCross(px, py, qx, qy, ax, ay, probeX, probeY)) isInside = !isInside;
    }
    return isInside && !isOnOutline;
  }

  /**
   * Whether a line from a, which is on an edge, runs along that edge or to its inner side.
   * @type {EdgeTest}
   */
  #headsInside(edge, ax, ay, bx, by) {
    const { x, y } = this.outline;
    const px = x[edge];
    const py = y[edge];
    const qx = x[edge + 1];
    const qy = y[edge + 1];
    if (isOnEdge(px, py, qx, qy, bx, by)) return true;
    if (ax === px && ay === py) return this.#isInWedge(edge, bx, by);
    if (ax === qx && ay === qy) return false; // the next edge answers for this corner
    if (sideOf(px, py, qx, qy, ax, ay) < 0) {
      // Rounding put a just outside, so it must come in by this edge.
      return sideOf(ax, ay, bx, by, qx, qy) <= 0 && sideOf(ax, ay, bx, by, px, py) >= 0;
    }
    return sideOf(px, py, qx, qy, bx, by) >= 0;
  }

  /**
   * Whether the direction from a corner to a point is on the inner side of the corner's two edges.
   * @type {(corner: number, ax: number, ay: number) => boolean}
   */
  #isInWedge(corner, ax, ay) {
    const { x, y } = this.outline;
    const ox = x[corner - 1];
    const oy = y[corner - 1];
    const px = x[corner];
    const py = y[corner];
    const qx = x[corner + 1];
    const qy = y[corner + 1];
    const isLeftOfFirst = sideOf(px, py, ox, oy, ax, ay) <= 0;
    const isLeftOfSecond = sideOf(px, py, qx, qy, ax, ay) >= 0;
    return sideOf(ox, oy, px, py, qx, qy) > 0
      ? isLeftOfFirst && isLeftOfSecond
      : isLeftOfFirst || isLeftOfSecond;
  }
}
