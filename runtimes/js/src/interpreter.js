// One step of one agent, on the senses that are in its values. The result is in its channels.

/** @import { Memory } from "./memory.js" */
import { RUNNING, TIME_TOLERANCE, run } from "./nodes/control.js";
import { LAST_STATUS } from "./nodes/decorators.js";
import { awardChannels } from "./nodes/leaves.js";
import { dueExit } from "./nodes/state-machines.js";
import { ARRIVED, NOW, copy } from "./slots.js";

/** @param {Memory} memory */
export function think(memory) {
  const { always, interrupts, plan, messages, exits } = memory.program;
  const now = memory.values[NOW] + memory.dt;
  if (!memory.isInterrupted) memory.planClock += now - memory.values[NOW];
  memory.clock = memory.values[NOW] = now;
  if (messages.length > 0) expireMessages(memory);
  memory.status = RUNNING;
  if (always) run(always, memory);
  memory.isInterrupted = interrupts !== null && run(interrupts, memory) === RUNNING;
  if (plan && !memory.isInterrupted) {
    const loop = memory.nodes[plan.index];
    memory.clock = memory.planClock;
    loop[LAST_STATUS] = RUNNING;
    run(plan, memory);
    memory.status = loop[LAST_STATUS];
  }
  for (let exit; exits.length > 0 && (exit = dueExit(memory)); ) run(exit, memory);
  awardChannels(memory);
}

/**
 * Empty the outboxes, and each inbox whose message has outlived its lifetime.
 * @param {Memory} memory
 */
function expireMessages({ program, values }) {
  for (const { inbox, outbox, lifetime } of program.messages) {
    const age = values[NOW] - values[inbox + ARRIVED];
    values[outbox + ARRIVED] = 0;
    if (age > lifetime + TIME_TOLERANCE && age < Infinity) {
      copy(program.defaults, inbox, values, inbox, outbox - inbox);
    }
  }
}
