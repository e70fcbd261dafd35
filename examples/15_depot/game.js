// The rules, with no drawing and no Phaser, so that they run in a browser and under Node alike. Two teams of
// three fight over a pad. A kill is worth a point, and so is holding the pad alone for three seconds.

/** @import { Brain, Recorder, TacticalMap } from "fieldcraft" */
/** @import { Level, Point } from "./level.js" */
import { Pilot } from "./pilot.js";

// Lengths are in pixels, and times in seconds.
export const TICK = 1 / 30;
export const DURATION = 60;
export const RADIUS = 10; // of a soldier
export const MAGAZINE = 6;
const HALF_WIDTH = 7; // of the square that walls stop. It fits in the radius that paths leave
const SPEED = 110;
const BULLET_SPEED = 420;
const DAMAGE = 0.25;
const SHOT_TIME = 0.4;
const RELOAD_TIME = 1.5;
const STILL_SPREAD = 0.04; // the most that a shot strays, for each unit that it flies
const MOVING_SPREAD = 0.2;
const HEAL_AFTER = 2;
const HEAL_RATE = 0.3;
const RESPAWN_TIME = 4;
const PAD_TIME = 3;

/**
 * What a person or a pilot asks of a soldier in one tick.
 * @typedef {{ move: Point, aim: Point | null, reload: boolean }} Controls
 */

/** @type {(from: Point, to: Point) => number} */
export const distance = ([x0, y0], [x1, y1]) => Math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0));

export class Soldier {
  health = 1;
  ammo = MAGAZINE;
  readyAt = 0; // when it can shoot again
  isReloading = false;
  hitAt = -Infinity;
  /** @type {Pilot | null} Null for the person's soldier, and for the dead. */
  pilot = null;

  /**
   * @param {number} id
   * @param {number} team
   * @param {Point} start
   */
  constructor(id, team, start) {
    this.id = id;
    this.team = team;
    this.start = start;
    /** @type {Point} */
    this.position = [...start];
    /** @type {Point} */
    this.facing = [team ? -1 : 1, 0];
  }

  get isAlive() {
    return this.health > 0;
  }
}

export class Game {
  ticks = 0;
  scores = [0, 0];
  kills = [0, 0];
  /** @type {{ team: number, position: Point, velocity: Point }[]} */
  bullets = [];
  /** @type {import("fieldcraft").Agent[][]} Every agent that each team has had. */
  agents = [[], []];
  #teams;
  #padTimes = [0, 0];
  #random;

  /**
   * @param {object} setup
   * @param {Level} setup.level
   * @param {TacticalMap} setup.tacticalMap
   * @param {{ brain: Brain, recorder?: Recorder }[]} setup.teams Blue, and then red.
   * @param {number} setup.seed
   * @param {boolean} [setup.hasPerson] A person plays one of the blue soldiers.
   */
  constructor({ level, tacticalMap, teams, seed, hasPerson = false }) {
    this.level = level;
    this.tacticalMap = tacticalMap;
    this.#teams = teams;
    this.#random = seed;
    let id = 0;
    this.soldiers = level.starts.flatMap((starts, team) =>
      starts.map((start) => new Soldier(id++, team, start)),
    );
    this.person = hasPerson ? this.soldiers[1] : null;
    for (const soldier of this.soldiers) this.#spawn(soldier);
  }

  get time() {
    return this.ticks * TICK;
  }

  get isOver() {
    return this.time >= DURATION;
  }

