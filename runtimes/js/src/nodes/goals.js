// Choosing one child by numbers: scored goals, and weighted random choice.

/** @import { Memory } from "../memory.js" */
/** @import { Node, Tick } from "../program.js" */
import { evaluate } from "../expression.js";
import { DEADLINE, FAILURE, RUNNING, SKIPPED, isDue, run, runBody, switchTo } from "./control.js";

export const SCORE = "amount"; // of a goal when it was last scored, or a weight
const MAX_WEIGHT = 1e300; // so that a sum of weights is finite

/**
 * Score every child and run one, until that ends or it is time to score them again. A newly chosen child that
 * fails at once gives way to one of the rest.
 * @type {(node: Node, memory: Memory, pick: (node: Node, memory: Memory) => Node | null) => number}
 */
function runChosen(node, memory, pick) {
  const state = memory.nodes[node.index];
  const period = evaluate(node.expression, memory);
  let chosen = state.child;
  if (!state.running || isDue(state, memory)) {
    if (!state.running) state.child = null;
    state[DEADLINE] = memory.clock + period;
    for (const child of node.children) run(child, memory);
    chosen = pick(node, memory);
  }
  let status = FAILURE;
  while (chosen !== null && (status = runBody(chosen, memory)) === FAILURE && chosen !== state.child) {
    memory.nodes[chosen.index].finished = true;
    chosen = pick(node, memory);
  }
  switchTo(state, memory, status === RUNNING ? chosen : null);
  return status;
}

/** @type {(node: Node, memory: Memory) => Node | null} */
function bestGoal(node, { nodes }) {
  let best = null;
  for (const child of node.children) {
    const state = nodes[child.index];
    if (!state.finished && (best === null || state[SCORE] > nodes[best.index][SCORE])) best = child;
  }
  return best;
}

/**
 * Each option in turn replaces the choice so far, with its share of the weight so far.
 * @type {(node: Node, memory: Memory) => Node | null}
 */
function drawOption(node, memory) {
  let chosen = null;
  let total = 0;
  for (const child of node.children) {
    const state = memory.nodes[child.index];
    if (state.finished) continue;
    total += state[SCORE];
    if (memory.random.next() * total < state[SCORE]) chosen = child;
  }
  return chosen;
}

/**
 * GOALS runs its best GOAL, and the earlier in a tie. Its expression is the seconds between scorings.
 * @type {Tick}
 */
export const goals = (node, memory) => runChosen(node, memory, bestGoal);

/**
 * CHOOSE runs one WEIGHT, drawn at random.
 * @type {Tick}
 */
export const choose = (node, memory) => runChosen(node, memory, drawOption);

/**
 * GOAL only stores its score, which is minus infinity if it cannot be chosen. Its parent runs its child.
 * @type {Tick}
 */
export function goal(node, memory) {
  const state = memory.nodes[node.index];
  state[SCORE] = evaluate(node.expression, memory);
  state.finished = state[SCORE] === -Infinity;
  return SKIPPED;
}

/**
 * WEIGHT is like GOAL, and cannot be chosen at 0 or less.
 * @type {Tick}
 */
export function weight(node, memory) {
  const state = memory.nodes[node.index];
  const value = evaluate(node.expression, memory);
  state.finished = !(value > 0);
  state[SCORE] = state.finished ? -Infinity : Math.min(value, MAX_WEIGHT);
  return SKIPPED;
}
