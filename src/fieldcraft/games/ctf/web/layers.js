// The layers that the user can switch on: trails, planned routes, fields of view and the terrain analysis.

/** @import { Replay, Sheet } from "../../../replay/web/replay.js" */
/** @import { DrawRequest } from "../../../replay/web/scene.js" */
/** @import { TopDownCamera } from "../../../replay/web/top-down.js" */
/** @import { Point, Style } from "../../../web/canvas.js" */
import { formatNumber, formatPercent } from "../../../replay/web/text.js";
import { caption, disc, line } from "../../../web/canvas.js";
import { BACKGROUND, MUTED, teamColour, TEXT, withAlpha } from "../../../web/colours.js";
import { element } from "../../../web/dom.js";
import { drawHeatMap, paintHeatMap } from "../../../web/heatmap.js";

/** @typedef {DrawRequest & { replay: Replay, camera: TopDownCamera, selected: number | null }} DrawState */

const MAX_TRAIL_POINTS = 20_000; // points drawn for all the trails together; a crowd shows only its latest
const RECENT = 25; // frames at the head of a trail, which are brighter
const ROUTE_LOOKAHEAD = 12; // corners of a route that are searched to find how far a bot has got

const MAX_RAYS = 160; // rays in one field of view; a crowd gets fewer
const RAY_BUDGET = 4000; // for all the bots together
const MIN_RAYS = 8;

const RAMP = ["#121829", "#282255", "#472f7e", "#6f419a", "#a267b4"]; // dark to light, and no team's colour
const SKELETON = "#7fd8be";
const CHOKEPOINT = "#f0e442";
const LEGEND = { left: 16, bottom: 16, width: 260, height: 54 };

/** @type {Record<string, { title: string, format(value: number, diameter: number): string }>} */
const MEASURES = {
  width: { title: "Width, in bot diameters", format: (value, diameter) => formatNumber(value / diameter) },
  curvature: {
    title: "Curvature, per bot diameter",
    format: (value, diameter) => formatNumber(value * diameter),
  },
  exposure: { title: "Share of the floor that sees it", format: formatPercent },
};

/** @type {WeakMap<Sheet, HTMLCanvasElement>} */
const heatMapImages = new WeakMap();

export function drawTrails(/** @type {DrawState} */ { context, replay, camera, playhead, selected }) {
  const frame = Math.floor(playhead);
  for (let bot = 0; bot < replay.botCount; bot++) {
    const oldest = Math.max(
      0,
      frame - Math.floor(MAX_TRAIL_POINTS / (bot === selected ? 1 : replay.botCount)),
    );
    const points = [camera.toScreen(replay.positionOf(bot, playhead))];
    for (let when = frame; when >= oldest && !hasRespawned(replay, bot, when, frame); when--)
      points.push(camera.project(replay.value("x", bot, when), replay.value("y", bot, when)));
    const colour = teamColour(replay.teamOf(bot));
    const strength = emphasis(bot, selected);
    line(context, points, { stroke: withAlpha(colour, 0.3 * strength), width: bot === selected ? 2 : 1.25 });
    line(context, points.slice(0, RECENT), { stroke: withAlpha(colour, 0.45 * strength), width: 2 });
  }
}

/** Whether a bot is dead in frame `when` and alive in the next, which is no later than frame `now`.
 * @param {Replay} replay @param {number} bot @param {number} when @param {number} now */
function hasRespawned(replay, bot, when, now) {
  return when < now && !replay.value("alive", bot, when) && replay.value("alive", bot, when + 1) > 0;
}

export function drawRoutes(/** @type {DrawState} */ { context, replay, camera, playhead, selected }) {
  for (let bot = 0; bot < replay.botCount; bot++) {
    const points = routeAhead(replay, bot, playhead).map(({ x, y }) => camera.project(x, y));
    if (points.length < 2) continue;
    const stroke = withAlpha(teamColour(replay.teamOf(bot)), 0.6 * emphasis(bot, selected));
    // The line is drawn from the goal, so that the dashes stand still while the bot walks.
    line(context, points.reverse(), { stroke, width: bot === selected ? 2 : 1.25, dash: [5, 6] });
    disc(context, points[0], 4, { stroke, width: 1.5 }, camera.foreshortening);
  }
}

/** @returns {Point[]} The rest of a bot's route, or nothing if the bot is not walking. */
function routeAhead(/** @type {Replay} */ replay, /** @type {number} */ bot, /** @type {number} */ playhead) {
  const sheet = replay.sheet("routes");
  const frame = Math.floor(playhead);
  const { rows, count } = sheet.rowsOfBot(bot, frame);
  if (count === 0 || !replay.isActing(bot, frame)) return [];
  if (!replay.value("walking", bot, replay.frameOfOrders(frame))) return [];
  const earlier = sheet.rowsOfBot(bot, sheet.frameOf(rows[count - 1]) - 1).count;
  const corners = rows
    .slice(earlier, count)
    .map((row) => ({ x: sheet.columns.x[row], y: sheet.columns.y[row] }));
  const here = replay.positionOf(bot, playhead);
  const distances = corners
    .slice(1, ROUTE_LOOKAHEAD)
    .map((corner, leg) => distanceToSegment(here, corners[leg], corner));
  return [here, ...corners.slice(distances.lastIndexOf(Math.min(...distances)) + 1)];
}

export function emphasis(/** @type {number} */ bot, /** @type {number | null} */ selected) {
  return selected === null ? 1 : bot === selected ? 1.7 : 0.55;
}

