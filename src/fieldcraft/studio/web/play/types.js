// The types of what the server sends during live play.

/**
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
 */

export {};
