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
 * @typedef {{name: string, before: string, after: string}} FileChange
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
 * @typedef {object} Tab One of the page's tabs. Only the visible tab does any work.
 * @property {() => void} show Called on switching to the tab, and whenever the choices change.
 * @property {() => void} [hide]
 */

export {};
