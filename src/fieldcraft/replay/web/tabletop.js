// A camera over a flat world: straight down, or tilted. It is orthographic, so the floor's image stays affine.

/** @import { Place } from "./film.js" */
/** @import { Choices, Lens, Point, Shot } from "./scene.js" */

const PITCH = 0.85; // radians above the horizon, when tilted
const YAW = -0.3; // radians, to begin with
const TURN = 0.006; // radians for each pixel dragged
const MARGIN = { side: 20, top: 52, bottom: 20 }; // pixels; the layers' buttons are at the top
const ZOOMS = [0.25, 400];

/** @implements {Lens} */
export class Tabletop {
  scale = 1; // pixels for each unit of the world
  squash = 1; // of the floor, from front to back
  rise = 0; // pixels for each unit of height
  #centre = { x: 0, y: 0 }; // of the screen
  #cos = 1;
  #sin = 0;
  #wasFollowing = false;

  /**
   * @param {Choices} choices
   * @param {number[]} bounds Left, least y, right, greatest y.
   * @param {boolean} isYUp
   * @param {number} closeUp How much of the world is in view, from top to bottom, on starting to follow a bot.
   */
  constructor(choices, bounds, isYUp, closeUp) {
    this.choices = choices;
    this.bounds = bounds;
    this.flip = isYUp ? -1 : 1;
    this.closeUp = closeUp;
    if (choices.camera.bounds !== String(bounds)) this.reset();
    else this.#wasFollowing = choices.following;
  }

  get isTilted() {
    return this.choices.view === "tilted";
  }

  /** It changes whenever a picture of the level would. */
  get pose() {
    return [
      this.choices.camera.x,
      this.choices.camera.y,
      this.scale,
      this.#sin,
      this.rise,
      this.#centre.x,
      this.#centre.y,
    ].join();
  }

  reset() {
    const [left, top, right, bottom] = this.bounds;
    this.choices.camera = {
      bounds: String(this.bounds),
      x: (left + right) / 2,
      y: (top + bottom) / 2,
      zoom: 1,
      yaw: YAW,
    };
  }

  /** Call it before drawing. `followed` is where the chosen bot is, if there is one. */
  aim(/** @type {Shot} */ { width, height }, /** @type {Point | null} */ followed) {
    const { camera, following } = this.choices;
    const yaw = this.isTilted ? camera.yaw : 0;
    [this.#cos, this.#sin, this.squash] = [Math.cos(yaw), Math.sin(yaw), this.isTilted ? Math.sin(PITCH) : 1];
    this.#centre = { x: width / 2, y: (height + MARGIN.top - MARGIN.bottom) / 2 };

    // It is fitted as it first stands, so that turning it does not make it swell and shrink.
    const [across, down] = [this.bounds[2] - this.bounds[0], this.bounds[3] - this.bounds[1]];
    const [cos, sin] = this.isTilted ? [Math.cos(YAW), Math.abs(Math.sin(YAW))] : [1, 0];
    const room = [width - 2 * MARGIN.side, height - MARGIN.top - MARGIN.bottom].map((pixels) =>
      Math.max(pixels, 40),
    );
    const fit = Math.min(
      room[0] / (across * cos + down * sin),
      room[1] / ((across * sin + down * cos) * this.squash),
    );
    if (following && !this.#wasFollowing) camera.zoom = Math.max(camera.zoom, height / this.closeUp / fit);
    if (following && followed) [camera.x, camera.y] = [followed.x, followed.y];
    this.#wasFollowing = following;
    this.scale = fit * camera.zoom;
    this.rise = this.isTilted ? this.scale * Math.cos(PITCH) : 0;
  }

  project(/** @type {number} */ x, /** @type {number} */ y, height = 0) {
    const [dx, dy] = [x - this.choices.camera.x, (y - this.choices.camera.y) * this.flip];
    return {
      x: this.#centre.x + (dx * this.#cos - dy * this.#sin) * this.scale,
      y: this.#centre.y + (dx * this.#sin + dy * this.#cos) * this.scale * this.squash - height * this.rise,
    };
  }

  toScreen(/** @type {Place} */ { x, y }) {
    return this.project(x, y);
  }

  toWorld(/** @type {Point} */ { x, y }) {
    const [u, v] = [(x - this.#centre.x) / this.scale, (y - this.#centre.y) / this.scale / this.squash];
    const { camera } = this.choices;
    return {
      x: camera.x + u * this.#cos + v * this.#sin,
      y: camera.y + (v * this.#cos - u * this.#sin) * this.flip,
    };
  }

  /** @param {number} dx @param {number} dy @param {boolean} isAlternate */
  drag(dx, dy, isAlternate) {
    if (isAlternate && this.isTilted) {
      this.choices.camera.yaw -= dx * TURN;
      return;
    }
    this.choices.following = false;
    this.#pull({ x: 0, y: 0 }, { x: dx, y: dy }, 1);
  }

  /** What is under the pointer stays there. */
  zoom(/** @type {number} */ factor, at = this.#centre) {
    const { camera } = this.choices;
    const growth = Math.max(ZOOMS[0], Math.min(camera.zoom * factor, ZOOMS[1])) / camera.zoom;
    camera.zoom *= growth;
    this.#pull(at, at, growth);
  }

  /** Bring what is at one point of the screen to another, as the scale grows. */
  #pull(/** @type {Point} */ from, /** @type {Point} */ to, /** @type {number} */ growth) {
    const held = this.toWorld(from);
    this.scale *= growth;
    const found = this.toWorld(to);
    this.choices.camera.x += held.x - found.x;
    this.choices.camera.y += held.y - found.y;
  }
}
