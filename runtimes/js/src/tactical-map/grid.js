// Uniform grids: which cell holds a point, and where a line leaves a square of cells.

import { clamp } from "./geometry.js";

const OVERSHOOT = 1e-6; // cells; a line is followed this far past a border, to be surely in the next cell

/** @type {(place: number, count: number) => number} */
const clampedIndex = (place, count) => clamp(place, 0, count - 1) | 0;

/** Where some square cells lie. Their rows are stored one after another, from the least y. */
export class Grid {
  /**
   * @param {number} left The least x of the first column.
   * @param {number} top The least y of the first row.
   * @param {number} side Of a cell.
   * @param {number} columns
   * @param {number} rows
   */
  constructor(left, top, side, columns, rows) {
    this.left = left;
    this.top = top;
    this.side = side;
    this.columns = columns;
    this.rows = rows;
    /** No two points on the grid are farther apart than this. */
    this.span = (columns + rows) * side;
  }

  /**
   * The column that holds `x`, or else the nearest column.
   * @param {number} x
   */
  columnAt(x) {
    return clampedIndex((x - this.left) / this.side, this.columns);
  }

  /**
   * The row that holds `y`, or else the nearest row.
   * @param {number} y
   */
  rowAt(y) {
    return clampedIndex((y - this.top) / this.side, this.rows);
  }

  /**
   * The cell of a row that is nearest to `x`.
   * @type {(row: number, x: number) => number}
   */
  cellInRow(row, x) {
    return row * this.columns + this.columnAt(x);
  }

  /**
   * Whether a point is in one of the cells.
   * @type {(x: number, y: number) => boolean}
   */
  holds(x, y) {
    x -= this.left;
    y -= this.top;
    return x >= 0 && x < this.columns * this.side && y >= 0 && y < this.rows * this.side;
  }
}

/** Follows one line at a time across a grid, in units of a cell's side. Shares run from 0 to 1 along it. */
export class GridLine {
  #grid;
  #x = NaN;
  #y = NaN;
  #run = NaN;
  #rise = NaN;
  #sharePerColumn = NaN;
  #sharePerRow = NaN;
  #column = 0;
  #row = 0;
  /** OVERSHOOT as a share. */
  overshoot = NaN;

  /** @param {Grid} grid */
  constructor(grid) {
    this.#grid = grid;
  }

  /** @type {(x0: number, y0: number, x1: number, y1: number) => void} */
  start(x0, y0, x1, y1) {
    const scale = 1 / this.#grid.side;
    this.#x = (x0 - this.#grid.left) * scale;
    this.#y = (y0 - this.#grid.top) * scale;
    this.#run = (x1 - x0) * scale;
    this.#rise = (y1 - y0) * scale;
    // A line that hardly moves sideways could take millions of overshoots to get across a border.
    if (Math.abs(this.#run) < OVERSHOOT) this.#run = 0;
    if (Math.abs(this.#rise) < OVERSHOOT) this.#rise = 0;
    this.#sharePerColumn = 1 / Math.abs(this.#run);
    this.#sharePerRow = 1 / Math.abs(this.#rise);
    this.overshoot = OVERSHOOT * Math.min(this.#sharePerColumn, this.#sharePerRow);
  }

  /**
   * Go to the cell at a share of the line, and return its index.
   * @param {number} share
   */
  enter(share) {
    this.#column = clampedIndex(this.#x + share * this.#run, this.#grid.columns);
    this.#row = clampedIndex(this.#y + share * this.#rise, this.#grid.rows);
    return this.#row * this.#grid.columns + this.#column;
  }

  /**
   * The share at which the line leaves the square of cells within `skip` of the one that it last entered.
   * @param {number} skip
   */
  shareOnLeaving(skip) {
    const across = this.#run >= 0 ? this.#column + skip + 1 - this.#x : this.#x - (this.#column - skip);
    const down = this.#rise >= 0 ? this.#row + skip + 1 - this.#y : this.#y - (this.#row - skip);
    return Math.min(across * this.#sharePerColumn, down * this.#sharePerRow);
  }
}
