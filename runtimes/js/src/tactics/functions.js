// What a CALL instruction does: each function of places that needs the tactical map. docs/tactics.md defines
// them.

/** @import { Memory } from "../memory.js" */
/** @import { TacticalRules } from "../program.js" */
/** @import { TacticalMap } from "../tactical-map/tactical-map.js" */
import { QUERY } from "../expression.js";
import { ID, NONE, PLACE_SIZE, SCALE, isIn } from "../slots.js";
import { NO_SPOT } from "../tactical-map/tables.js";
import { ask } from "./queries.js";
import { TeamMemory } from "./team-memory.js";
import { Workspace, isLocated } from "./workspace.js";

const SEES = 1;
const WALK = 2;
const OVERLOOKS = 3;
const DETOUR = 4;
const VANTAGE = 5; // its third operand is the place to write, which is also its result
const FIRST_MEASURE = 6;
const MEASURES = /** @type {const} */ (["width", "curvature", "clearance", "exposure", "traffic"]);
const BELIEF = 11;
const SIGHTINGS = 12;
const LOSSES = 13;

/** One team's view of a tactical map. */
export class Tactics {
  #map;
  #workspace;

  /**
   * @param {TacticalMap} map
   * @param {TacticalRules} rules
   */
  constructor(map, rules) {
    this.#map = map;
    this.#workspace = Workspace.of(map);
    this.teamMemory = new TeamMemory(this.#workspace, rules);
  }

  /**
   * Replace the operands on an agent's stack, from the slot `stack` on, with a function's result.
   * With a missing place, a distance is infinite, a place is missing, and any other result is 0.
   * @type {(memory: Memory, operation: number, stack: number) => void}
   */
  call(memory, operation, stack) {
    const { values, program } = memory;
    const a = values[stack] | 0;
    const b = operation < FIRST_MEASURE ? values[stack + 1] | 0 : NONE;
    const c = isIn(operation, OVERLOOKS, FIRST_MEASURE) ? values[stack + 2] | 0 : NONE;
    let result = 0;
    if (operation === QUERY) {
      const query = program.queries[a];
      result = query ? ask(query, memory, this.#workspace, this.teamMemory, stack + 1) : NONE;
    } else if (operation === WALK) {
      result = this.#walk(values, a, b) * values[SCALE];
    } else if (operation === DETOUR) {
      result = this.#detour(values, a, b, c) * values[SCALE];
    } else if (operation === VANTAGE) {
      result = isIn(c, 0, program.firstScratch - PLACE_SIZE + 1) ? this.#vantage(values, a, b, c) : NONE;
    } else if (operation === SEES) {
      const areLocated = isLocated(values, a) && isLocated(values, b);
      if (areLocated && this.#map.tables.sight.isClear(values[a], values[a + 1], values[b], values[b + 1]))
        result = 1;
    } else if (isLocated(values, a)) {
      result = this.#measure(values, operation, a, b, c);
    }
    values[stack] = result;
  }

  /**
   * A function of the spot that is nearest to a place.
   * @type {(values: Float64Array, operation: number, place: number, start: number, end: number) => number}
   */
  #measure(values, operation, place, start, end) {
    const { tables } = this.#map;
    let spot = this.#candidateAt(values, place);
    if (spot === NO_SPOT) spot = tables.nearestSpot(values[place], values[place + 1]);
    switch (operation) {
      case OVERLOOKS:
        if (!(isLocated(values, start) && isLocated(values, end))) return 0;
        return this.#map.spotOverlooks(spot, values[start], values[start + 1], values[end], values[end + 1]);
      case BELIEF:
        return this.teamMemory.belief(spot);
      case SIGHTINGS:
        return this.teamMemory.sightings(spot);
      case LOSSES:
        return this.teamMemory.losses(spot);
    }
    return tables.spots[MEASURES[operation - FIRST_MEASURE]][spot];
  }

  /**
   * The spot of the query's candidate if the place is there, which saves looking for it. Otherwise NO_SPOT.
   * @type {(values: Float64Array, place: number) => number}
   */
  #candidateAt(values, place) {
    const { spot } = this.#workspace;
    const { x, y } = this.#map.tables.spots;
    return spot !== NO_SPOT && x[spot] === values[place] && y[spot] === values[place + 1] ? spot : NO_SPOT;
  }

  /** @type {(values: Float64Array, start: number, end: number) => number} */
  #walk(values, start, end) {
    if (!(isLocated(values, start) && isLocated(values, end))) return Infinity;
    const search = this.#map.searchFrom(values[start], values[start + 1]);
    const spot = this.#candidateAt(values, end);
    return spot === NO_SPOT ? search.walkTo(values[end], values[end + 1]) : search.walkToSpot(spot);
  }

  /** @type {(values: Float64Array, place: number, start: number, end: number) => number} */
  #detour(values, place, start, end) {
    const byPlace = this.#walk(values, start, place) + this.#walk(values, end, place);
    if (byPlace === Infinity) return Infinity;
    const { route } = this.#workspace;
    const hasSameStart = route.x0 === values[start] && route.y0 === values[start + 1];
    const hasSameEnd = route.x1 === values[end] && route.y1 === values[end + 1];
    if (!(hasSameStart && hasSameEnd && route.doorChanges === this.#map.doorChanges)) {
      route.x0 = values[start];
      route.y0 = values[start + 1];
      route.x1 = values[end];
      route.y1 = values[end + 1];
      route.doorChanges = this.#map.doorChanges;
      route.cost = this.#walk(values, start, end);
    }
    return route.cost < Infinity ? Math.max(byPlace - route.cost, 0) : Infinity;
  }

  /** @type {(values: Float64Array, cover: number, threat: number, result: number) => number} */
  #vantage(values, cover, threat, result) {
    values[result] = Infinity;
    if (!(isLocated(values, cover) && isLocated(values, threat))) return result;
    const spot = this.#map.vantageSpot(values[cover], values[cover + 1], values[threat], values[threat + 1]);
    if (spot !== NO_SPOT) {
      const { x, y } = this.#map.tables.spots;
      values[result] = x[spot];
      values[result + 1] = y[spot];
      values[result + 2] = values[cover + 2];
      values[result + ID] = NONE;
    }
    return result;
  }
}
