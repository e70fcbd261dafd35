// Where the brain meets the game: a pilot tells an agent what its soldier senses, and carries out its orders.

/** @import { Agent, Order, Orders } from "fieldcraft" */
/** @import { Controls, Game, Soldier } from "./game.js" */
/** @import { Point } from "./level.js" */
import { MAGAZINE, TICK, distance } from "./game.js";

const TICKS_PER_THOUGHT = 4;
const SIGHT = 420; // pixels, like the next two
const ARRIVED = 3; // from a corner of a path
const REPATH_AFTER = 24; // that the goal has moved

export class Pilot {
  #soldier;
  /** @type {Orders | undefined} */
  #orders;
  /** @type {Point[]} What is left of the path. */
  #corners = [];
  /** @type {Point} Where that leads. */
  #goal = [Infinity, Infinity];

  /**
   * @param {Soldier} soldier
   * @param {Agent} agent
   */
  constructor(soldier, agent) {
    this.#soldier = soldier;
    this.agent = agent;
  }

  /** The number of the line that moves the soldier, or 0. */
  get line() {
    return this.#orders?.on("movement")?.line ?? 0;
  }

  /**
   * @param {Game} game
   * @returns {Controls}
   */
  steer(game) {
    if (game.ticks % TICKS_PER_THOUGHT === 0) this.#think(game);
    const movement = this.#orders?.on("movement");
    const weapon = this.#orders?.on("weapon");
    return {
      move: movement?.action === "Move" ? this.#heading() : [0, 0],
      aim: weapon?.action === "Fire" ? /** @type {Point} */ (weapon.position) : null,
      reload: weapon?.action === "Reload",
    };
  }

  /** @param {Game} game */
  #think(game) {
    const { id, position, health, ammo } = this.#soldier;
    const foe = this.#nearestFoe(game);
    const senses = { id, position, health, ammo, pad: game.level.padCentre, foe: foe?.position ?? null };
    this.#orders = this.agent.step(TICKS_PER_THOUGHT * TICK, { ...senses, "foe.id": foe?.id });
    for (const order of this.#orders) {
      if (order.action === "Move") this.#findPath(order, game);
      if (order.action === "Fire" && ammo === 0) this.agent.done(order, false);
      if (order.action === "Reload" && ammo === MAGAZINE) this.agent.done(order, true);
    }
  }

  /** @param {Game} game */
  #nearestFoe({ soldiers, tacticalMap }) {
    const { team, position } = this.#soldier;
    let nearest = null;
    let least = SIGHT;
    for (const other of soldiers) {
      const away = distance(position, other.position);
      if (other.team === team || !other.isAlive || away >= least) continue;
      if (tacticalMap.sees(position, other.position)) [nearest, least] = [other, away];
    }
    return nearest;
  }

  /**
   * A Move goes on when the soldier has arrived, so that it holds its place. It fails if there is no way.
   * @type {(order: Order, game: Game) => void}
   */
  #findPath(order, { tacticalMap }) {
    const goal = /** @type {Point} */ (order.position);
    if (!this.#orders?.started.includes(order) && distance(goal, this.#goal) < REPATH_AFTER) return;
    const { avoid, caution } = /** @type {{ avoid: Point | null, caution: number }} */ (order.arguments);
    const path = tacticalMap.path(this.#soldier.position, goal, {
      avoid: [avoid],
      caution: Math.max(caution, 0),
    });
    this.#goal = goal;
    this.#corners = path?.points ?? [];
    if (!path) this.agent.done(order, false);
  }

  /** @returns {Point} */
  #heading() {
    const { position } = this.#soldier;
    while (this.#corners.length > 0 && distance(position, this.#corners[0]) < ARRIVED) this.#corners.shift();
    const [x, y] = this.#corners[0] ?? position;
    return [x - position[0], y - position[1]];
  }
}
