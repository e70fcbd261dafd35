// A game's scene, drawn frame by frame while the match is being played. live.py makes the frames.

/** @import { Film, Place } from "./film.js" */
/** @import { Viewer } from "./scene.js" */
import { openFilm } from "./decoding.js";
import { element, fill } from "./dom.js";
import { loadViewer, setScene } from "./scene.js";
import { Stage } from "./stage.js";

/** @typedef {{ seconds: number, sheets: Record<string, Record<string, number[]>> }} Frame */

/** Fill `host` with the scene of a broadcast's opening. */
export async function mountLive(
  /** @type {HTMLElement} */ host,
  /** @type {Uint8Array} */ opening,
  { follow = 0 } = {},
) {
  const film = await openFilm(opening);
  return new Live(host, film, await loadViewer(film), follow);
}

export class Live {
  #stage;
  #choices;
  #request = 0;
  #position = 0;
  #pushed = { at: 0, position: 0 };

  /** @param {HTMLElement} host @param {Film} film @param {Viewer} viewer @param {number} follow */
  constructor(host, film, viewer, follow) {
    const { scene, choices } = setScene(film, viewer, { selected: follow, following: true });
    choices.view = scene.liveView;
    this.film = film;
    this.#choices = choices;
    this.#stage = new Stage(film, scene, () => {});
    this.element = element("div", "replay live", element("div", "stage", this.#stage.canvas));
    fill(host, this.element);
    this.#draw();
  }

  /** @param {Frame} frame @param {number[]} hidden Bots that are not to be drawn. */
  push({ seconds, sheets }, hidden = []) {
    for (const [name, columns] of Object.entries(sheets)) this.film.sheet(name).append(columns);
    this.film.header.interval = seconds / this.film.lastFrame;
    this.#stage.hidden = new Set(hidden);
    this.#pushed = { at: performance.now(), position: Math.max(this.#position, this.film.lastFrame - 2) };
  }

  /** Follow another bot. */
  watch(/** @type {number} */ bot) {
    this.#choices.selected = bot;
  }

  toWorld(/** @type {number} */ clientX, /** @type {number} */ clientY) {
    return this.#stage.scene.lens.toWorld(this.#stage.pointAt({ clientX, clientY }));
  }

  /** Of a bot or of [x, y, z], in pixels from the corner; null if it is behind the camera. */
  toScreen(/** @type {number | number[]} */ what) {
    if (typeof what === "number") return this.#stage.locate(what);
    return this.#stage.scene.lens.toScreen({ x: what[0], y: what[1], z: what[2] ?? 0 });
  }

  /** Where the followed bot points, `range` ahead of it. */
  crosshair(range = 400) {
    const [place, heading] = ["", "heading_"].map((prefix) =>
      this.film.placeOf(this.#choices.selected ?? 0, this.#position, prefix),
    );
    return this.toScreen(
      /** @type {(keyof Place)[]} */ (["x", "y", "z"]).map((axis) => place[axis] + range * heading[axis]),
    );
  }

  destroy() {
    cancelAnimationFrame(this.#request);
    this.element.remove();
  }

  /** It glides to the newest frame in the time that a frame takes. */
  #draw() {
    const { at, position } = this.#pushed;
    const share = Math.min((performance.now() - at) / 1000 / this.film.header.interval, 1);
    this.#position = Math.min(position + (this.film.lastFrame - position) * share, this.film.lastFrame);
    this.#stage.draw(this.#position);
    this.#request = requestAnimationFrame(() => this.#draw());
  }
}
