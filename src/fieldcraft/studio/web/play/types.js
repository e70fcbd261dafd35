// The types of what the server sends during live play.

/**
 * @typedef {{command: string, keys: string[], help: string}} Control
 * @typedef {{index: number, aiming: "point" | "stick", controls: Control[], dashboard: Dashboard}} SeatInfo
 *
 * @typedef {object} Dashboard The class Hud in games/kit/human.py, which describes the fields.
 * @property {boolean} alive
 * @property {{label: string, value: number, full: number}[]} gauges
 * @property {string} goal
 * @property {[string, string][]} facts
 * @property {string} notice
 * @property {number | null} target
 * @property {number[]} hidden
 * @property {[string, number[]] | null} waypoint
 * @property {number | null} stand_in
 * @property {[label: string, bot: number][]} pointers
 * @property {Record<number, Record<string, number>> | null} beliefs
 * @property {number[]} hidden_bullets
 */

export {};
