// The bases, the bots, their shots and the flag.

/** @import { Point } from "../../../replay/web/scene.js" */
/** @import { Setting } from "./viewer.js" */
import { faded, INK, mix, NIGHT, teamColour } from "../../../replay/web/palette.js";
import { caption, cross, disc, healthBar, line, paint, polygon } from "../../../replay/web/strokes.js";

const BASE = 2.5; // bot diameters of radius
const TALL = 2; // radii
const FEW = 60; // bots, which get health bars and are drawn larger than life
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
  const rise = table.isTilted ? TALL * radius : 0;
  const feet = Array.from({ length: film.count }, (_, bot) => table.toScreen(film.placeOf(bot, position)));
  const head = (/** @type {number} */ bot) => ({ x: feet[bot].x, y: feet[bot].y - rise });
  const shown = [...feet.keys()]
    .filter((bot) => !hidden.has(bot))
    .sort((one, other) => feet[one].y - feet[other].y);
  const living = shown.filter((bot) => film.value("alive", bot, frame));

  for (const bot of shown.filter((bot) => !film.value("alive", bot, frame))) {
    cross(context, feet[bot], radius * 0.65, { stroke: faded(teamColour(film.teamOf(bot)), 0.75), width: 2 });
  }
  if (selected !== null) disc(context, feet[selected], radius + 6, { stroke: INK, width: 2 }, table.squash);
  for (const bot of living) drawBot(setting, bot, feet[bot], radius, rise);

  for (const { kind, bot, other, frame: when } of film.events(
    frame - AFTERGLOW.death,
    frame,
    Object.keys(AFTERGLOW),
  )) {
    const age = (position - when) / AFTERGLOW[/** @type {keyof AFTERGLOW} */ (kind)];
    const colour = teamColour(film.teamOf(bot));
    if (age >= 1 || (hidden.has(bot) && kind !== "shot")) continue;
    if (other !== null)
      line(context, [head(bot), head(other)], {
        stroke: faded(mix(colour, "#ffffff", 0.55), 1 - age),
        width: 1.5,
      });
    else if (kind === "hit")
      disc(context, head(bot), radius, { fill: faded("#ffffff", 0.8 * (1 - age)) }, table.squash);
    else
      disc(
        context,
        feet[bot],
        radius * (1 + 3 * age),
        { stroke: faded(colour, 1 - age), width: 2 },
        table.squash,
      );
  }

  const above = (/** @type {number} */ bot, /** @type {number} */ gap) => ({
    x: feet[bot].x,
    y: head(bot).y - radius - gap,
  });
  for (const bot of film.count <= FEW ? living : []) {
    const health = film.value("health", bot, frame);
    if (health < 1) healthBar(context, above(bot, 7), health, teamColour(film.teamOf(bot)));
  }
  const flag = film.sheet("flag").columns;
  drawFlag(
    context,
    flag.carrier[frame] < 0 ? table.project(flag.x[frame], flag.y[frame]) : head(flag.carrier[frame]),
    radius,
  );
  if (selected !== null && film.header.result) {
    caption(context, { x: feet[selected].x, y: feet[selected].y + radius + 16 }, film.nameOf(selected));
  }
}

/** @param {Setting} setting @param {number} bot @param {Point} foot @param {number} radius @param {number} rise */
function drawBot({ context, film, table, position }, bot, foot, radius, rise) {
  const [colour, top] = [teamColour(film.teamOf(bot)), { x: foot.x, y: foot.y - rise }];
  if (rise > 0) {
    context.beginPath();
    context.ellipse(foot.x, foot.y, radius, radius * table.squash, 0, 0, Math.PI);
    context.lineTo(top.x - radius, top.y);
    context.lineTo(top.x + radius, top.y);
    context.closePath();
    paint(context, { fill: mix(colour, NIGHT, 0.35), stroke: NIGHT });
  }
  disc(context, top, radius, { fill: colour, stroke: NIGHT, width: radius > 3 ? 1.25 : 0.5 }, table.squash);
  const [place, heading] = [film.placeOf(bot, position), film.placeOf(bot, position, "heading_")];
  const reach = (1.7 * radius) / table.scale;
  const muzzle = table.project(place.x + heading.x * reach, place.y + heading.y * reach);
  line(context, [top, { x: muzzle.x, y: muzzle.y - rise }], { stroke: INK, width: Math.max(radius / 3, 1) });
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
  polygon(context, cloth, { fill: "#ffffff", stroke: NIGHT });
}
