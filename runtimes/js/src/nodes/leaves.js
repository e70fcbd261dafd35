// Nodes without children: actions, checks and waits. GOTO is in state-machines.js.

/** @import { Memory } from "../memory.js" */
/** @import { Action, Tick } from "../program.js" */
import { evaluate } from "../expression.js";
import { DEADLINE, FAILURE, RUNNING, SUCCESS, isDue } from "./control.js";

export const OUTCOME = "count"; // the status of an action, which the game sets; or of a state's behaviour
const IS_NEW = "mark"; // the action has started, and its channel has not announced it yet

/**
 * ACTION bids for its channel, and its expression writes the order. It returns the game's outcome once there
 * is one, and fails if its target is missing. While an earlier bidder is running, it waits.
 * @type {Tick}
 */
export function action(node, memory) {
  const state = memory.nodes[node.index];
  if (!state.running) {
    state[OUTCOME] = RUNNING;
    state[IS_NEW] = 1;
  }
  const channel = memory.channels[/** @type {Action} */ (node.action).channel];
  const rival = channel.bidder;
  if (state[OUTCOME] !== RUNNING || (rival !== null && rival !== node && memory.nodes[rival.index].running)) {
    return state[OUTCOME];
  }
  const hasTarget = evaluate(node.expression, memory) !== 0;
  channel.bidder = hasTarget ? node : null;
  return hasTarget ? RUNNING : FAILURE;
}

/**
 * Give each channel to its bidder. Orders start and end only here, so two never share a channel.
 * @param {Memory} memory
 */
export function awardChannels({ channels, nodes }) {
  for (let index = 0; index < channels.length; index++) {
    const channel = channels[index];
    const { bidder } = channel;
    const winner = bidder !== null && nodes[bidder.index].running ? bidder : null;
    if (winner !== null && (winner !== channel.node || nodes[winner.index][IS_NEW])) {
      channel.serial++;
      nodes[winner.index][IS_NEW] = 0;
    }
    channel.node = winner;
    channel.bidder = null;
  }
}

/**
 * CHECK tests a condition. SET, FORGET and SAY are CHECKs whose expressions store values.
 * @type {Tick}
 */
export const check = (node, memory) => (evaluate(node.expression, memory) !== 0 ? SUCCESS : FAILURE);

/**
 * WAIT_UNTIL is running until its condition holds.
 * @type {Tick}
 */
export const waitUntil = (node, memory) => (evaluate(node.expression, memory) !== 0 ? SUCCESS : RUNNING);

/**
 * WAIT is running for as many seconds as its expression gave when it started.
 * @type {Tick}
 */
export function wait(node, memory) {
  const state = memory.nodes[node.index];
  const seconds = evaluate(node.expression, memory);
  if (!state.running) state[DEADLINE] = memory.clock + seconds;
  return isDue(state, memory) ? SUCCESS : RUNNING;
}
