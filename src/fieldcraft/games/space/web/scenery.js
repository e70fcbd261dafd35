// Drawing what does not move: the sky, the grid, asteroids, upgrade points and shield generators.

/** @import { Context, Point } from "../../../web/canvas.js" */
/** @import { DrawState, Projected, Solid } from "./camera.js" */
/** @import { LegendEntry } from "./legend.js" */
/** @import { Vector } from "./vectors.js" */
import { disc, line, polygon } from "../../../web/canvas.js";
import { mix, teamColour, withAlpha } from "../../../web/colours.js";
import {
  addScaled,
  cross,
  direction,
  distance,
  dot,
  hashToUnit,
  normalise,
  positionAt,
  subtract,
  UP,
} from "./vectors.js";

export const SPACE_COLOUR = "#080c14";
export const SUN = direction(-2.6, 0.75);

const FAR = 1e7; // metres
const PLANET = { bearing: direction(0.72, -0.17), size: 0.06 }; // its radius, as a share of its distance
const STARS = Array.from({ length: 2000 }, (_, star) => ({
  bearing: direction(2 * Math.PI * hashToUnit(3 * star + 1), Math.asin(2 * hashToUnit(3 * star + 2) - 1)),
  glow: hashToUnit(3 * star + 3) ** 3,
}));
const GRID = { rings: 6, spokes: 12, colour: "#5f86b8" };

const ROCK_DARK = "#131822";
const ROCK_LIGHT = "#7b8190";
const SHADES = 16;
const FOG_LEVELS = 8;
const ROCK_COLOURS = Array.from({ length: FOG_LEVELS }, (_, fog) =>
  Array.from({ length: SHADES }, (_, shade) =>
    mix(mix(ROCK_DARK, ROCK_LIGHT, shade / (SHADES - 1)), SPACE_COLOUR, (0.75 * fog) / FOG_LEVELS),
  ),
);
const ROUGHNESS = 0.16; // of the radius; shallow, since the game treats an asteroid as a sphere
const MESH_FROM = { coarse: 5, fine: 16 }; // the radius in pixels from which each mesh is used

/** @typedef {{ corners: Vector[], faces: number[][] }} Mesh */
const COARSE = icosahedron();
const MESHES = [COARSE, subdivided(COARSE)];

const UNOWNED = "#8391a7";
const GENERATOR = "#7fe0c3";
const ICON_SIZE = { metres: 26, least: 4, most: 20 }; // of an icon; the limits are in pixels

export function drawSky(/** @type {DrawState} */ { context, width, height, camera }) {
  context.fillStyle = SPACE_COLOUR;
  context.fillRect(0, 0, width, height);
  context.fillStyle = "#d5e2ff";
  for (const { bearing, glow } of STARS) {
    const point = camera.toScreenIfVisible(addScaled(camera.eye, bearing, FAR), 0);
    context.globalAlpha = 0.25 + 0.6 * glow;
    if (point) context.fillRect(point.x, point.y, 1 + glow, 1 + glow);
  }
  context.globalAlpha = 1;

  const centre =
    dot(PLANET.bearing, camera.forward) > 0.5 &&
    camera.toScreenIfVisible(addScaled(camera.eye, PLANET.bearing, FAR), PLANET.size * FAR);
  if (!centre) return;
  const radius = PLANET.size * camera.focal;
  const [x, y] = [
    centre.x + 0.7 * radius * dot(SUN, camera.right),
    centre.y - 0.7 * radius * dot(SUN, camera.up),
  ];
  const daylight = context.createRadialGradient(x, y, 0, x, y, 1.55 * radius);
  ["#41598a", "#22304f", "#0a0f1a"].forEach((colour, index) => daylight.addColorStop(index / 2, colour));
  disc(context, centre, radius, { fill: daylight, stroke: withAlpha("#41598a", 0.25) });
}

/** Draw a polar grid on the asteroid belt's plane. */
export function drawGrid(/** @type {DrawState} */ { context, camera, replay }) {
  const { radius } = replay.header.facts;
  const middle = { x: 0, y: 0, z: 0 };
  for (let circle = 1; circle <= GRID.rings; circle++) {
    const stroke = withAlpha(GRID.colour, circle === GRID.rings ? 0.4 : 0.16);
    line(context, camera.projectCircle(middle, (radius * circle) / GRID.rings, 96), { stroke });
  }
  for (let spoke = 0; spoke < GRID.spokes; spoke++) {
    const bearing = direction((2 * Math.PI * spoke) / GRID.spokes, 0);
    const ends = [addScaled(middle, bearing, radius / GRID.rings), addScaled(middle, bearing, radius)];
    line(context, camera.projectLine(ends), { stroke: withAlpha(GRID.colour, 0.1) });
  }
}

