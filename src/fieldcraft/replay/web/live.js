// Drawing a match while it is being played. LiveStream in replay/recording.py makes the frames.

/** @import { Point3, Replay } from "./replay.js" */
/** @import { Viewer } from "./scene.js" */
import { pointerIn } from "../../web/canvas.js";
import { element, setChildren } from "../../web/dom.js";
import { decodeReplay } from "./format.js";
import { openScene } from "./scene.js";
import { loadViewer, Viewport } from "./viewport.js";

/** @typedef {{ seconds: number, sheets: Record<string, Record<string, number[]>> }} Frame */

/** Fill `host` with a live view. `opening` is a replay of the match's first frame. */
export async function mountLiveView(
  /** @type {HTMLElement} */ host,
  /** @type {Uint8Array} */ opening,
  { follow = 0 } = {},
) {
  const replay = await decodeReplay(opening);
  return new LiveView(host, replay, await loadViewer(replay), follow);
}

export class LiveView {
  #viewport;
  #viewState;
  #request = 0;
  #playhead = 0;
  #pushed = { at: 0, playhead: 0 };

  /** @param {HTMLElement} host @param {Replay} replay @param {Viewer} viewer @param {number} follow */
  constructor(host, replay, viewer, follow) {
    const { scene, viewState } = openScene(replay, viewer, { selected: follow, following: true });
    viewState.view = scene.liveView;
    this.replay = replay;
    this.#viewState = viewState;
    this.#viewport = new Viewport(replay, scene, () => {});
    this.element = element("div", "replay live", element("div", "viewport", this.#viewport.canvas));
    setChildren(host, this.element);
    this.#draw();
  }

  /** @param {Frame} frame @param {number[]} hidden Bots that are not to be drawn. */
  push({ seconds, sheets }, hidden = []) {
    for (const [name, columns] of Object.entries(sheets)) this.replay.sheet(name).append(columns);
    this.replay.header.interval = seconds / this.replay.lastFrame;
    this.#viewport.hidden = new Set(hidden);
    this.#pushed = { at: performance.now(), playhead: Math.max(this.#playhead, this.replay.lastFrame - 2) };
  }

  /** Follow another bot. */
  watch(/** @type {number} */ bot) {
    this.#viewState.selected = bot;
  }

  /** Leave these bots out of the picture, until the next frame is pushed. */
  hide(/** @type {number[]} */ bots) {
    this.#viewport.hidden = new Set(bots);
  }

  toWorld(/** @type {number} */ clientX, /** @type {number} */ clientY) {
    return this.#viewport.scene.camera.toWorld(pointerIn(this.#viewport.canvas, { clientX, clientY }));
  }

  /** The pixel at which a bot or a point [x, y, z] is drawn, or null if it is behind the camera. */
  toScreen(/** @type {number | number[]} */ what) {
    if (typeof what === "number") return this.#viewport.locate(what);
    return this.#viewport.scene.camera.toScreen({ x: what[0], y: what[1], z: what[2] ?? 0 });
  }

  /** The pixel that the followed bot is aiming at, `range` units ahead of it. */
  crosshair(range = 400) {
    const [position, heading] = ["", "heading_"].map((prefix) =>
      this.replay.positionOf(this.#viewState.selected ?? 0, this.#playhead, prefix),
    );
    return this.toScreen(
      /** @type {(keyof Point3)[]} */ (["x", "y", "z"]).map((axis) => position[axis] + range * heading[axis]),
    );
  }

  destroy() {
    cancelAnimationFrame(this.#request);
    this.element.remove();
  }

  /** Draw, gliding to the newest frame over the time that one frame lasts. */
  #draw() {
    const { at, playhead } = this.#pushed;
    const share = Math.min((performance.now() - at) / 1000 / this.replay.header.interval, 1);
    this.#playhead = Math.min(playhead + (this.replay.lastFrame - playhead) * share, this.replay.lastFrame);
    this.#viewport.draw(this.#playhead);
    this.#request = requestAnimationFrame(() => this.#draw());
  }
}
