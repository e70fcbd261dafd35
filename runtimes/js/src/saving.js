// An agent's memory as plain data, which is the same in every runtime. docs/interpreter.md has its keys.
// The interpreter trusts what it finds in memory, so all of a state is checked before any of it is used.

/** @import { SavedAgent } from "../index.js" */
/** @import { Node, Variable } from "./program.js" */
/** @import { SavedTeam } from "./tactics/team-memory.js" */
/** @import { Team } from "./team.js" */
import { FieldcraftError } from "./binary.js";
import { Memory } from "./memory.js";
import { FAILURE, RUNNING } from "./nodes/control.js";
import { ACTION, CHOOSE, GOALS, GOTO, ON_EXIT, STATE, STATES } from "./nodes/kinds.js";
import { isPlanSound } from "./planning/soundness.js";
import {
  ARRIVED,
  ASKED_AT,
  CLAIM_SIZE,
  FACT,
  ID,
  LABEL,
  NONE,
  NOW,
  PLACE_SIZE,
  SEARCH_COUNT,
  SELF,
} from "./slots.js";
import { isIn, isPlace, valueAt } from "./slots.js";
import { MAX_ENEMIES } from "./tactics/team-memory.js";
import { shown } from "./wording.js";

const FORMAT = 1;
const COUNT_LIMIT = 2 ** 31;
const MARK_LIMIT = 128;
const WHOLE_LIMIT = 2 ** 53;
const KEY_LIMIT = 2n ** 63n;
const SPOT_SIZE = 7; // values in a saved spot

/**
 * A state that has been read and checked.
 * @typedef {{ state: SavedAgent, memory: Memory, team: SavedTeam | null, isComplete: boolean }} Draft
 */

/**
 * @param {Memory} memory
 * @returns {SavedAgent}
 */
export function save(memory) {
  const { program, values, random, team } = memory;
  /** @type {(slot: number, count: number) => number[]} */
  const slice = (slot, count) => [...values.subarray(slot, slot + count)];
  /** @param {Variable[]} variables */
  const byName = (variables) =>
    Object.fromEntries(
      variables.map((each) => [
        each.name,
        isPlace(each.type) ? slice(each.slot, PLACE_SIZE) : valueAt(each, values, each.slot, 0),
      ]),
    );
  const nodes = program.nodes.flatMap(({ index, kind, savedName, scratchStart, scratchEnd }) => {
    const { time, amount, count, running, finished, mark, other, child } = memory.nodes[index];
    const scratch = slice(scratchStart, scratchEnd - scratchStart);
    if (!(running || finished || child || time > -Infinity || scratch.some(Boolean))) return [];
    const isMachine = kind === STATES; // its `other` is a node, and so is saved by name
    const links = {
      failures: isMachine ? 0 : other,
      child: child && child.savedName,
      cause: isMachine && other ? program.nodes[other].savedName : null,
    };
    return [
      [
        savedName,
        { time, amount, count, running, finished, mark, ...links, ...(scratch.length && { scratch }) },
      ],
    ];
  });
  return withTextInfinities({
    format: FORMAT,
    plan: program.fingerprint,
    time: values[NOW],
    plan_time: memory.planClock,
    interrupted: memory.isInterrupted,
    id: values[SELF + ID],
    dice: [`${random.key}`, random.draws],
    variables: byName(program.variables),
    messages: Object.fromEntries(
      program.messages.map(({ name, inbox, parts }) => [
        name,
        { arrived: values[inbox + ARRIVED], parts: byName(parts) },
      ]),
    ),
    nodes: Object.fromEntries(nodes),
    rank_keys: program.ranks.map(({ slot }) => values[slot]),
    ...(program.queries.length && { queries: program.queries.map(({ slot }) => slice(slot, ASKED_AT)) }),
    ...(program.claim !== NONE && { claim: slice(program.claim, CLAIM_SIZE) }),
    ...(team.teamMemory && { team: team.teamMemory.save() }),
  });
}

/** @type {(value: any) => any} */
function withTextInfinities(value) {
  if (Array.isArray(value)) return value.map(withTextInfinities);
  if (!isObject(value)) return value === Infinity ? "inf" : value === -Infinity ? "-inf" : value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withTextInfinities(item)]));
}

