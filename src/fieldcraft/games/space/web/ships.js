// Ships, their trails, their bullets and their ends.

/** @import { Projected } from "./camera.js" */
/** @import { Vector } from "./vectors.js" */
/** @import { Setting, Solid } from "./viewer.js" */
import { faded, INK, mix, teamColour, WHITE } from "../../../replay/web/palette.js";
import { caption, disc, healthBar, line, polygon } from "../../../replay/web/strokes.js";
import { SPACE, SUN } from "./sky.js";
import { along, cross, dot, placeAt, scatter, unit, UP } from "./vectors.js";

const FEW = 60; // ships, which get health bars and long trails, and are drawn well larger than life
const TRAIL = { few: 45, many: 6, bands: 3 }; // frames, and steps in which it fades
const TRACER = 55; // metres
const AFTERGLOW = { hit: 2, death: 12 }; // frames
const BLAST = 110; // metres
const BANK = 3; // radians of roll, for each radian turned in a frame

// In radii: forward, to starboard and up. Nose, wing tips, fin, keel and tail.
const HULL = [
  [1.35, 0, 0],
  [-0.95, -1, -0.1],
  [-0.95, 1, -0.1],
  [-0.65, 0, 0.42],
  [-0.5, 0, -0.25],
  [-0.55, 0, 0],
];
const PLATES = [
  [0, 1, 3],
  [0, 3, 2],
  [0, 4, 1],
  [0, 2, 4],
  [1, 5, 3],
  [3, 5, 2],
  [1, 4, 5],
  [5, 4, 2],
];

/** @returns {number[]} Those that are to be drawn. */
export function shipsInPlay(/** @type {Setting} */ { film, position, hidden }) {
  return film.teams
    .flat()
    .filter((ship) => film.value("alive", ship, Math.floor(position)) && !hidden.has(ship));
}

/** @returns {Solid[]} */
export function shipSolids(/** @type {Setting} */ setting) {
  const { film, camera, position } = setting;
  return shipsInPlay(setting).flatMap((ship) => {
    const place = film.placeOf(ship, position);
    const point = camera.see(place, film.header.facts.ship_radius);
    return point ? [{ depth: point.depth, draw: () => drawShip(setting, ship, place, point) }] : [];
  });
}

export function drawTrails(/** @type {Setting} */ setting) {
  const { context, film, camera, position, selected } = setting;
  const frame = Math.floor(position);
  for (const ship of shipsInPlay(setting)) {
    const isLong = film.count <= FEW || ship === selected;
    const [places, length] = [[film.placeOf(ship, position)], isLong ? TRAIL.few : TRAIL.many];
    if (!isLong && !camera.see(places[0], 0)) continue;
    for (let when = frame; when >= Math.max(0, frame - length) && film.isSameLife(ship, when, frame); when--)
      places.push(film.placeOf(ship, when));
    const [points, stroke] = [
      camera.trace(places),
      faded(teamColour(film.teamOf(ship)), isLong ? 0.2 : 0.35),
    ];
    for (let band = isLong ? TRAIL.bands : 1; band > 0; band--) {
      line(context, isLong ? points.slice(0, 2 + (band * length) / TRAIL.bands) : points, {
        stroke,
        width: isLong ? 1.75 : 1,
      });
    }
  }
}

/** A line from each ship to the belt's plane, which shows how high it is. */
export function drawHeights(/** @type {Setting} */ setting) {
  const { context, film, camera, position } = setting;
  for (const ship of shipsInPlay(setting)) {
    const place = film.placeOf(ship, position);
    const [foot, stroke] = [{ ...place, z: 0 }, faded(teamColour(film.teamOf(ship)), 0.35)];
    line(
      context,
      [...camera.trace([place, foot]), null, ...camera.ring(foot, film.header.facts.ship_radius, 10)],
      { stroke },
    );
  }
}

export function drawFire(/** @type {Setting} */ setting) {
  const { context, film, camera, position } = setting;
  const [frame, bullets] = [Math.floor(position), film.sheet("bullets")];
  const flown = (position - frame) * film.header.interval * film.header.facts.bullet_speed;
  const [start, end] = bullets.span(frame);
  const colours = film.teams.map((_, team) => mix(teamColour(team), WHITE, 0.5));
  for (let row = start; row < end; row++) {
    const heading = placeAt(bullets.columns, row, "heading_");
    const tip = along(placeAt(bullets.columns, row), heading, flown);
    const point = camera.see(tip, TRACER);
    const width = Math.max(1, Math.min(3 * (point?.scale ?? 0), 3));
    if (point)
      line(context, camera.trace([tip, along(tip, heading, -TRACER)]), {
        stroke: colours[bullets.columns.team[row]],
        width,
      });
  }

  for (const { bot, frame: when } of film.events(frame - AFTERGLOW.hit + 1, frame, ["hit"])) {
    const point = film.isSameLife(bot, when - 1, frame) && camera.see(film.placeOf(bot, position), 0);
    const fill = faded(WHITE, 0.3 * (1 - (position - when) / AFTERGLOW.hit));
    if (point) disc(context, point, 1.2 * sizeOf(setting, point), { fill });
  }
  for (const { bot, frame: when } of film.events(frame - AFTERGLOW.death + 1, frame, ["death"])) {
    const point = camera.see(film.placeOf(bot, when - 1), BLAST); // it may already have come back elsewhere
    if (point)
      drawBlast(context, point, (position - when) / AFTERGLOW.death, teamColour(film.teamOf(bot)), when);
  }
}

