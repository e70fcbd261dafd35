// Answering a query: list the candidates, score each, and take the best one that passes every filter.
//
// A filter is evaluated only for a candidate that would beat the best so far. That saves most lines of sight,
// and cannot change the answer, since a query's lines have no effects.

/** @import { Memory } from "../memory.js" */
/** @import { Code, Query } from "../program.js" */
/** @import { TeamMemory } from "./team-memory.js" */
/** @import { Workspace } from "./workspace.js" */
import { evaluate } from "../expression.js";
import { TIME_TOLERANCE } from "../nodes/control.js";
import * as slots from "../slots.js";
import { ANSWER, CANDIDATE, CENTRE, CLAIM_RADIUS, ID, NONE, NOW, SCALE, SELF, isKnown } from "../slots.js";
import { length } from "../tactical-map/geometry.js";
import { NO_SPOT } from "../tactical-map/tables.js";
import { Candidate, isLocated } from "./workspace.js";

// What a query chooses among. Chokepoints are 1.
export const SPOTS = 0;
const ALLIES = 2;
export const ENEMIES = 3;

const SEARCH_PERIOD = 0.5; // seconds for which a spot that still passes is kept without a new search
const DRAWS_PER_LINE = 1 << 16;
const PLACE_STEPS = 64; // to a spacing, when a place is rounded to key its random numbers
const PLACE_BITS = 15; // of each coordinate that is so rounded
const PLACE_MASK = (1 << PLACE_BITS) - 1;

/** @param {Query} query */
const isOverEntities = (query) => query.candidates >= ALLIES;

/**
 * Bring the answer of an agent's query up to date, and return the slot of that answer.
 * @type {(
 *   query: Query, memory: Memory, workspace: Workspace, teamMemory: TeamMemory, stack: number
 * ) => number}
 */
export function ask(query, memory, workspace, teamMemory, stack) {
  const { values, random } = memory;
  const { slot } = query;
  const answer = slot + ANSWER;
  const now = values[NOW];
  if (!isLocated(values, slot + CENTRE)) return NONE;
  values[slot + slots.ASKED_AT] = now;
  listClaimants(query, memory, workspace);
  memory.random = workspace.candidateStream; // so that a query draws none of the agent's own numbers

  let isKept = isKnown(values, answer) && now < values[slot + slots.SEARCH_AT] - TIME_TOLERANCE;
  if (isKept) {
    keySearch(query, values, workspace, random);
    const kept = setCandidate(
      workspace,
      0,
      values[answer],
      values[answer + 1],
      values[SELF + 2],
      NONE,
      NO_SPOT,
    );
    consider(query, values, workspace, kept);
    isKept = passes(query, memory, workspace, stack);
  }
  if (!isKept) {
    values[slot + slots.SEARCH_COUNT]++;
    values[slot + slots.SEARCH_AT] = isOverEntities(query) ? now : now + SEARCH_PERIOD;
    keySearch(query, values, workspace, random);
    if (!(query.prefersNearest && takeNearest(query, memory, workspace, stack))) {
      takeBest(query, memory, workspace, listCandidates(query, memory, workspace, teamMemory), stack);
    }
  }
  const { claim } = memory.program;
  if (claim !== NONE && values[slot + CLAIM_RADIUS] > 0 && isKnown(values, answer)) {
    slots.copy(values, answer, values, claim, 2);
    values[claim + slots.CLAIMED_RADIUS] = values[slot + CLAIM_RADIUS] / values[SCALE];
    values[claim + slots.CLAIMED_AT] = now;
  }
  memory.random = random;
  workspace.spot = NO_SPOT;
  return answer;
}

/** @type {(query: Query, values: Float64Array, workspace: Workspace, own: Memory["random"]) => void} */
function keySearch({ isRandom, slot }, values, { searchStream }, own) {
  if (!isRandom) return;
  searchStream.splitFrom(own, slot);
  searchStream.splitFrom(searchStream, values[slot + slots.SEARCH_COUNT]);
}

/** @type {(query: Query, values: Float64Array) => number} */
const reachOf = ({ slot }, values) => values[slot + slots.WITHIN] / values[SCALE];

/**
 * @type {(
 *   query: Query, values: Float64Array, workspace: Workspace
 * ) => ReturnType<Workspace["map"]["searchFrom"]>}
 */
