// A perspective camera: in orbit, overhead or behind a ship. Left alone, it keeps the fighting in view.

/** @import { Film } from "../../../replay/web/film.js" */
/** @import { Choices, Lens, Point, Shot } from "../../../replay/web/scene.js" */
/** @import { Vector } from "./vectors.js" */
import { along, cross, direction, dot, unit, UP } from "./vectors.js";

const FOCAL_LENGTH = 1.1; // heights of the picture
const NEAR = 12; // metres; nothing closer is drawn
const TURN = 0.005; // radians for each pixel dragged
const FOREGROUND = 0.6; // of the way to what it looks at
const STEEPEST = 1.5;
const ZOOMS = [0.03, 40];
const CHASE = { behind: 230, above: 85, ahead: 280, lag: 4 }; // metres, and frames over which it swings round
const FOLLOWING = 1100; // metres away
const FRAMING = { window: 60, every: 10, ships: 64, spreads: 3, nearest: 900 }; // frames, frames, ships, ratio, metres

/** @typedef {Point & { depth: number, scale: number }} Projected `scale` is in pixels for each metre. */

/** @implements {Lens} */
export class Camera {
  eye = { x: 0, y: 0, z: 0 };
  forward = UP;
  right = UP;
  up = UP;
  range = 1; // to what it is looking at
  focal = 1; // pixels
  #centre = { x: 0, y: 0 };
  #target = this.eye;

  constructor(/** @type {Film} */ film, /** @type {Choices} */ choices) {
    this.film = film;
    this.choices = choices;
    if (!("pitch" in choices.camera)) this.reset();
  }

  get isChasing() {
    return this.choices.view === "chase" && this.choices.selected !== null;
  }

  reset() {
    this.choices.camera = { yaw: 1.1, pitch: -0.5, zoom: 1, fixed: null };
  }

