// Showing terrain measures, such as width: as a heat map, and as numbers under the pointer.

/** @import { Camera2D } from "../../../web/camera.js" */
/** @import { XY } from "../types.js" */
/** @import { HeatMapSamples, MapAnalysis, MapRequest, Probe } from "./types.js" */
import { byId, element } from "../../../web/dom.js";
import { paintHeatMap } from "../../../web/heatmap.js";
import { oneAtATime, post, userMessage } from "../api.js";

const RAMP = ["#2c246e", "#245ca0", "#268a92", "#5cb284", "#ced874"]; // steadily lighter, so no hue matters
const TOP_SHARE = 0.98; // the quantile at the top of the scale, so that a few peaks do not flatten it
const [COMES_CLOSE, STANDS] = "12"; // the digits of a Layout's reach
const SHARES = ["exposure", "traffic"]; // the measures that are shown as percentages
const OFFSET = 18; // pixels from the pointer
/** @type {Record<string, number>} The power of length in each measure's unit. */
const DIMENSIONS = { width: 1, clearance: 1, curvature: -1 };

export function formatMeasure(/** @type {string} */ measure, /** @type {number} */ value) {
  const style = SHARES.includes(measure) ? "percent" : "decimal";
  return value.toLocaleString("en", { style, maximumSignificantDigits: 3 });
}

/**
 * Paint a measure's heat map. The colours span the values where bots can stand, and floor that is out of
 * their reach gets none. Colour spreads one cell under the walls, so that it leaves no ragged edge.
 * @param {HeatMapSamples} samples
 * @param {MapAnalysis} analysis
 * @param {string | null} reach As in a Layout. If it is not known, all the floor counts.
 */
export function paintMeasure({ step, columns, values }, { bounds: [left, top] }, reach) {
  const within = (/** @type {string} */ digit) =>
    values.map((value, index) => (!reach?.includes(STANDS) || reach[index] >= digit ? value : null));
  const shown = within(COMES_CLOSE);
  const known = Float64Array.from(within(STANDS).filter((value) => value !== null)).sort();
  const [least, most] = [known[0] ?? 0, known[Math.floor(TOP_SHARE * known.length)] ?? 0];
  const beside = [0, -1, 1, -columns, columns, -columns - 1, -columns + 1, columns - 1, columns + 1];
  const isUnreached = (/** @type {number} */ index) => shown[index] !== values[index];
  const image = element("canvas", { width: columns, height: values.length / columns });
  paintHeatMap(image, RAMP, (index) => {
    const value = beside.map((offset) => shown[index + offset]).find((near) => typeof near === "number");
    return value === undefined || isUnreached(index)
      ? null
      : Math.max(value - least, 0) / (most - least || 1);
  });
  const hasUnreached = values.some((_, index) => isUnreached(index));
  return { image, left, top, cell: step, least, most, hasUnreached };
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
   * @param {() => MapRequest | undefined} shownMap
   * @param {Camera2D} camera
   * @param {(rings: number[][]) => void} showView
   */
  constructor(shownMap, camera, showView) {
    this.#camera = camera;
    this.#read = oneAtATime(async () => {
      const point = this.#pointer;
      const map = shownMap();
      const probe = point && map && (await probeAt(map, point));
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
    const beside = (at, size, room) =>
      `${at + OFFSET + size < room ? at + OFFSET : Math.max(at - OFFSET - size, 0)}px`;
    table.style.left = beside(x, table.offsetWidth, surface.clientWidth);
    table.style.top = beside(y, table.offsetHeight, surface.clientHeight);
  }
}

/** @returns {Promise<Probe | null>} */
async function probeAt(/** @type {MapRequest} */ map, /** @type {XY} */ point) {
  try {
    return await post("map/probe", { map, point });
  } catch (error) {
    userMessage(error); // the Map tab already shows this error
    return null;
  }
}
