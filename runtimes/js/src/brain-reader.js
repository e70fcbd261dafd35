/** @import { Code, Instruction, Typed } from "./program.js" */
import { BinaryReader } from "./binary.js";
import { ENTITY, LABEL, NONE, NUMBER, isIn } from "./slots.js";

const SIGNATURE = "FCBRAIN\0";
const FORMAT = 1;

/** Reads the kinds of field that a `.brain` file has, and refuses one that is out of range. */
export class BrainReader extends BinaryReader {
  /** What an error calls the part in hand. */
  part = "sources";
  /** The slot after the last that any field so far refers to. */
  slotsUsed = 0;
  /** @type {Instruction[]} */
  instructions = [];
  /** @type {Map<string, Code>} The expressions so far, by their ranges. */
  expressions = new Map();
  #instructionsUsed = 0;

  /** @param {ArrayBuffer | ArrayBufferView} bytes */
  constructor(bytes) {
    super(bytes, SIGNATURE, FORMAT, ".brain");
  }

  /** @param {unknown} holds */
  check(holds) {
    if (!holds) throw this.damaged(`its ${this.part} are not valid`);
  }

  /** @type {(slot: number, size: number) => void} */
  checkSlots(slot, size) {
    this.check(slot >= 0);
    this.slotsUsed = Math.max(this.slotsUsed, slot + size);
  }

  /**
   * A whole number from `start` up to, but not including, `end`.
   * @type {(start: number, end: number) => number}
   */
  within(start, end) {
    const number = this.whole();
    this.check(isIn(number, start, end));
    return number;
  }

  flag() {
    return this.within(0, 2) === 1;
  }

  /** The first of `size` slots. */
  slot(size = 1) {
    const slot = this.whole();
    this.checkSlots(slot, size);
    return slot;
  }

  /** @param {number} size */
  slotOrNone(size) {
    const slot = this.whole();
    if (slot !== NONE) this.checkSlots(slot, size);
    return slot;
  }

  /**
   * The item of a table whose index is next in the file.
   * @template T
   * @param {T[]} table
   */
  itemOf(table) {
    return table[this.within(0, table.length)];
  }

  /** @returns {Typed} */
  type() {
    const type = this.within(NUMBER, ENTITY + 1);
    const labels = this.each(() => this.text());
    this.check(type !== LABEL || labels.length > 0);
    return { type, labels };
  }

  /** An expression. Expressions may be shared but do not overlap, so checking them all takes linear time. */
  code() {
    const start = this.within(0, this.instructions.length + 1);
    const end = this.within(start, this.instructions.length + 1);
    let code = this.expressions.get(`${start} ${end}`);
    if (!code) {
      this.check((this.#instructionsUsed += end - start) <= this.instructions.length);
      this.expressions.set(`${start} ${end}`, (code = this.instructions.slice(start, end)));
    }
    return code;
  }
}
