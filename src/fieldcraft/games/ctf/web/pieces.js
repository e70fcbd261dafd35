// The bases, the bots, their shots and the flag.

/** @import { Point } from "../../../replay/web/scene.js" */
/** @import { Setting } from "./viewer.js" */
import { faded, INK, mix, NIGHT, teamColour, WHITE } from "../../../replay/web/palette.js";
import { caption, cross, disc, line, paint, polygon } from "../../../replay/web/strokes.js";

/** @typedef {{ bot: number, foot: Point, head: Point, radius: number, isAlive: boolean, colour: string }} Figure */

const BASE = 2.5; // bot diameters of radius
const TALL = 2; // radii
const FEW = 60; // bots, which are drawn larger than life
const BARREL = [0.8, 1.7]; // radii from its middle
/** @type {Record<string, number>} */
const AFTERGLOW = { shot: 2.5, hit: 4, death: 10 }; // frames

export function drawBases(/** @type {Setting} */ { context, film, table }) {
  /** @type {{ bases: number[][], diameter: number }} */
  const { bases, diameter } = /** @type {any} */ (film.header.facts);
  bases.forEach(([x, y], team) => {
    const style = { fill: faded(teamColour(team), 0.14), stroke: faded(teamColour(team), 0.75), width: 1.5 };
    disc(context, table.project(x, y), Math.max(BASE * diameter * table.scale, 12), style, table.squash);
  });
}

export function drawPieces(/** @type {Setting} */ setting) {
  const { context, film, table, position, selected, hidden } = setting;
  const frame = Math.floor(position);
  const radius = Math.max((film.header.facts.diameter * table.scale) / 2, film.count <= FEW ? 6 : 2);
  /** @type {Figure[]} */
  const figures = film.teams.flat().map((bot) => {
    const foot = table.toScreen(film.placeOf(bot, position));
    const head = { x: foot.x, y: foot.y - (table.isTilted ? TALL * radius : 0) };
    const isAlive = film.value("alive", bot, frame) > 0;
    return { bot, foot, head, radius, isAlive, colour: teamColour(film.teamOf(bot)) };
  });

  const shown = figures.filter(({ bot }) => !hidden.has(bot)).sort((one, other) => one.foot.y - other.foot.y);
  for (const { foot, colour } of shown.filter(({ isAlive }) => !isAlive)) {
    cross(context, foot, radius * 0.65, { stroke: faded(colour, 0.75), width: 2 });
  }
  for (const figure of shown.filter(({ isAlive }) => isAlive)) drawBot(setting, figure);
  drawBlows(setting, figures);

  const { x, y, carrier } = film.sheet("flag").columns;
  drawFlag(context, figures[carrier[frame]]?.head ?? table.project(x[frame], y[frame]), radius);
  if (selected === null) return;
  const { head, foot, isAlive } = figures[selected];
  disc(context, isAlive ? head : foot, radius + 4, { stroke: INK, width: 2 }, table.squash);
  if (film.header.result) caption(context, { x: head.x, y: head.y - radius - 15 }, film.nameOf(selected));
}

/** Its health is the bright share of its top, which can still be read in a scrum. */
function drawBot(/** @type {Setting} */ { context, film, table, position }, /** @type {Figure} */ figure) {
  const { bot, foot, head, radius, colour } = figure;
  const [squat, health] = [radius * table.squash, film.value("health", bot, Math.floor(position))];
  if (table.isTilted) {
    context.beginPath();
    context.ellipse(foot.x, foot.y, radius, squat, 0, 0, Math.PI);
    context.lineTo(head.x - radius, head.y);
    context.lineTo(head.x + radius, head.y);
    context.closePath();
    paint(context, { fill: mix(colour, NIGHT, 0.3), stroke: NIGHT });
  }
  disc(context, head, radius + 0.75, { fill: NIGHT }, table.squash);
  disc(context, head, radius - 0.5, { fill: mix(colour, NIGHT, 0.7), stroke: colour }, table.squash);
  context.beginPath();
  context.moveTo(head.x, head.y);
  context.ellipse(head.x, head.y, radius, squat, 0, -Math.PI / 2, (2 * health - 0.5) * Math.PI);
  paint(context, { fill: colour });

  const [place, heading] = [film.placeOf(bot, position), film.placeOf(bot, position, "heading_")];
  const barrel = BARREL.map((radii) => {
    const reach = (radii * radius) / table.scale;
    const { x, y } = table.project(place.x + heading.x * reach, place.y + heading.y * reach);
    return { x, y: y + head.y - foot.y };
  });
  line(context, barrel, { stroke: INK, width: Math.max(radius / 3, 1) });
}

function drawBlows(/** @type {Setting} */ setting, /** @type {Figure[]} */ figures) {
  const { context, film, table, position, hidden } = setting;
  const frame = Math.floor(position);
  for (const event of film.events(frame - AFTERGLOW.death, frame, Object.keys(AFTERGLOW))) {
    const { head, foot, radius, colour, isAlive } = figures[event.bot];
    const glow = 1 - (position - event.frame) / AFTERGLOW[event.kind];
    if (glow <= 0 || (hidden.has(event.bot) && event.kind !== "shot")) continue;
    if (event.other !== null) {
      const stroke = faded(mix(colour, WHITE, 0.55), glow);
      line(context, [head, figures[event.other].head], { stroke, width: 1.5 });
    } else if (event.kind === "death") {
      disc(context, foot, radius * (4 - 3 * glow), { stroke: faded(colour, glow), width: 2 }, table.squash);
    } else if (isAlive) {
      disc(context, head, radius, { fill: faded(WHITE, 0.8 * glow) }, table.squash);
    }
  }
}

function drawFlag(
  /** @type {CanvasRenderingContext2D} */ context,
  /** @type {Point} */ { x, y },
  /** @type {number} */ radius,
) {
  const height = Math.max(3.4 * radius, 26);
  line(
    context,
    [
      { x, y },
      { x, y: y - height },
    ],
    { stroke: NIGHT, width: 4 },
  );
  line(
    context,
    [
      { x, y },
      { x, y: y - height },
    ],
    { stroke: INK, width: 2 },
  );
  const cloth = [
    { x, y: y - height },
    { x: x + 0.7 * height, y: y - 0.76 * height },
    { x, y: y - 0.52 * height },
  ];
  polygon(context, cloth, { fill: WHITE, stroke: NIGHT });
}
