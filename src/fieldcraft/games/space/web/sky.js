// What is behind everything: stars, the planet, and a chart of the belt's plane.

/** @import { Setting } from "./viewer.js" */
import { faded } from "../../../replay/web/palette.js";
import { disc, line } from "../../../replay/web/strokes.js";
import { along, direction, dot, scatter } from "./vectors.js";

export const SPACE = "#080c14";
export const SUN = direction(-2.6, 0.75);

const FAR = 1e7; // metres
const PLANET = { way: direction(0.72, -0.17), size: 0.06 }; // its radius, as a share of its distance
const STARS = Array.from({ length: 2000 }, (_, star) => ({
  way: direction(2 * Math.PI * scatter(3 * star + 1), Math.asin(2 * scatter(3 * star + 2) - 1)),
  glow: scatter(3 * star + 3) ** 3,
}));
const CHART = { rings: 6, spokes: 12, colour: "#5f86b8" };

export function drawSky(/** @type {Setting} */ { context, width, height, camera }) {
  context.fillStyle = SPACE;
  context.fillRect(0, 0, width, height);
  context.fillStyle = "#d5e2ff";
  for (const { way, glow } of STARS) {
    const point = camera.see(along(camera.eye, way, FAR), 0);
    context.globalAlpha = 0.25 + 0.6 * glow;
    if (point) context.fillRect(point.x, point.y, 1 + glow, 1 + glow);
  }
  context.globalAlpha = 1;

  const centre =
    dot(PLANET.way, camera.forward) > 0.5 &&
    camera.see(along(camera.eye, PLANET.way, FAR), PLANET.size * FAR);
  if (!centre) return;
  const radius = PLANET.size * camera.focal;
  const [x, y] = [
    centre.x + 0.7 * radius * dot(SUN, camera.right),
    centre.y - 0.7 * radius * dot(SUN, camera.up),
  ];
  const daylight = context.createRadialGradient(x, y, 0, x, y, 1.55 * radius);
  ["#41598a", "#22304f", "#0a0f1a"].forEach((colour, index) => daylight.addColorStop(index / 2, colour));
  disc(context, centre, radius, { fill: daylight, stroke: faded("#41598a", 0.25) });
}

export function drawChart(/** @type {Setting} */ { context, camera, film }) {
  const [{ radius }, middle] = [film.header.facts, { x: 0, y: 0, z: 0 }];
  for (let ring = 1; ring <= CHART.rings; ring++) {
    const stroke = faded(CHART.colour, ring === CHART.rings ? 0.4 : 0.16);
    line(context, camera.ring(middle, (radius * ring) / CHART.rings, 96), { stroke });
  }
  for (let spoke = 0; spoke < CHART.spokes; spoke++) {
    const way = direction((2 * Math.PI * spoke) / CHART.spokes, 0);
    const ends = [along(middle, way, radius / CHART.rings), along(middle, way, radius)];
    line(context, camera.trace(ends), { stroke: faded(CHART.colour, 0.1) });
  }
}