/** @returns {Solid[]} */
export function asteroidSolids(/** @type {DrawState} */ state) {
  const { columns, length } = state.replay.sheet("rocks");
  const solids = [];
  for (let asteroid = 0; asteroid < length; asteroid++) {
    const position = positionAt(columns, asteroid);
    const radius = columns.radius[asteroid];
    const point = state.camera.toScreenIfVisible(position, radius);
    if (point && radius * point.scale > 0.4)
      solids.push({ depth: point.depth, draw: () => drawAsteroid(state, asteroid, position, radius, point) });
  }
  return solids;
}

/**
 * @param {DrawState} state @param {number} asteroid
 * @param {Vector} position @param {number} radius @param {Projected} point
 */
function drawAsteroid({ context, camera }, asteroid, position, radius, point) {
  const colours = ROCK_COLOURS[Math.min(Math.floor((2.5 * point.depth) / camera.range), FOG_LEVELS - 1)];
  if (radius * point.scale < MESH_FROM.coarse)
    return disc(context, point, radius * point.scale, { fill: colours[SHADES / 2] });

  const { corners, faces } = MESHES[radius * point.scale < MESH_FROM.fine ? 0 : 1];
  const east = direction(7 * hashToUnit(2 * asteroid + 1), hashToUnit(2 * asteroid + 2));
  const north = normalise(cross(UP, east));
  const up = cross(east, north);
  const positions = corners.map(({ x, y, z }, corner) => {
    const reach = radius * (1 + ROUGHNESS * (0.6 - hashToUnit(64 * asteroid + corner) * 1.3));
    return addScaled(addScaled(addScaled(position, east, x * reach), north, y * reach), up, z * reach);
  });
  const points = positions.map((corner) => camera.toScreen(corner));
  context.globalAlpha = camera.isBlockedBy(point, radius) ? 0.35 : 1;
  for (const [a, b, c] of faces) {
    const normal = normalise(
      cross(subtract(positions[b], positions[a]), subtract(positions[c], positions[a])),
    );
    const [p, q, r] = [points[a], points[b], points[c]];
    if (!p || !q || !r || dot(normal, subtract(positions[a], camera.eye)) >= 0) continue;
    const fill = colours[Math.round((SHADES - 1) * ((1 + dot(normal, SUN)) / 2) ** 2)];
    const stroke = context.globalAlpha === 1 ? fill : undefined; // the outline hides the seams
    polygon(context, [p, q, r], { fill, stroke, width: 0.6 });
  }
  context.globalAlpha = 1;
}

/** @returns {Mesh} */
function icosahedron() {
  const golden = (1 + Math.sqrt(5)) / 2;
  const corners = [-1, 1].flatMap((a) =>
    [-golden, golden].flatMap((b) => [
      { x: 0, y: a, z: b },
      { x: a, y: b, z: 0 },
      { x: b, y: 0, z: a },
    ]),
  );
  const indices = [...corners.keys()];
  const neighbours = (/** @type {number} */ a) =>
    indices.filter((b) => Math.abs(distance(corners[a], corners[b]) - 2) < 1e-9);
  const faces = indices
    .flatMap((a) =>
      neighbours(a).flatMap((b) =>
        neighbours(b)
          .filter((c) => neighbours(a).includes(c))
          .map((c) => [a, b, c]),
      ),
    )
    .filter(([a, b, c]) => a < b && a < c && dot(cross(corners[a], corners[b]), corners[c]) > 0);
  return { corners: corners.map(normalise), faces };
}

