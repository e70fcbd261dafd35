// The canvas that a scene is drawn on, and the pointer's hold on its camera.

/** @import { Film } from "./film.js" */
/** @import { Point, Scene } from "./scene.js" */
import { element, freshContext } from "./dom.js";

const REACH = 22; // pixels from a bot within which a click picks it
const SLIP = 4; // pixels that the pointer may move in a click
const WHEEL = 0.0015; // the logarithm of the zoom, for each pixel scrolled
const LINE = 32; // pixels, for a wheel that counts in lines

export class Stage {
  canvas = element("canvas", { className: "scene", role: "img", ariaLabel: "The match" });
  /** @type {Set<number>} */
  hidden = new Set();
  #position = 0;

  /** @param {Film} film @param {Scene} scene @param {() => void} changed Asks to be drawn again. */
  constructor(film, scene, changed) {
    this.film = film;
    this.scene = scene;
    this.changed = changed;
    const zoom = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      scene.lens.zoom(Math.exp(-WHEEL * event.deltaY * (event.deltaMode ? LINE : 1)), this.pointAt(event));
      changed();
    };
    this.canvas.addEventListener("wheel", zoom, { passive: false });
  }

  draw(/** @type {number} */ position) {
    const surface = freshContext(this.canvas);
    this.#position = position;
    if (surface.width > 0 && surface.height > 0)
      this.scene.draw({ ...surface, position, hidden: this.hidden });
  }

  pointAt(/** @type {{ clientX: number, clientY: number }} */ { clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  /** Where a bot was last drawn. */
  locate(/** @type {number} */ bot) {
    return this.scene.lens.toScreen(this.film.placeOf(bot, this.#position));
  }

  /** Let the user drag the camera, and click on bots. @param {(bot: number | null, isDouble: boolean) => void} pick */
  listen(pick) {
    const { canvas } = this;
    /** @type {Map<number, Point>} */
    const pointers = new Map();
    let travelled = 0;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, this.pointAt(event));
      travelled = 0;
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const [from, to] = [pointers.get(event.pointerId), this.pointAt(event)];
      canvas.classList.toggle("pointing", !from && this.#nearest(to) !== null);
      if (!from || (travelled += gap(from, to)) < SLIP) return;
      const pivot = [...pointers.values()].find((point) => point !== from);
      if (pivot) this.scene.lens.zoom(gap(pivot, to) / (gap(pivot, from) || 1), pivot);
      else this.scene.lens.drag(to.x - from.x, to.y - from.y, event.shiftKey || event.buttons > 1);
      pointers.set(event.pointerId, to);
      this.changed();
    };
    canvas.onclick = (event) =>
      travelled < SLIP && pick(this.#nearest(this.pointAt(event)), event.detail > 1);
  }

  /** The living are picked before the dead. */
  #nearest(/** @type {Point} */ point) {
    let [nearest, least] = [/** @type {number | null} */ (null), REACH];
    for (let bot = 0; bot < this.film.count; bot++) {
      const drawn = this.locate(bot);
      const handicap = this.film.value("alive", bot, Math.floor(this.#position)) ? 0 : REACH / 2;
      if (drawn && gap(drawn, point) + handicap < least)
        [nearest, least] = [bot, gap(drawn, point) + handicap];
    }
    return nearest;
  }
}

function gap(/** @type {Point} */ one, /** @type {Point} */ other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}
