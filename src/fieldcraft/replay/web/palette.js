// Colours. Teams take Okabe and Ito's, which stay apart for colour-blind people, lightest first for a dark page.

const TEAMS = ["#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#f0e442", "#d55e00", "#0072b2", "#c9ced6"];

export const NIGHT = "#0e131b";
export const WHITE = "#ffffff";
export const INK = "#e6ebf2";
export const MUTED = "#93a0b4";
export const RULE = "#283244";

export function teamColour(/** @type {number} */ team) {
  return TEAMS[team % TEAMS.length];
}

/**
 * Give an element its team's colour, as the property --team.
 * @template {HTMLElement} Made
 * @param {Made} made
 * @param {number} team
 */
export function inTeamColour(made, team) {
  made.style.setProperty("--team", teamColour(team));
  return made;
}

export function channels(/** @type {string} */ colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

export function mix(/** @type {string} */ from, /** @type {string} */ to, /** @type {number} */ share) {
  const target = channels(to);
  return `#${channels(from)
    .map((value, index) => hex(value + (target[index] - value) * share))
    .join("")}`;
}

export function faded(/** @type {string} */ colour, /** @type {number} */ opacity) {
  return colour + hex(255 * opacity);
}

function hex(/** @type {number} */ byte) {
  return Math.max(0, Math.min(Math.round(byte), 255))
    .toString(16)
    .padStart(2, "0");
}
