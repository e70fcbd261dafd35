// Upgrade points, which are diamonds in their owners' colours, and shield generators, which are crosses.

/** @import { Projected } from "./camera.js" */
/** @import { Vector } from "./vectors.js" */
/** @import { Setting, Solid } from "./viewer.js" */
import { faded, mix, teamColour } from "../../../replay/web/palette.js";
import { caption, disc, line, polygon } from "../../../replay/web/strokes.js";
import { SPACE } from "./sky.js";
import { placeAt } from "./vectors.js";

const [FREE, GENERATOR] = ["#8391a7", "#7fe0c3"];
const SIZE = { metres: 26, least: 4, most: 20 }; // the limits are in pixels: it is a sign, and nothing solid

/** @returns {Solid[]} */
export function landmarkSolids(/** @type {Setting} */ setting) {
  const { film, camera } = setting;
  /** @param {string} name @param {typeof drawPoint} draw */
  const solidsOf = (name, draw) => {
    const { columns, length } = film.sheet(name);
    return Array.from({ length }, (_, row) => {
      const place = placeAt(columns, row);
      const point = camera.see(place, film.header.facts.aura);
      // It is sorted as if further off, so that it never hides a ship that is at it.
      return point
        ? [{ depth: point.depth + film.header.facts.aura, draw: () => draw(setting, row, place, point) }]
        : [];
    }).flat();
  };
  return [...solidsOf("points", drawPoint), ...solidsOf("generators", drawGenerator)];
}

function sizeAt(/** @type {Projected} */ point) {
  return Math.max(SIZE.least, Math.min(SIZE.metres * point.scale, SIZE.most));
}

export function drawKey(/** @type {Setting} */ { context, height }) {
  const y = height - 18;
  diamond(context, { x: 22, y }, 6, FREE, false);
  caption(context, { x: 34, y }, "Upgrade point, in its owner's colour", FREE, "left");
  emblem(context, { x: 280, y }, 6);
  caption(context, { x: 294, y }, "Shield generator", FREE, "left");
}

/** @param {Setting} setting @param {number} index @param {Vector} place @param {Projected} point */
function drawPoint({ context, camera, film, position }, index, place, point) {
  const [{ aura, capture_ticks: needed }, claims] = [film.header.facts, film.sheet("claims")];
  const row = claims.span(Math.floor(position))[0] + index;
  const [owner, claimant, claim] = ["owner", "claimant", "claim"].map((name) => claims.columns[name][row]);
  const colour = owner < 0 ? FREE : teamColour(owner);
  line(context, camera.ring(place, aura), {
    stroke: faded(colour, owner < 0 ? 0.22 : 0.5),
    fill: owner < 0 ? undefined : faded(colour, 0.07),
  });
  if (claim > 0)
    line(context, camera.ring(place, aura, 32, claim / needed), { stroke: teamColour(claimant), width: 3 });
  diamond(context, point, sizeAt(point), colour, owner >= 0);
}

/** @param {Setting} setting @param {number} _ @param {Vector} place @param {Projected} point */
function drawGenerator({ context, camera, film }, _, place, point) {
  line(context, camera.ring(place, film.header.facts.aura), { stroke: faded(GENERATOR, 0.35), dash: [3, 5] });
  emblem(context, point, sizeAt(point));
}

/**
 * @param {CanvasRenderingContext2D} context @param {{ x: number, y: number }} centre
 * @param {number} size @param {string} colour @param {boolean} isSolid
 */
function diamond(context, { x, y }, size, colour, isSolid) {
  for (const side of [-1, 1]) {
    const fill = mix(colour, SPACE, (isSolid ? 0.2 : 0.72) + 0.18 * side);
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

/** @param {CanvasRenderingContext2D} context @param {{ x: number, y: number }} centre @param {number} size */
function emblem(context, { x, y }, size) {
  const arm = 0.5 * size;
  disc(context, { x, y }, size, { fill: mix(GENERATOR, SPACE, 0.78), stroke: GENERATOR });
  line(context, [{ x: x - arm, y }, { x: x + arm, y }, null, { x, y: y - arm }, { x, y: y + arm }], {
    stroke: GENERATOR,
    width: Math.max(size / 4, 1.25),
  });
}
