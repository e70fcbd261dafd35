// The types of the map editor's requests and answers. studio/maps/messages.py defines the requests.

/** @import { XY } from "../types.js" */

/**
 * @typedef {{kind: "wall" | "floor", points: XY[], width: number | null, mirror: string}} Stroke
 * @typedef {{kind: "place", pieces: [string, XY][], moved?: number[]}} MarkerPlacement
 * @typedef {Stroke | MarkerPlacement} Edit
 * @typedef {{name: string, version: string | null, edits: Edit[]}} MapRequest
 * @typedef {{step: number, columns: number, values: (number | null)[]}} HeatMapSamples
 * @typedef {{values: Record<string, number | null>, view: number[][]}} Probe
 *
 * @typedef {object} MapStatus What a map's files hold now.
 * @property {string | null} version A hash of the map, or null if it has no file that can be read.
 * @property {string | null} stamp A hash of its file, if that is GeoJSON.
 * @property {string | null} lostVersion The version that was asked about, if the server has no copy of it.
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
 * @property {[index: number, cause: string][]} refused The edits that cannot be made, and are left out.
 *
 * @typedef {object} Marker One of the game's pieces, such as a base.
 * @property {string} word
 * @property {number | null} team
 * @property {number} x
 * @property {number} y
 * @property {"setting" | "marker" | "game"} source What gives it that place.
 * @property {XY | null} playedAt Where the game puts it instead, if it cannot use that place.
 *
 * @typedef {object} Layout How the game sets itself out on a map.
 * @property {Marker[]} markers
 * @property {number | null} botSize It is null if the map cannot be played, and the first warning says why.
 * @property {string | null} reach For each heat map sample: 2 if a bot can stand there, 1 near it, else 0.
 * @property {string[]} warnings
 */

export {};
