/** The terrain's values under the pointer: exact, in the level's units and as a bot's rules would sense them. */

import { ask, oneAtATime, reasonFor } from "../api.js";
import { find, make } from "../dom.js";
import { spell } from "./shading.js";

/** @import { Point, Probe } from "../types.js" */

const OFFSET = 18; // pixels from the pointer
/** @type {Record<string, number>} The power of length that each measure is in. */
const DIMENSIONS = { width: 1, clearance: 1, curvature: -1 };

export class Readout {
  /** @type {number | null} */
  botSize = null;
  /** @type {Point | null} */
  #pointer = null;
  #table = find("table", "readout");
  #camera;
  #read;

  /**
   * @param {import("../session.js").Session} session
   * @param {import("./camera.js").Camera} camera
   * @param {(rings: number[][]) => void} showView
   */
  constructor(session, camera, showView) {
    this.#camera = camera;
    this.#read = oneAtATime(async () => {
      const point = this.#pointer;
      const probe = point && (await probeAt(session, point));
      const isShown = this.#pointer && probe && probe.values.clearance !== null;
      this.#table.hidden = !isShown;
      showView(isShown ? probe.view : []);
      if (isShown) this.#fill(point, probe);
    });
  }

  /** @param {Point | null} point */
  hover(point) {
    this.#pointer = point;
    this.#follow();
    this.#read();
  }

  /**
   * @param {Point} point
   * @param {Probe} probe
   */
  #fill(point, { values }) {
    const place = point.map((value) => Number(value.toPrecision(4))).join(", ");
    const rows = Object.entries(values).map(([measure, value]) => {
      if (value === null) return [measure, "none", ""];
      const sensed = this.botSize && spell(measure, value / this.botSize ** (DIMENSIONS[measure] ?? 0));
      return [measure, spell(measure, value), sensed || ""];
    });
    const heading = [`At ${place}`, "Map", this.botSize ? "To a bot" : ""];
    this.#table.replaceChildren(
      ...[heading, ...rows].map((cells) => make("tr", {}, ...cells.map((cell) => make("td", {}, cell)))),
    );
    this.#follow();
  }

  #follow() {
    if (!this.#pointer) return;
    const [table, board] = [this.#table, find("div", "board")];
    const { x, y } = this.#camera.matrix.transformPoint({ x: this.#pointer[0], y: this.#pointer[1] });
    /** @type {(at: number, size: number, room: number) => string} */
    const beside = (at, size, room) => `${at + OFFSET + size < room ? at + OFFSET : at - OFFSET - size}px`;
    table.style.left = beside(x, table.offsetWidth, board.clientWidth);
    table.style.top = beside(y, table.offsetHeight, board.clientHeight);
  }
}

/**
 * @param {import("../session.js").Session} session
 * @param {Point} point
 * @returns {Promise<Probe | null>}
 */
async function probeAt(session, point) {
  try {
    return await ask("map/probe", { map: session.venue().map, point });
  } catch (error) {
    reasonFor(error); // the map's own message tells it
    return null;
  }
}
