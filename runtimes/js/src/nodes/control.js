// What every kind of node is built from: running a child, halting it, and deadlines.

/** @import { Memory, NodeState } from "../memory.js" */
/** @import { Node, Tick } from "../program.js" */

// Statuses. Saved agents hold these numbers.
export const RUNNING = 1;
export const SUCCESS = 2;
export const FAILURE = 3;
export const SKIPPED = 4; // the node did not run, and stays as it was: a rule that does not hold, say

export const TIME_TOLERANCE = 1e-9; // seconds; ten steps of 0.1 do not quite add up to 1

/** The field of a NodeState that holds a time to wait for, by the agent's `clock`. */
export const DEADLINE = "time";

/** @type {Tick} */
export const run = (node, memory) => settle(node, memory, node.tick(node, memory));

/**
 * Run a RULE, GOAL or WEIGHT whose expression has had its say already.
 * @type {Tick}
 */
export const runBody = (node, memory) => settle(node, memory, run(node.children[0], memory));

/**
 * Note the status that a node returns. Its line fires if it was not running, and has not failed.
 * @type {(node: Node, memory: Memory, status: number) => number}
 */
function settle(node, memory, status) {
  if (status !== SKIPPED) {
    const state = memory.nodes[node.index];
    if (status !== FAILURE && !state.running) memory.team.fired[node.counter]++;
    state.running = status === RUNNING;
  }
  return status;
}

/**
 * Halting only clears `running`. So a node must set up its state whenever it is entered while not running.
 * @type {(node: Node, memory: Memory) => void}
 */
function halt(node, memory) {
  const state = memory.nodes[node.index];
  if (!state.running) return;
  state.running = false;
  haltChildren(node, memory);
}

/** @type {(node: Node, memory: Memory) => void} */
export function haltChildren(node, memory) {
  for (const child of node.children) halt(child, memory);
}

/**
 * Record a node's running child, and halt the one that ran before.
 * @type {(state: NodeState, memory: Memory, child: Node | null) => void}
 */
export function switchTo(state, memory, child) {
  if (state.child !== null && state.child !== child) halt(state.child, memory);
  state.child = child;
}

/** @type {(state: NodeState, memory: Memory) => boolean} */
export const isDue = (state, memory) => state[DEADLINE] - memory.clock <= TIME_TOLERANCE;
