// A perspective camera: in orbit, overhead or behind a ship. Left alone, it keeps the ships in view.

/** @import { Replay } from "../../../replay/web/replay.js" */
/** @import { Camera, DrawRequest, ViewState } from "../../../replay/web/scene.js" */
/** @import { Point } from "../../../web/canvas.js" */
/** @import { Vector } from "./vectors.js" */
import { addScaled, cross, direction, dot, normalise, subtract, UP } from "./vectors.js";

const FOCAL_LENGTH = 1.1; // heights of the picture
const NEAR = 12; // metres; nothing closer is drawn
const TURN_RATE = 0.005; // radians for each pixel dragged
const FOREGROUND = 0.6; // objects nearer than this share of the way to the target are see-through
const MAX_PITCH = 1.5; // radians
const ZOOM_LIMITS = { min: 0.03, max: 40 };
const CHASE = { behind: 230, above: 85, ahead: 280, lag: 4 }; // metres; the lag is in frames
const FOLLOW_DISTANCE = 1100; // metres away
const FRAMING = {
  window: 60, // frames to either side that are averaged
  every: 10, // frames between samples
  ships: 64, // sampled at most
  spreads: 3, // the camera's distance, in standard deviations of the ships' positions
  nearest: 900, // metres
};

/** @typedef {Point & { depth: number, scale: number }} Projected `scale` is in pixels for each metre. */
/** @typedef {DrawRequest & { replay: Replay, camera: PerspectiveCamera, selected: number | null }} DrawState */
/** @typedef {{ depth: number, draw(): void }} Solid An object that is sorted by depth before it is drawn. */

/** @implements {Camera} */
export class PerspectiveCamera {
  eye = { x: 0, y: 0, z: 0 };
  forward = UP;
  right = UP;
  up = UP;
  range = 1; // metres to the target
  focal = 1; // pixels
  #centre = { x: 0, y: 0 };
  #target = this.eye;
  #fullRange = 1; // metres to the target in orbit, at a zoom of 1

  constructor(/** @type {Replay} */ replay, /** @type {ViewState} */ viewState) {
    this.replay = replay;
    this.viewState = viewState;
    if (!("pitch" in viewState.camera)) this.reset();
  }

  get isChasing() {
    return this.viewState.view === "chase" && this.viewState.selected !== null;
  }

  reset() {
    this.viewState.camera = { yaw: 1.1, pitch: -0.5, zoom: 1, fixed: null };
  }

