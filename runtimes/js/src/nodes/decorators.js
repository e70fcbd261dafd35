// Nodes with one child. A child that ends is started again within the same step only if it began in an
// earlier step. So there is no idle step between two actions, and no loop can hang.

/** @import { Memory } from "../memory.js" */
/** @import { Node, Tick } from "../program.js" */
import { evaluate } from "../expression.js";
import { DEADLINE, FAILURE, RUNNING, SUCCESS, haltChildren, isDue, run } from "./control.js";

export const LAST_STATUS = "mark"; // how the child of a LOOP last ended
const LIMIT = "amount"; // the most times that a REPEAT or RETRY runs its child
const REPEATS = "count"; // the times that it has
const PERIOD = "amount"; // seconds for which a COOLDOWN or EVERY blocks its child

/** @type {(node: Node, memory: Memory) => boolean} */
const isChildRunning = (node, memory) => memory.nodes[node.index + 1].running;

/**
 * The node's state. As a node starts, its expression sets both a limit and a deadline, whichever it needs.
 * @param {Node} node
 * @param {Memory} memory
 */
function enter(node, memory) {
  const state = memory.nodes[node.index];
  const value = evaluate(node.expression, memory);
  if (!state.running) {
    state[REPEATS] = 0;
    state[LIMIT] = value;
    state[DEADLINE] = memory.clock + value;
  }
  return state;
}

/**
 * LOOP starts its child again whenever it ends, and so is always running.
 * @type {Tick}
 */
export function loop(node, memory) {
  const state = enter(node, memory);
  for (let runs = isChildRunning(node, memory) ? 2 : 1; runs > 0; runs--) {
    const status = run(node.children[0], memory);
    if (status === RUNNING) break;
    state[LAST_STATUS] = status;
  }
  return RUNNING;
}

/**
 * INVERT turns success into failure, and failure into success.
 * @type {Tick}
 */
export function invert(node, memory) {
  enter(node, memory);
  const status = run(node.children[0], memory);
  return status === RUNNING ? RUNNING : status === SUCCESS ? FAILURE : SUCCESS;
}

/**
 * FORCE returns its `forcedStatus` when its child ends.
 * @type {Tick}
 */
export function force(node, memory) {
  enter(node, memory);
  return run(node.children[0], memory) === RUNNING ? RUNNING : node.forcedStatus;
}

/**
 * TIMEOUT halts a child that is still running after so many seconds, and fails.
 * @type {Tick}
 */
export function timeout(node, memory) {
  const state = enter(node, memory);
  const status = run(node.children[0], memory);
  if (status !== RUNNING || !isDue(state, memory)) return status;
  haltChildren(node, memory);
  return FAILURE;
}

/**
 * Run the child again while it returns `goesOn`, up to so many times. With a limit under 1 it never runs.
 * @type {(node: Node, memory: Memory, goesOn: number) => number}
 */
function runWhile(node, memory, goesOn) {
  const state = enter(node, memory);
  if (!state.running && state[LIMIT] < 1) return goesOn;
  for (let runs = isChildRunning(node, memory) ? 2 : 1; runs > 0; runs--) {
    const status = run(node.children[0], memory);
    if (status !== goesOn || ++state[REPEATS] + 1 > state[LIMIT]) return status;
  }
  return RUNNING;
}

/**
 * REPEAT runs its child again while that succeeds.
 * @type {Tick}
 */
export const repeat = (node, memory) => runWhile(node, memory, SUCCESS);

/**
 * RETRY runs its child again while that fails.
 * @type {Tick}
 */
export const retry = (node, memory) => runWhile(node, memory, FAILURE);

/**
 * Block the child for so many seconds. A child that fails as it starts is not blocked, and a halt does not
 * lift the block.
 * @type {(node: Node, memory: Memory, blockedStatus: number, countsFromEnd: boolean) => number}
 */
function runUnlessBlocked(node, memory, blockedStatus, countsFromEnd) {
  const state = memory.nodes[node.index];
  const seconds = evaluate(node.expression, memory);
  if (!(state.running || isDue(state, memory))) return blockedStatus;
  state[PERIOD] = seconds;
  const wasRunning = isChildRunning(node, memory);
  const status = run(node.children[0], memory);
  if (wasRunning ? countsFromEnd : status !== FAILURE) state[DEADLINE] = memory.clock + state[PERIOD];
  return status;
}

/**
 * COOLDOWN fails for a time after its child last ran.
 * @type {Tick}
 */
export const cooldown = (node, memory) => runUnlessBlocked(node, memory, FAILURE, true);

/**
 * EVERY returns its `idleStatus` for a time after its child last started.
 * @type {Tick}
 */
export const every = (node, memory) => runUnlessBlocked(node, memory, node.idleStatus, false);

/**
 * AS_ROLE fails unless its expression, which takes the role if it is free, holds. The agent keeps the role
 * while this node is running.
 * @type {Tick}
 */
export const asRole = (node, memory) =>
  evaluate(node.expression, memory) !== 0 ? run(node.children[0], memory) : FAILURE;
