// Reading a `.tactics` file. docs/tactics-format.md specifies its tables, and the rules checked here.

import { BinaryReader } from "../binary.js";
import { Grid } from "./grid.js";

const LARGEST = 1e30; // of any coordinate or length, so that no product overflows
const SMALLEST = 1e-30; // of a length that is divided by, or that ends a loop
const MAX_GRID_SIDE = 2 ** 21; // cells
const LATTICE_REACH = 2 ** 34; // lattice units; how far from zero the grid over an outline may lie
const MAX_COST = 1000; // of the ground
const MAX_SKIP = 2 ** 15 - 1; // cells
const LEAST_RING = 3; // corners

/** @typedef {ReturnType<typeof readTactics>} TacticsFile All that a file holds. It never changes. */
/** @typedef {ReturnType<Reader["outline"]>} Outline The walls round an area, with a grid that lists them. */
/** @typedef {ReturnType<Reader["door"]>} Door A door in one space's lattice units, with its box. */
/** @typedef {Uint8Array | Int16Array | Int32Array | Float32Array | Float64Array} Numbers */
/**
 * @template T
 * @typedef {{ new (buffer: ArrayBuffer): T, BYTES_PER_ELEMENT: number }} ArrayType
 */

/** @param {ArrayBuffer | ArrayBufferView} bytes */
export function readTactics(bytes) {
  const reader = new Reader(bytes, "FCTACTIC", 1, ".tactics");
  const radius = reader.number(0, LARGEST);
  const detail = reader.number(SMALLEST, LARGEST);
  const spots = reader.spots();
  const sightBits = reader.sightBits(spots.count);
  const links = reader.links(spots.count);

  reader.part = "walls";
  const outlines = reader.each(() => reader.outline());
  const [sight, floor, body] = [reader.whole(), reader.whole(), reader.whole()].map(
    (index) => outlines[index],
  );
  reader.check(sight && floor && body);
  const reflexCorners = reader.numbers(Int32Array, 1, sight.x.length - 2);
  const costs = reader.costs();

  reader.part = "doors";
  const doors = reader.each(() => ({
    name: reader.text(),
    sight: reader.door(),
    floor: reader.door(),
    body: reader.door(),
  }));
  reader.check(new Set(doors.map((door) => door.name)).size === doors.length);
  return { radius, detail, spots, sightBits, links, sight, floor, body, reflexCorners, costs, doors };
}

/** Each method reads one part of the body, and checks it. */
class Reader extends BinaryReader {
  /** What an error calls the part in hand. */
  part = "sizes";

  spots() {
    this.part = "spots";
    const grid = this.grid();
    const [x, y] = this.points(Float64Array, grid);
    const count = x.length;
    this.check(count > 0);
    const measure = () => this.numbers(Float32Array, -LARGEST, LARGEST, count);
    return {
      count,
      grid,
      x,
      y,
      width: measure(),
      curvature: measure(),
      clearance: measure(),
      exposure: measure(),
      traffic: measure(),
      isChokepoint: this.numbers(Uint8Array, 0, 1, count),
      /** Cell c of the grid holds the spots from [c] up to [c + 1]. */
      firsts: this.firsts(grid.columns * grid.rows, count),
    };
  }

  /** @param {number} spots */
  sightBits(spots) {
    this.part = "sight bits";
    const bits = this.array(Uint8Array);
    this.check(bits.length === 0 || bits.length === spots * Math.ceil(spots / 8));
    return bits;
  }

  /** @param {number} spots */
  links(spots) {
    this.part = "links";
    const spot = this.numbers(Int32Array, 0, spots - 1);
    const cost = this.numbers(Float32Array, 0, LARGEST, spot.length);
    const firsts = this.firsts(spots, spot.length);
    const linkedFrom = new Int32Array(spots).fill(-1);
    for (let from = 0; from < spots; from++) {
      for (let link = firsts[from]; link < firsts[from + 1]; link++) {
        this.check(linkedFrom[spot[link]] !== from);
        linkedFrom[spot[link]] = from;
      }
    }
    return { spot, cost, firsts };
  }

