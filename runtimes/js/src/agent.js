// One running instance of a brain, as a game sees it. index.d.ts has the contract of each public member.

/** @import * as api from "../index.js" */
/** @import { Brain } from "./brain.js" */
/** @import { Memory } from "./memory.js" */
/** @import { Draft } from "./saving.js" */
/** @import { Team } from "./team.js" */
import { FieldcraftError } from "./binary.js";
import { explain, runningNodes } from "./explain.js";
import { FAILURE, RUNNING, SUCCESS } from "./nodes/control.js";
import { KINDS } from "./nodes/kinds.js";
import { OUTCOME } from "./nodes/leaves.js";
import { Channel, listOrders, newOrders } from "./orders.js";
import { plansOf } from "./planning/describe.js";
import { readState, restore, save } from "./saving.js";
import { Senses } from "./senses.js";
import { HOLDS, valueAt } from "./slots.js";
import { noSuch, shown } from "./wording.js";

/** @implements {api.Agent} */
export class Agent {
  /** @type {{ memory: Memory }} Its channels see the memory through this. */
  #own;
  #isRemoved = false;
  #senses;
  #channels;
  #orders = newOrders([], [], []); // what `step` last returned

  /**
   * @param {Team} team
   * @param {number} seed
   * @param {api.SavedAgent | null} [state]
   */
  constructor(team, seed, state) {
    const draft = state == null ? null : readState(state, team); // before the team is changed
    this.#own = { memory: this.#join(team, seed, draft) };
    this.#senses = new Senses(team.senseTable);
    this.#channels = team.program.channels.map((_, index) => new Channel(this.#own, index));
    if (draft) warnIfPartial(draft);
  }

