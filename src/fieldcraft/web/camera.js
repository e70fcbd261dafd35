// An orthographic camera over a flat world. The replay's top-down views and the studio's map editor use it.

/** @import { Point } from "./canvas.js" */

/**
 * @typedef {object} CameraPose Where the camera looks. It is plain data, so it can be saved and restored.
 * @property {number} x The world point in the middle of the picture.
 * @property {number} y
 * @property {number} zoom At 1, the whole world just fits.
 * @property {number} yaw Radians. It applies only while the camera is tilted.
 *
 * @typedef {{ side: number, top: number, bottom: number }} Margins Pixels kept clear round the world.
 */

const TILT_PITCH = 0.85; // radians above the horizon
const START_YAW = -0.3; // radians
const MIN_PICTURE_SIZE = 40; // pixels
const ZOOM_PER_PIXEL = 0.0015; // the logarithm of the zoom, for each pixel scrolled
const PIXELS_PER_LINE = 32; // for a wheel that counts in lines

/** The zoom factor that a turn of the mouse wheel asks for. */
export function wheelZoom(/** @type {WheelEvent} */ event) {
  return Math.exp(-ZOOM_PER_PIXEL * event.deltaY * (event.deltaMode ? PIXELS_PER_LINE : 1));
}

export class Camera2D {
  /** @type {CameraPose} */
  pose = { x: 0, y: 0, zoom: 1, yaw: START_YAW };
  bounds = [0, 0, 1, 1]; // of the world: least x, least y, greatest x, greatest y
  flip = 1; // -1 if the world's y runs up
  isTilted = false;
  fitScale = 1; // pixels for each world unit, at a zoom of 1
  foreshortening = 1; // how much the tilt shrinks the floor from front to back
  centre = { x: 0, y: 0 }; // of the picture, in pixels
  #cos = 1;
  #sin = 0;

  constructor(/** @type {Margins} */ margins, /** @type {{ min: number, max: number }} */ zoomLimits) {
    this.margins = margins;
    this.zoomLimits = zoomLimits;
  }

  /** Pixels for each world unit. */
  get scale() {
    return this.fitScale * this.pose.zoom;
  }

  /** Pixels for each unit of height, which is 0 from straight above. */
  get heightScale() {
    return this.isTilted ? this.scale * Math.cos(TILT_PITCH) : 0;
  }

  /** The transform from the floor to the picture. */
  get matrix() {
    return new DOMMatrix()
      .translate(this.centre.x, this.centre.y)
      .scale(this.scale, this.scale * this.foreshortening)
      .multiply({ a: this.#cos, b: this.#sin, c: -this.#sin * this.flip, d: this.#cos * this.flip })
      .translate(-this.pose.x, -this.pose.y);
  }

  /** Look at the whole of a world. */
  frame(/** @type {number[]} */ bounds, /** @type {boolean} */ isYUp) {
    const [left, top, right, bottom] = (this.bounds = bounds);
    this.flip = isYUp ? -1 : 1;
    this.pose = { x: (left + right) / 2, y: (top + bottom) / 2, zoom: 1, yaw: START_YAW };
  }

  /** Fit the camera to a picture of this many pixels. Call it before drawing. */
  fit(/** @type {number} */ width, /** @type {number} */ height) {
    const { side, top, bottom } = this.margins;
    const yaw = this.isTilted ? this.pose.yaw : 0;
    [this.#cos, this.#sin] = [Math.cos(yaw), Math.sin(yaw)];
    this.foreshortening = this.isTilted ? Math.sin(TILT_PITCH) : 1;
    this.centre = { x: width / 2, y: (height + top - bottom) / 2 };

    // The world is fitted at its starting yaw, so that turning the camera does not change its size.
    const [across, down] = [this.bounds[2] - this.bounds[0], this.bounds[3] - this.bounds[1]];
    const [cos, sin] = this.isTilted ? [Math.cos(START_YAW), Math.abs(Math.sin(START_YAW))] : [1, 0];
    this.fitScale = Math.min(
      Math.max(width - 2 * side, MIN_PICTURE_SIZE) / (across * cos + down * sin),
      Math.max(height - top - bottom, MIN_PICTURE_SIZE) / ((across * sin + down * cos) * this.foreshortening),
    );
  }

  /** The pixel at which a world point is drawn, `height` units above the floor. */
  project(/** @type {number} */ x, /** @type {number} */ y, height = 0) {
    const { centre, scale, foreshortening, heightScale } = this;
    const [dx, dy] = [x - this.pose.x, (y - this.pose.y) * this.flip];
    return {
      x: centre.x + (dx * this.#cos - dy * this.#sin) * scale,
      y: centre.y + (dx * this.#sin + dy * this.#cos) * scale * foreshortening - height * heightScale,
    };
  }

  toScreen(/** @type {Point} */ { x, y }) {
    return this.project(x, y);
  }

  /** The point of the floor that is drawn at a pixel. */
  toWorld(/** @type {Point} */ { x, y }) {
    const [u, v] = [(x - this.centre.x) / this.scale, (y - this.centre.y) / this.scale / this.foreshortening];
    return {
      x: this.pose.x + u * this.#cos + v * this.#sin,
      y: this.pose.y + (v * this.#cos - u * this.#sin) * this.flip,
    };
  }

  /** Move the camera until a world point is drawn at a pixel. */
  panTo(/** @type {Point} */ point, /** @type {Point} */ pixel) {
    const found = this.toWorld(pixel);
    this.pose.x += point.x - found.x;
    this.pose.y += point.y - found.y;
  }

  /** Zoom by a factor. Whatever is drawn at `pixel` stays there. */
  zoom(/** @type {number} */ factor, pixel = this.centre) {
    const anchor = this.toWorld(pixel);
    this.pose.zoom = Math.max(this.zoomLimits.min, Math.min(this.pose.zoom * factor, this.zoomLimits.max));
    this.panTo(anchor, pixel);
  }
}
