/** Between a level's coordinates and the CSS pixels of the canvas that shows it. */

/** @import { Point, Survey } from "../types.js" */

const MARGIN = 36; // pixels round the whole map
const [LEAST_ZOOM, MOST_ZOOM] = [0.5, 200];

export class Camera {
  #canvas;
  #zoom = 1;
  /** @type {Point} */
  #centre = [0, 0];
  /** @type {Point} */
  #size = [1, 1];
  #downwards = 1;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** @param {Survey} survey */
  frame({ bounds: [left, top, right, bottom], yUp }) {
    this.#centre = [(left + right) / 2, (top + bottom) / 2];
    this.#size = [right - left, bottom - top];
    [this.#zoom, this.#downwards] = [1, yUp ? -1 : 1];
  }

  /** Pixels to a unit of the level. */
  get scale() {
    const [across, down] = [this.#canvas.clientWidth, this.#canvas.clientHeight].map((room) =>
      Math.max(room - 2 * MARGIN, 1),
    );
    return this.#zoom * Math.min(across / this.#size[0], down / this.#size[1]);
  }

  /** From the level to the canvas. */
  get matrix() {
    return new DOMMatrix()
      .translate(this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2)
      .scale(this.scale, this.scale * this.#downwards)
      .translate(-this.#centre[0], -this.#centre[1]);
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  pointOf({ clientX, clientY }) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    const { x, y } = this.matrix.inverse().transformPoint({ x: clientX - left, y: clientY - top });
    return [x, y];
  }

  /**
   * Bring a point of the level under the mouse.
   * @param {Point} point
   * @param {MouseEvent} event
   */
  hold(point, event) {
    const under = this.pointOf(event);
    this.#centre = [this.#centre[0] + point[0] - under[0], this.#centre[1] + point[1] - under[1]];
  }

  /** @param {WheelEvent} event */
  zoom(event) {
    const point = this.pointOf(event);
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.#zoom = Math.min(Math.max(this.#zoom * Math.exp(-pixels / 600), LEAST_ZOOM), MOST_ZOOM);
    this.hold(point, event);
  }
}
