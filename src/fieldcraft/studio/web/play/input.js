// Reading the player's keyboard and mouse.

/** @import { XY } from "../types.js" */
/** @import { SeatInfo } from "./types.js" */

const STICK_REACH = 0.35; // of the shorter side of the view, from its middle to full tilt

/** Turns the keyboard and mouse into the commands that the game declares. */
export class InputReader {
  #seat;
  #surface;
  /** @type {Set<string>} */
  #down = new Set();
  /** @type {XY | null} */
  #mouse = null;
  #ending = new AbortController();

  /**
   * @param {SeatInfo} seat
   * @param {HTMLElement} surface
   * @param {() => void} onChange Called when a key goes down or up.
   */
  constructor(seat, surface, onChange) {
    this.#seat = seat;
    this.#surface = surface;
    const options = { signal: this.#ending.signal };
    /** @type {(event: Event, key: string, isDown: boolean) => void} */
    const note = (event, key, isDown) => {
      if (!seat.controls.some(({ keys }) => keys.includes(key))) return;
      event.preventDefault();
      if (this.#down.has(key) === isDown) return;
      this.#down[isDown ? "add" : "delete"](key);
      onChange();
    };
    addEventListener("keydown", (event) => note(event, event.code, true), options);
    addEventListener("keyup", (event) => note(event, event.code, false), options);
    surface.addEventListener("mousedown", (event) => note(event, `Mouse${event.button}`, true), options);
    addEventListener("mouseup", (event) => note(event, `Mouse${event.button}`, false), options);
    addEventListener("mousemove", ({ clientX, clientY }) => (this.#mouse = [clientX, clientY]), options);
    surface.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  }

  read(/** @type {(clientX: number, clientY: number) => {x: number, y: number} | null} */ toWorld) {
    const held = this.#seat.controls.filter(({ keys }) => keys.some((key) => this.#down.has(key)));
    return { held: held.map(({ command }) => command), aim: this.#mouse && this.#aim(this.#mouse, toWorld) };
  }

  release() {
    this.#ending.abort();
  }

  #aim(/** @type {XY} */ [x, y], /** @type {Parameters<InputReader["read"]>[0]} */ toWorld) {
    if (this.#seat.aiming === "point") {
      const point = toWorld(x, y);
      return point && [point.x, point.y];
    }
    const { left, top, width, height } = this.#surface.getBoundingClientRect();
    const reach = STICK_REACH * Math.min(width, height);
    return [(x - left - width / 2) / reach, (top + height / 2 - y) / reach];
  }
}