  outline() {
    const originX = this.number(-LARGEST, LARGEST);
    const originY = this.number(-LARGEST, LARGEST);
    const unit = this.number(SMALLEST, LARGEST);
    const grid = this.grid(1, LATTICE_REACH);
    const [x, y] = this.points(Int32Array, grid);
    const edges = this.numbers(Int32Array, 1, x.length - 2);
    this.check(edges.length > 0);
    const cells = grid.columns * grid.rows;
    const firsts = this.firsts(cells, edges.length);
    const skips = this.numbers(Int16Array, 0, MAX_SKIP, cells);
    const isInside = this.numbers(Uint8Array, 0, 1, cells);
    return { originX, originY, unit, grid, x, y, edges, firsts, skips, isInside };
  }

  costs() {
    this.part = "costs";
    const grid = this.grid();
    const cost = this.numbers(Float32Array, 1, MAX_COST);
    this.check(cost.length === 0 || cost.length === grid.columns * grid.rows);
    return { grid, cost, skips: this.numbers(Int16Array, 0, MAX_SKIP, cost.length) };
  }

  door() {
    const edges = this.each(() => this.ring()).flat();
    this.check(edges.length > 0);
    const door = { edges, left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    for (const { x0, y0 } of edges) {
      door.left = Math.min(door.left, x0);
      door.top = Math.min(door.top, y0);
      door.right = Math.max(door.right, x0);
      door.bottom = Math.max(door.bottom, y0);
    }
    return door;
  }

  /** The edges of one ring of a door, each with the corner that comes before it. */
  ring() {
    const x = this.numbers(Float64Array, -LARGEST, LARGEST);
    this.check(x.length >= LEAST_RING);
    const y = this.numbers(Float64Array, -LARGEST, LARGEST, x.length);
    return Array.from(x, (x0, corner) => {
      const before = (corner + x.length - 1) % x.length;
      const after = (corner + 1) % x.length;
      return { beforeX: x[before], beforeY: y[before], x0, y0: y[corner], x1: x[after], y1: y[after] };
    });
  }

  grid(leastSide = SMALLEST, reach = LARGEST) {
    const left = this.number(-reach, reach);
    const top = this.number(-reach, reach);
    const side = this.number(leastSide, reach);
    const grid = new Grid(left, top, side, this.whole(), this.whole());
    /** @type {(start: number, count: number) => boolean} */
    const fits = (start, count) => count >= 1 && count <= MAX_GRID_SIDE && start + count * side <= reach;
    this.check(fits(left, grid.columns) && fits(top, grid.rows));
    return grid;
  }

  /**
   * An array of x and an array of y, all on a grid.
   * @template {Numbers} T
   * @param {ArrayType<T>} Type
   * @param {Grid} grid
   */
  points(Type, grid) {
    const x = this.numbers(Type, -LARGEST, LARGEST);
    const y = this.numbers(Type, -LARGEST, LARGEST, x.length);
    for (let index = 0; index < x.length; index++) this.check(grid.holds(x[index], y[index]));
    return [x, y];
  }

  /**
   * Where each group starts in a list of items, and then where the last group ends.
   * @param {number} groups
   * @param {number} items
   */
  firsts(groups, items) {
    const firsts = this.numbers(Int32Array, 0, items, groups + 1);
    this.check(firsts[0] === 0 && firsts[groups] === items);
    for (let group = 0; group < groups; group++) this.check(firsts[group] <= firsts[group + 1]);
    return firsts;
  }

  /**
   * @template {Numbers} T
   * @param {ArrayType<T>} Type
   * @param {number} least
   * @param {number} most
   * @param {number} [count]
   */
  numbers(Type, least, most, count) {
    const numbers = this.array(Type);
    this.check(count === undefined || count === numbers.length);
    for (let index = 0; index < numbers.length; index++)
      this.check(numbers[index] >= least && numbers[index] <= most);
    return numbers;
  }

  /** @type {(least: number, most: number) => number} */
  number(least, most) {
    const number = this.real();
    this.check(number >= least && number <= most);
    return number;
  }

  /** @param {unknown} holds */
  check(holds) {
    if (!holds) throw this.damaged(`its ${this.part} are not valid`);
  }
}