  /**
   * Play one tick. All the soldiers decide before any moves, so that neither team gains by going first.
   * @param {Controls} [personsControls]
   */
  step(personsControls) {
    const living = this.soldiers.filter((soldier) => soldier.isAlive);
    const controls = living.map((soldier) => soldier.pilot?.steer(this) ?? personsControls);
    living.forEach((soldier, index) => controls[index] && this.#obey(soldier, controls[index]));
    this.bullets = this.bullets.filter((bullet) => this.#fly(bullet));
    for (const soldier of this.soldiers) this.#recover(soldier);
    this.#scorePad(living);
    this.ticks++;
  }

  /** The next number from 0 up to 1, by Mulberry32. All the match's chance comes from its seed. */
  #draw() {
    let bits = (this.#random = (this.#random + 0x6d2b79f5) | 0);
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  /** @param {Soldier} soldier */
  #spawn(soldier) {
    const [x, y] = soldier.start;
    soldier.position = [x + RADIUS * (2 * this.#draw() - 1), y + RADIUS * (2 * this.#draw() - 1)];
    soldier.health = 1;
    soldier.ammo = MAGAZINE;
    soldier.isReloading = false;
    if (soldier === this.person) return;
    const { brain, recorder } = this.#teams[soldier.team];
    const ally = this.soldiers.find(({ team, pilot }) => team === soldier.team && pilot)?.pilot?.agent;
    const agent = brain.spawn({ seed: this.#random, ally, tacticalMap: this.tacticalMap, recorder });
    this.agents[soldier.team].push(agent);
    soldier.pilot = new Pilot(soldier, agent);
  }

  /** @type {(soldier: Soldier, controls: Controls) => void} */
  #obey(soldier, { move, aim, reload }) {
    const { position } = soldier;
    const length = distance([0, 0], move);
    if (length > 0) {
      const stride = (SPEED * TICK) / Math.max(length, 1);
      const [x, y] = [position[0] + move[0] * stride, position[1] + move[1] * stride];
      if (this.level.fits(x, position[1], HALF_WIDTH)) position[0] = x;
      if (this.level.fits(position[0], y, HALF_WIDTH)) position[1] = y;
      soldier.facing = [move[0] / length, move[1] / length];
    }
    const range = aim ? distance(position, aim) : 0;
    if (aim && range > 0) soldier.facing = [(aim[0] - position[0]) / range, (aim[1] - position[1]) / range];

    if (this.time < soldier.readyAt) return;
    if (soldier.isReloading) {
      soldier.isReloading = false;
      soldier.ammo = MAGAZINE;
    } else if (reload && soldier.ammo < MAGAZINE) {
      soldier.isReloading = true;
      soldier.readyAt = this.time + RELOAD_TIME;
    } else if (aim && soldier.ammo > 0) {
      this.#shoot(soldier, length > 0 ? MOVING_SPREAD : STILL_SPREAD);
    }
  }

  /** @type {(soldier: Soldier, spread: number) => void} */
  #shoot(soldier, spread) {
    const [x, y] = soldier.facing;
    const stray = spread * (2 * this.#draw() - 1);
    /** @type {Point} */
    const velocity = [(x - y * stray) * BULLET_SPEED, (y + x * stray) * BULLET_SPEED];
    this.bullets.push({ team: soldier.team, position: [...soldier.position], velocity });
    soldier.ammo--;
    soldier.readyAt = this.time + SHOT_TIME;
  }

  /**
   * Move a bullet, and return whether it flies on.
   * @param {Game["bullets"][number]} bullet
   */
  #fly({ team, position, velocity }) {
    position[0] += velocity[0] * TICK;
    position[1] += velocity[1] * TICK;
    const victim = this.soldiers.find(
      (soldier) => soldier.team !== team && soldier.isAlive && distance(soldier.position, position) < RADIUS,
    );
    if (!victim) return !this.level.isWall(...position);
    victim.health = Math.max(victim.health - DAMAGE, 0);
    victim.hitAt = this.time;
    if (!victim.isAlive) {
      victim.pilot?.agent.remove();
      victim.pilot = null;
      this.kills[team]++;
      this.scores[team]++;
    }
    return false;
  }

  /** @param {Soldier} soldier */
  #recover(soldier) {
    const sinceHit = this.time - soldier.hitAt;
    if (soldier.isAlive && sinceHit >= HEAL_AFTER)
      soldier.health = Math.min(soldier.health + HEAL_RATE * TICK, 1);
    if (!soldier.isAlive && sinceHit >= RESPAWN_TIME) this.#spawn(soldier);
  }

  /** @param {Soldier[]} living */
  #scorePad(living) {
    const [holder, ...others] = living.filter(({ position }) => this.level.isOnPad(position));
    if (!holder || others.some(({ team }) => team !== holder.team)) return;
    this.#padTimes[holder.team] += TICK;
    if (this.#padTimes[holder.team] >= PAD_TIME) {
      this.#padTimes[holder.team] -= PAD_TIME;
      this.scores[holder.team]++;
    }
  }
}
