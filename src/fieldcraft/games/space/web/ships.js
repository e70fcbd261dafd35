// Drawing ships, with their trails, bullets and explosions.

/** @import { Replay } from "../../../replay/web/replay.js" */
/** @import { Body } from "../../../replay/web/scene.js" */
/** @import { Context } from "../../../web/canvas.js" */
/** @import { DrawState, Projected, Solid } from "./camera.js" */
/** @import { Vector } from "./vectors.js" */
import { caption, disc, healthBar, line, polygon } from "../../../web/canvas.js";
import { mix, teamColour, TEXT, WHITE, withAlpha } from "../../../web/colours.js";
import { SPACE_COLOUR, SUN } from "./scenery.js";
import { addScaled, cross, dot, hashToUnit, normalise, positionAt, subtract, UP } from "./vectors.js";

const SMALL_MATCH = 60; // up to this many, ships get health bars, long trails and a larger size
const TRAIL = { few: 45, many: 6, bands: 3 }; // its length in frames, and the bands in which it fades
const TRACER = 55; // metres
const FADE_FRAMES = { hit: 2, death: 12 }; // frames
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
const HULL_FACES = [
  [0, 1, 3],
  [0, 3, 2],
  [0, 4, 1],
  [0, 2, 4],
  [1, 5, 3],
  [3, 5, 2],
  [1, 4, 5],
  [5, 4, 2],
];

/** @returns {number[]} The ships that are alive and not hidden. */
function shipsInPlay(/** @type {DrawState} */ { replay, playhead, hidden }) {
  return replay.teams
    .flat()
    .filter((ship) => replay.value("alive", ship, Math.floor(playhead)) && !hidden.has(ship));
}

/** @returns {Solid[]} */
export function shipSolids(/** @type {DrawState} */ state) {
  const { replay, camera, playhead } = state;
  return shipsInPlay(state).flatMap((ship) => {
    const position = replay.positionOf(ship, playhead);
    const point = camera.toScreenIfVisible(position, replay.header.facts.ship_radius);
    return point ? [{ depth: point.depth, draw: () => drawShip(state, ship, position, point) }] : [];
  });
}

export function drawTrails(/** @type {DrawState} */ state) {
  const { context, replay, camera, playhead, selected } = state;
  const frame = Math.floor(playhead);
  for (const ship of shipsInPlay(state)) {
    const isLong = replay.botCount <= SMALL_MATCH || ship === selected;
    const positions = [replay.positionOf(ship, playhead)];
    const length = isLong ? TRAIL.few : TRAIL.many;
    if (!isLong && !camera.toScreenIfVisible(positions[0], 0)) continue;
    for (
      let when = frame;
      when >= Math.max(0, frame - length) && replay.isSameLife(ship, when, frame);
      when--
    )
      positions.push(replay.positionOf(ship, when));
    const points = camera.projectLine(positions);
    const stroke = withAlpha(teamColour(replay.teamOf(ship)), isLong ? 0.2 : 0.35);
    for (let band = isLong ? TRAIL.bands : 1; band > 0; band--) {
      line(context, isLong ? points.slice(0, 2 + (band * length) / TRAIL.bands) : points, {
        stroke,
        width: isLong ? 1.75 : 1,
      });
    }
  }
}

/** A line from each ship to the belt's plane, which shows how high it is. */
export function drawHeights(/** @type {DrawState} */ state) {
  const { context, replay, camera, playhead } = state;
  for (const ship of shipsInPlay(state)) {
    const position = replay.positionOf(ship, playhead);
    const foot = { ...position, z: 0 };
    const stroke = withAlpha(teamColour(replay.teamOf(ship)), 0.35);
    line(
      context,
      [
        ...camera.projectLine([position, foot]),
        null,
        ...camera.projectCircle(foot, replay.header.facts.ship_radius, 10),
      ],
      { stroke },
    );
  }
}

/** Draw bullets, hits and explosions. */
export function drawCombatEffects(/** @type {DrawState} */ state) {
  const { context, replay, camera, playhead } = state;
  const frame = Math.floor(playhead);
  const bullets = replay.sheet("bullets");
  const flown = (playhead - frame) * replay.header.interval * replay.header.facts.bullet_speed;
  const [start, end] = bullets.rowRange(frame);
  const colours = replay.teams.map((_, team) => mix(teamColour(team), WHITE, 0.5));
  for (let row = start; row < end; row++) {
    const heading = positionAt(bullets.columns, row, "heading_");
    const tip = addScaled(positionAt(bullets.columns, row), heading, flown);
    const point = camera.toScreenIfVisible(tip, TRACER);
    const width = Math.max(1, Math.min(3 * (point?.scale ?? 0), 3));
    if (point)
      line(context, camera.projectLine([tip, addScaled(tip, heading, -TRACER)]), {
        stroke: colours[bullets.columns.team[row]],
        width,
      });
  }

  for (const { bot, frame: when } of replay.events(frame - FADE_FRAMES.hit + 1, frame, ["hit"])) {
    const point =
      replay.isSameLife(bot, when - 1, frame) &&
      camera.toScreenIfVisible(replay.positionOf(bot, playhead), 0);
    const fill = withAlpha(WHITE, 0.3 * (1 - (playhead - when) / FADE_FRAMES.hit));
    if (point) disc(context, point, 1.2 * sizeOf(state, point), { fill });
  }
  for (const { bot, frame: when } of replay.events(frame - FADE_FRAMES.death + 1, frame, ["death"])) {
    const point = camera.toScreenIfVisible(replay.positionOf(bot, when - 1), BLAST); // it may have respawned
    if (point)
      drawBlast(context, point, (playhead - when) / FADE_FRAMES.death, teamColour(replay.teamOf(bot)), when);
  }
}

