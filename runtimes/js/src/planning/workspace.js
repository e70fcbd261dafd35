// The memory in which searches run, which all the agents of a brain share; and what both planners do in it.

/** @import { Memory } from "../memory.js" */
/** @import { Condition, Operator, Planner } from "../program.js" */
/** @import { SearchState } from "./goap.js" */
/** @import { Frame } from "./htn.js" */
import { evaluate } from "../expression.js";
import { DEADLINE, TIME_TOLERANCE } from "../nodes/control.js";
import { NONE } from "../slots.js";

/** Its tables are made on first use and then kept, so that searches soon allocate nothing. */
export class Workspace {
  // What the latest search found.
  length = 0;
  pending = 0;
  cost = 0;
  choiceCount = 0;
  /** How much of its budget it used. */
  used = 0;
  blocker = NONE;
  neededBy = NONE;

  /** @type {SearchState[]} GOAP: the states that have been reached. */
  states = [];
  /** @type {SearchState[]} GOAP: those that have not been expanded, as a binary heap. */
  heap = [];
  /** GOAP: counts the searches, so that the hash table need not be cleared for each. */
  stamp = 0;
  /** @type {Frame[]} HTN: the tasks that have been called. */
  frames = [];

  #planners;
  /** @type {ReturnType<typeof newTables> | undefined} */
  #tables;

  /** @param {Planner[]} planners */
  constructor(planners) {
    this.#planners = planners;
  }

  get tables() {
    return (this.#tables ??= newTables(this.#planners));
  }
}

/**
 * Tables for the largest search of any of the planners.
 * @param {Planner[]} planners
 */
function newTables(planners) {
  /** @type {(size: (planner: Planner, problem: Planner["problems"][number]) => number) => number} */
  const most = (size) =>
    planners
      .flatMap((planner) => planner.problems.map((problem) => size(planner, problem)))
      .reduce((a, b) => Math.max(a, b));
  /** @param {Planner} planner */
  const states = ({ depth, budget }) => (depth ? 0 : budget + 1); // and one for the successor being made
  const limit = most((planner) => planner.limit);
  const numbers = new Float64Array(
    most((planner, { numbers, written }) =>
      planner.depth ? planner.limit * written.length : states(planner) * numbers.length,
    ),
  );
  const buckets = 2 << (32 - Math.clz32(most(states))); // a power of two, which is never half full
  return {
    /** A plan's rows, laid out as in a PLAN's scratch memory. */
    rows: new Float64Array(most(({ limit, width }) => limit * (1 + width))),
    choices: new Float64Array(limit),
    stepCosts: new Float64Array(limit),
    /** The real value of each of a problem's `written` slots, while others are imagined. */
    real: new Float64Array(most((_, { written }) => written.length)),
    /** GOAP: the numbers of each state. HTN: the `written` slots before each step. */
    numbers,
    /** The same memory, for hashing. */
    numberBits: new Int32Array(numbers.buffer),
    /** GOAP: the words of each state. */
    bits: new Int32Array(most((planner, { words }) => states(planner) * words)),
    /** GOAP: a hash table of states. An entry counts only if its stamp is that of the search. */
    buckets: new Int32Array(buckets),
    stamps: new Float64Array(buckets),
    frameArguments: new Float64Array(most(({ budget, limit, width }) => (budget + limit + 2) * width)),
  };
}

/** @type {(condition: Condition, memory: Memory) => boolean} */
export const holds = (condition, memory) => evaluate(condition.test, memory) !== 0;

/**
 * The index of the first condition that does not hold on an agent's values as they stand, or NONE.
 * @type {(conditions: Condition[], memory: Memory) => number}
 */
export function firstUnmet(conditions, memory) {
  for (const condition of conditions) if (!holds(condition, memory)) return condition.index;
  return NONE;
}

/**
 * A negative cost counts as 0.
 * @type {(operator: Operator, memory: Memory) => number}
 */
export const costOf = (operator, memory) => Math.max(evaluate(operator.cost, memory), 0);

/**
 * When an operator that has failed may be used again, by the agent's clock. Infinity if it may be now.
 * @type {(operator: Operator, memory: Memory) => number}
 */
export function avoidedUntil(operator, memory) {
  const deadline = memory.nodes[operator.node.index][DEADLINE];
  return deadline - memory.clock > TIME_TOLERANCE ? deadline : Infinity;
}

/** @type {(operator: Operator, memory: Memory) => boolean} */
export const isAvoided = (operator, memory) => avoidedUntil(operator, memory) < Infinity;

/**
 * @typedef {(values: Float64Array, slots: Int32Array, table: Float64Array, row: number) => void} SlotCopier
 */

/**
 * Copy some of an agent's values to a row of a table.
 * @type {SlotCopier}
 */
export function saveSlots(values, slots, table, row) {
  for (let index = 0; index < slots.length; index++) table[row * slots.length + index] = values[slots[index]];
}

/**
 * Undo `saveSlots`.
 * @type {SlotCopier}
 */
export function loadSlots(values, slots, table, row) {
  for (let index = 0; index < slots.length; index++) values[slots[index]] = table[row * slots.length + index];
}
