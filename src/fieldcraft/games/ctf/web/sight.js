// Fields of view, traced on the grid that the game itself uses for lines of sight.

/** @import { Film } from "../../../replay/web/film.js" */
/** @import { Setting } from "./viewer.js" */
import { faded, teamColour } from "../../../replay/web/palette.js";
import { line } from "../../../replay/web/strokes.js";

const RAYS = 160; // in one field, and fewer in a crowd
const RAYS_IN_ALL = 4000;
const FEWEST_RAYS = 8;

/** A team's fields are filled as one, so that where they overlap they do not turn to mud. */
export function drawViews(/** @type {Setting} */ { context, film, table, position, selected, hidden }) {
  const { sight, field_of_view: angle } = film.header.facts;
  const rays =
    selected === null ? Math.max(FEWEST_RAYS, Math.min(RAYS, Math.floor(RAYS_IN_ALL / film.count))) : RAYS;
  const looks = (/** @type {number} */ bot) =>
    (selected ?? bot) === bot && film.value("alive", bot, Math.floor(position)) && !hidden.has(bot);
  film.teams.forEach((bots, team) => {
    const outlines = bots.filter(looks).flatMap((bot) => {
      const [{ x, y }, heading] = [film.placeOf(bot, position), film.placeOf(bot, position, "heading_")];
      const rim = Array.from({ length: rays + 1 }, (_, ray) => {
        const bearing = Math.atan2(heading.y, heading.x) + angle * (ray / rays - 0.5);
        const [dx, dy] = [Math.cos(bearing), Math.sin(bearing)];
        const reach = rangeOfSight(film, x, y, dx, dy, sight);
        return table.project(x + dx * reach, y + dy * reach);
      });
      return [table.project(x, y), ...rim, null];
    });
    line(context, outlines, { fill: faded(teamColour(team), selected === null ? 0.12 : 0.2) });
  });
}

/**
 * How far a ray gets before a wall, up to `most` (Amanatides and Woo's traversal). The grid's border is all wall.
 * @param {Film} film @param {number} x @param {number} y @param {number} dx @param {number} dy @param {number} most
 */
export function rangeOfSight(film, x, y, dx, dy, most) {
  const [{ left, top, cell, columns }, isClear] = [film.header.facts.grid, film.sheet("clear").columns.value];
  const [u, v] = [(x - left) / cell, (y - top) / cell];
  const [perColumn, perRow] = [cell / Math.abs(dx), cell / Math.abs(dy)];
  let nextColumn = dx === 0 ? Infinity : (dx > 0 ? 1 - (u % 1) : u % 1) * perColumn;
  let nextRow = dy === 0 ? Infinity : (dy > 0 ? 1 - (v % 1) : v % 1) * perRow;
  let [index, reach] = [Math.floor(v) * columns + Math.floor(u), 0];
  while (reach < most && isClear[index]) {
    reach = Math.min(nextColumn, nextRow);
    if (nextColumn < nextRow) {
      index += Math.sign(dx);
      nextColumn += perColumn;
    } else {
      index += Math.sign(dy) * columns;
      nextRow += perRow;
    }
  }
  return Math.min(reach, most);
}
