// The types of the server's answers and requests. studio/messages.py defines the requests.

/**
 * @typedef {[number, number]} XY
 * @typedef {{word: string, kind: string, detail: string, help: string, usage?: string}} Word
 *   A word that takes arguments in brackets has a `usage`, such as "abs(x)".
 * @typedef {{name: string, default: string, unit: string, limits: string, about: string}} Setting
 *
 * @typedef {object} Game
 * @property {string} name
 * @property {string} summary
 * @property {[number, number]} teams The fewest and the most.
 * @property {string} baseline The default opponent.
 * @property {string} example The bot to show first, if the folder has none.
 * @property {boolean} isCustom Whether this is the user's own game.
 * @property {Record<string, string>} unavailableTabs The tabs that cannot work for it, each with the reason.
 * @property {string | null} defaultMap
 * @property {string[]} bots Those that come with the game.
 * @property {string[]} maps Those that come with the game.
 * @property {string[]} starters
 * @property {Setting[]} settings
 * @property {Word[]} words
 * @property {Record<string, string>} colouring The rules for web/highlight.js.
 *
 * @typedef {object} Catalogue
 * @property {Game[]} games
 * @property {string[]} bundledMaps
 * @property {string[]} generatedMaps
 * @property {Record<string, string>} libraries The text of each, by the name that USE gives it.
 *
 * @typedef {{name: string, game: string | null, stamp: string | null}} BotFile
 * @typedef {{folder: string, bots: BotFile[], maps: string[]}} Files
 * @typedef {{severity: string, message: string, file: string, line: number | null, column: number | null}} Problem
 * @typedef {{team: number | null, lines: {file: string, number: number}[]}} ActiveLines
 * @typedef {[file: string, line: number, count: number]} Firing
 *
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
 *
 * @typedef {object} Comparison A comparison of two bots, scored for the first.
 * @property {[string, string]} bots
 * @property {string} summary
 * @property {"a" | "b" | "undecided"} verdict
 * @property {number} score
 * @property {[number, number]} interval
 * @property {[number, number]} wins
 * @property {number} draws
 *
 * @typedef {{command: string, keys: string[], help: string}} Control
 * @typedef {{index: number, aiming: "point" | "stick", controls: Control[], dashboard: Dashboard}} SeatInfo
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
 * @typedef {object} Tab One of the page's tabs. Only the visible tab does any work.
 * @property {() => void} show Called on switching to the tab, and whenever the choices change.
 * @property {() => void} [hide]
 */

export {};