  /** Call it before drawing. */
  aim(/** @type {Shot} */ { width, height, position }) {
    const { camera, view, selected, following } = this.choices;
    this.#centre = { x: width / 2, y: height / 2 };
    this.focal = FOCAL_LENGTH * Math.min(height, width);
    const ship =
      selected !== null && (following || this.isChasing) ? this.film.placeOf(selected, position) : null;
    if (ship && this.isChasing) {
      const heading = this.#laggingHeading(selected ?? 0, position);
      const roof = cross(unit(cross(heading, UP)), heading);
      this.eye = along(along(ship, heading, -CHASE.behind / camera.zoom), roof, CHASE.above / camera.zoom);
      this.forward = unit(along(along(ship, heading, CHASE.ahead), this.eye, -1));
      [this.#target, this.range] = [ship, FOLLOWING];
    } else {
      const { target, range } = ship
        ? { target: ship, range: FOLLOWING }
        : (camera.fixed ?? this.#framing(position));
      this.forward =
        view === "above" ? direction(Math.PI / 2, 1e-4 - Math.PI / 2) : direction(camera.yaw, camera.pitch);
      [this.#target, this.range] = [target, (range * (view === "above" ? 1.5 : 1)) / camera.zoom];
      this.eye = along(target, this.forward, -this.range);
    }
    this.right = unit(cross(this.forward, UP));
    this.up = cross(this.right, this.forward);
  }

  /** @returns {Projected | null} */
  toScreen(/** @type {Vector} */ place) {
    const offset = along(place, this.eye, -1);
    const depth = dot(offset, this.forward);
    if (depth < NEAR) return null;
    const scale = this.focal / depth;
    return {
      x: this.#centre.x + dot(offset, this.right) * scale,
      y: this.#centre.y - dot(offset, this.up) * scale,
      depth,
      scale,
    };
  }

  /** Like `toScreen`, but also null if a ball of that radius would be out of the picture. */
  see(/** @type {Vector} */ place, /** @type {number} */ radius) {
    const point = this.toScreen(place);
    const margin = point ? radius * point.scale * 1.5 + 20 : 0;
    const isInside =
      point &&
      Math.abs(point.x - this.#centre.x) < this.#centre.x + margin &&
      Math.abs(point.y - this.#centre.y) < this.#centre.y + margin;
    return isInside ? point : null;
  }

  /** Whether a ball is in the way of what it looks at. From behind a ship, that is how it should be. */
  isBlockedBy(/** @type {Projected} */ { x, y, depth, scale }, /** @type {number} */ radius) {
    const isCentral = Math.hypot(x - this.#centre.x, y - this.#centre.y) < 2 * radius * scale;
    return !this.isChasing && depth < this.range * (isCentral ? 1 : FOREGROUND);
  }

  /** A line through some places, cut where it passes behind the camera. */
  trace(/** @type {Vector[]} */ places) {
    const depths = places.map((place) => dot(along(place, this.eye, -1), this.forward) - 1.01 * NEAR);
    return places.flatMap((place, index) => {
      const [before, depth] = [depths[index - 1], depths[index]];
      const point = depth < 0 ? null : this.toScreen(place);
      if (index === 0 || before < 0 === depth < 0) return [point];
      return [
        this.toScreen(along(place, along(places[index - 1], place, -1), depth / (depth - before))),
        point,
      ];
    });
  }

  /** A level circle. */
  ring(/** @type {Vector} */ centre, /** @type {number} */ radius, sides = 32, share = 1) {
    return this.trace(
      Array.from({ length: sides + 1 }, (_, side) =>
        along(centre, direction((2 * Math.PI * share * side) / sides, 0), radius),
      ),
    );
  }

  /** Where the ray through a point of the screen meets the belt's plane. */
  toWorld(/** @type {Point} */ { x, y }) {
    const ray = along(
      along(this.forward, this.right, (x - this.#centre.x) / this.focal),
      this.up,
      (this.#centre.y - y) / this.focal,
    );
    return this.eye.z * ray.z < 0 ? along(this.eye, ray, -this.eye.z / ray.z) : null;
  }

  /** @param {number} dx @param {number} dy @param {boolean} isAlternate */
  drag(dx, dy, isAlternate) {
    const { camera, view } = this.choices;
    if (this.isChasing) this.choices.view = "orbit";
    if (!isAlternate && view !== "above") {
      camera.yaw -= dx * TURN;
      camera.pitch = Math.max(-STEEPEST, Math.min(camera.pitch - dy * TURN, STEEPEST));
      return;
    }
    const metres = this.range / this.focal;
    this.#target = along(along(this.#target, this.right, -dx * metres), cross(UP, this.right), dy * metres);
    camera.fixed = { target: this.#target, range: (this.range * camera.zoom) / (view === "above" ? 1.5 : 1) };
    this.choices.following = false;
  }

  zoom(/** @type {number} */ factor) {
    this.choices.camera.zoom = Math.max(ZOOMS[0], Math.min(this.choices.camera.zoom * factor, ZOOMS[1]));
  }

  #laggingHeading(/** @type {number} */ ship, /** @type {number} */ position) {
    let sum = { x: 0, y: 0, z: 0 };
    for (
      let lag = 0;
      lag < CHASE.lag &&
      lag <= position &&
      this.film.isSameLife(ship, Math.floor(position - lag), Math.floor(position));
      lag++
    ) {
      sum = along(sum, this.film.placeOf(ship, position - lag, "heading_"), CHASE.lag - lag);
    }
    return unit(dot(sum, sum) > 0 ? sum : this.film.placeOf(ship, position, "heading_"));
  }

  /** From the ships' mean and spread over some seconds either way, so it depends on the time alone. */
  #framing(/** @type {number} */ position) {
    const { film } = this;
    let [weight, x, y, z, squares] = [0, 0, 0, 0, 0];
    const first = Math.max(0, Math.ceil((position - FRAMING.window) / FRAMING.every)) * FRAMING.every;
    for (
      let frame = first;
      frame <= Math.min(position + FRAMING.window, film.lastFrame);
      frame += FRAMING.every
    ) {
      for (let ship = 0; ship < film.count; ship += Math.ceil(film.count / FRAMING.ships)) {
        const share = (1 - Math.abs(frame - position) / FRAMING.window) * film.value("alive", ship, frame);
        const place = film.placeOf(ship, frame);
        [weight, x, y, z] = [weight + share, x + share * place.x, y + share * place.y, z + share * place.z];
        squares += share * dot(place, place);
      }
    }
    if (weight === 0) return { target: { x, y, z }, range: 2 * film.header.facts.radius };
    const target = { x: x / weight, y: y / weight, z: z / weight };
    const spread = Math.sqrt(Math.max(squares / weight - dot(target, target), 0));
    return { target, range: Math.max(FRAMING.nearest, FRAMING.spreads * spread) };
  }
}
