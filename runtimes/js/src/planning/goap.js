// GOAP: the cheapest sequence of operators that meets a goal, by A* forwards from the real state.
//
// A state is a bit for each tracked condition, and the values of the problem's `numbers`. So a problem that
// is all facts and labels is searched without evaluating any expression.

/** @import { Memory } from "../memory.js" */
/** @import { Condition, Operator, Planner, Problem } from "../program.js" */
/** @import { Workspace } from "./workspace.js" */
import { evaluate } from "../expression.js";
import { NONE } from "../slots.js";
import { AVOIDED, CONFLICT, FOUND, INFINITE_COST, OVER_BUDGET, TOO_LONG, UNMET } from "./layout.js";
import { costOf, firstUnmet, holds, isAvoided, loadSlots } from "./workspace.js";

const HASH_MULTIPLIER = 0x61c88647;

/** A state that has been reached. Its bits and numbers are in the same row of two tables. */
export class SearchState {
  /** Of the cheapest way here that is known. */
  cost = 0;
  /** Of the cost from here to the goal. It is never too high. */
  estimate = 0;
  isGoal = false;
  /** The state before it on that way, and the operator that leads from there to here. */
  parent = NONE;
  operator = NONE;
  /** In the heap. NONE once it has been expanded. */
  place = NONE;

  /** @param {number} row */
  constructor(row) {
    this.row = row;
  }
}

/**
 * Search for a plan, and return the outcome. It leaves imagined values in the agent's `written` slots.
 * @type {(planner: Planner, problem: Problem, memory: Memory, workspace: Workspace) => number}
 */
export function searchForGoal(planner, problem, memory, workspace) {
  writeRealState(problem, memory, workspace);
  leaveOutUnusable(problem, memory);
  if (!firstUnmarked(problem.goal)) {
    shareCosts(problem);
    const goal = cheapestGoal(planner, problem, memory, workspace);
    if (goal) return writePlan(planner, goal, workspace);
    if (workspace.used > planner.budget) {
      workspace.used = planner.budget;
      return OVER_BUDGET;
    }
    markReached(problem, memory, workspace);
  }
  return findBlocker(problem, memory, workspace);
}

/** @param {Condition[]} conditions */
function firstUnmarked(conditions) {
  for (const condition of conditions) if (!condition.isMarked) return condition;
  return null;
}

/**
 * Write state 0, and mark the conditions that hold in it.
 * @type {(problem: Problem, memory: Memory, workspace: Workspace) => void}
 */
function writeRealState(problem, memory, { tables }) {
  tables.bits.fill(0, 0, problem.words);
  for (const condition of problem.conditions) {
    const { bit } = condition;
    condition.isMarked = holds(condition, memory);
    if (bit !== NONE && condition.isMarked !== condition.isNegated) tables.bits[bit >> 5] |= 1 << bit;
  }
  storeNumbers(memory.values, problem.numbers, tables.numbers, 0);
}

/** @type {import("./workspace.js").SlotCopier} */
function storeNumbers(values, slots, table, row) {
  // Adding 0 turns -0 into 0, so that the two hash alike.
  for (let index = 0; index < slots.length; index++)
    table[row * slots.length + index] = values[slots[index]] + 0;
}

/**
 * An operator might apply if each of its needs holds now, or may be met by an operator that might. Mark those
 * conditions, and leave the other operators out. This ignores that operators also undo conditions.
 * @type {(problem: Problem, memory: Memory) => void}
 */
function leaveOutUnusable({ operators }, memory) {
  for (const operator of operators) {
    const cost = operator.hasFixedCost ? costOf(operator, memory) : 0;
    operator.leastCost = cost < Infinity && !isAvoided(operator, memory) ? cost : Infinity;
  }
  for (let hasGrown = true; hasGrown; ) {
    hasGrown = false;
    for (const operator of operators) {
      if (operator.leastCost === Infinity || firstUnmarked(operator.needs)) continue;
      for (const condition of operator.meets) {
        hasGrown ||= !condition.isMarked;
        condition.isMarked = true;
      }
    }
  }
  for (const operator of operators) if (firstUnmarked(operator.needs)) operator.leastCost = Infinity;
}

/**
 * An operator's fixed cost is divided equally among the goal's conditions that it may meet, and a condition's
 * share is the least that any operator gives it. So no operator lowers the estimate by more than it costs.
 * @param {Problem} problem
 */