/** @type {(memory: Memory, draft: Draft) => void} */
export function restore(memory, draft) {
  const { values, nodes, random, planClock, isInterrupted, status } = draft.memory;
  Object.assign(memory, { nodes, random, planClock, isInterrupted, status });
  memory.values.set(values);
  for (const channel of memory.channels) channel.node = null;
  memory.team.noteRestored(memory, draft.team);
}

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * A saved number, or NaN if the value is not one.
 * @param {unknown} value
 */
const real = (value) =>
  typeof value === "number" ? value : value === "inf" ? Infinity : value === "-inf" ? -Infinity : NaN;

/**
 * A saved list of so many numbers, or null if the value is not one.
 * @type {(value: any, count: number) => number[] | null}
 */
function reals(value, count) {
  const numbers = Array.isArray(value) && value.length === count ? Array.from(value, real) : [NaN];
  return numbers.some(Number.isNaN) ? null : numbers;
}

/** @type {(holds: unknown, where: string) => asserts holds} */
function check(holds, where) {
  if (!holds) throw new FieldcraftError(`This state is damaged at "${where}".`);
}

/**
 * Read a state for an agent of a team, without changing either.
 * @type {(state: any, team: Team) => Draft}
 */
export function readState(state, team) {
  if (!isObject(state))
    throw new FieldcraftError(`A state is the object that state() gave, not ${shown(state)}.`);
  if (isIn(state.format, FORMAT + 1, Infinity)) {
    throw new FieldcraftError(
      `This state has format ${state.format}, newer than ${FORMAT}. Upgrade Fieldcraft.`,
    );
  }
  check(state.format === FORMAT, "format");
  check(typeof state.plan === "string", "plan");
  check(typeof state.interrupted === "boolean", "interrupted");
  for (const key of ["time", "plan_time", "id"]) check(Number.isFinite(state[key]), key);
  for (const key of ["variables", "messages", "nodes"]) check(isObject(state[key]), key);
  const [key, draws] = Array.isArray(state.dice) ? state.dice : [];
  check(
    typeof key === "string" &&
      /^\d{1,19}$/.test(key) &&
      BigInt(key) < KEY_LIMIT &&
      isIn(draws, 0, WHOLE_LIMIT),
    "dice",
  );

  const { program } = team;
  const memory = new Memory(program, team);
  const { values } = memory;
  memory.random.key = BigInt(key);
  memory.random.draws = draws;
  memory.planClock = state.plan_time;
  memory.isInterrupted = state.interrupted;
  values[NOW] = state.time;
  values[SELF + ID] = state.id;
  const hasVariables = readVariables(program.variables, state.variables, values);
  for (const { name, inbox, parts } of program.messages) {
    if (!Object.hasOwn(state.messages, name)) continue;
    const heard = state.messages[name];
    check(isObject(heard?.parts) && !Number.isNaN(real(heard.arrived)), name);
    if (readVariables(parts, heard.parts, values)) values[inbox + ARRIVED] = real(heard.arrived);
  }
  const hasPlan = state.plan === program.fingerprint;
  if (hasPlan) {
    readNodes(state.nodes, memory);
    readRanksAndQueries(state, memory);
  }
  const saved = team.teamMemory && state.team != null ? readTeam(state.team) : null;
  return { state, memory, team: saved, isComplete: hasVariables && hasPlan };
}

/**
 * Returns whether every variable was there, with the right type.
 * @type {(variables: Variable[], saved: any, values: Float64Array) => boolean}
 */
function readVariables(variables, saved, values) {
  const missing = variables.filter(({ name, type, labels, slot }) => {
    let value = saved[name];
    if (type === FACT) value = typeof value === "boolean" ? Number(value) : null;
    if (type === LABEL) value = labels.includes(value) ? labels.indexOf(value) : null;
    const numbers = isPlace(type) ? reals(value, PLACE_SIZE) : reals([value], 1);
    if (numbers) values.set(numbers, slot);
    return !numbers;
  });
  return missing.length === 0;
}

