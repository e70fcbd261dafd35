// The stack machine for expressions, and the check that a loader makes of one. docs/interpreter.md specifies
// each operation. A place on the stack is the number of its first slot.

/** @import { BrainReader } from "./brain-reader.js" */
/** @import { Memory } from "./memory.js" */
/** @import { Code } from "./program.js" */
import { ID, NONE, PLACE_SIZE, copy, distance, isIn, isKnown } from "./slots.js";

const CONSTANT = 0;
const READ = 1;
const HAS_LABEL = 2;
const AND = 3;
const OR = 4;
const UNLESS = 5;
const JUMP = 6;
const NOT = 7;
const NEGATE = 8;
const ABS = 9;
const CHANCE = 10;
const IS_KNOWN = 11;
const AIM = 12;
const STORE = 13;
const STORE_POINT = 14;
const STORE_ENTITY = 15;
const LESS = 16; // this and those up to RANDOM take two operands
const AT_MOST = 17;
const EQUAL = 18;
const MIN = 19;
const MAX = 20;
const ADD = 21;
const SUBTRACT = 22;
const MULTIPLY = 23;
const DIVIDE = 24;
const DISTANCE = 25;
const IS_SAME = 26;
const RANDOM = 27;
const SQRT = 28;
const CALL = 29;

/**
 * The value of an expression, on a stack that starts at the slot `base`.
 *
 * The result comes back through the stack, since engines box a fraction that a large function returns.
 * @param {Code} code
 * @param {Memory} memory
 */
export function evaluate(code, memory, base = memory.program.stack) {
  if (code.length === 0) return 1;
  if (code.length === 1 && code[0].operation === READ) return memory.values[code[0].slot]; // the commonest
  execute(code, memory, base);
  return memory.values[base];
}

/** @type {(code: Code, memory: Memory, base: number) => void} */
function execute(code, memory, base) {
  const { values } = memory;
  let stack = base;
  let top = 1; // the top of the stack stays in a register
  for (let index = 0; index < code.length; index++) {
    const { operation, slot, number } = code[index];
    switch (operation) {
      case READ:
        values[stack++] = top;
        top = values[slot];
        break;
      case CONSTANT:
        values[stack++] = top;
        top = number;
        break;
      case HAS_LABEL:
        values[stack++] = top;
        top = values[slot] === number ? 1 : 0;
        break;
      case AND:
      case OR:
        if ((top !== 0) === (operation === OR)) index += slot;
        else top = values[--stack];
        break;
      case UNLESS:
        if (top === 0) index += slot;
        top = values[--stack];
        break;
      case JUMP:
        index += slot;
        break;
      case NOT:
        top = 1 - top;
        break;
      case NEGATE:
        top = -top;
        break;
      case ABS:
        top = Math.abs(top);
        break;
      case CHANCE:
        top = memory.random.next() < top ? 1 : 0;
        break;
      case IS_KNOWN:
        top = isKnown(values, top | 0) ? 1 : 0;
        break;
      case AIM:
        values[slot] = top;
        break;
      case STORE:
        values[slot] = top;
        top = 1;
        break;
      case STORE_POINT:
      case STORE_ENTITY:
        top = storePlace(values, top | 0, slot, operation === STORE_ENTITY);
        break;
      case SQRT:
        top = Math.sqrt(top < 0 ? 0 : top);
        break;
      case CALL:
        values[stack] = top;
        stack -= (number | 0) - 1;
        memory.team.tactics?.call(memory, slot, stack);
        top = values[stack];
        break;
      default: {
        const a = values[--stack];
        const b = top;
        switch (operation) {
          case LESS:
            top = a < b ? 1 : 0;
            break;
          case AT_MOST:
            top = a <= b ? 1 : 0;
            break;
          case EQUAL:
            top = a === b ? 1 : 0;
            break;
          case MIN:
            top = b < a ? b : a;
            break;
          case MAX:
            top = b > a ? b : a;
            break;
          case ADD:
            top = a + b;
            break;
          case SUBTRACT:
            top = a - b;
            break;
          case MULTIPLY:
            top = a * b;
            break;
          case DIVIDE:
            top = b !== 0 ? a / b : a * Infinity;
            break;
          case DISTANCE:
            top = distance(values, a | 0, b | 0);
            break;
          case IS_SAME:
            top = isSame(values, a | 0, b | 0) ? 1 : 0;
            break;
          case RANDOM:
            top = a + (b - a) * memory.random.next();
        }
        if (Number.isNaN(top)) top = 0;
      }
    }
  }
  values[base] = top;
}

/** @type {(values: Float64Array, one: number, other: number) => boolean} */
const isSame = (values, one, other) =>
  isKnown(values, one) && isKnown(values, other) && values[one + ID] === values[other + ID];

/** @type {(values: Float64Array, place: number, slot: number, keepsId: boolean) => number} */
function storePlace(values, place, slot, keepsId) {
  if (!isKnown(values, place)) return 0;
  copy(values, place, values, slot, PLACE_SIZE);
  if (!keepsId) values[slot + ID] = NONE;
  return 1;
}

/** How many operands each tactical function takes. */
const OPERANDS = [1, 2, 2, 3, 3, 3, 1, 1, 1, 1, 1, 1, 1, 1];
export const QUERY = 0; // the first of them

/**
 * Check an expression, and return the greatest depth of its stack. Jumps only go forwards, so one pass will do.
 * @param {Code} code
 * @param {BrainReader} reader
 * @param {number[] | null} queryDepths That of each query that it may ask. Null if there is no tactical map.
 */
export function checkExpression(code, reader, queryDepths) {
  const depths = [0]; // before each instruction that has been reached
  let deepest = 0;
  /** @type {(index: number, depth: number) => void} */
  const reach = (index, depth) => {
    reader.check(index <= code.length && (depths[index] ??= depth) === depth);
    deepest = Math.max(deepest, depth);
  };
  code.forEach(({ operation, slot, number }, index) => {
    const depth = depths[index];
    let operands = operation <= HAS_LABEL || operation === JUMP ? 0 : 1;
    if (isIn(operation, LESS, RANDOM + 1)) operands = 2;
    if (operation === CALL) {
      operands = number;
      reader.check(queryDepths && number === OPERANDS[slot]);
    }
    reader.check(isIn(operation, CONSTANT, CALL + 1) && depth >= operands);

    if (operation === CALL && slot === QUERY) {
      const asked = code[index - 1];
      const inner = queryDepths?.[asked.number] ?? NONE;
      reader.check(asked.operation === CONSTANT && inner !== NONE);
      deepest = Math.max(deepest, depth + 1 + inner);
    } else if (operation === READ || operation === HAS_LABEL || isIn(operation, AIM, STORE_ENTITY + 1)) {
      reader.checkSlots(slot, operation >= STORE_POINT ? PLACE_SIZE : 1);
    }
    if (isIn(operation, AND, JUMP + 1)) {
      reader.check(slot >= 0);
      reach(index + 1 + slot, operation === UNLESS ? depth - 1 : depth);
      if (operation !== JUMP) reach(index + 1, depth - 1);
    } else {
      reach(index + 1, depth - operands + 1);
    }
  });
  reader.check(code.length === 0 || depths[code.length] === 1);
  return deepest;
}
