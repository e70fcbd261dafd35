/**
 * What the server says and hears. messages.py is the authority on the latter.
 *
 * @typedef {[number, number]} Point
 * @typedef {{word: string, kind: string, detail: string, help: string}} Word
 * @typedef {{name: string, match: string}} Pattern A rule of a TextMate grammar.
 * @typedef {{name: string, default: string, unit: string, limits: string, about: string}} Setting
 *
 * @typedef {object} Game
 * @property {string} name
 * @property {string} summary
 * @property {[number, number]} teams The fewest and the most.
 * @property {string} baseline
 * @property {string | null} defaultMap
 * @property {{name: string, aware: boolean, about: string}[]} bots
 * @property {string[]} starters
 * @property {Setting[]} settings
 * @property {Word[]} words
 * @property {Pattern[]} patterns
 *
 * @typedef {{games: Game[], bundledMaps: string[], generatedMaps: string[]}} Offerings
 * @typedef {{name: string, game: string | null, stamp: string | null}} BotFile
 * @typedef {{folder: string, bots: BotFile[], maps: string[]}} Files
 * @typedef {{severity: string, message: string, file: string, line: number | null, column: number | null}} Problem
 * @typedef {{team: number | null, lines: {file: string, number: number}[]}} Lit Files are without folders.
 * @typedef {[file: string, line: number, count: number]} Firing
 *
 * @typedef {{kind: "wall" | "floor", points: Point[], width: number | null, mirror: string}} Stroke
 * @typedef {{kind: "place", pieces: [string, Point][]}} Placing
 * @typedef {Stroke | Placing} Edit
 * @typedef {{word: string, team: number | null, x: number, y: number}} Piece
 * @typedef {{step: number, columns: number, values: (number | null)[]}} Shading
 * @typedef {{values: Record<string, number | null>, view: number[][]}} Probe
 *
 * @typedef {object} Survey Rings and segments are flat: x, y, x, y...
 * @property {[number, number, number, number]} bounds
 * @property {boolean} yUp
 * @property {number | null} cellSize
 * @property {number[][]} floor
 * @property {number[][]} costs
 * @property {number[]} skeleton
 * @property {number[][]} chokepoints
 * @property {Record<string, number>} counts
 * @property {string[]} cautions From reading its file.
 *
 * @typedef {object} Meeting A comparison of two bots, scored for the first.
 * @property {[string, string]} bots
 * @property {string} summary
 * @property {"a" | "b" | "undecided"} verdict
 * @property {number} score
 * @property {[number, number]} interval
 * @property {[number, number]} wins
 * @property {number} draws
 *
 * @typedef {{command: string, keys: string[], help: string}} Control
 * @typedef {{index: number, aiming: "point" | "stick", controls: Control[], dashboard: Dashboard}} Briefing
 *
 * @typedef {object} Dashboard
 * @property {boolean} alive
 * @property {{label: string, value: number, full: number}[]} gauges
 * @property {[string, string][]} facts
 * @property {string} notice
 * @property {number | null} target
 * @property {number[]} hidden
 * @property {[string, number[]] | null} waypoint
 * @property {number | null} stand_in
 *
 * @typedef {object} View One of the page's tabs. Only the one that is shown does any work.
 * @property {() => void} show Called on turning to it, and whenever what it shows may have changed.
 * @property {() => void} [hide]
 */

export {};