const searchFromCentre = ({ slot }, values, { map }) =>
  map.searchFrom(values[slot + CENTRE], values[slot + CENTRE + 1]);

/**
 * Answer with the nearest spot that passes, so that the farther ones are not even listed. Returns false if
 * that spot must be weighed against an old answer.
 * @type {(query: Query, memory: Memory, workspace: Workspace, stack: number) => boolean}
 */
function takeNearest(query, memory, workspace, stack) {
  const { values } = memory;
  const { x, y, count } = workspace.map.tables.spots;
  const answer = query.slot + ANSWER;
  for (let rank = 0; rank < count; rank++) {
    // A filter's own walks may have displaced the search.
    const spot = searchFromCentre(query, values, workspace).spotByRank(rank, reachOf(query, values));
    if (spot === NO_SPOT) break;
    const candidate = setCandidate(workspace, 0, x[spot], y[spot], values[SELF + 2], NONE, spot);
    consider(query, values, workspace, candidate);
    if (passes(query, memory, workspace, stack)) {
      if (isKnown(values, answer) && !isAnswer(values, answer, candidate)) return false;
      writePlace(values, answer, candidate);
      return true;
    }
  }
  values[answer] = Infinity;
  return true;
}

/**
 * The old answer stays if it passes, and trails the best by at most KEEP times the range of the scores.
 * @type {(query: Query, memory: Memory, workspace: Workspace, count: number, stack: number) => void}
 */
function takeBest(query, memory, workspace, count, stack) {
  const { values } = memory;
  const answer = query.slot + ANSWER;
  let best = null;
  let kept = null;
  let bestScore = -Infinity;
  let keptScore = -Infinity;
  let highest = -Infinity;
  let lowest = Infinity;
  for (let index = 0; index < count; index++) {
    const candidate = workspace.candidates[index];
    consider(query, values, workspace, candidate);
    let score = 0;
    for (let line = 0; line < query.scores.length; line++)
      score += valueOf(query.scores[line], line, memory, stack);
    if (Number.isFinite(score)) {
      lowest = Math.min(lowest, score);
      highest = Math.max(highest, score);
    }
    const isOld = isAnswer(values, answer, candidate) && score > -Infinity;
    if (!((score > bestScore || isOld) && passes(query, memory, workspace, stack))) continue;
    if (score > bestScore) {
      best = candidate;
      bestScore = score;
    }
    if (isOld) {
      kept = candidate;
      keptScore = score;
    }
  }
  if (kept && keptScore >= bestScore - values[query.slot + slots.KEEP] * Math.max(highest - lowest, 0))
    best = kept;
  if (best) writePlace(values, answer, best);
  else values[answer] = Infinity;
}

/** @type {(values: Float64Array, answer: number, candidate: Candidate) => boolean} */
const isAnswer = (values, answer, { x, y, entity }) =>
  entity === NONE
    ? values[answer] === x && values[answer + 1] === y
    : values[answer + ID] === entity && isKnown(values, answer);

/** @type {(values: Float64Array, place: number, candidate: Candidate) => void} */
function writePlace(values, place, { x, y, z, entity }) {
  values[place] = x;
  values[place + 1] = y;
  values[place + 2] = z;
  values[place + ID] = entity;
}

/**
 * @type {(
 *   workspace: Workspace, index: number, x: number, y: number, z: number, entity: number, spot: number
 * ) => Candidate}
 */
function setCandidate({ candidates }, index, x, y, z, entity, spot) {
  const candidate = (candidates[index] ??= new Candidate());
  candidate.x = x;
  candidate.y = y;
  candidate.z = z;
  candidate.entity = entity;
  candidate.spot = spot;
  return candidate;
}

/**
 * Fill in the workspace's candidates, and count them. Spots come nearest first, so the nearest wins a tie.
 * @type {(query: Query, memory: Memory, workspace: Workspace, teamMemory: TeamMemory) => number}
 */
