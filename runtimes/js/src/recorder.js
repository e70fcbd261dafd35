// Writing down what agents are told, in the format of docs/engines.md. `fieldcraft replay` plays it again.

/** @import * as api from "../index.js" */
/** @import { Memory } from "./memory.js" */
/** @import { Senses } from "./senses.js" */
/** @import { Team } from "./team.js" */
import { FieldcraftError } from "./binary.js";

const FORMAT = 1;
const INFINITY = "1e999";

/** @implements {api.Recorder} */
export class Recorder {
  #write;
  /** @type {string[]} */
  #lines = [];
  /** @type {Team["program"] | undefined} */
  #program;
  /** @type {Team["map"]} */
  #map;
  /** @type {string[]} The doors that the recording has closed. */
  #closed = [];
  #spawned = 0;
  /**
   * @type {WeakMap<Memory, { number: number, senses: Map<string, string>, lines: string }>} As last written.
   */
  #agents = new WeakMap();

  /** @param {(line: string) => void} [write] */
  constructor(write) {
    this.#write = write ?? ((/** @type {string} */ line) => this.#lines.push(line));
  }

  text() {
    return this.#lines.join("");
  }

  /**
   * Check that a new team belongs in this recording. This and the rest are for the runtime alone.
   * @param {Team} team
   */
  admit({ program, tactics, map }) {
    if (!this.#program) this.#add({ recording: FORMAT, brain: program.name });
    if ((this.#program ??= program) !== program || (tactics && (this.#map ??= map) !== map)) {
      throw new FieldcraftError("A recording is of one brain on one tactical map. Make another Recorder.");
    }
  }

  /** @type {(memory: Memory, seed: number, ally: Memory | undefined, state: unknown) => void} */
  noteSpawn(memory, seed, ally, state) {
    this.#agents.set(memory, { number: this.#spawned++, senses: new Map(), lines: "" });
    this.note("spawn", memory, { seed, ally: ally && this.#agents.get(ally)?.number, state });
  }

  /** @type {(memory: Memory, senses: Senses, entities: api.Entities | null | undefined) => void} */
  noteStep(memory, senses, entities) {
    const written = this.#agents.get(memory);
    if (!written) return;
    const changed = senses.table.all.flatMap((sense) => {
      const value = senses.get(sense);
      const text = json(value);
      // An id that has never been given is not worth a line that says so.
      if (value === undefined || text === (written.senses.get(sense.key) ?? (sense.isOptional && "null")))
        return [];
      written.senses.set(sense.key, text);
      return [[sense.key, value]];
    });
    const lines = memory.channels.flatMap(({ node }) => node?.line.number ?? []);
    this.note("step", memory, {
      dt: memory.dt,
      senses: Object.fromEntries(changed),
      entities: entities?.size && senses.table.tracked.length ? entities : undefined,
      lines: `${lines}` === written.lines ? undefined : lines,
    });
    written.lines = `${lines}`;
  }

  /**
   * Write a line about an agent, after one for each door that has changed.
   * @param {string} event
   * @param {Memory} memory
   * @param {object} [details]
   */
  note(event, memory, details) {
    const closed = this.#map?.closedDoors ?? [];
    for (const name of closed) if (!this.#closed.includes(name)) this.#add({ block: name });
    for (const name of this.#closed) if (!closed.includes(name)) this.#add({ unblock: name });
    this.#closed = closed;
    this.#add({ [event]: this.#agents.get(memory)?.number, ...details });
  }

  /** @param {object} entry */
  #add(entry) {
    this.#write(`${json(entry)}\n`);
  }
}

/**
 * JSON that can hold infinities. A Map of entities becomes a list of ids with positions, in which NaN is as
 * missing as infinity is.
 * @param {unknown} value
 * @returns {string}
 */
function json(value) {
  if (typeof value === "number" && !Number.isFinite(value)) return value < 0 ? `-${INFINITY}` : INFINITY;
  if (value instanceof Map)
    return json([...value].flatMap(([id, place]) => (place ? [[id, ...Array.from(place)]] : [])));
  if (Array.isArray(value)) return `[${value.map(json)}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${json(key)}:${json(item)}`)}}`;
}
