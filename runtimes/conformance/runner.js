// The JavaScript runtime's runner for the conformance suite. README.md says what it reads and prints.
//
//     node runner.js TRANSCRIPT.jsonl

/** @import { Agent, Brain, Orders, TacticalMap } from "../js/index.js" */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadBrain, loadTacticalMap } from "../js/index.js";

/** @param {number[][]} rows */
const byId = (rows) => new Map(rows.map(([id, ...position]) => [id, position]));

/** Carries out the lines of a transcript. Tests extend it, to spawn and step in other ways. */
export class Runner {
  /** @type {Brain} */
  brain;
  /** @type {TacticalMap | undefined} */
  map;
  /** @type {Map<number, { agent: Agent, senses: Record<string, any>, orders?: Orders }>} */
  players = new Map();

  /**
   * @param {string} folder
   * @param {{ load: string, tactical_map?: string }} entry
   */
  constructor(folder, entry) {
    this.brain = loadBrain(readFileSync(join(folder, entry.load)));
    if (entry.tactical_map) this.map = loadTacticalMap(readFileSync(join(folder, entry.tactical_map)));
  }

  /**
   * Returns what to print for a line, if anything.
   * @param {any} entry
   */
  answer(entry) {
    const player = this.players.get(entry.step ?? entry.ask ?? entry.done ?? entry.remove ?? entry.restore);
    if ("spawn" in entry) {
      const ally = this.players.get(entry.ally)?.agent;
      const agent = this.spawn({ seed: entry.seed, ally, state: entry.state, tacticalMap: this.map });
      this.players.set(entry.spawn, { agent, senses: {} });
    } else if (!player) {
      if ("block" in entry) this.map?.block(entry.block);
      if ("unblock" in entry) this.map?.unblock(entry.unblock);
    } else if ("step" in entry) {
      const changed = { ...entry.senses };
      if (changed["self.sightings"]) changed["self.sightings"] = byId(changed["self.sightings"]);
      Object.assign(player.senses, changed);
      player.orders = this.step(player.agent, entry.dt, player.senses, byId(entry.entities ?? []), changed);
      return afterStep(player.agent, player.orders);
    } else if ("ask" in entry) {
      return report(player.agent);
    } else if ("done" in entry) {
      const order = player.orders?.on(entry.channel);
      if (order) player.agent.done(order, entry.ok);
    } else if ("restore" in entry) {
      player.agent.restore(entry.state);
    } else {
      player.agent.remove();
    }
  }

  /** @type {Brain["spawn"]} */
  spawn(options) {
    return this.brain.spawn(options);
  }

  /**
   * @type {(
   *   agent: Agent, dt: number, senses: any, entities: Map<number, number[]>, changed: Record<string, any>
   * ) => Orders}
   */
  step(agent, dt, senses, entities) {
    return agent.step(dt, senses, entities);
  }

  /**
   * Print the answers to a whole transcript.
   * @param {string} path
   */
  static run(path) {
    let runner;
    for (const line of readFileSync(path, "utf8").split("\n").filter(Boolean)) {
      const entry = JSON.parse(line);
      if ("load" in entry) runner = new this(dirname(path), entry);
      const answer = "load" in entry ? undefined : runner?.answer(entry);
      if (answer) console.log(JSON.stringify(answer, withTextInfinities));
    }
  }
}

/** @type {(agent: Agent, orders: Orders) => object} */
function afterStep({ status, active, roles, variables }, orders) {
  const [started, ended] = [orders.started, orders.ended].map((some) => some.map(({ channel }) => channel));
  return { orders, started, ended, status, active, roles, variables };
}

/** @param {Agent} agent */
function report(agent) {
  return {
    explain: agent.explain().map(({ line, values }) => ({ line: line.number, code: line.code, values })),
    plans: agent.plans.map(({ line, want, methods, failures, isPartial, ...rest }) => ({
      ...rest,
      line: line.number,
      want: want && want.number,
      methods: methods.map(({ number }) => number),
      is_partial: isPartial,
      failures: failures.map(({ line, reason }) => [line.number, reason]),
    })),
    fired: [...agent.fired.values()],
    state: agent.state(),
  };
}

/** @type {(key: string, value: unknown) => unknown} */
const withTextInfinities = (_, value) => (value === Infinity ? "inf" : value === -Infinity ? "-inf" : value);

if (import.meta.url === pathToFileURL(process.argv[1]).href) Runner.run(process.argv[2]);