export function drawTags(/** @type {Setting} */ setting) {
  const { context, film, camera, position, selected } = setting;
  for (const ship of shipsInPlay(setting).filter((ship) => film.count <= FEW || ship === selected)) {
    const point = camera.see(film.placeOf(ship, position), 0);
    if (!point || (ship === selected && camera.isChasing)) continue;
    const [reach, health] = [
      1.5 * sizeOf(setting, point) + 3,
      film.value("health", ship, Math.floor(position)),
    ];
    if (health < 1)
      healthBar(context, { x: point.x, y: point.y - reach - 6 }, health, teamColour(film.teamOf(ship)), 22);
    if (ship !== selected) continue;
    disc(context, point, reach, { stroke: INK, width: 1.5 });
    caption(context, { x: point.x, y: point.y + reach + 11 }, film.nameOf(ship));
  }
}

/** In pixels. */
function sizeOf(/** @type {Setting} */ { film }, /** @type {Projected} */ point) {
  return Math.max(film.header.facts.ship_radius * point.scale, film.count <= FEW ? 10 : 3.5);
}

/** @param {Setting} setting @param {number} ship @param {Vector} place @param {Projected} point */
function drawShip(setting, ship, place, point) {
  const { context, film, camera, position } = setting;
  const [frame, colour, size] = [Math.floor(position), teamColour(film.teamOf(ship)), sizeOf(setting, point)];
  const ahead = unit(film.placeOf(ship, position, "heading_"));
  const earlier = film.placeOf(ship, Math.max(position - 3, 0), "heading_");
  const level = unit(cross(ahead, UP));
  const roll = film.isSameLife(ship, Math.max(frame - 3, 0), frame) ? (BANK * dot(earlier, level)) / 3 : 0;
  const starboard = unit(along(level, cross(level, ahead), roll));
  const [roof, metres] = [cross(starboard, ahead), size / point.scale];
  const corners = HULL.map(([f, s, u]) =>
    along(along(along(place, ahead, f * metres), starboard, s * metres), roof, u * metres),
  );
  const points = corners.map((corner) => camera.toScreen(corner) ?? point);
  if (size < 5) return polygon(context, points.slice(0, 3), { fill: colour, stroke: colour });

  if (film.value("boost", ship, frame)) {
    line(context, camera.trace([corners[5], along(place, ahead, -2.2 * metres)]), {
      stroke: faded(mix(colour, WHITE, 0.6), 0.6),
      width: size / 4,
    });
  }
  const plates = PLATES.map((plate) => ({
    plate,
    depth: plate.reduce((sum, corner) => sum + points[corner].depth, 0),
  }));
  for (const {
    plate: [a, b, c],
  } of plates.sort((one, other) => other.depth - one.depth)) {
    const normal = unit(cross(along(corners[b], corners[a], -1), along(corners[c], corners[a], -1)));
    const fill = mix(colour, SPACE, 0.55 * (1 - Math.abs(dot(normal, SUN))));
    polygon(context, [points[a], points[b], points[c]], {
      fill,
      stroke: mix(colour, WHITE, 0.25),
      width: 0.75,
    });
  }
  if (film.value("invulnerable", ship, frame))
    disc(context, point, 1.5 * size, { stroke: faded(colour, 0.6), fill: faded(colour, 0.08), dash: [2, 4] });
}

/**
 * @param {CanvasRenderingContext2D} context @param {Projected} point
 * @param {number} age From 0 to 1.
 * @param {string} colour @param {number} seed
 */
function drawBlast(context, point, age, colour, seed) {
  const radius = Math.max(BLAST * point.scale, 10) * (0.25 + 0.75 * Math.sqrt(age));
  const glow = context.createRadialGradient(point.x, point.y, 0, point.x, point.y, radius);
  [faded(WHITE, 1 - age), faded(colour, 0.6 * (1 - age)), faded(colour, 0)].forEach((tint, index) =>
    glow.addColorStop(index ** 2 / 4, tint),
  );
  disc(context, point, radius, { fill: glow });
  const sparks = Array.from({ length: 14 }, (_, spark) => {
    const [angle, reach] = [
      2 * Math.PI * scatter(31 * seed + spark),
      radius * (0.6 + 0.7 * scatter(37 * seed + spark)),
    ];
    return [
      ...[0.8, 1].map((share) => ({
        x: point.x + share * reach * Math.cos(angle),
        y: point.y + share * reach * Math.sin(angle),
      })),
      null,
    ];
  });
  line(context, sparks.flat(), { stroke: faded(mix(colour, WHITE, 0.5), 1 - age), width: 1.5 });
}
