// The types of the map editor's requests and answers. studio/maps/messages.py defines the requests.

/** @import { XY } from "../types.js" */

/**
 * @typedef {{kind: "wall" | "floor", points: XY[], width: number | null, mirror: string}} Stroke
 * @typedef {{kind: "place", pieces: [string, XY][]}} MarkerPlacement
 * @typedef {Stroke | MarkerPlacement} Edit
 * @typedef {{word: string, team: number | null, x: number, y: number}} Marker
 * @typedef {{step: number, columns: number, values: (number | null)[]}} HeatMapSamples
 * @typedef {{values: Record<string, number | null>, view: number[][]}} Probe
 *
 * @typedef {object} MapAnalysis A map's outline and analysis. Rings and segments are flat: x, y, x, y...
 * @property {[number, number, number, number]} bounds
 * @property {boolean} yUp
 * @property {number | null} cellSize
 * @property {number[][]} floor
 * @property {number[][]} seeThrough
 * @property {number[][]} costs
 * @property {number[]} skeleton
 * @property {number[][]} chokepoints
 * @property {Record<string, number>} counts
 * @property {string[]} warnings From reading the map's file.
 */

export {};