  /**
   * The team that an agent is on or, unless it must be living, was on. Undefined for anything else.
   * @param {any} agent
   */
  static teamOf(agent, mustBeLiving = false) {
    return agent instanceof Agent && !(mustBeLiving && agent.#isRemoved) ? agent.#own.memory.team : undefined;
  }

  /** @type {api.Agent["step"]} */
  step(dt, senses, entities) {
    if (senses !== undefined) this.#senses.read(senses);
    this.think(dt, entities);
    return (this.#orders = listOrders(this.#channels, this.#orders));
  }

  /** @type {api.Agent["set"]} */
  set(handle, value) {
    const sense = typeof handle === "number" && this.#senses.table.all[handle];
    if (!sense) throw new FieldcraftError(`Give a handle from brain.handle(name), not ${shown(handle)}.`);
    this.#senses.set(sense, value);
  }

  /** @type {api.Agent["think"]} */
  think(dt, entities) {
    if (!(Number.isFinite(dt) && dt >= 0)) throw wrongTime(dt);
    this.#own.memory.dt = dt;
    return this.#think(entities);
  }

  /** @param {api.Entities | null} [entities] */
  #think(entities) {
    const memory = this.#memory;
    const { team } = memory;
    this.#senses.write(memory.values, entities);
    team.step(memory, this.#senses);
    team.recorder?.noteStep(memory, this.#senses, entities);
    const channels = this.#channels;
    let hasChanged = false;
    for (let index = 0; index < channels.length; index++) channels[index].checkArguments();
    for (let index = 0; index < channels.length; index++)
      hasChanged = channels[index].announce() || hasChanged;
    return hasChanged;
  }

  /** @param {string} name */
  channel(name) {
    for (const channel of this.#channels) if (channel.channel === name) return channel;
    throw new FieldcraftError(
      noSuch(
        "channel",
        name,
        this.#channels.map(({ channel }) => channel),
      ),
    );
  }

  /** @type {api.Agent["done"]} */
  done(order, ok = true) {
    let index = this.#channels.length - 1;
    while (index >= 0 && this.#channels[index].channel !== order?.channel) index--;
    if (index < 0 || typeof order.serial !== "number") {
      throw new FieldcraftError(`done takes one of the orders that step gave, not ${shown(order)}.`);
    }
    const { memory } = this.#own;
    const { node, serial } = memory.channels[index];
    if (!node || serial !== order.serial) return;
    memory.nodes[node.index][OUTCOME] = ok ? SUCCESS : FAILURE;
    memory.team.recorder?.note("done", memory, { channel: order.channel, ok: Boolean(ok) });
  }

  remove() {
    if (this.#isRemoved) return [];
    const { memory } = this.#own;
    const ended = this.#channels.flatMap((each) => each.order() ?? this.#orders.on(each.channel) ?? []);
    memory.team.recorder?.note("remove", memory);
    memory.team.remove(memory);
    for (const channel of memory.channels) channel.node = null;
    for (const channel of this.#channels) channel.announce();
    this.#isRemoved = true;
    return ended;
  }

  get status() {
    const { status } = this.#memory;
    return status === RUNNING ? "running" : status === SUCCESS ? "success" : "failure";
  }

  get active() {
    return runningNodes(this.#memory).flatMap(({ kind, name }) =>
      KINDS[kind].showsName && name ? name : [],
    );
  }

  get roles() {
    const { program, values } = this.#memory;
    return program.roles.flatMap(({ slot, name }) => (values[slot + HOLDS] ? name : []));
  }

  get variables() {
    const { program, values } = this.#memory;
    return Object.fromEntries(
      program.variables.map((each) => [each.name, valueAt(each, values, each.slot, program.dimensions)]),
    );
  }

  get plans() {
    return [...plansOf(this.#memory).values()];
  }

  get fired() {
    const { program, team } = this.#own.memory;
    return new Map(program.lines.map((line, index) => [line, team.fired[index]]));
  }

  explain() {
    return explain(this.#memory);
  }

  state() {
    return save(this.#memory);
  }

  /** @type {api.Agent["restore"]} */
  restore(state) {
    const memory = this.#memory;
    const draft = readState(state, memory.team);
    memory.team.recorder?.note("restore", memory, { state });
    restore(memory, draft);
    return warnIfPartial(draft);
  }

  /** @type {api.Agent["replaceBrain"]} */
  replaceBrain(brain, { tacticalMap, recorder } = {}) {
    const old = this.#memory.team;
    const team = /** @type {Partial<Brain>} */ (brain)?.newTeam?.(tacticalMap ?? old.map, recorder);
    if (!team) throw new FieldcraftError(`Give a brain from loadBrain, not ${shown(brain)}.`);
    if (team.senseTable.layout !== old.senseTable.layout) {
      throw new FieldcraftError(
        "The new brain has other senses or actions. Spawn new agents from saved states.",
      );
    }
    const drafts = old.members.map((memory) => readState(save(memory), team));
    old.members.forEach((before, index) => {
      const agent = /** @type {Agent} */ (old.agents.get(before));
      old.recorder?.note("remove", before);
      const memory = (agent.#own.memory = agent.#join(team, 0, drafts[index]));
      memory.channels.forEach((channel, number) => (channel.serial = before.channels[number].serial));
      agent.#senses.table = team.senseTable;
    });
    return team.program.fingerprint === old.program.fingerprint;
  }

  /** @type {(team: Team, seed: number, draft: Draft | null) => Memory} */
  #join(team, seed, draft) {
    const [ally] = team.members;
    const memory = team.add(seed);
    team.agents.set(memory, this);
    team.recorder?.noteSpawn(memory, seed, ally, draft?.state);
    if (draft) restore(memory, draft);
    return memory;
  }

  get #memory() {
    if (this.#isRemoved) throw new FieldcraftError("This agent has been removed. Spawn another.");
    return this.#own.memory;
  }
}

/** @param {unknown} dt */
const wrongTime = (dt) =>
  new FieldcraftError(`dt is the game seconds since the last step: zero or more, not ${shown(dt)}.`);

/** @param {Draft} draft */
function warnIfPartial({ isComplete }) {
  if (!isComplete) {
    console.warn(
      "The bot has changed since this agent was saved. It keeps what it can, and may start its plan anew.",
    );
  }
  return isComplete;
}