/** @type {(saved: Record<string, any>, memory: Memory) => void} */
function readNodes(saved, memory) {
  const { nodes, planNodes } = memory.program;
  const byName = new Map(nodes.map((node) => [node.savedName, node]));
  for (const [name, fields] of Object.entries(saved)) {
    const node = byName.get(name);
    check(node && isObject(fields), name);
    const { count, failures, mark, running, finished } = fields;
    const [child, cause] = [fields.child, fields.cause].map((link) =>
      link === null ? null : byName.get(link),
    );
    const numbers = reals([fields.time, fields.amount], 2);
    const scratch = reals(fields.scratch ?? [], node.scratchEnd - node.scratchStart);
    check(numbers && scratch && child !== undefined && cause !== undefined, name);
    check(isIn(count, 0, COUNT_LIMIT) && isIn(failures, 0, COUNT_LIMIT) && isIn(mark, 0, MARK_LIMIT), name);
    check(
      typeof running === "boolean" &&
        typeof finished === "boolean" &&
        areLinksSound(node, child, cause, fields),
      name,
    );
    const [time, amount] = numbers;
    const other = cause?.index ?? failures;
    Object.assign(memory.nodes[node.index], { running, finished, child, time, amount, count, other, mark });
    memory.values.set(scratch, node.scratchStart);
  }
  for (const node of planNodes) check(isPlanSound(node, memory), node.savedName);
}

/** @type {(node: Node, child: Node | null, cause: Node | null, fields: Record<string, any>) => boolean} */
function areLinksSound(node, child, cause, { running, failures, count, mark }) {
  const { kind } = node;
  if (child ? child.parent !== node : running && [STATES, GOALS, CHOOSE].includes(kind)) return false;
  if (kind === STATES)
    return (!child || child.kind === STATE) && !failures && (!cause || cause.kind === GOTO);
  if (cause || (running && (kind === ACTION || kind === STATE) && !isIn(count, RUNNING, FAILURE + 1)))
    return false;
  if (kind === STATE && mark) return node.children[1]?.kind === GOTO; // it must have a transition to defer
  return !(kind === ON_EXIT && (failures || running));
}

/**
 * An answer that no longer suits its query or the map is dropped by the query's next search.
 * @type {(state: any, memory: Memory) => void}
 */
function readRanksAndQueries(state, { program, values }) {
  /** @type {(saved: unknown, slot: number, size: number, where: string) => void} */
  const readPlace = (saved, slot, size, where) => {
    const numbers = reals(saved, size);
    check(numbers && (numbers[0] === Infinity || Number.isFinite(numbers[0] + numbers[1])), where);
    values.set(numbers, slot);
  };
  const keys = reals(state.rank_keys ?? [], state.rank_keys?.length ?? 0);
  const queries = state.queries ?? [];
  check(keys, "rank_keys");
  check(Array.isArray(queries), "queries");
  program.ranks.slice(0, keys.length).forEach(({ slot }, index) => (values[slot] = keys[index]));
  program.queries.slice(0, queries.length).forEach(({ slot }, index) => {
    readPlace(queries[index], slot, ASKED_AT, "queries");
    check(isIn(values[slot + SEARCH_COUNT], 0, COUNT_LIMIT), "queries");
  });
  if (program.claim !== NONE && state.claim != null)
    readPlace(state.claim, program.claim, CLAIM_SIZE, "claim");
}

/** @type {(saved: any) => SavedTeam} */
function readTeam({ clock, spread_at, enemies, spots }) {
  check(Number.isFinite(clock) && !Number.isNaN(real(spread_at)), "team");
  check(Array.isArray(spots) && Array.isArray(enemies) && enemies.length <= MAX_ENEMIES, "team");
  return {
    clock,
    spread_at: real(spread_at),
    enemies: Array.from(enemies, (enemy) => {
      const [entity, x, y, seenAt, markedAt, isLost] = Array.isArray(enemy) ? enemy : [];
      const times = reals([seenAt, markedAt], 2);
      check(
        isIn(entity, 0, WHOLE_LIMIT) && [x, y].every(Number.isFinite) && times && typeof isLost === "boolean",
        "team",
      );
      return [entity, x, y, times[0], times[1], isLost];
    }),
    spots: Array.from(spots, (spot) => {
      const numbers = reals(spot, SPOT_SIZE);
      const [x, y, belief] = numbers ?? [];
      check(numbers && [x, y].every(Number.isFinite) && belief >= 0 && belief <= 1, "team");
      return numbers;
    }),
  };
}
