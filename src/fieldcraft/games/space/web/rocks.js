// Asteroids. The game takes them for balls, so their dents are shallow.

/** @import { Projected } from "./camera.js" */
/** @import { Vector } from "./vectors.js" */
/** @import { Setting, Solid } from "./viewer.js" */
import { mix } from "../../../replay/web/palette.js";
import { disc, polygon } from "../../../replay/web/strokes.js";
import { SPACE, SUN } from "./sky.js";
import { along, cross, direction, dot, gap, placeAt, scatter, unit, UP } from "./vectors.js";

const [DARK, LIGHT] = ["#131822", "#7b8190"];
const [SHADES, HAZES] = [16, 8];
const COLOURS = Array.from({ length: HAZES }, (_, haze) =>
  Array.from({ length: SHADES }, (_, shade) =>
    mix(mix(DARK, LIGHT, shade / (SHADES - 1)), SPACE, (0.75 * haze) / HAZES),
  ),
);
const DENT = 0.16; // of the radius
const [FACETED, FINE] = [5, 16]; // pixels of radius from which each mesh is used

/** @typedef {{ corners: Vector[], faces: number[][] }} Mesh */
const COARSE = icosahedron();
const MESHES = [COARSE, subdivided(COARSE)];

/** @returns {Solid[]} */
export function rockSolids(/** @type {Setting} */ setting) {
  const { columns, length } = setting.film.sheet("rocks");
  const solids = [];
  for (let rock = 0; rock < length; rock++) {
    const [place, radius] = [placeAt(columns, rock), columns.radius[rock]];
    const point = setting.camera.see(place, radius);
    if (point && radius * point.scale > 0.4)
      solids.push({ depth: point.depth, draw: () => drawRock(setting, rock, place, radius, point) });
  }
  return solids;
}

/**
 * @param {Setting} setting @param {number} rock
 * @param {Vector} place @param {number} radius @param {Projected} point
 */
function drawRock({ context, camera }, rock, place, radius, point) {
  const colours = COLOURS[Math.min(Math.floor((2.5 * point.depth) / camera.range), HAZES - 1)];
  if (radius * point.scale < FACETED)
    return disc(context, point, radius * point.scale, { fill: colours[SHADES / 2] });

  const { corners, faces } = MESHES[radius * point.scale < FINE ? 0 : 1];
  const east = direction(7 * scatter(2 * rock + 1), scatter(2 * rock + 2));
  const north = unit(cross(UP, east));
  const roof = cross(east, north);
  const places = corners.map(({ x, y, z }, corner) => {
    const reach = radius * (1 + DENT * (0.6 - scatter(64 * rock + corner) * 1.3));
    return along(along(along(place, east, x * reach), north, y * reach), roof, z * reach);
  });
  const points = places.map((corner) => camera.toScreen(corner));
  context.globalAlpha = camera.isBlockedBy(point, radius) ? 0.35 : 1;
  for (const [a, b, c] of faces) {
    const normal = unit(cross(along(places[b], places[a], -1), along(places[c], places[a], -1)));
    const [p, q, r] = [points[a], points[b], points[c]];
    if (!p || !q || !r || dot(normal, along(places[a], camera.eye, -1)) >= 0) continue;
    const fill = colours[Math.round((SHADES - 1) * ((1 + dot(normal, SUN)) / 2) ** 2)];
    const stroke = context.globalAlpha === 1 ? fill : undefined; // it hides the seams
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
    indices.filter((b) => Math.abs(gap(corners[a], corners[b]) - 2) < 1e-9);
  const faces = indices
    .flatMap((a) =>
      neighbours(a).flatMap((b) =>
        neighbours(b)
          .filter((c) => neighbours(a).includes(c))
          .map((c) => [a, b, c]),
      ),
    )
    .filter(([a, b, c]) => a < b && a < c && dot(cross(corners[a], corners[b]), corners[c]) > 0);
  return { corners: corners.map(unit), faces };
}

/** @returns {Mesh} With four faces for each. */
function subdivided(/** @type {Mesh} */ mesh) {
  const corners = [...mesh.corners];
  const middle = (/** @type {number} */ a, /** @type {number} */ b) => {
    const place = unit(along(corners[a], corners[b]));
    const found = corners.findIndex((corner) => gap(corner, place) < 1e-9);
    return found < 0 ? corners.push(place) - 1 : found;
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
