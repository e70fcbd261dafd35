// A team of agents that run one brain, and what they know of each other: ranks, messages, team variables,
// roles and the memory of enemies. An agent that has no ally is a team of one.

/** @import { Agent } from "./agent.js" */
/** @import { Message, Program } from "./program.js" */
/** @import { Recorder } from "./recorder.js" */
/** @import { SenseTable, Senses } from "./senses.js" */
/** @import { TacticalMap } from "./tactical-map/tactical-map.js" */
import { evaluate } from "./expression.js";
import { think } from "./interpreter.js";
import { Memory } from "./memory.js";
import { agentKey } from "./random.js";
import { rankAll } from "./ranks.js";
import { ANNOUNCED, ARRIVED, FIRST_SENSE, HOLDERS, HOLDS, ID, NONE, NOW, PLACE_SIZE } from "./slots.js";
import { RECIPIENT, SELF, SENDER, copy, distance, isKnown } from "./slots.js";
import { isLocated } from "./tactics/workspace.js";

export class Team {
  /** @type {Memory[]} The living agents, in the order of their rows. */
  members = [];
  /** @type {Map<Memory, Agent>} What stands for each in the game. */
  agents = new Map();
  /** @type {(Memory | null)[]} A new agent takes the first empty row. */
  #rows = [];
  #joined = 0; // how many agents it has ever had
  /** @type {Memory[][]} For each rank, the members as they were last sorted. */
  #rankings = [];
  #shared; // the team variables
  #onlyThinks; // a step has no other stage

