// How the game sets itself out on a map, and notes on what it has changed there of its own accord.

/** @import { StudioState } from "../state.js" */
/** @import { XY } from "../types.js" */
/** @import { Note } from "./tools.js" */
/** @import { Edit, Layout } from "./types.js" */
import { post } from "../api.js";
import { formatMeasure } from "./measures.js";
import { listPieces, placement } from "./pieces.js";

/**
 * @typedef {object} ShownLayout
 * @property {ReturnType<StudioState["gameOptions"]>} options That it was fetched for.
 * @property {string[]} editIds Of their edits.
 * @property {Layout} layout
 * @property {Layout} unedited
 * @property {Map<number, XY>} placesLeft Where pieces stood, if the game has just moved them.
 */

const NOTICEABLE_MOVE = 2; // bot diameters

/**
 * Fetch how the game sets itself out on a map, with its edits and without them.
 * @param {ShownLayout["options"]} options
 * @param {string[]} editIds
 * @param {ShownLayout | null} last The layout that the user saw last on this map.
 * @returns {Promise<ShownLayout>}
 */
export async function fetchLayout(options, editIds, last) {
  if (last && JSON.stringify(last.options) === JSON.stringify(options)) return { ...last, editIds };
  const withoutEdits = (/** @type {typeof options} */ { map, ...rest }) => ({
    ...rest,
    map: { ...map, edits: [] },
  });
  const before =
    last && JSON.stringify(withoutEdits(last.options)) === JSON.stringify(withoutEdits(options)) && last;
  /** @type {Layout} */
  const layout = await post("map/markers", options);
  if (!editIds.length) return { options, editIds, layout, unedited: layout, placesLeft: new Map() };
  const unedited = before ? before.unedited : await post("map/markers", withoutEdits(options));
  return {
    options,
    editIds,
    layout,
    unedited,
    placesLeft: placesLeft(before ? before.layout : unedited, layout),
  };
}

/**
 * @param {ShownLayout} shown
 * @param {(edit: Edit) => void} commit
 * @returns {Note[]}
 */
export function layoutNotes({ layout, unedited, placesLeft: left }, commit) {
  const { markers, warnings } = layout;
  const replaced = markers.filter(({ playedAt }) => playedAt);
  const rings = replaced.length ? [`Dashed rings show where matches put ${listPieces(replaced)}.`] : [];
  const moved = listPieces(markers.filter((_, index) => left.has(index)));
  /** @type {Note[]} */
  const notes = [
    { text: [...warnings, ...rings].join(" ") },
    { text: resizeNote(unedited, layout) },
    {
      text: moved && `The game has moved ${moved} to suit your edits. It chooses until you drag a piece.`,
      offer: ["Put back", () => commit(placement(markers, left))],
    },
  ];
  return notes.filter(({ text }) => text);
}

/** Where the pieces stood that the game has moved by itself, by index, unless it moved none far. */
function placesLeft(/** @type {Layout} */ before, /** @type {Layout} */ { markers, botSize }) {
  const moves = markers.flatMap(({ x, y, source }, index) => {
    const old = before.markers[index];
    const length = source === "game" && old?.source === "game" ? Math.hypot(x - old.x, y - old.y) : 0;
    return length ? [{ index, length, from: /** @type {XY} */ ([old.x, old.y]) }] : [];
  });
  const isNoticeable = moves.some(({ length }) => length > NOTICEABLE_MOVE * (botSize ?? 0));
  return new Map(isNoticeable ? moves.map(({ index, from }) => [index, from]) : []);
}

/** What to say if edits have changed the size of the bots, which the game fits to the map. */
function resizeNote(/** @type {Layout} */ { botSize: old }, /** @type {Layout} */ { botSize }) {
  if (!old || !botSize) return "";
  const [before, after] = [old, botSize].map((size) => formatMeasure("width", size));
  if (before === after) return "";
  const change = botSize < old ? "shrunk" : "grown";
  const cause = "to fit the edited map's passages. Set bot_size in Settings to keep a size.";
  return `All bots have ${change} from ${before} to ${after} across, ${cause}`;
}
