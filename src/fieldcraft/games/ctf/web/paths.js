// Where bots have walked, and where they mean to.

/** @import { Film } from "../../../replay/web/film.js" */
/** @import { Point } from "../../../replay/web/scene.js" */
/** @import { Setting } from "./viewer.js" */
import { faded, teamColour } from "../../../replay/web/palette.js";
import { disc, line } from "../../../replay/web/strokes.js";

const POINTS_IN_ALL = 20_000; // that are drawn of the walks; in a crowd, only the latest
const RECENT = 25; // frames of a walk that are brighter
const LEGS_SEARCHED = 12; // for the one that a bot has got to, since its route was noted

export function drawWalked(/** @type {Setting} */ { context, film, table, position, selected }) {
  const frame = Math.floor(position);
  for (let bot = 0; bot < film.count; bot++) {
    const oldest = Math.max(0, frame - Math.floor(POINTS_IN_ALL / (bot === selected ? 1 : film.count)));
    const points = [table.toScreen(film.placeOf(bot, position))];
    for (let when = frame; when >= oldest; when--)
      points.push(table.project(film.value("x", bot, when), film.value("y", bot, when)));
    const [colour, stress] = [teamColour(film.teamOf(bot)), stressOn(bot, selected)];
    line(context, points, { stroke: faded(colour, 0.3 * stress), width: bot === selected ? 2 : 1.25 });
    line(context, points.slice(0, RECENT), { stroke: faded(colour, 0.45 * stress), width: 2 });
  }
}

export function drawPlanned(/** @type {Setting} */ { context, film, table, position, selected }) {
  for (let bot = 0; bot < film.count; bot++) {
    const points = routeAhead(film, bot, position).map(({ x, y }) => table.project(x, y));
    if (points.length < 2) continue;
    const stroke = faded(teamColour(film.teamOf(bot)), 0.6 * stressOn(bot, selected));
    // From the goal, so that the dashes stand still while the bot walks.
    line(context, points.reverse(), { stroke, width: bot === selected ? 2 : 1.25, dash: [5, 6] });
    disc(context, points[0], 4, { stroke, width: 1.5 }, table.squash);
  }
}

/** @returns {Point[]} From the bot to its goal, or nothing if it is going nowhere. */
export function routeAhead(
  /** @type {Film} */ film,
  /** @type {number} */ bot,
  /** @type {number} */ position,
) {
  const [sheet, frame] = [film.sheet("routes"), Math.floor(position)];
  const { rows, count } = sheet.historyOf(bot, frame);
  if (count === 0 || !film.value("walking", bot, frame)) return [];
  const earlier = sheet.historyOf(bot, sheet.frameOf(rows[count - 1]) - 1).count;
  const corners = rows
    .slice(earlier, count)
    .map((row) => ({ x: sheet.columns.x[row], y: sheet.columns.y[row] }));
  const here = film.placeOf(bot, position);
  const gaps = corners.slice(1, LEGS_SEARCHED).map((corner, leg) => gapToLeg(here, corners[leg], corner));
  return [here, ...corners.slice(gaps.lastIndexOf(Math.min(...gaps)) + 1)];
}

function stressOn(/** @type {number} */ bot, /** @type {number | null} */ selected) {
  return selected === null ? 1 : bot === selected ? 1.7 : 0.55;
}

function gapToLeg(/** @type {Point} */ point, /** @type {Point} */ from, /** @type {Point} */ to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = Math.max(
    0,
    Math.min(((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1), 1),
  );
  return Math.hypot(from.x + along * dx - point.x, from.y + along * dy - point.y);
}