function listCandidates(query, memory, workspace, teamMemory) {
  const { values } = memory;
  const search = searchFromCentre(query, values, workspace);
  const reach = reachOf(query, values);
  const z = values[SELF + 2];
  let count = 0;
  if (!isOverEntities(query)) {
    const { x, y, isChokepoint } = workspace.map.tables.spots;
    const found = search.spotsWithin(reach, workspace.found);
    for (let index = 0; index < found; index++) {
      const spot = workspace.found[index];
      if (query.candidates === SPOTS || isChokepoint[spot])
        setCandidate(workspace, count++, x[spot], y[spot], z, NONE, spot);
    }
    return count;
  }
  const { members } = memory.team;
  const listed = query.candidates === ALLIES ? members.length - 1 : teamMemory.enemyCount;
  for (let index = 0; index < listed; index++) {
    if (query.candidates === ALLIES) {
      const ally = members[(memory.place + 1 + index) % members.length].values;
      if (!isLocated(ally, SELF)) continue;
      setCandidate(
        workspace,
        count,
        ally[SELF],
        ally[SELF + 1],
        ally[SELF + 2],
        Math.trunc(ally[SELF + ID]),
        NO_SPOT,
      );
    } else {
      const enemy = teamMemory.enemies[index];
      setCandidate(workspace, count, enemy.x, enemy.y, z, enemy.entity, NO_SPOT);
    }
    const { x, y } = workspace.candidates[count];
    if (reach === Infinity || search.walkTo(x, y) <= reach) count++;
  }
  return count;
}

/**
 * Make a candidate the query's `spot`. It has random numbers of its own, whichever others are tried.
 * @type {(query: Query, values: Float64Array, workspace: Workspace, candidate: Candidate) => void}
 */
function consider(query, values, workspace, candidate) {
  writePlace(values, query.slot + CANDIDATE, candidate);
  workspace.spot = candidate.spot;
  if (!query.isRandom) return;
  const { x, y, entity } = candidate;
  const steps = PLACE_STEPS / workspace.map.tables.spacing;
  const rounded = (((x * steps) & PLACE_MASK) << PLACE_BITS) | ((y * steps) & PLACE_MASK);
  workspace.candidateStream.splitFrom(workspace.searchStream, entity === NONE ? rounded : entity);
}

/** @type {(code: Code, line: number, memory: Memory, stack: number) => number} */
function valueOf(code, line, memory, stack) {
  memory.random.draws = line * DRAWS_PER_LINE;
  return evaluate(code, memory, stack);
}

/**
 * Whether the candidate is free of claims, and passes every filter. The larger of two claims' radii counts,
 * so that two agents never take turns to displace each other.
 * @type {(query: Query, memory: Memory, workspace: Workspace, stack: number) => boolean}
 */
function passes({ slot, scores, filters }, memory, { claimants, claimCount }, stack) {
  const { values } = memory;
  const { claim } = memory.program;
  for (let index = 0; index < claimCount; index++) {
    const ally = claimants[index];
    const radius = Math.max(ally[claim + slots.CLAIMED_RADIUS], values[slot + CLAIM_RADIUS] / values[SCALE]);
    if (
      length(ally[claim] - values[slot + CANDIDATE], ally[claim + 1] - values[slot + CANDIDATE + 1]) < radius
    )
      return false;
  }
  for (let line = 0; line < filters.length; line++) {
    if (valueOf(filters[line], scores.length + line, memory, stack) === 0) return false;
  }
  return true;
}

/** @type {(query: Query, memory: Memory, workspace: Workspace) => void} */
function listClaimants(query, memory, workspace) {
  workspace.claimCount = 0;
  if (memory.program.claim === NONE || isOverEntities(query)) return;
  for (const ally of memory.team.members) {
    if (ally !== memory && holdsClaim(ally)) workspace.claimants[workspace.claimCount++] = ally.values;
  }
}

/**
 * A claim holds while the agent goes on asking for it, stands within it, or has an order aimed at it.
 * @param {Memory} memory
 */
function holdsClaim({ values, channels, program }) {
  const { claim } = program;
  if (!isKnown(values, claim)) return false;
  if (values[claim + slots.CLAIMED_AT] === values[NOW]) return true;
  const x = values[claim];
  const y = values[claim + 1];
  for (let index = 0; index < channels.length; index++) {
    const target = program.channels[index].order + slots.TARGET;
    if (channels[index].node?.action?.hasTarget && values[target] === x && values[target + 1] === y)
      return true;
  }
  return length(values[SELF] - x, values[SELF + 1] - y) < values[claim + slots.CLAIMED_RADIUS];
}
