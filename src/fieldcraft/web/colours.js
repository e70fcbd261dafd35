// Colours for canvases, written as #rrggbb, and the teams' colours.

// Okabe and Ito's palette, which suits colour-blind people. The lightest come first, for a dark page.
const TEAMS = ["#56b4e9", "#e69f00", "#cc79a7", "#009e73", "#f0e442", "#d55e00", "#0072b2", "#c9ced6"];

export const BACKGROUND = "#0e131b";
export const WHITE = "#ffffff";
export const TEXT = "#e6ebf2";
export const MUTED = "#93a0b4";
export const BORDER = "#283244";

export function teamColour(/** @type {number} */ team) {
  return TEAMS[team % TEAMS.length];
}

/**
 * Give an element its team's colour, as the property --team.
 * @template {HTMLElement} Made
 * @param {Made} node
 * @param {number} team
 */
export function withTeamColour(node, team) {
  node.style.setProperty("--team", teamColour(team));
  return node;
}

/** The red, green and blue of a colour, from 0 to 255. */
export function channels(/** @type {string} */ colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** The colour that is a share of the way from one colour to another. */
export function mix(/** @type {string} */ from, /** @type {string} */ to, /** @type {number} */ share) {
  const target = channels(to);
  return `#${channels(from)
    .map((value, index) => hex(value + (target[index] - value) * share))
    .join("")}`;
}

export function withAlpha(/** @type {string} */ colour, /** @type {number} */ opacity) {
  return colour + hex(255 * opacity);
}

function hex(/** @type {number} */ byte) {
  return Math.max(0, Math.min(Math.round(byte), 255))
    .toString(16)
    .padStart(2, "0");
}
