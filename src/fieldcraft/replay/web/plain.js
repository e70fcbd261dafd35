// The viewer for a game that has none of its own: its bots as dots, from above.

/** @import { Film } from "./film.js" */
/** @import { Choices, Scene, Shot } from "./scene.js" */
import { Backdrop, drawFloor, drawWalls, FLOOR, slabOf } from "./level.js";
import { faded, INK, NIGHT, RULE, teamColour } from "./palette.js";
import { caption, cross, disc, healthBar, line, polygon } from "./strokes.js";
import { Tabletop } from "./tabletop.js";
import { figure, percent, spaced } from "./words.js";

const TRAIL = 30; // frames
const FLASH = 3;
const FEW = 60; // bots, which get numbers and health bars
const MOST_MARKED = 300; // events of one kind; commoner ones would only blur the timeline
const DRAWN = ["team", "alive", "health", "vx", "vy", "vz", "heading_x", "heading_y", "heading_z"];

/** @returns {Scene} */
export function createScene(/** @type {Film} */ film, /** @type {Choices} */ choices) {
  const { level } = film.header.facts;
  const bounds = level ? slabOf(film) : rangeOf(film);
  const table = new Tabletop(choices, bounds, level?.y_up ?? true, (bounds[3] - bounds[1]) / 2);
  const backdrop = new Backdrop();
  const score = "score" in film.sheet("teams").columns ? "score" : "alive";

  const drawGround = (/** @type {CanvasRenderingContext2D} */ context) => {
    const corners = [
      [0, 1],
      [2, 1],
      [2, 3],
      [0, 3],
    ].map(([x, y]) => table.project(bounds[x], bounds[y]));
    if (!level) return polygon(context, corners, { fill: FLOOR, stroke: RULE });
    drawFloor(context, film, table);
    drawWalls(context, film, table, 0);
  };
  return {
    views: [{ id: "above", label: "From above", hint: "Drag to pan." }],
    liveView: "above",
    layers: [
      { id: "trails", label: "Trails", hint: "Where each bot has just been", on: true },
      { id: "events", label: "Events", hint: "A line between the two bots of each event", on: true },
    ],
    lens: table,
    score: { column: score, label: score },
    charts: chartsOf(film, score),
    marks: marksOf(film),
    tell: ({ kind, bot, other, detail }) => [
      { bot },
      `: ${spaced(kind)}${detail && ` (${spaced(detail)})`}`,
      ...(other === null ? [] : [", with ", { bot: other }]),
    ],
    vitals: (bot, frame) => {
      const share = film.value("health", bot, frame) / film.fullHealth;
      const others = Object.keys(film.bots.columns)
        .filter((name) => !DRAWN.includes(name))
        .sort();
      const texts = others.map((name) => ({
        label: spaced(name),
        text: figure(film.value(name, bot, frame)),
      }));
      return [{ label: "Health", text: percent(share), share }, ...texts];
    },
    draw(shot) {
      table.aim(shot, choices.selected === null ? null : film.placeOf(choices.selected, shot.position));
      backdrop.show(shot, table.pose, drawGround);
      drawBots(shot, film, table, choices);
    },
  };
}

/** @param {Shot} shot @param {Film} film @param {Tabletop} table @param {Choices} choices */
function drawBots({ context, position }, film, table, { layers, selected }) {
  const [frame, isFew] = [Math.floor(position), film.count <= FEW];
  const at = (/** @type {number} */ bot, /** @type {number} */ when = position) =>
    table.toScreen(film.placeOf(bot, when));
  for (const { bot, other } of layers.events ? film.events(frame - FLASH + 1, frame) : []) {
    if (other !== null)
      line(context, [at(bot), at(other)], { stroke: faded(teamColour(film.teamOf(bot)), 0.5) });
  }
  for (let bot = 0; bot < film.count; bot++) {
    const [point, colour, radius] = [at(bot), teamColour(film.teamOf(bot)), isFew ? 7 : 3];
    if (bot === selected) disc(context, point, radius + 5, { stroke: INK, width: 2 });
    if (!film.value("alive", bot, frame)) {
      cross(context, point, radius * 0.6, { stroke: faded(colour, 0.55), width: 2 });
      continue;
    }
    const trail = [point];
    const oldest = layers.trails ? Math.max(0, frame - (isFew ? TRAIL : FLASH)) : Infinity;
    for (let when = frame; when >= oldest && film.isSameLife(bot, when, frame); when--)
      trail.push(at(bot, when));
    line(context, trail, { stroke: faded(colour, 0.4), width: 1.5 });
    disc(context, point, radius, { fill: colour, stroke: NIGHT, width: 1.5 });
    if (!isFew) continue;
    healthBar(
      context,
      { x: point.x, y: point.y - 14 },
      film.value("health", bot, frame) / film.fullHealth,
      colour,
    );
    caption(context, { x: point.x, y: point.y + 18 }, String(bot), colour);
  }
}

/** The score, and then each other figure of the teams that ever changes. */
function chartsOf(/** @type {Film} */ film, /** @type {string} */ score) {
  const { columns, length } = film.sheet("teams");
  const changes = (/** @type {string} */ name) => {
    for (let row = 1; row < length; row++) if (columns[name][row] !== columns[name][0]) return true;
    return false;
  };
  const others = Object.keys(columns).filter((name) => name !== score && changes(name));
  return [score, ...others.sort()].map((column) => ({
    column,
    label: column === "alive" ? "Bots alive" : spaced(column).replace(/^./, (first) => first.toUpperCase()),
  }));
}

/** All the ground that living bots ever stood on, and a margin. */
function rangeOf(/** @type {Film} */ { bots: { columns, length } }) {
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

/** @returns {Scene["marks"]} */
function marksOf(/** @type {Film} */ film) {
  const { labels, columns, length } = film.sheet("events");
  const counts = (labels.kind ?? []).map(() => 0);
  for (let row = 0; row < length; row++) counts[columns.kind[row]]++;
  const marked = (labels.kind ?? []).filter(
    (kind, index) => kind === "death" || counts[index] <= MOST_MARKED,
  );
  return Object.fromEntries(marked.map((kind) => [kind, kind === "death" ? "tick" : "dot"]));
}
