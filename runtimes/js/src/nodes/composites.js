// Sequences, fallbacks and parallels, as in BehaviorTree.CPP 4; and lists of rules, which are fallbacks.

/** @import { Memory } from "../memory.js" */
/** @import { Node, Tick } from "../program.js" */
import { evaluate } from "../expression.js";
import { FAILURE, RUNNING, SKIPPED, SUCCESS, haltChildren, run, runBody, switchTo } from "./control.js";

const NEEDED = "amount"; // how many children of a PARALLEL must succeed
const SUCCESSES = "count";
const FAILURES = "other";

const SCAN = "mark"; // what a list of rules has found in this step, which is one of these:
const NONE_HELD = 0;
const ONE_FAILED = 1;
const KEEPING = 2; // no rule won, so the child of the last winner goes on

/**
 * Run children for as long as they return `goesOn`, and return the status of the last that ran.
 * @param {Node} node
 * @param {Memory} memory
 * @param {number} goesOn
 * @param {boolean} resumes It starts at the child that it remembers, rather than the first.
 * @param {boolean} [remembersFailure] It remembers a child that failed, as well as one that is running.
 */
function runInOrder(node, memory, goesOn, resumes, remembersFailure = false) {
  const state = memory.nodes[node.index];
  let child = resumes && state.child !== null ? state.child : node.children[0];
  let status;
  while ((status = run(child, memory)) === goesOn && child.next !== null) child = child.next;
  switchTo(state, memory, status === RUNNING || (remembersFailure && status === FAILURE) ? child : null);
  return status;
}

/**
 * SEQUENCE goes on while its children succeed, from the one that was running.
 * @type {Tick}
 */
export const sequence = (node, memory) => runInOrder(node, memory, SUCCESS, memory.nodes[node.index].running);

/**
 * FALLBACK goes on while its children fail, from the one that was running.
 * @type {Tick}
 */
export const fallback = (node, memory) => runInOrder(node, memory, FAILURE, memory.nodes[node.index].running);

/**
 * REACTIVE_SEQUENCE starts from its first child in every step, and halts the running one if an earlier
 * decides.
 * @type {Tick}
 */
export const reactiveSequence = (node, memory) => runInOrder(node, memory, SUCCESS, false);

/**
 * REACTIVE_FALLBACK is to FALLBACK what REACTIVE_SEQUENCE is to SEQUENCE.
 * @type {Tick}
 */
export const reactiveFallback = (node, memory) => runInOrder(node, memory, FAILURE, false);

/**
 * MEMORY_SEQUENCE also keeps its place after a failure or a halt.
 * @type {Tick}
 */
export const memorySequence = (node, memory) => runInOrder(node, memory, SUCCESS, true, true);

/**
 * RULE is one IF, ELSE or INTERRUPT. It is skipped unless its condition holds.
 * @type {Tick}
 */
export const rule = (node, memory) =>
  evaluate(node.expression, memory) !== 0 ? run(node.children[0], memory) : SKIPPED;

/**
 * In every step, the first rule that holds and whose child does not fail wins. With nothing to run, the
 * status is FAILURE if a rule failed, and otherwise the node's `idleStatus`.
 * @type {(node: Node, memory: Memory, carriesOn: boolean) => number}
 */
function runFirstRule(node, memory, carriesOn) {
  const state = memory.nodes[node.index];
  /** @type {Node | null} */
  let winner = node.children[0];
  let status = SKIPPED;
  state[SCAN] = NONE_HELD;
  for (; winner !== null; winner = winner.next) {
    status = run(winner, memory);
    if (status === FAILURE) state[SCAN] = ONE_FAILED;
    else if (status !== SKIPPED) break;
  }
  if (winner === null && carriesOn && state.child !== null && memory.nodes[state.child.index].running) {
    state[SCAN] = KEEPING;
    winner = state.child;
    status = runBody(winner, memory);
  }
  if (winner === null) status = state[SCAN] === NONE_HELD ? node.idleStatus : FAILURE;
  switchTo(state, memory, status === RUNNING ? winner : null);
  return status;
}

/**
 * RULES carries on with its running rule when none wins.
 * @type {Tick}
 */
export const rules = (node, memory) => runFirstRule(node, memory, true);

/**
 * GUARDS halts its running rule when none wins.
 * @type {Tick}
 */
export const guards = (node, memory) => runFirstRule(node, memory, false);

/**
 * PARALLEL runs each child that has not ended, until as many have succeeded as its expression asks, or too
 * many have failed for that. It then halts the rest.
 * @type {Tick}
 */
export function parallel(node, memory) {
  const state = memory.nodes[node.index];
  const needed = evaluate(node.expression, memory);
  if (!state.running) {
    state[NEEDED] = needed;
    state[SUCCESSES] = state[FAILURES] = 0;
    for (const child of node.children) memory.nodes[child.index].finished = false;
  }
  for (const child of node.children) {
    if (memory.nodes[child.index].finished) continue;
    const status = run(child, memory);
    memory.nodes[child.index].finished = status !== RUNNING;
    if (status === SUCCESS) state[SUCCESSES]++;
    if (status === FAILURE) state[FAILURES]++;
    const hasEnough = state[SUCCESSES] >= state[NEEDED];
    if (hasEnough || node.children.length - state[FAILURES] < state[NEEDED]) {
      haltChildren(node, memory);
      return hasEnough ? SUCCESS : FAILURE;
    }
  }
  return RUNNING;
}