function shareCosts({ goal, operators }) {
  for (const condition of goal) condition.share = Infinity;
  for (const { goals, leastCost } of operators) {
    for (const condition of goals) condition.share = Math.min(condition.share, leastCost / goals.length);
  }
  for (const condition of goal) if (condition.share === Infinity) condition.share = 0;
}

/**
 * A*. If it returns null because the budget ran out, `workspace.used` is over the budget.
 * @type {(planner: Planner, problem: Problem, memory: Memory, workspace: Workspace) => SearchState | null}
 */
function cheapestGoal({ budget }, problem, memory, workspace) {
  const { states, heap } = workspace;
  const { bits, numbers } = workspace.tables;
  const { words, numbers: slots } = problem;
  workspace.stamp++;
  findOrAdd(problem, workspace);
  const start = addState(problem, memory, workspace);
  start.cost = 0;
  siftUp(heap, start, 0);
  for (let open = 1; open > 0; ) {
    const current = pop(heap, open--);
    if (current.isGoal) return current;
    loadSlots(memory.values, slots, numbers, current.row);
    for (const operator of problem.operators) {
      if (operator.leastCost === Infinity || !isApplicable(operator, bits, current.row * words)) continue;
      const row = workspace.used; // in which the successor is made
      let cost = operator.leastCost;
      if (slots.length > 0) {
        if (firstUnmet(operator.tests, memory) !== NONE) continue;
        if (!operator.hasFixedCost) cost = costOf(operator, memory);
        if (cost === Infinity) continue;
        if (operator.writesNumbers) evaluate(operator.effect, memory);
        storeNumbers(memory.values, slots, numbers, row);
      }
      for (let word = 0; word < words; word++) {
        const { sets, clears } = operator.masks[word];
        bits[row * words + word] = (bits[current.row * words + word] & ~clears) | sets;
      }
      cost += current.cost;
      const reached = findOrAdd(problem, workspace);
      const state = reached === row ? addState(problem, memory, workspace) : states[reached];
      if (workspace.used > budget) return null;
      if (reached === row || (cost < state.cost && state.place !== NONE)) {
        state.cost = cost;
        state.parent = current.row;
        state.operator = operator.index;
        siftUp(heap, state, reached === row ? open++ : state.place);
      }
      if (operator.writesNumbers) loadSlots(memory.values, slots, numbers, current.row);
    }
  }
  return null;
}

/** @type {(operator: Operator, bits: Int32Array, start: number) => boolean} */
function isApplicable({ masks }, bits, start) {
  for (let word = 0; word < masks.length; word++) {
    const held = bits[start + word];
    if ((masks[word].needsSet & ~held) | (masks[word].needsClear & held)) return false;
  }
  return true;
}

/** @type {(condition: Condition, bits: Int32Array, start: number) => boolean} */
const isSet = ({ bit, isNegated }, bits, start) =>
  (((bits[start + (bit >> 5)] >> bit) & 1) === 1) !== isNegated;

/**
 * Take the successor as a new state, and estimate it. Its numbers are in the agent's values.
 * @type {(problem: Problem, memory: Memory, workspace: Workspace) => SearchState}
 */
function addState({ goal, words, numbers }, memory, workspace) {
  const row = workspace.used++;
  const state = (workspace.states[row] ??= new SearchState(row));
  state.estimate = 0;
  state.isGoal = true;
  for (const condition of goal) {
    const isMet =
      condition.bit !== NONE
        ? isSet(condition, workspace.tables.bits, row * words)
        : numbers.length === 0 || condition.isFixed || holds(condition, memory);
    if (!isMet) {
      state.estimate += condition.share;
      state.isGoal = false;
    }
  }
  return state;
}

/**
 * The row of the earlier state that equals the successor. Or else the successor's own, which joins the hash
 * table.
 * @type {(problem: Problem, workspace: Workspace) => number}
 */
function findOrAdd({ words, numbers }, { tables, stamp, used: row }) {
  const { bits, numberBits, buckets, stamps } = tables;
  const halves = 2 * numbers.length;
  for (let key = hashRow(numberBits, row, halves, hashRow(bits, row, words, 0)); ; key++) {
    key &= buckets.length - 1;
    if (stamps[key] !== stamp) {
      stamps[key] = stamp;
      return (buckets[key] = row);
    }
    const old = buckets[key];
    if (areRowsEqual(bits, old, row, words) && areRowsEqual(numberBits, old, row, halves)) return old;
  }
}

