// The types of the server's answers and requests. studio/messages.py defines the requests.

/**
 * @typedef {[number, number]} XY
 * @typedef {{file: string, line: number, column: number}} Location Lines and columns count from 1.
 *
 * @typedef {object} Word
 * @property {string} word
 * @property {string} kind
 * @property {string} usage How it is written, such as "abs(x)".
 * @property {string} help
 * @property {string} detail
 * @property {boolean} isCall Whether arguments in brackets must follow it.
 * @property {Location | null} location Of its definition, if that is in a file which the page can open.
 *
 * @typedef {object} CaretAnswer
 * @property {number} start The column from which a completion replaces the text.
 * @property {Word[]} completions All that fit there, whatever has been typed.
 * @property {Word | null} word The word that the caret touches, or else the call that it is in.
 *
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
 *
 * @typedef {{name: string, game: string | null, stamp: string | null, onlyDefines: boolean}} BotFile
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