function distanceToSegment(/** @type {Point} */ point, /** @type {Point} */ from, /** @type {Point} */ to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = Math.max(
    0,
    Math.min(((point.x - from.x) * dx + (point.y - from.y) * dy) / (dx * dx + dy * dy || 1), 1),
  );
  return Math.hypot(from.x + along * dx - point.x, from.y + along * dy - point.y);
}

/** Draw fields of view. Each team's are filled as one shape, so that overlaps are no darker. */
export function drawFieldsOfView(
  /** @type {DrawState} */ { context, replay, camera, playhead, selected, hidden },
) {
  const { sight, field_of_view: angle } = replay.header.facts;
  const rays =
    selected === null
      ? Math.max(MIN_RAYS, Math.min(MAX_RAYS, Math.floor(RAY_BUDGET / replay.botCount)))
      : MAX_RAYS;
  const looks = (/** @type {number} */ bot) =>
    (selected ?? bot) === bot && replay.value("alive", bot, Math.floor(playhead)) && !hidden.has(bot);
  replay.teams.forEach((bots, team) => {
    const outlines = bots.filter(looks).flatMap((bot) => {
      const { x, y } = replay.positionOf(bot, playhead);
      const heading = replay.positionOf(bot, playhead, "heading_");
      const rim = Array.from({ length: rays + 1 }, (_, ray) => {
        const bearing = Math.atan2(heading.y, heading.x) + angle * (ray / rays - 0.5);
        const [dx, dy] = [Math.cos(bearing), Math.sin(bearing)];
        const reach = castRay(replay, x, y, dx, dy, sight);
        return camera.project(x + dx * reach, y + dy * reach);
      });
      return [camera.project(x, y), ...rim, null];
    });
    line(context, outlines, { fill: withAlpha(teamColour(team), selected === null ? 0.12 : 0.2) });
  });
}

/**
 * How far a ray goes before a wall, up to `most`, on the game's own grid of lines of sight.
 * This is Amanatides and Woo's traversal. The grid's border is all wall.
 * @param {Replay} replay @param {number} x @param {number} y @param {number} dx @param {number} dy @param {number} most
 */
function castRay(replay, x, y, dx, dy, most) {
  const { left, top, cell, columns } = replay.header.facts.grid;
  const isClear = replay.sheet("clear").columns.value;
  const [u, v] = [(x - left) / cell, (y - top) / cell];
  const [perColumn, perRow] = [cell / Math.abs(dx), cell / Math.abs(dy)];
  let nextColumn = dx === 0 ? Infinity : (dx > 0 ? 1 - (u % 1) : u % 1) * perColumn;
  let nextRow = dy === 0 ? Infinity : (dy > 0 ? 1 - (v % 1) : v % 1) * perRow;
  let index = Math.floor(v) * columns + Math.floor(u);
  let reach = 0;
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

export function drawTerrain(/** @type {DrawState} */ state, /** @type {Record<string, boolean>} */ layers) {
  const measure = Object.keys(MEASURES).find((name) => layers[name]);
  if (measure) drawRaster(state, measure);
  if (layers.skeleton) drawSegments(state, "skeleton", { stroke: withAlpha(SKELETON, 0.8), width: 1.25 });
  if (layers.chokepoints)
    drawSegments(state, "chokepoints", { stroke: CHOKEPOINT, width: 2.5, dash: [1, 5] });
}

export function drawLegend(
  /** @type {DrawState} */ { context, height, replay },
  /** @type {Record<string, boolean>} */ layers,
) {
  const measure = Object.keys(MEASURES).find((name) => layers[name]);
  if (!measure) return;
  const { title, format } = MEASURES[measure];
  const { rasters, diameter } = replay.header.facts;
  const [left, right, top] = [
    LEGEND.left + 12,
    LEGEND.left + LEGEND.width - 12,
    height - LEGEND.bottom - LEGEND.height,
  ];
  context.beginPath();
  context.roundRect(LEGEND.left, top, LEGEND.width, LEGEND.height, 8);
  context.fillStyle = withAlpha(BACKGROUND, 0.88);
  context.fill();
  const ramp = context.createLinearGradient(left, 0, right, 0);
  RAMP.forEach((colour, index) => ramp.addColorStop(index / (RAMP.length - 1), colour));
  context.fillStyle = ramp;
  context.fillRect(left, top + 24, right - left, 8);
  caption(context, { x: left, y: top + 13 }, title, TEXT, "left");
  caption(context, { x: left, y: top + 43 }, "0", MUTED, "left");
  caption(
    context,
    { x: right, y: top + 43 },
    `${format(rasters[measure].most, diameter)} or more`,
    MUTED,
    "right",
  );
}

/** Draw the heat map of one terrain measure, only where the floor has been drawn. */
function drawRaster(/** @type {DrawState} */ { context, replay, camera }, /** @type {string} */ name) {
  const { left, top, cell, columns, most } = replay.header.facts.rasters[name];
  const sheet = replay.sheet(name);
  let image = heatMapImages.get(sheet);
  if (!image) {
    image = element("canvas", { width: columns, height: sheet.length / columns });
    heatMapImages.set(
      sheet,
      paintHeatMap(image, RAMP, (row) => sheet.columns.value[row] / (most || 1)),
    );
  }
  context.globalCompositeOperation = "source-atop";
  drawHeatMap(context, camera, { image, left, top, cell });
  context.globalCompositeOperation = "source-over";
}

/** @param {DrawState} state @param {string} name @param {Style} style */
function drawSegments({ context, replay, camera }, name, style) {
  const {
    columns: { x0, y0, x1, y1 },
    length,
  } = replay.sheet(name);
  const ends = Array.from({ length }, (_, row) => [
    camera.project(x0[row], y0[row]),
    camera.project(x1[row], y1[row]),
    null,
  ]);
  line(context, ends.flat(), style);
}
