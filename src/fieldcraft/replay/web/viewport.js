// The canvas that a scene is drawn on, with its mouse and touch input: drag, zoom and pick.

/** @import { Context, Point } from "../../web/canvas.js" */
/** @import { Replay } from "./replay.js" */
/** @import { Scene, Viewer } from "./scene.js" */
import { wheelZoom } from "../../web/camera.js";
import { pointerIn, prepareCanvas } from "../../web/canvas.js";
import { element } from "../../web/dom.js";

const PICK_RADIUS = 22; // pixels from a bot within which a click picks it
const CLICK_TOLERANCE = 4; // pixels that the pointer may move in a click

/** Import the viewer that a replay names, or else the default one. @returns {Promise<Viewer>} */
export function loadViewer(/** @type {Replay} */ replay) {
  const name = replay.header.viewer;
  return import(name ? `../../games/${encodeURIComponent(name)}/web/viewer.js` : "./default-viewer.js");
}

export class Viewport {
  canvas = element("canvas", { className: "scene", role: "img", ariaLabel: "The match" });
  /** @type {Set<number>} */
  hidden = new Set();
  /** @type {{ draw(context: Context): void } | null} What the player adds to the scene's map. */
  overlay = null;
  #playhead = 0;

  /** @param {Replay} replay @param {Scene} scene @param {() => void} changed Requests a redraw. */
  constructor(replay, scene, changed) {
    this.replay = replay;
    this.scene = scene;
    this.changed = changed;
    const zoom = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      scene.camera.zoom(wheelZoom(event), pointerIn(this.canvas, event));
      changed();
    };
    this.canvas.addEventListener("wheel", zoom, { passive: false });
  }

  draw(/** @type {number} */ playhead) {
    const surface = prepareCanvas(this.canvas);
    this.#playhead = playhead;
    const drawOverlay = () => this.overlay?.draw(surface.context);
    if (surface.width > 0 && surface.height > 0)
      this.scene.draw({ ...surface, playhead, hidden: this.hidden, drawOverlay });
  }

  /** Where a bot was last drawn. */
  locate(/** @type {number} */ bot) {
    return this.scene.camera.toScreen(this.replay.positionOf(bot, this.#playhead));
  }

  /** Let the user drag the camera, and click on bots. */
  listen(/** @type {(bot: number | null, isDouble: boolean) => void} */ pick) {
    const { canvas } = this;
    /** @type {Map<number, Point>} */
    const pointers = new Map();
    let travelled = 0;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, pointerIn(this.canvas, event));
      travelled = 0;
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const [from, to] = [pointers.get(event.pointerId), pointerIn(this.canvas, event)];
      canvas.classList.toggle("pointing", !from && this.#nearest(to) !== null);
      if (!from || (travelled += distance(from, to)) < CLICK_TOLERANCE) return;
      const pivot = [...pointers.values()].find((point) => point !== from);
      if (pivot) this.scene.camera.zoom(distance(pivot, to) / (distance(pivot, from) || 1), pivot);
      else this.scene.camera.drag(to.x - from.x, to.y - from.y, event.shiftKey || event.buttons > 1);
      pointers.set(event.pointerId, to);
      this.changed();
    };
    canvas.onclick = (event) =>
      travelled < CLICK_TOLERANCE && pick(this.#nearest(pointerIn(this.canvas, event)), event.detail > 1);
  }

  /** The bot under a pixel, or null. A living bot is preferred to a dead one. */
  #nearest(/** @type {Point} */ point) {
    let nearest = /** @type {number | null} */ (null);
    let least = PICK_RADIUS;
    for (let bot = 0; bot < this.replay.botCount; bot++) {
      const drawn = this.locate(bot);
      const penalty = this.replay.value("alive", bot, Math.floor(this.#playhead)) ? 0 : PICK_RADIUS / 2;
      if (drawn && distance(drawn, point) + penalty < least)
        [nearest, least] = [bot, distance(drawn, point) + penalty];
    }
    return nearest;
  }
}

function distance(/** @type {Point} */ one, /** @type {Point} */ other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}