/** Draw health bars, and the ring and name of the selected ship. */
export function drawLabels(/** @type {DrawState} */ state) {
  const { context, replay, camera, playhead, selected } = state;
  for (const ship of shipsInPlay(state).filter(
    (ship) => replay.botCount <= SMALL_MATCH || ship === selected,
  )) {
    const point = camera.toScreenIfVisible(replay.positionOf(ship, playhead), 0);
    if (!point || (ship === selected && camera.isChasing)) continue;
    const reach = 1.5 * sizeOf(state, point) + 3;
    const health = replay.value("health", ship, Math.floor(playhead));
    if (health < 1)
      healthBar(context, { x: point.x, y: point.y - reach - 6 }, health, teamColour(replay.teamOf(ship)), 22);
    if (ship !== selected) continue;
    disc(context, point, reach, { stroke: TEXT, width: 1.5 });
    caption(context, { x: point.x, y: point.y + reach + 11 }, replay.nameOf(ship));
  }
}

/** @returns {Body | null} The middle of a ship that is drawn at `point`, which its hull surely covers. */
export function shipBody(/** @type {Replay} */ replay, /** @type {Projected | null} */ point) {
  if (!point) return null;
  const size = sizeOf({ replay }, point);
  return { foot: point, height: 0, radius: size / 2, reach: 1.5 * size, depth: point.depth };
}

/** The radius at which a ship is drawn, in pixels. */
function sizeOf(/** @type {{ replay: Replay }} */ { replay }, /** @type {Projected} */ point) {
  return Math.max(replay.header.facts.ship_radius * point.scale, replay.botCount <= SMALL_MATCH ? 10 : 3.5);
}

/** @param {DrawState} state @param {number} ship @param {Vector} position @param {Projected} point */
function drawShip(state, ship, position, point) {
  const { context, replay, camera, playhead } = state;
  const frame = Math.floor(playhead);
  const colour = teamColour(replay.teamOf(ship));
  const size = sizeOf(state, point);
  const ahead = normalise(replay.positionOf(ship, playhead, "heading_"));
  const earlier = replay.positionOf(ship, Math.max(playhead - 3, 0), "heading_");
  const level = normalise(cross(ahead, UP));
  const roll = replay.isSameLife(ship, Math.max(frame - 3, 0), frame) ? (BANK * dot(earlier, level)) / 3 : 0;
  const starboard = normalise(addScaled(level, cross(level, ahead), roll));
  const up = cross(starboard, ahead);
  const metres = size / point.scale;
  const corners = HULL.map(([f, s, u]) =>
    addScaled(addScaled(addScaled(position, ahead, f * metres), starboard, s * metres), up, u * metres),
  );
  const points = corners.map((corner) => camera.toScreen(corner) ?? point);
  if (size < 5) return polygon(context, points.slice(0, 3), { fill: colour, stroke: colour });

  if (replay.value("boost", ship, frame)) {
    line(context, camera.projectLine([corners[5], addScaled(position, ahead, -2.2 * metres)]), {
      stroke: withAlpha(mix(colour, WHITE, 0.6), 0.6),
      width: size / 4,
    });
  }
  const faces = HULL_FACES.map((face) => ({
    face,
    depth: face.reduce((sum, corner) => sum + points[corner].depth, 0),
  }));
  for (const {
    face: [a, b, c],
  } of faces.sort((one, other) => other.depth - one.depth)) {
    const normal = normalise(cross(subtract(corners[b], corners[a]), subtract(corners[c], corners[a])));
    const fill = mix(colour, SPACE_COLOUR, 0.55 * (1 - Math.abs(dot(normal, SUN))));
    polygon(context, [points[a], points[b], points[c]], {
      fill,
      stroke: mix(colour, WHITE, 0.25),
      width: 0.75,
    });
  }
  if (replay.value("invulnerable", ship, frame))
    disc(context, point, 1.5 * size, {
      stroke: withAlpha(colour, 0.6),
      fill: withAlpha(colour, 0.08),
      dash: [2, 4],
    });
}

/**
 * @param {Context} context @param {Projected} point
 * @param {number} age From 0 to 1.
 * @param {string} colour @param {number} seed
 */
function drawBlast(context, point, age, colour, seed) {
  const radius = Math.max(BLAST * point.scale, 10) * (0.25 + 0.75 * Math.sqrt(age));
  const glow = context.createRadialGradient(point.x, point.y, 0, point.x, point.y, radius);
  [withAlpha(WHITE, 1 - age), withAlpha(colour, 0.6 * (1 - age)), withAlpha(colour, 0)].forEach(
    (tint, index) => glow.addColorStop(index ** 2 / 4, tint),
  );
  disc(context, point, radius, { fill: glow });
  const sparks = Array.from({ length: 14 }, (_, spark) => {
    const angle = 2 * Math.PI * hashToUnit(31 * seed + spark);
    const reach = radius * (0.6 + 0.7 * hashToUnit(37 * seed + spark));
    return [
      ...[0.8, 1].map((share) => ({
        x: point.x + share * reach * Math.cos(angle),
        y: point.y + share * reach * Math.sin(angle),
      })),
      null,
    ];
  });
  line(context, sparks.flat(), { stroke: withAlpha(mix(colour, WHITE, 0.5), 1 - age), width: 1.5 });
}
