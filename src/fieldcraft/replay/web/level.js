// Drawing a level: its floor, and the walls that stand round it.

/** @import { Film, Sheet } from "./film.js" */
/** @import { Shot } from "./scene.js" */
/** @import { Tabletop } from "./tabletop.js" */
import { freshContext } from "./dom.js";
import { faded, mix } from "./palette.js";

export const FLOOR = "#171f2b";
const [ROUGH, WALL, RIM, SHADED, LIT] = ["#7d8f5a", "#39465b", "#5f7190", "#1d2532", "#2f3a4d"];
const SHADES = 6;

/** The floor's bounds, and a border of wall. */
export function slabOf(/** @type {Film} */ film) {
  /** @type {number[]} */
  const [left, top, right, bottom] = film.header.facts.level.bounds;
  const border = Math.max(right - left, bottom - top) / 80;
  return [left - border, top - border, right + border, bottom + border];
}

/** @param {CanvasRenderingContext2D} context @param {Film} film @param {Tabletop} table */
export function drawFloor(context, film, table) {
  context.fillStyle = FLOOR;
  context.fill(outline(film.sheet("floor"), table, 0));
  const rough = outline(film.sheet("rough"), table, 0);
  Object.assign(context, { fillStyle: faded(ROUGH, 0.16), strokeStyle: ROUGH, lineWidth: 1 });
  context.fill(rough);
  context.setLineDash([2, 4]);
  context.stroke(rough);
  context.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} context @param {Film} film @param {Tabletop} table @param {number} height */
export function drawWalls(context, film, table, height) {
  const [left, top, right, bottom] = table.bounds;
  const border = {
    columns: {
      ring: [0, 0, 0, 0, 0],
      x: [left, left, right, right, left],
      y: [top, bottom, bottom, top, top],
    },
    length: 5,
  };
  const rings = [film.sheet("floor"), border];
  if (table.isTilted) drawFaces(context, rings, table, height);
  const tops = new Path2D();
  for (const ring of rings) tops.addPath(outline(ring, table, height));
  Object.assign(context, { fillStyle: WALL, strokeStyle: RIM, lineWidth: 1 });
  context.fill(tops, "evenodd");
  context.stroke(tops);
}

/** @typedef {Pick<Sheet, "columns" | "length">} Rings */

function outline(
  /** @type {Rings} */ { columns: { ring, x, y }, length },
  /** @type {Tabletop} */ table,
  /** @type {number} */ height,
) {
  const path = new Path2D();
  for (let row = 0; row < length; row++) {
    const point = table.project(x[row], y[row], height);
    if (ring[row] === ring[row - 1]) path.lineTo(point.x, point.y);
    else path.moveTo(point.x, point.y);
  }
  return path;
}

/**
 * Those that face the camera. The tops are drawn afterwards, and hide whatever is behind.
 * @param {CanvasRenderingContext2D} context @param {Rings[]} rings @param {Tabletop} table @param {number} height
 */
function drawFaces(context, rings, table, height) {
  const [faces, rise] = [Array.from({ length: SHADES }, () => new Path2D()), height * table.rise];
  for (const {
    columns: { ring, x, y },
    length,
  } of rings) {
    for (let row = 1; row < length; row++) {
      const [from, to] = [table.project(x[row - 1], y[row - 1]), table.project(x[row], y[row])];
      if (ring[row] !== ring[row - 1] || (to.x - from.x) * table.flip <= 0) continue;
      const slope = Math.atan((to.y - from.y) / (to.x - from.x)) / Math.PI + 0.5;
      const face = faces[Math.min(Math.floor(slope * SHADES), SHADES - 1)];
      face.moveTo(from.x, from.y);
      face.lineTo(to.x, to.y);
      face.lineTo(to.x, to.y - rise);
      face.lineTo(from.x, from.y - rise);
    }
  }
  faces.forEach((face, shade) => {
    context.fillStyle = mix(LIT, SHADED, shade / (SHADES - 1));
    context.fill(face);
  });
}

/** A picture that is painted again only when its key changes. */
export class Backdrop {
  #canvas = document.createElement("canvas");
  #key = "";

  /** @param {Shot} shot @param {string} key @param {(context: CanvasRenderingContext2D) => void} paint */
  show({ context, width, height }, key, paint) {
    if (this.#key !== key + devicePixelRatio) paint(freshContext(this.#canvas, width, height).context);
    this.#key = key + devicePixelRatio;
    context.drawImage(this.#canvas, 0, 0, width, height);
  }
}
