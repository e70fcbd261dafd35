// What a team remembers: known enemies, sightings, losses, and where an enemy out of view may be.
//
// The belief is an occupancy map (Isla, "Probabilistic target tracking and search using occupancy maps",
// 2006). It diffuses along the links, and is cleared wherever the team looks. It crosses a link only once an
// enemy could have walked that link.

/** @import { TacticalRules } from "../program.js" */
/** @import { Workspace } from "./workspace.js" */
import { length, squaredLength, unit } from "../tactical-map/geometry.js";
import { NO_SPOT } from "../tactical-map/tables.js";

export const MAX_ENEMIES = 32; // a new one then replaces the one that was seen longest ago
const LOST_AFTER = 0.35; // seconds out of view; longer than the time between two looks in most games
const MARK_EVERY = 0.25; // seconds between the marks of an enemy that stays in view
const MARK_REACH = 4; // spacings of walking over which a mark fades to nothing
const LOST_REACH = 2.5; // spacings of walking from its last place within which a lost enemy starts
const MAX_SPREADS = 8; // in one step; after a longer pause the belief lags
const LEAST_BELIEF = 1e-200; // keeps a faint belief from rounding to 0
const BLANK = [0, Infinity, -Infinity, -Infinity, -Infinity]; // the columns of an unknown spot

/**
 * @typedef {object} SavedTeam
 * @property {number} clock
 * @property {number} spread_at
 * @property {[entity: number, x: number, y: number, seenAt: number, markedAt: number, isLost: boolean][]}
 *   enemies
 * @property {number[][]} spots For each spot of which anything is known: its x and y, and then its columns.
 */

/** An enemy that the team has seen lately. */
class KnownEnemy {
  entity = 0;
  x = 0;
  y = 0;
  seenAt = 0;
  /** When it last left a mark among the sightings. */
  markedAt = 0;
  /** It is out of view, and the belief stands for it. */
  isLost = false;
}

/**
 * Before an agent thinks, call `noteSighting` for each enemy that it sees, then `advance`, then `noteView`.
 */
export class TeamMemory {
  /** The latest time of any of the team's agents. */
  clock = 0;
  /** Only the first `enemyCount` count. */
  enemies = Array.from({ length: MAX_ENEMIES }, () => new KnownEnemy());
  enemyCount = 0;
  #spreadAt = Infinity; // when the belief last spread; infinite while no enemy is lost
  #workspace;
  #rules;
  // A column for each thing that is known of the spots. They are empty if the brain reads none.
  #belief; // how likely a lost enemy is to be here; 1 at the likeliest spot
  #reachedAt; // the earliest time at which a lost enemy could have walked here
  #clearedAt; // when the team last looked here and saw nobody
  #sightedAt; // when an enemy was seen here; earlier in proportion, if it was only seen nearby
  #lostAt; // likewise, for the loss of an ally
  #columns; // those five
  #inflow; // the belief after the spread that is under way

