// One agent's memory: all that changes while it runs.

/** @import { Node, Program } from "./program.js" */
/** @import { Team } from "./team.js" */
import { RUNNING } from "./nodes/control.js";
import { RandomStream } from "./random.js";

/**
 * One agent's state for one node. The last five fields are general-purpose, as they are in a saved agent.
 * Each family of nodes names those that it uses, and reads them as `state[DEADLINE]`.
 */
export class NodeState {
  /** It returned RUNNING last time, and has not been halted since. */
  running = false;
  /** Its parent, a PARALLEL, GOALS or PLAN, will not enter it again in this run. */
  finished = false;
  /** @type {Node | null} The child that is running. */
  child = null;
  time = -Infinity;
  amount = 0;
  count = 0;
  other = 0;
  mark = 0;
}

export class ChannelState {
  /** @type {Node | null} The ACTION that is running. */
  node = null;
  /** @type {Node | null} The ACTION that asks for the channel in this step. */
  bidder = null;
  /** How many orders have started on the channel. */
  serial = 0;
}

export class Memory {
  random = new RandomStream();
  /** The time that timers read: `planClock` inside the plan, and NOW outside it. */
  clock = 0;
  /** It stands still while the plan is interrupted. */
  planClock = 0;
  isInterrupted = false;
  /** How the plan ended in the last step, or RUNNING. */
  status = RUNNING;
  /** The team's clock when the agent's own was 0. */
  joinedAt = 0;
  /** Its index among the team's `members`. */
  place = 0;
  /** The seconds that the step under way adds to NOW. As an argument, engines would box it. */
  dt = 0;

  /**
   * @param {Program} program
   * @param {Team} team
   */
  constructor(program, team) {
    this.program = program;
    this.team = team;
    this.values = program.defaults.slice();
    this.nodes = program.nodes.map(() => new NodeState());
    this.channels = program.channels.map(() => new ChannelState());
    /** @type {Float64Array[]} For each planner, its node's scratch memory: a view of `values`. */
    this.plans = [];
    for (const { destination, scratchStart, scratchEnd } of program.planNodes) {
      this.plans[destination] = this.values.subarray(scratchStart, scratchEnd);
    }
  }
}