  /**
   * @param {Program} program
   * @param {SenseTable} senseTable
   * @param {TacticalMap | undefined} map
   * @param {Recorder | undefined} recorder
   */
  constructor(program, senseTable, map, recorder) {
    this.program = program;
    this.senseTable = senseTable;
    this.map = map;
    this.recorder = recorder;
    this.tactics = program.tactics && map ? map.newTactics(program.tactics) : null;
    /** Null unless the brain reads it. */
    this.teamMemory = this.tactics?.teamMemory.isKept ? this.tactics.teamMemory : null;
    /** How often each line has fired. The last entry is for the nodes that are not counted. */
    this.fired = new Float64Array(program.lines.length + 1);
    this.#shared = program.variables.filter((variable) => variable.isShared);
    const parts = [this.#shared, senseTable.tracked, program.ranks, program.roles, program.messages];
    this.#onlyThinks = !this.teamMemory && parts.every((part) => part.length === 0);
  }

  /**
   * Add an agent. Its id is its row, unless an ally that was restored in another row has that id.
   * @param {number} seed
   */
  add(seed) {
    const memory = new Memory(this.program, this);
    const row = this.#rows.includes(null) ? this.#rows.indexOf(null) : this.#rows.length;
    const ids = this.members.map(({ values }) => Math.trunc(values[SELF + ID]));
    this.#rows[row] = memory;
    const highest = ids.reduce((most, id) => Math.max(most, id), this.#rows.length);
    memory.values[SELF + ID] = ids.includes(row) ? highest + 1 + row : row;
    memory.random.key = agentKey(seed, this.#joined++);
    memory.joinedAt = this.teamMemory?.clock ?? 0;
    const ally = this.members.at(-1);
    for (const { slot, end } of this.#shared)
      if (ally) copy(ally.values, slot, memory.values, slot, end - slot);
    this.#regroup();
    return memory;
  }

  /** @param {Memory} memory */
  remove(memory) {
    const { values } = memory;
    if (values[NOW] > 0 && isLocated(values, SELF)) this.teamMemory?.noteLoss(values[SELF], values[SELF + 1]);
    this.#rows[this.#rows.indexOf(memory)] = null;
    this.agents.delete(memory);
    this.#regroup();
  }

  /**
   * Give the whole team what a restored agent shares with it, and set the clocks of its agents by that.
   * @param {Memory} memory
   * @param {import("./tactics/team-memory.js").SavedTeam | null} saved
   */
  noteRestored(memory, saved) {
    if (saved) this.teamMemory?.restore(saved);
    for (const ally of this.members) ally.joinedAt = (this.teamMemory?.clock ?? 0) - ally.values[NOW];
    for (const { end } of this.#shared) memory.values[end] = 1; // as if it had just set them all
    this.#share(memory);
    this.#regroup();
  }

  /**
   * One step of one agent, whose senses have been written. docs/interpreter.md lists the stages.
   * Its allies are ranked by the keys of their own last steps.
   * @type {(memory: Memory, senses: Senses) => void}
   */
  step(memory, senses) {
    if (this.#onlyThinks) think(memory);
    else this.#stepWithTeam(memory, senses);
  }

  /** @type {(memory: Memory, senses: Senses) => void} */
  #stepWithTeam(memory, senses) {
    const { ranks, messages } = this.program;
    if (this.teamMemory) this.#observe(memory, senses);
    this.#followEntities(memory.values);
    for (const { key, slot } of ranks) memory.values[slot] = evaluate(key, memory);
    for (let index = 0; index < ranks.length; index++) rankAll(ranks[index], this.#rankings[index]);
    think(memory);
    this.#share(memory);
    for (const message of messages) {
      if (memory.values[message.outbox + ARRIVED] === 0) continue;
      for (const ally of this.members) if (ally !== memory) deliver(message, memory.values, ally.values);
    }
  }

  /** @type {(memory: Memory, senses: Senses) => void} */
  #observe({ values, joinedAt, dt }, { sightings, given, table }) {
    const { teamMemory, program } = this;
    if (!teamMemory) return;
    teamMemory.clock = Math.max(teamMemory.clock, joinedAt + values[NOW] + dt);
    if (sightings && program.tactics?.needsSightings) sightings.forEach(noteSighting, teamMemory);
    teamMemory.advance();
    if (!isLocated(values, SELF)) return;
    const faces = program.tactics?.needsHeading;
    teamMemory.noteView(
      values[SELF],
      values[SELF + 1],
      faces ? given[table.heading] : 0,
      faces ? given[table.heading + 1] : 0,
    );
  }

  /**
   * Move each entity that a variable holds to where the last sense with its id shows it.
   * @param {Float64Array} values
   */
  #followEntities(values) {
    for (const { slot } of this.senseTable.tracked) {
      if (values[slot + ID] === NONE) continue;
      for (let place = 0; place < this.program.placeCount; place++) {
        const sense = FIRST_SENSE + place * PLACE_SIZE;
        if (values[sense + ID] === values[slot + ID] && isKnown(values, sense))
          copy(values, sense, values, slot, ID);
      }
    }
  }

  /**
   * Tell an agent's allies of the team variables that it has just set, and the roles that it now holds.
   * @param {Memory} memory
   */
  #share({ values, nodes }) {
    for (const { slot, end } of this.#shared) {
      if (values[end] === 0) continue;
      values[end] = 0;
      for (const ally of this.members) copy(values, slot, ally.values, slot, end - slot);
    }
    for (const role of this.program.roles) {
      values[role.slot + HOLDS] = 0;
      for (const node of role.nodes) if (nodes[node.index].running) values[role.slot + HOLDS] = 1;
      if (values[role.slot + HOLDS] !== values[role.slot + ANNOUNCED]) this.#countHolders(role.slot);
    }
  }

  /** @param {number} role */
  #countHolders(role) {
    let holders = 0;
    for (const { values } of this.members) holders += values[role + HOLDS];
    for (const { values } of this.members) {
      values[role + HOLDERS] = holders - values[role + HOLDS];
      values[role + ANNOUNCED] = values[role + HOLDS];
    }
  }

  /** Bring up to date all that depends on who is in the team. */
  #regroup() {
    this.members = this.#rows.filter((memory) => memory !== null);
    this.members.forEach((memory, place) => (memory.place = place));
    this.#rankings = this.program.ranks.map(() => [...this.members]);
    for (const { slot } of this.program.roles) this.#countHolders(slot);
  }
}

/**
 * @this {import("./tactics/team-memory.js").TeamMemory}
 * @param {ArrayLike<number> | null} position
 * @param {number} id
 */
function noteSighting(position, id) {
  if (position && Math.abs(position[0]) + Math.abs(position[1]) < Infinity)
    this.noteSighting(id, position[0], position[1]);
}

/**
 * Copy a message from the sender's outbox to a receiver's inbox. It is dropped if it is for someone else, or
 * if the inbox prefers the nearer sender that it holds.
 * @type {(message: Message, sender: Float64Array, values: Float64Array) => void}
 */
function deliver({ inbox, outbox, lifetime, prefersNearest }, sender, values) {
  if (isKnown(sender, outbox + RECIPIENT) && sender[outbox + RECIPIENT + ID] !== values[SELF + ID]) return;
  const isFresh = isKnown(values, inbox + SENDER) && values[NOW] - values[inbox + ARRIVED] <= lifetime;
  if (prefersNearest && isFresh && sender[outbox + SENDER + ID] !== values[inbox + SENDER + ID]) {
    copy(sender, outbox + SENDER, values, inbox + RECIPIENT, ID); // an inbox has no other use for those slots
    if (distance(values, SELF, inbox + RECIPIENT) > distance(values, SELF, inbox + SENDER)) return;
  }
  copy(sender, outbox + SENDER, values, inbox + SENDER, outbox - inbox - SENDER);
  values[inbox + ARRIVED] = values[NOW];
}