  /**
   * @param {Workspace} workspace
   * @param {TacticalRules} rules
   */
  constructor(workspace, rules) {
    const count = rules.remembersGround ? workspace.map.tables.spots.count : 0;
    this.#workspace = workspace;
    this.#rules = rules;
    this.#columns = BLANK.map((value) => new Float64Array(count).fill(value));
    [this.#belief, this.#reachedAt, this.#clearedAt, this.#sightedAt, this.#lostAt] = this.#columns;
    this.#inflow = new Float64Array(count);
    /** Whether the brain reads any of this. */
    this.isKept = rules.needsSightings || rules.notesLosses;
  }

  /** @param {number} spot */
  belief(spot) {
    return this.#belief[spot];
  }

  /** @param {number} spot */
  sightings(spot) {
    return this.#freshness(this.#sightedAt[spot]);
  }

  /** @param {number} spot */
  losses(spot) {
    return this.#freshness(this.#lostAt[spot]);
  }

  /** @type {(entity: number, x: number, y: number) => void} */
  noteSighting(entity, x, y) {
    const { enemies, clock } = this;
    let row = 0;
    let oldest = 0;
    for (; row < this.enemyCount && enemies[row].entity !== entity; row++) {
      if (enemies[row].seenAt < enemies[oldest].seenAt) oldest = row;
    }
    const isNew = row === this.enemyCount;
    const enemy = enemies[row === MAX_ENEMIES ? oldest : row];
    if (isNew && row < MAX_ENEMIES) this.enemyCount++;
    enemy.entity = entity;
    enemy.x = x;
    enemy.y = y;
    enemy.seenAt = clock;
    enemy.isLost = false;
    if (isNew || clock >= enemy.markedAt + MARK_EVERY) {
      enemy.markedAt = clock;
      this.#mark(this.#sightedAt, x, y, clock);
    }
  }

  /**
   * Record that the team has lost an ally at a place.
   * @type {(x: number, y: number) => void}
   */
  noteLoss(x, y) {
    if (this.#rules.notesLosses) this.#mark(this.#lostAt, x, y, this.clock);
  }

  /** Forget old enemies, start a belief for each that has gone out of view, and let the belief spread. */
  advance() {
    const { enemies, clock } = this;
    const { memory, enemySpeed } = this.#rules;
    let count = 0;
    let isAnyLost = false;
    for (let row = 0; row < this.enemyCount; row++) {
      const enemy = enemies[row];
      if (!(clock - enemy.seenAt <= memory)) continue;
      if (clock - enemy.seenAt > LOST_AFTER && !enemy.isLost && enemySpeed > 0) {
        enemy.isLost = true;
        this.#spreadAt = Math.min(this.#spreadAt, enemy.seenAt);
        this.#mark(this.#belief, enemy.x, enemy.y, enemy.seenAt);
      }
      isAnyLost ||= enemy.isLost;
      enemies[row] = enemies[count];
      enemies[count++] = enemy;
    }
    this.enemyCount = count;
    if (isAnyLost) {
      const period = this.#workspace.map.tables.spacing / enemySpeed;
      this.#spreadAt = Math.max(this.#spreadAt, clock - MAX_SPREADS * period);
      for (let left = MAX_SPREADS; left > 0 && this.#spreadAt + period <= clock; left--) {
        this.#spreadAt += period;
        this.#spread();
      }
    } else if (this.#spreadAt < Infinity) {
      this.#spreadAt = Infinity;
      this.#belief.fill(0);
      this.#reachedAt.fill(Infinity);
    }
  }

  /**
   * Clear the belief at the spots that one agent sees.
   * @type {(x: number, y: number, headingX: number, headingY: number) => void}
   */
  noteView(x, y, headingX, headingY) {
    if (this.#spreadAt === Infinity) return;
    const { tables } = this.#workspace.map;
    const { sight, viewCosine } = this.#rules;
    const [aheadX, aheadY] = unit(headingX, headingY);
    const here = tables.nearestSpot(x, y);
    for (let spot = 0; spot < this.#belief.length; spot++) {
      if (!(this.#belief[spot] > 0 && tables.spotsSee(here, spot))) continue;
      const dx = tables.spots.x[spot] - x;
      const dy = tables.spots.y[spot] - y;
      const distance = length(dx, dy);
      const isAhead = dx * aheadX + dy * aheadY >= viewCosine * distance;
      const isFaced = distance <= sight && (isAhead || distance <= tables.spacing);
      if (isFaced && tables.sight.isClear(x, y, tables.spots.x[spot], tables.spots.y[spot])) {
        this.#belief[spot] = 0;
        this.#reachedAt[spot] = Infinity;
        this.#clearedAt[spot] = this.clock;
      }
    }
  }

  /** @returns {SavedTeam} */
  save() {
    const { x, y } = this.#workspace.map.tables.spots;
    const spots = [];
    for (let spot = 0; spot < this.#belief.length; spot++) {
      const known = this.#columns.map((column) => column[spot]);
      if (known.some((value, index) => value !== BLANK[index])) spots.push([x[spot], y[spot], ...known]);
    }
    return {
      clock: this.clock,
      spread_at: this.#spreadAt,
      enemies: this.enemies
        .slice(0, this.enemyCount)
        .map(({ entity, x, y, seenAt, markedAt, isLost }) => [entity, x, y, seenAt, markedAt, isLost]),
      spots,
    };
  }

  /**
   * Each saved row goes to the nearest spot, since the level may have changed. The likeliest row wins a spot.
   * @param {SavedTeam} saved
   */
  restore(saved) {
    this.clock = saved.clock;
    this.#spreadAt = saved.spread_at;
    this.enemyCount = saved.enemies.length;
    saved.enemies.forEach(([entity, x, y, seenAt, markedAt, isLost], row) => {
      Object.assign(this.enemies[row], { entity, x, y, seenAt, markedAt, isLost });
    });
    this.#columns.forEach((column, index) => column.fill(BLANK[index]));
    for (const [x, y, ...known] of [...saved.spots].sort((a, b) => a[2] - b[2])) {
      const spot = this.#closestSpot(x, y);
      this.#columns.forEach((column, index) => (column[spot] = known[index]));
    }
  }

  /**
   * The nearest spot in a straight line, whatever the walls and doors.
   * @type {(x: number, y: number) => number}
   */
  #closestSpot(x, y) {
    const { tables } = this.#workspace.map;
    const exact = tables.spotAt(x, y);
    if (exact !== NO_SPOT) return exact;
    const squares = tables.spots.x.map((spotX, spot) => squaredLength(spotX - x, tables.spots.y[spot] - y));
    return squares.reduce((best, square, spot) => (square < squares[best] ? spot : best), 0);
  }

  /**
   * From 1 for now, down to 0 for what the team has forgotten.
   * @param {number} time
   */
  #freshness(time) {
    return Math.max(1 - (this.clock - time) / this.#rules.memory, 0);
  }

  /**
   * Record something in a column at the spots near a point, the more faintly the longer the walk.
   * @type {(column: Float64Array, x: number, y: number, time: number) => void}
   */
  #mark(column, x, y, time) {
    if (column.length === 0) return;
    const { map, found } = this.#workspace;
    const { memory, enemySpeed } = this.#rules;
    const search = map.searchFrom(x, y);
    const reach = (column === this.#belief ? LOST_REACH : MARK_REACH) * map.tables.spacing;
    const count = search.spotsWithin(reach, found);
    for (let index = 0; index < count; index++) {
      const spot = found[index];
      const walk = search.walkToSpot(spot);
      if (column === this.#belief) {
        column[spot] = Math.max(column[spot], 1 - walk / reach, LEAST_BELIEF);
        this.#reachedAt[spot] = Math.min(this.#reachedAt[spot], time + walk / enemySpeed);
      } else {
        column[spot] = Math.max(column[spot], time - (memory * walk) / reach);
      }
    }
  }

  /** A spot gives an equal share of its belief to each link, and keeps the shares that cannot cross. */
  #spread() {
    const { links } = this.#workspace.map.tables;
    const belief = this.#belief;
    const inflow = this.#inflow;
    const reachedAt = this.#reachedAt;
    for (let spot = 0; spot < belief.length; spot++) {
      if (!(belief[spot] > 0)) continue;
      let shares = links.firsts[spot + 1] - links.firsts[spot] + 1;
      const share = belief[spot] / shares;
      for (let link = links.firsts[spot]; link < links.firsts[spot + 1]; link++) {
        const other = links.spot[link];
        const arrival =
          Math.max(reachedAt[spot], this.#clearedAt[other]) + links.cost[link] / this.#rules.enemySpeed;
        if (arrival > this.#spreadAt) continue;
        inflow[other] += share;
        reachedAt[other] = Math.min(reachedAt[other], arrival);
        shares--;
      }
      inflow[spot] += shares * share;
    }
    let peak = LEAST_BELIEF;
    for (let spot = 0; spot < belief.length; spot++) peak = Math.max(peak, inflow[spot]);
    for (let spot = 0; spot < belief.length; spot++) {
      belief[spot] = inflow[spot] > 0 ? Math.max(inflow[spot] / peak, LEAST_BELIEF) : 0;
    }
    inflow.fill(0);
  }
}
