// Reading the sheet "places": what a bot's orders are aimed at, and what its variables hold.

/** @import { Point3, Replay } from "./replay.js" */
/** @import { Layer, Phrase } from "./scene.js" */
import { formatNumber } from "./text.js";

/**
 * @typedef {object} Place An order's target, or the value of a point or entity variable.
 * @property {string} name The order's action, or the variable's name.
 * @property {boolean} isTarget Whether it is an order's.
 * @property {Point3 | null} position Null while the place is missing.
 * @property {number | null} bot The bot that it is, if any.
 * @property {number | null} id The game's id for an entity that is not known to be a bot.
 */

/** @type {Layer} */
export const PLACES_LAYER = {
  id: "places",
  label: "Places",
  hint: "The chosen bot's targets, and the places in its variables",
  on: true,
};

const SAME_POSITION = 1e-6; // the relative difference within which two stored coordinates are equal

/** @returns {Place[]} A bot's targets and then its variables. There are none while it is out of play. */
export function placesOf(
  /** @type {Replay} */ replay,
  /** @type {number} */ bot,
  /** @type {number} */ playhead,
) {
  const frame = Math.floor(playhead);
  /** @type {(string | null)[] | undefined} The name of each variable, and null for each target. */
  const names = replay.header.facts.places?.[replay.teamOf(bot)];
  if (!names || !replay.isActing(bot, frame)) return [];
  const sheet = replay.sheet("places");
  const { rows, count } = sheet.rowsOfBot(bot, frame);
  return names.flatMap((variable, place) => {
    let index = count - 1;
    while (index >= 0 && sheet.columns.place[rows[index]] !== place) index--;
    const name = variable ?? (index < 0 ? "" : sheet.label("action", rows[index]));
    return name ? [{ name, isTarget: variable === null, ...valueIn(replay, rows[index], playhead) }] : [];
  });
}

/** @returns {Phrase} The bot that a place is, or else where it is. */
export function describePlace(/** @type {Replay} */ replay, /** @type {Place} */ { position, bot, id }) {
  if (bot !== null) return { bot };
  if (!position) return "missing";
  const { x, y, z } = position;
  const coordinates = ("z" in replay.bots.columns ? [x, y, z] : [x, y]).map(formatNumber);
  return `${id === null ? "" : `entity ${id} at `}(${coordinates.join(", ")})`;
}

/** @param {Replay} replay @param {number | undefined} row @param {number} playhead */
function valueIn(replay, row, playhead) {
  const sheet = replay.sheet("places");
  if (row === undefined || sheet.label("holds", row) === "nothing")
    return { position: null, bot: null, id: null };
  const { x, y, z, id } = sheet.columns;
  const position = { x: x[row], y: y[row], z: z[row] };
  const holds = sheet.label("holds", row);
  if (holds === "point") return { position, bot: null, id: null };
  const bot = holds === "bot" ? id[row] : botAt(replay, position, sheet.frameOf(row));
  return bot === null
    ? { position, bot, id: id[row] }
    : { position: replay.positionOf(bot, playhead), bot, id: null };
}

/**
 * The only living bot that was exactly at a position when a tick began or ended, or null.
 * A custom game numbers its entities as it likes, so their ids do not say which bots they are.
 */
function botAt(/** @type {Replay} */ replay, /** @type {Point3} */ position, /** @type {number} */ frame) {
  const isThere = (/** @type {number} */ bot, /** @type {number} */ when) =>
    replay.value("alive", bot, when) > 0 &&
    /** @type {const} */ (["x", "y"]).every(
      (axis) =>
        Math.abs(replay.value(axis, bot, when) - position[axis]) <= SAME_POSITION * Math.abs(position[axis]),
    );
  const found = replay.teams.flat().filter((bot) => isThere(bot, frame) || isThere(bot, frame + 1));
  return found.length === 1 ? found[0] : null;
}