/** @type {(table: Int32Array, row: number, width: number, key: number) => number} */
function hashRow(table, row, width, key) {
  for (let index = row * width; index < (row + 1) * width; index++) {
    key = Math.imul(key ^ table[index] ^ (table[index] >>> 16), HASH_MULTIPLIER);
    key ^= key >>> 15;
  }
  return key;
}

/** @type {(table: Int32Array, one: number, other: number, width: number) => boolean} */
function areRowsEqual(table, one, other, width) {
  for (let index = 0; index < width; index++) {
    if (table[one * width + index] !== table[other * width + index]) return false;
  }
  return true;
}

/**
 * The order is total, so that every runtime expands the same states, whatever its heap.
 * @type {(one: SearchState, other: SearchState) => boolean}
 */
function comesBefore(one, other) {
  const total = one.cost + one.estimate;
  const otherTotal = other.cost + other.estimate;
  if (total !== otherTotal) return total < otherTotal;
  return one.estimate !== other.estimate ? one.estimate < other.estimate : one.row < other.row;
}

/** @type {(heap: SearchState[], state: SearchState, place: number) => void} */
function put(heap, state, place) {
  heap[place] = state;
  state.place = place;
}

/**
 * Put a state that is new, or has become cheaper, at `place` in the heap or above it.
 * @type {(heap: SearchState[], state: SearchState, place: number) => void}
 */
function siftUp(heap, state, place) {
  for (let above; place > 0 && comesBefore(state, heap[(above = (place - 1) >> 1)]); place = above) {
    put(heap, heap[above], place);
  }
  put(heap, state, place);
}

/**
 * Remove the first state. Its hole sinks to a leaf, where the last entry fills it.
 * @type {(heap: SearchState[], size: number) => SearchState}
 */
function pop(heap, size) {
  const first = heap[0];
  const last = size - 1;
  let place = 0;
  for (let child = 1; child < last; child = 2 * place + 1) {
    if (child + 1 < last && comesBefore(heap[child + 1], heap[child])) child++;
    put(heap, heap[child], place);
    place = child;
  }
  if (last > 0) siftUp(heap, heap[last], place);
  first.place = NONE;
  return first;
}

/** @type {(planner: Planner, goal: SearchState, workspace: Workspace) => number} */
function writePlan({ limit }, goal, workspace) {
  const { states, tables } = workspace;
  if (goal.row === 0) return CONFLICT; // the goal is unmet, so only a damaged file has it met in state 0
  for (let state = goal; state.row !== 0; state = states[state.parent]) workspace.length++;
  if (workspace.length > limit) return TOO_LONG;
  workspace.cost = goal.cost;
  for (let state = goal, step = workspace.length; step > 0; state = states[state.parent]) {
    tables.rows[--step] = state.operator;
  }
  return FOUND;
}

/**
 * After a search that reached every state, mark just the conditions that held in one of them.
 * @type {(problem: Problem, memory: Memory, workspace: Workspace) => void}
 */
function markReached({ conditions, words, numbers }, memory, { tables, used }) {
  for (const condition of conditions) {
    if (condition.isFixed) continue;
    condition.isMarked = false;
    for (let row = 0; row < used && !condition.isMarked; row++) {
      if (condition.bit !== NONE) {
        condition.isMarked = isSet(condition, tables.bits, row * words);
      } else {
        loadSlots(memory.values, numbers, tables.numbers, row);
        condition.isMarked = holds(condition, memory);
      }
    }
  }
  loadSlots(memory.values, numbers, tables.numbers, 0);
}

/**
 * Follow the unmarked conditions back from the goal, through the operators that may meet them.
 * @type {(problem: Problem, memory: Memory, workspace: Workspace) => number}
 */
function findBlocker({ conditions, goal, operators }, memory, workspace) {
  for (const condition of conditions) condition.isBlamed = false;
  let next = firstUnmarked(goal);
  let neededBy = NONE;
  while (next) {
    const blocker = next;
    workspace.blocker = blocker.index;
    workspace.neededBy = neededBy;
    blocker.isBlamed = true;
    next = null;
    for (const operator of operators) {
      if (!operator.meets.includes(blocker)) continue;
      const need = firstUnmarked(operator.needs);
      const isLeftOut = isAvoided(operator, memory);
      if (!need && (isLeftOut || costOf(operator, memory) === Infinity)) {
        workspace.neededBy = operator.index;
        return isLeftOut ? AVOIDED : INFINITE_COST;
      }
      if (!next && need && !need.isBlamed) {
        next = need;
        neededBy = operator.index;
      }
    }
  }
  return workspace.blocker === NONE ? CONFLICT : UNMET;
}