/** @returns {Mesh} The mesh with each face split into four. */
function subdivided(/** @type {Mesh} */ mesh) {
  const corners = [...mesh.corners];
  const middle = (/** @type {number} */ a, /** @type {number} */ b) => {
    const position = normalise(addScaled(corners[a], corners[b]));
    const found = corners.findIndex((corner) => distance(corner, position) < 1e-9);
    return found < 0 ? corners.push(position) - 1 : found;
  };
  const faces = mesh.faces.flatMap(([a, b, c]) => {
    const [ab, bc, ca] = [middle(a, b), middle(b, c), middle(c, a)];
    return [
      [a, ab, ca],
      [b, bc, ab],
      [c, ca, bc],
      [ab, bc, ca],
    ];
  });
  return { corners, faces };
}

/** Upgrade points, drawn as diamonds, and shield generators, drawn as crosses. @returns {Solid[]} */
export function landmarkSolids(/** @type {DrawState} */ state) {
  const { replay, camera } = state;
  /** @param {string} name @param {typeof drawUpgradePoint} draw */
  const solidsOf = (name, draw) => {
    const { columns, length } = replay.sheet(name);
    return Array.from({ length }, (_, row) => {
      const position = positionAt(columns, row);
      const point = camera.toScreenIfVisible(position, replay.header.facts.aura);
      // A landmark is sorted as if it were further off, so that it never hides a ship that is at it.
      return point
        ? [{ depth: point.depth + replay.header.facts.aura, draw: () => draw(state, row, position, point) }]
        : [];
    }).flat();
  };
  return [...solidsOf("points", drawUpgradePoint), ...solidsOf("generators", drawGenerator)];
}

function sizeAt(/** @type {Projected} */ point) {
  return Math.max(ICON_SIZE.least, Math.min(ICON_SIZE.metres * point.scale, ICON_SIZE.most));
}

/** @type {LegendEntry[]} */
export const LANDMARK_LEGEND = [
  { text: "Upgrade point", draw: (context, centre) => drawPointIcon(context, centre, 6, UNOWNED, false) },
  { text: "Shield generator", draw: (context, centre) => drawGeneratorIcon(context, centre, 6) },
];

/** @param {DrawState} state @param {number} index @param {Vector} position @param {Projected} point */
function drawUpgradePoint({ context, camera, replay, playhead }, index, position, point) {
  const { aura, capture_ticks: needed } = replay.header.facts;
  const claims = replay.sheet("claims");
  const row = claims.rowRange(Math.floor(playhead))[0] + index;
  const [owner, claimant, claim] = ["owner", "claimant", "claim"].map((name) => claims.columns[name][row]);
  const colour = owner < 0 ? UNOWNED : teamColour(owner);
  line(context, camera.projectCircle(position, aura), {
    stroke: withAlpha(colour, owner < 0 ? 0.22 : 0.5),
    fill: owner < 0 ? undefined : withAlpha(colour, 0.07),
  });
  if (claim > 0)
    line(context, camera.projectCircle(position, aura, 32, claim / needed), {
      stroke: teamColour(claimant),
      width: 3,
    });
  drawPointIcon(context, point, sizeAt(point), colour, owner >= 0);
}

/** @param {DrawState} state @param {number} _ @param {Vector} position @param {Projected} point */
function drawGenerator({ context, camera, replay }, _, position, point) {
  line(context, camera.projectCircle(position, replay.header.facts.aura), {
    stroke: withAlpha(GENERATOR, 0.35),
    dash: [3, 5],
  });
  drawGeneratorIcon(context, point, sizeAt(point));
}

/**
 * @param {Context} context @param {Point} centre
 * @param {number} size @param {string} colour @param {boolean} isSolid
 */
function drawPointIcon(context, { x, y }, size, colour, isSolid) {
  for (const side of [-1, 1]) {
    const fill = mix(colour, SPACE_COLOUR, (isSolid ? 0.2 : 0.72) + 0.18 * side);
    polygon(
      context,
      [
        { x, y: y - size },
        { x: x + 0.62 * side * size, y },
        { x, y: y + size },
      ],
      { fill, stroke: colour },
    );
  }
}

/** @param {Context} context @param {Point} centre @param {number} size */
function drawGeneratorIcon(context, { x, y }, size) {
  const arm = 0.5 * size;
  disc(context, { x, y }, size, { fill: mix(GENERATOR, SPACE_COLOUR, 0.78), stroke: GENERATOR });
  line(context, [{ x: x - arm, y }, { x: x + arm, y }, null, { x, y: y - arm }, { x, y: y + arm }], {
    stroke: GENERATOR,
    width: Math.max(size / 4, 1.25),
  });
}
