// The canvas that a scene is drawn on, with its mouse and touch input: drag, pinch, zoom and pick.

/** @import { Context, Point } from "../../web/canvas.js" */
/** @import { Replay } from "./replay.js" */
/** @import { Body, Scene, Viewer } from "./scene.js" */
import { wheelZoom } from "../../web/camera.js";
import { pointerIn, prepareCanvas } from "../../web/canvas.js";
import { element } from "../../web/dom.js";

const PICK_RADIUS = 22; // pixels from a bot within which a click picks it
const CLICK_TOLERANCE = 4; // pixels that a mouse may move in a click
const TAP_TOLERANCE = 10; // pixels that a finger may move in a tap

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
  /** @type {{ draw(context: Context): void } | null} What the player draws over the whole scene. */
  foreground = null;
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
    if (surface.width === 0 || surface.height === 0) return;
    this.scene.draw({ ...surface, playhead, hidden: this.hidden, drawOverlay });
    this.foreground?.draw(surface.context);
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
    let isDragging = false;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, pointerIn(canvas, event));
      isDragging = pointers.size > 1;
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => {
      const [from, to] = [pointers.get(event.pointerId), pointerIn(canvas, event)];
      canvas.classList.toggle("pointing", !from && this.#botAt(to) !== null);
      if (!from) return;
      isDragging ||= distance(from, to) >= (event.pointerType === "mouse" ? CLICK_TOLERANCE : TAP_TOLERANCE);
      if (!isDragging) return;
      const otherFinger = [...pointers.values()].find((point) => point !== from);
      if (otherFinger) this.#pinch(otherFinger, from, to);
      else this.scene.camera.drag(to.x - from.x, to.y - from.y, event.shiftKey || event.buttons > 1);
      pointers.set(event.pointerId, to);
      this.changed();
    };
    canvas.onclick = (event) => {
      if (!isDragging) pick(this.#botAt(pointerIn(canvas, event)), event.detail > 1);
    };
  }

  /** Move the camera for a finger that has gone `from` one pixel `to` another, while one is `still`. */
  #pinch(/** @type {Point} */ still, /** @type {Point} */ from, /** @type {Point} */ to) {
    const { camera } = this.scene;
    const [before, after] = [from, to].map(({ x, y }) => Math.atan2(y - still.y, x - still.x));
    const middle = { x: (still.x + to.x) / 2, y: (still.y + to.y) / 2 };
    camera.dragWithTwo?.((to.x - from.x) / 2, (to.y - from.y) / 2, after - before);
    camera.zoom((distance(still, to) || 1) / (distance(still, from) || 1), middle);
  }

  /**
   * The bot to pick at a pixel, or null: the front one of the living bots that cover the pixel, or else the
   * nearest. A dead bot counts as further off than it is.
   */
  #botAt(/** @type {Point} */ point) {
    let best = /** @type {{ bot: number, gap: number, depth: number } | null} */ (null);
    for (let bot = 0; bot < this.replay.botCount; bot++) {
      const body = this.#bodyOf(bot);
      if (!body) continue;
      const isAlive = this.replay.value("alive", bot, Math.floor(this.#playhead));
      const gap = gapBetween(body, point) + (isAlive ? 0 : PICK_RADIUS / 2);
      if (gap > Math.max(PICK_RADIUS - body.radius, body.reach ?? 0, PICK_RADIUS / 2)) continue;
      if (!best || gap < best.gap || (gap === best.gap && body.depth <= best.depth))
        best = { bot, gap, depth: body.depth };
    }
    return best?.bot ?? null;
  }

  /** @returns {Body | null} */
  #bodyOf(/** @type {number} */ bot) {
    if (this.scene.bodyOf) return this.scene.bodyOf(bot, this.#playhead);
    const foot = this.locate(bot);
    return foot && { foot, height: 0, radius: 0, depth: 0 };
  }
}

/** How many pixels a point is outside a body, or 0 if it is inside. */
function gapBetween(
  /** @type {Body} */ { foot, height, radius, foreshortening = 1 },
  /** @type {Point} */ point,
) {
  const onAxis = Math.max(foot.y - height, Math.min(point.y, foot.y));
  return Math.max(Math.hypot(point.x - foot.x, (point.y - onAxis) / foreshortening) - radius, 0);
}

function distance(/** @type {Point} */ one, /** @type {Point} */ other) {
  return Math.hypot(one.x - other.x, one.y - other.y);
}
