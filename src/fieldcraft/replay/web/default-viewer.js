// The viewer for a game that has none of its own. It draws the bots as dots, from above.

/** @import { Replay } from "./replay.js" */
/** @import { DrawRequest, Scene, ViewState } from "./scene.js" */
import { caption, cross, disc, healthBar, line, polygon } from "../../web/canvas.js";
import { BACKGROUND, BORDER, teamColour, TEXT, withAlpha } from "../../web/colours.js";
import { formatNumber, formatPercent, withSpaces } from "./text.js";
import {
  CachedImage,
  drawFloor,
  drawSeeThrough,
  drawWalls,
  FLOOR_COLOUR,
  levelBounds,
  TopDownCamera,
} from "./top-down.js";

const TRAIL_FRAMES = 30;
const EVENT_FRAMES = 3; // frames for which an event is shown
const SMALL_MATCH = 60; // up to this many, bots get numbers and health bars
const MAX_MARKED = 300; // events of one kind; commoner ones would only blur the timeline
const STANDARD_COLUMNS = ["team", "alive", "health", "vx", "vy", "vz", "heading_x", "heading_y", "heading_z"];

/** @returns {Scene} */
export function createScene(/** @type {Replay} */ replay, /** @type {ViewState} */ viewState) {
  const { level } = replay.header.facts;
  const bounds = level ? levelBounds(replay) : boundsOfBots(replay);
  const camera = new TopDownCamera(viewState, bounds, level?.y_up ?? true, (bounds[3] - bounds[1]) / 2);
  const ground = new CachedImage();
  const score = "score" in replay.sheet("teams").columns ? "score" : "alive";

  const drawGround = (/** @type {CanvasRenderingContext2D} */ context) => {
    const corners = [
      [0, 1],
      [2, 1],
      [2, 3],
      [0, 3],
    ].map(([x, y]) => camera.project(bounds[x], bounds[y]));
    if (!level) return polygon(context, corners, { fill: FLOOR_COLOUR, stroke: BORDER });
    drawFloor(context, replay, camera);
    drawSeeThrough(context, replay, camera);
    drawWalls(context, replay, camera, 0);
  };
  return {
    views: [{ id: "above", label: "From above", hint: "Drag to pan." }],
    liveView: "above",
    layers: [
      { id: "trails", label: "Trails", hint: "Where each bot has just been", on: true },
      { id: "events", label: "Events", hint: "A line between the two bots of each event", on: true },
    ],
    camera,
    score: { column: score, label: score },
    charts: chartsOf(replay, score),
    timelineMarks: marksOf(replay),
    describeEvent: ({ kind, bot, other, detail }) => [
      { bot },
      `: ${withSpaces(kind)}${detail && ` (${withSpaces(detail)})`}`,
      ...(other === null ? [] : [", with ", { bot: other }]),
    ],
    stats: (bot, frame) => {
      const share = replay.value("health", bot, frame) / replay.fullHealth;
      const others = Object.keys(replay.bots.columns)
        .filter((name) => !STANDARD_COLUMNS.includes(name))
        .sort();
      const texts = others.map((name) => ({
        label: withSpaces(name),
        text: formatNumber(replay.value(name, bot, frame)),
      }));
      return [{ label: "Health", text: formatPercent(share), share }, ...texts];
    },
    draw(request) {
      camera.update(request, replay);
      ground.drawCached(request, camera.cacheKey, drawGround);
      request.drawOverlay();
      drawBots(request, replay, camera);
    },
  };
}

/** @param {DrawRequest} request @param {Replay} replay @param {TopDownCamera} camera */
function drawBots({ context, playhead }, replay, camera) {
  const { layers, selected } = camera.viewState;
  const frame = Math.floor(playhead);
  const isSmallMatch = replay.botCount <= SMALL_MATCH;
  const at = (/** @type {number} */ bot, /** @type {number} */ when = playhead) =>
    camera.toScreen(replay.positionOf(bot, when));
  for (const { bot, other } of layers.events ? replay.events(frame - EVENT_FRAMES + 1, frame) : []) {
    if (other !== null)
      line(context, [at(bot), at(other)], { stroke: withAlpha(teamColour(replay.teamOf(bot)), 0.5) });
  }
  for (let bot = 0; bot < replay.botCount; bot++) {
    const point = at(bot);
    const colour = teamColour(replay.teamOf(bot));
    const radius = isSmallMatch ? 7 : 3;
    if (bot === selected) disc(context, point, radius + 5, { stroke: TEXT, width: 2 });
    if (!replay.value("alive", bot, frame)) {
      cross(context, point, radius * 0.6, { stroke: withAlpha(colour, 0.55), width: 2 });
      continue;
    }
    const trail = [point];
    const oldest = layers.trails
      ? Math.max(0, frame - (isSmallMatch ? TRAIL_FRAMES : EVENT_FRAMES))
      : Infinity;
    for (let when = frame; when >= oldest && replay.isSameLife(bot, when, frame); when--)
      trail.push(at(bot, when));
    line(context, trail, { stroke: withAlpha(colour, 0.4), width: 1.5 });
    disc(context, point, radius, { fill: colour, stroke: BACKGROUND, width: 1.5 });
    if (!isSmallMatch) continue;
    healthBar(
      context,
      { x: point.x, y: point.y - 14 },
      replay.value("health", bot, frame) / replay.fullHealth,
      colour,
    );
    caption(context, { x: point.x, y: point.y + 18 }, String(bot), colour);
  }
}

/** The columns to chart: the score, and then each other column of the teams that ever changes. */
function chartsOf(/** @type {Replay} */ replay, /** @type {string} */ score) {
  const { columns, length } = replay.sheet("teams");
  const changes = (/** @type {string} */ name) => {
    for (let row = 1; row < length; row++) if (columns[name][row] !== columns[name][0]) return true;
    return false;
  };
  const others = Object.keys(columns).filter((name) => name !== score && changes(name));
  return [score, ...others.sort()].map((column) => ({
    column,
    label:
      column === "alive" ? "Bots alive" : withSpaces(column).replace(/^./, (first) => first.toUpperCase()),
  }));
}

/** The bounds of every position that a living bot had, with a margin. */
function boundsOfBots(/** @type {Replay} */ { bots: { columns, length } }) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let row = 0; row < length; row++) {
    const [x, y] = [columns.x[row], columns.y[row]];
    if (!columns.alive[row] || !Number.isFinite(x + y)) continue;
    [left, top, right, bottom] = [
      Math.min(left, x),
      Math.min(top, y),
      Math.max(right, x),
      Math.max(bottom, y),
    ];
  }
  if (left > right) return [-1, -1, 1, 1];
  const margin = Math.max(right - left, bottom - top) / 15 || 1;
  return [left - margin, top - margin, right + margin, bottom + margin];
}

/** @returns {Scene["timelineMarks"]} */
function marksOf(/** @type {Replay} */ replay) {
  const { labels, columns, length } = replay.sheet("events");
  const counts = (labels.kind ?? []).map(() => 0);
  for (let row = 0; row < length; row++) counts[columns.kind[row]]++;
  const marked = (labels.kind ?? []).filter((kind, index) => kind === "death" || counts[index] <= MAX_MARKED);
  return Object.fromEntries(marked.map((kind) => [kind, kind === "death" ? "tick" : "dot"]));
}
