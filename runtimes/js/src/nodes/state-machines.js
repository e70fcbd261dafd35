// State machines. A machine changes state at most once in a step, so it cannot hang.

/** @import { Memory } from "../memory.js" */
/** @import { Node, Tick } from "../program.js" */
import { evaluate } from "../expression.js";
import { FAILURE, RUNNING, SKIPPED, SUCCESS, haltChildren, run } from "./control.js";
import { OUTCOME } from "./leaves.js";

const ENTERED_AT = "time"; // when a machine entered its state
export const LAST_STATE_TIME = "amount"; // seconds that it spent in the state before
export const LAST_TRANSITION = "other"; // the index of the GOTO that it took last, or 0

export const PHASE = "mark"; // how far a machine has come in this step, which is one of these:
const STAYING = 0;
const LEAVING = 1; // a GOTO has been taken, and control is on its way up to the machine
export const CHANGED_STATE = 2;

const IS_DEFERRED = "mark"; // a state's transition holds, so a behaviour that has ended must not run again
const ARMED_AT = "time"; // when the state of an ON_EXIT last ran; minus infinity once the ON_EXIT has run

/** @type {(node: Node | null) => node is Node} */
const isGoto = (node) => node !== null && node.tick === goto;

/**
 * Test the GOTOs from `first` on, and return whether one holds.
 * @type {(first: Node | null, memory: Memory) => boolean}
 */
function testTransitions(first, memory) {
  for (let node = first; isGoto(node); node = node.next) if (run(node, memory) !== FAILURE) return true;
  return false;
}

/**
 * STATES tests its ANY transitions, and runs its current state. A new state runs in the same step. It is
 * always running, and starts in its first state after a halt.
 * @type {Tick}
 */
export function states(node, memory) {
  const { values, program } = memory;
  const machine = memory.nodes[node.index];
  if (!machine.running || machine.child === null) {
    let first = 0;
    while (node.children[first].tick === goto) first++;
    machine.child = node.children[first];
    machine[LAST_TRANSITION] = 0;
    machine[ENTERED_AT] = memory.clock;
  }
  machine[PHASE] = STAYING;
  values[node.stateTimeSlot] = memory.clock - machine[ENTERED_AT];
  testTransitions(node.children[0], memory);
  if (machine[PHASE] === STAYING) run(machine.child, memory);
  if (machine[PHASE] === LEAVING) {
    haltChildren(node, memory);
    machine[PHASE] = CHANGED_STATE;
    machine.child = program.nodes[program.nodes[machine[LAST_TRANSITION]].destination];
    machine[ENTERED_AT] = memory.clock;
    machine[LAST_STATE_TIME] = values[node.stateTimeSlot];
    values[node.stateTimeSlot] = 0;
    run(machine.child, memory);
  }
  return RUNNING;
}

/**
 * GOTO asks the machine that owns its destination to change to that state. It fails if it does not hold, and
 * is running if it is taken. An ANY that leads to the current state is skipped, and outranks the ANYs below
 * it.
 * @type {Tick}
 */
export function goto(node, memory) {
  const destination = memory.program.nodes[node.destination];
  const parent = /** @type {Node} */ (node.parent);
  const machine = memory.nodes[/** @type {Node} */ (destination.parent).index];
  let holds = evaluate(node.expression, memory) !== 0;
  if (node.trigger !== 0) {
    const outcome = memory.nodes[parent.index][OUTCOME];
    holds = node.trigger === RUNNING ? outcome !== RUNNING : outcome === node.trigger;
  }
  if (!holds) return FAILURE;
  if (parent === destination.parent && destination === machine.child) return SKIPPED;
  // A machine that has just started may not re-enter its first state until the next step. Otherwise each
  // level of nested machines could double the work of a step.
  if (machine[PHASE] === STAYING && (machine.running || destination !== machine.child)) {
    machine[PHASE] = LEAVING;
    machine[LAST_TRANSITION] = node.index;
    return RUNNING;
  }
  const isOwnTransition = parent.tick === state && node !== parent.children[0];
  return isOwnTransition ? SKIPPED : RUNNING;
}

/**
 * STATE runs its behaviour, and then tests its transitions. If none holds, a behaviour that has ended
 * restarts. Before it starts, it runs the ON_EXIT of every state that has been left. It is always running.
 * @type {Tick}
 */
export function state(node, memory) {
  const { nodes } = memory;
  const own = nodes[node.index];
  const behaviour = node.children[0];
  if (!own.running) for (let exit; (exit = dueExit(memory)); ) run(exit, memory);
  if (node.onEnter && (!own.running || nodes[node.onEnter.index].running)) run(node.onEnter, memory);

  let hasEnded = own.running && own[IS_DEFERRED] !== 0 && own[OUTCOME] !== RUNNING;
  own[IS_DEFERRED] = 0;
  for (let runs = hasEnded || nodes[behaviour.index].running ? 2 : 1; runs > 0; runs--) {
    if (!hasEnded) {
      own[OUTCOME] = run(behaviour, memory);
      if (node.onExit) nodes[node.onExit.index][ARMED_AT] = memory.clock;
    }
    hasEnded = false;
    if (testTransitions(behaviour.next, memory)) own[IS_DEFERRED] = 1;
    if (own[IS_DEFERRED] || own[OUTCOME] === RUNNING) break;
  }
  return RUNNING;
}

/**
 * ON_ENTER runs its child once, beside its state's behaviour.
 * @type {Tick}
 */
export const onEnter = (node, memory) => run(node.children[0], memory);

/**
 * ON_EXIT runs its child, which takes no time, once its state has been left.
 * @type {Tick}
 */
export function onExit(node, memory) {
  memory.nodes[node.index][ARMED_AT] = -Infinity;
  run(node.children[0], memory);
  return SUCCESS;
}

/**
 * The first ON_EXIT whose state has been left since it last ran, or null.
 * @param {Memory} memory
 */
export function dueExit({ program, nodes }) {
  for (const exit of program.exits) {
    const isArmed = nodes[exit.index][ARMED_AT] > -Infinity;
    if (isArmed && !nodes[/** @type {Node} */ (exit.parent).index].running) return exit;
  }
  return null;
}
