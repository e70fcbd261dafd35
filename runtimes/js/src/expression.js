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
  let top = base - 1; // the slot of the top of the stack
  for (let index = 0; index < code.length; index++) {
    const { operation, slot, number } = code[index];
    switch (operation) {
      case READ:
        values[++top] = values[slot];
        break;
      case CONSTANT:
        values[++top] = number;
        break;
      case HAS_LABEL:
        values[++top] = values[slot] === number ? 1 : 0;
        break;
      case AND:
      case OR:
        if ((values[top] !== 0) === (operation === OR)) index += slot;
        else top--;
        break;
      case UNLESS:
        if (values[top--] === 0) index += slot;
        break;
      case JUMP:
        index += slot;
        break;
      case NOT:
        values[top] = 1 - values[top];
        break;
      case NEGATE:
        values[top] = -values[top];
        break;
      case ABS:
        values[top] = Math.abs(values[top]);
        break;
      case CHANCE:
        values[top] = memory.random.next() < values[top] ? 1 : 0;
        break;
      case IS_KNOWN:
        values[top] = isKnown(values, values[top] | 0) ? 1 : 0;
        break;
      case AIM:
        values[slot] = values[top];
        break;
      case STORE:
        values[slot] = values[top];
        values[top] = 1;
        break;
      case STORE_POINT:
      case STORE_ENTITY:
        values[top] = storePlace(values, values[top] | 0, slot, operation === STORE_ENTITY);
        break;
      case SQRT:
        values[top] = values[top] < 0 ? 0 : Math.sqrt(values[top]);
        break;
      case CALL:
        top -= (number | 0) - 1;
        memory.team.tactics?.call(memory, slot, top);
        break;
      default:
        combine(operation, memory, --top);
    }
  }
}

/**
 * Replace the operand at the slot `top` with the result of an operation on it and the next.
 * @type {(operation: number, memory: Memory, top: number) => void}
 */
function combine(operation, { values, random }, top) {
  const a = values[top];
  const b = values[top + 1];
  switch (operation) {
    case LESS:
      values[top] = a < b ? 1 : 0;
      break;
    case AT_MOST:
      values[top] = a <= b ? 1 : 0;
      break;
    case EQUAL:
      values[top] = a === b ? 1 : 0;
      break;
    case MIN:
      values[top] = b < a ? b : a;
      break;
    case MAX:
      values[top] = b > a ? b : a;
      break;
    case ADD:
      values[top] = a + b;
      break;
    case SUBTRACT:
      values[top] = a - b;
      break;
    case MULTIPLY:
      values[top] = a * b;
      break;
    case DIVIDE:
      values[top] = b !== 0 ? a / b : a * Infinity;
      break;
    case DISTANCE:
      values[top] = distance(values, a | 0, b | 0);
      break;
    case IS_SAME:
      values[top] = isSame(values, a | 0, b | 0) ? 1 : 0;
      break;
    case RANDOM:
      values[top] = a + (b - a) * random.next();
  }
  if (Number.isNaN(values[top])) values[top] = 0;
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
 * Check an expression, and return the greatest depth of its stack. Jumps only go forwards, so one pass will
 * do.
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
