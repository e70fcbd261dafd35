// Showing terrain measures, such as width: as a heat map, and as numbers under the pointer.

/** @import { Camera2D } from "../../../web/camera.js" */
/** @import { StudioState } from "../state.js" */
/** @import { XY } from "../types.js" */
/** @import { HeatMapSamples, MapAnalysis, Probe } from "./types.js" */
import { byId, element } from "../../../web/dom.js";
import { paintHeatMap } from "../../../web/heatmap.js";
import { oneAtATime, post, userMessage } from "../api.js";

const RAMP = ["#2c246e", "#245ca0", "#268a92", "#5cb284", "#ced874"]; // steadily lighter, so no hue matters
const TOP_SHARE = 0.98; // the quantile at the top of the scale, so that a few peaks do not flatten it
const SHARES = ["exposure", "traffic"]; // the measures that are shown as percentages
const OFFSET = 18; // pixels from the pointer
/** @type {Record<string, number>} The power of length in each measure's unit. */
const DIMENSIONS = { width: 1, clearance: 1, curvature: -1 };

export function formatMeasure(/** @type {string} */ measure, /** @type {number} */ value) {
  const style = SHARES.includes(measure) ? "percent" : "decimal";
  return value.toLocaleString("en", { style, maximumSignificantDigits: 3 });
}

/**
 * Paint a measure's heat map. Colour spreads one cell under the walls, so that it leaves no ragged edge.
 * @param {HeatMapSamples} samples
 * @param {MapAnalysis} analysis
 */
export function paintMeasure({ step, columns, values }, { bounds: [left, top] }) {
  const known = Float64Array.from(values.filter((value) => value !== null)).sort();
  const [least, most] = [known[0] ?? 0, known[Math.floor(TOP_SHARE * known.length)] ?? 0];
  const beside = [0, -1, 1, -columns, columns, -columns - 1, -columns + 1, columns - 1, columns + 1];
  const image = element("canvas", { width: columns, height: values.length / columns });
  paintHeatMap(image, RAMP, (index) => {
    const value = beside.map((offset) => values[index + offset]).find((near) => typeof near === "number");
    return value === undefined ? null : (value - least) / (most - least || 1);
  });
  return { image, left, top, cell: step, least, most };
}

export function paintRamp(/** @type {HTMLCanvasElement} */ canvas) {
  paintHeatMap(canvas, RAMP, (index) => index / (canvas.width - 1));
}

/** A table of the terrain's exact values under the pointer, in map units and as a bot would sense them. */
export class ProbeTable {
  /** @type {number | null} */
  botSize = null;
  /** @type {XY | null} */
  #pointer = null;
  #table = byId("table", "probe");
  #camera;
  #read;

  /**
   * @param {StudioState} state
   * @param {Camera2D} camera
   * @param {(rings: number[][]) => void} showView
   */
  constructor(state, camera, showView) {
    this.#camera = camera;
    this.#read = oneAtATime(async () => {
      const point = this.#pointer;
      const probe = point && (await probeAt(state, point));
      const isShown = this.#pointer && probe && probe.values.clearance !== null;
      this.#table.hidden = !isShown;
      showView(isShown ? probe.view : []);
      if (isShown) this.#fill(point, probe);
    });
  }

  hover(/** @type {XY | null} */ point) {
    this.#pointer = point;
    this.#follow();
    this.#read();
  }

  #fill(/** @type {XY} */ point, /** @type {Probe} */ { values }) {
    const place = point.map((value) => Number(value.toPrecision(4))).join(", ");
    const rows = Object.entries(values).map(([measure, value]) => {
      if (value === null) return [measure, "none", ""];
      const sensed =
        this.botSize && formatMeasure(measure, value / this.botSize ** (DIMENSIONS[measure] ?? 0));
      return [measure, formatMeasure(measure, value), sensed || ""];
    });
    const heading = [`At ${place}`, "Map", this.botSize ? "To a bot" : ""];
    this.#table.replaceChildren(
      ...[heading, ...rows].map((cells) =>
        element("tr", {}, ...cells.map((cell) => element("td", {}, cell))),
      ),
    );
    this.#follow();
  }

  #follow() {
    if (!this.#pointer) return;
    const table = this.#table;
    const surface = byId("div", "map-area");
    const { x, y } = this.#camera.project(...this.#pointer);
    /** @type {(at: number, size: number, room: number) => string} */
    const beside = (at, size, room) => `${at + OFFSET + size < room ? at + OFFSET : at - OFFSET - size}px`;
    table.style.left = beside(x, table.offsetWidth, surface.clientWidth);
    table.style.top = beside(y, table.offsetHeight, surface.clientHeight);
  }
}

/** @returns {Promise<Probe | null>} */
async function probeAt(/** @type {StudioState} */ state, /** @type {XY} */ point) {
  try {
    return await post("map/probe", { map: state.gameOptions().map, point });
  } catch (error) {
    userMessage(error); // the Map tab already shows this error
    return null;
  }
}