  /** Call it before drawing. */
  update(/** @type {DrawRequest} */ { width, height, playhead }) {
    const { camera, view, selected, following } = this.viewState;
    this.#centre = { x: width / 2, y: height / 2 };
    this.focal = FOCAL_LENGTH * Math.min(height, width);
    const ship =
      selected !== null && (following || this.isChasing) ? this.replay.positionOf(selected, playhead) : null;
    if (ship && this.isChasing) {
      const heading = this.#laggingHeading(selected ?? 0, playhead);
      const up = cross(normalise(cross(heading, UP)), heading);
      this.eye = addScaled(
        addScaled(ship, heading, -CHASE.behind / camera.zoom),
        up,
        CHASE.above / camera.zoom,
      );
      this.forward = normalise(subtract(addScaled(ship, heading, CHASE.ahead), this.eye));
      this.#target = ship;
      this.range = this.#fullRange = FOLLOW_DISTANCE;
    } else {
      const { target, range } = ship
        ? { target: ship, range: FOLLOW_DISTANCE }
        : (camera.fixed ?? this.#framing(playhead));
      this.forward =
        view === "above" ? direction(Math.PI / 2, 1e-4 - Math.PI / 2) : direction(camera.yaw, camera.pitch);
      this.#target = target;
      this.#fullRange = range;
      this.range = (range * (view === "above" ? 1.5 : 1)) / camera.zoom;
      this.eye = addScaled(target, this.forward, -this.range);
    }
    this.right = normalise(cross(this.forward, UP));
    this.up = cross(this.right, this.forward);
  }

  /** @returns {Projected | null} */
  toScreen(/** @type {Vector} */ position) {
    const offset = subtract(position, this.eye);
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

  /** Like `toScreen`, but also null if a sphere of that radius would be out of the picture. */
  toScreenIfVisible(/** @type {Vector} */ position, /** @type {number} */ radius) {
    const point = this.toScreen(position);
    const margin = point ? radius * point.scale * 1.5 + 20 : 0;
    const isInside =
      point &&
      Math.abs(point.x - this.#centre.x) < this.#centre.x + margin &&
      Math.abs(point.y - this.#centre.y) < this.#centre.y + margin;
    return isInside ? point : null;
  }

  /** Whether a sphere hides the camera's target. In the chase view, none counts as doing so. */
  isBlockedBy(/** @type {Projected} */ { x, y, depth, scale }, /** @type {number} */ radius) {
    const isCentral = Math.hypot(x - this.#centre.x, y - this.#centre.y) < 2 * radius * scale;
    return !this.isChasing && depth < this.range * (isCentral ? 1 : FOREGROUND);
  }

  /** Project a polyline, clipped where it passes behind the camera. */
  projectLine(/** @type {Vector[]} */ positions) {
    const depths = positions.map((position) => dot(subtract(position, this.eye), this.forward) - 1.01 * NEAR);
    return positions.flatMap((position, index) => {
      const before = depths[index - 1];
      const depth = depths[index];
      const point = depth < 0 ? null : this.toScreen(position);
      if (index === 0 || before < 0 === depth < 0) return [point];
      return [
        this.toScreen(
          addScaled(position, subtract(positions[index - 1], position), depth / (depth - before)),
        ),
        point,
      ];
    });
  }

  /** Project a horizontal circle, or the first `share` of it. */
  projectCircle(/** @type {Vector} */ centre, /** @type {number} */ radius, sides = 32, share = 1) {
    return this.projectLine(
      Array.from({ length: sides + 1 }, (_, side) =>
        addScaled(centre, direction((2 * Math.PI * share * side) / sides, 0), radius),
      ),
    );
  }

  /** Where the ray through a point of the screen meets the belt's plane. */
  toWorld(/** @type {Point} */ { x, y }) {
    const ray = addScaled(
      addScaled(this.forward, this.right, (x - this.#centre.x) / this.focal),
      this.up,
      (this.#centre.y - y) / this.focal,
    );
    return this.eye.z * ray.z < 0 ? addScaled(this.eye, ray, -this.eye.z / ray.z) : null;
  }

  drag(/** @type {number} */ dx, /** @type {number} */ dy, /** @type {boolean} */ isAlternate) {
    const { camera, view } = this.viewState;
    if (this.isChasing) this.viewState.view = "orbit";
    if (!isAlternate && view !== "above") {
      camera.yaw -= dx * TURN_RATE;
      camera.pitch = Math.max(-MAX_PITCH, Math.min(camera.pitch - dy * TURN_RATE, MAX_PITCH));
      return;
    }
    const metres = this.range / this.focal;
    this.#target = addScaled(
      addScaled(this.#target, this.right, -dx * metres),
      cross(UP, this.right),
      dy * metres,
    );
    camera.fixed = { target: this.#target, range: this.#fullRange };
    this.viewState.following = false;
  }

  dragWithTwo(/** @type {number} */ dx, /** @type {number} */ dy) {
    if (!this.viewState.following && !this.isChasing) this.drag(dx, dy, true);
  }

  zoom(/** @type {number} */ factor) {
    const { camera } = this.viewState;
    camera.zoom = Math.max(ZOOM_LIMITS.min, Math.min(camera.zoom * factor, ZOOM_LIMITS.max));
  }

  #laggingHeading(/** @type {number} */ ship, /** @type {number} */ playhead) {
    let sum = { x: 0, y: 0, z: 0 };
    for (
      let lag = 0;
      lag < CHASE.lag &&
      lag <= playhead &&
      this.replay.isSameLife(ship, Math.floor(playhead - lag), Math.floor(playhead));
      lag++
    ) {
      sum = addScaled(sum, this.replay.positionOf(ship, playhead - lag, "heading_"), CHASE.lag - lag);
    }
    return normalise(dot(sum, sum) > 0 ? sum : this.replay.positionOf(ship, playhead, "heading_"));
  }

  /** A target and range that keep the ships in view. They depend only on the time, so scrubbing is stable. */
  #framing(/** @type {number} */ playhead) {
    const { replay } = this;
    let [weight, x, y, z, squares] = [0, 0, 0, 0, 0];
    const first = Math.max(0, Math.ceil((playhead - FRAMING.window) / FRAMING.every)) * FRAMING.every;
    for (
      let frame = first;
      frame <= Math.min(playhead + FRAMING.window, replay.lastFrame);
      frame += FRAMING.every
    ) {
      for (let ship = 0; ship < replay.botCount; ship += Math.ceil(replay.botCount / FRAMING.ships)) {
        const share = (1 - Math.abs(frame - playhead) / FRAMING.window) * replay.value("alive", ship, frame);
        const position = replay.positionOf(ship, frame);
        [weight, x, y, z] = [
          weight + share,
          x + share * position.x,
          y + share * position.y,
          z + share * position.z,
        ];
        squares += share * dot(position, position);
      }
    }
    if (weight === 0) return { target: { x, y, z }, range: 2 * replay.header.facts.radius };
    const target = { x: x / weight, y: y / weight, z: z / weight };
    const spread = Math.sqrt(Math.max(squares / weight - dot(target, target), 0));
    return { target, range: Math.max(FRAMING.nearest, FRAMING.spreads * spread) };
  }
}
