// The layers that show what the analysis makes of the level.

/** @import { Sheet } from "../../../replay/web/film.js" */
/** @import { Setting } from "./viewer.js" */
import { channels, faded, INK, mix, MUTED, NIGHT } from "../../../replay/web/palette.js";
import { caption, line } from "../../../replay/web/strokes.js";
import { figure, percent } from "../../../replay/web/words.js";

const RAMP = ["#121829", "#282255", "#472f7e", "#6f419a", "#a267b4"]; // it only grows lighter, and is no team's colour
const [SKELETON, CHOKEPOINT] = ["#7fd8be", "#f0e442"];
const LEGEND = { left: 16, bottom: 16, width: 260, height: 54 };

/** @type {Record<string, { title: string, tell(value: number, diameter: number): string }>} In the units of the senses. */
const SCALES = {
  width: { title: "Width, in bot diameters", tell: (value, diameter) => figure(value / diameter) },
  curvature: { title: "Curvature, per bot diameter", tell: (value, diameter) => figure(value * diameter) },
  exposure: { title: "Share of the floor that sees it", tell: percent },
};

/** @type {WeakMap<Sheet, HTMLCanvasElement>} */
const pictures = new WeakMap();

export function drawTerrain(/** @type {Setting} */ setting, /** @type {Record<string, boolean>} */ layers) {
  const shade = Object.keys(SCALES).find((name) => layers[name]);
  if (shade) drawRaster(setting, shade);
  if (layers.skeleton) drawSegments(setting, "skeleton", { stroke: faded(SKELETON, 0.8), width: 1.25 });
  if (layers.chokepoints)
    drawSegments(setting, "chokepoints", { stroke: CHOKEPOINT, width: 2.5, dash: [1, 5] });
}

export function drawLegend(
  /** @type {Setting} */ { context, height, film },
  /** @type {Record<string, boolean>} */ layers,
) {
  const shade = Object.keys(SCALES).find((name) => layers[name]);
  if (!shade) return;
  const [{ title, tell }, { rasters, diameter }] = [SCALES[shade], film.header.facts];
  const [left, right, top] = [
    LEGEND.left + 12,
    LEGEND.left + LEGEND.width - 12,
    height - LEGEND.bottom - LEGEND.height,
  ];
  context.beginPath();
  context.roundRect(LEGEND.left, top, LEGEND.width, LEGEND.height, 8);
  context.fillStyle = faded(NIGHT, 0.88);
  context.fill();
  const ramp = context.createLinearGradient(left, 0, right, 0);
  RAMP.forEach((colour, index) => ramp.addColorStop(index / (RAMP.length - 1), colour));
  context.fillStyle = ramp;
  context.fillRect(left, top + 24, right - left, 8);
  caption(context, { x: left, y: top + 13 }, title, INK, "left");
  caption(context, { x: left, y: top + 43 }, "0", MUTED, "left");
  caption(
    context,
    { x: right, y: top + 43 },
    `${tell(rasters[shade].most, diameter)} or more`,
    MUTED,
    "right",
  );
}

/** @param {Setting} setting @param {string} name @param {import("../../../replay/web/strokes.js").Style} style */
function drawSegments({ context, film, table }, name, style) {
  const {
    columns: { x0, y0, x1, y1 },
    length,
  } = film.sheet(name);
  const ends = Array.from({ length }, (_, row) => [
    table.project(x0[row], y0[row]),
    table.project(x1[row], y1[row]),
    null,
  ]);
  line(context, ends.flat(), style);
}

function drawRaster(/** @type {Setting} */ { context, film, table }, /** @type {string} */ name) {
  const { left, top, cell, columns, most } = film.header.facts.rasters[name];
  const [corner, across, down] = [
    table.project(left, top),
    table.project(left + cell, top),
    table.project(left, top + cell),
  ];
  const sheet = film.sheet(name);
  const picture = pictures.get(sheet) ?? paintRaster(sheet, columns, most);
  pictures.set(sheet, picture);
  context.save();
  context.globalCompositeOperation = "source-atop"; // only where there is floor
  context.transform(
    across.x - corner.x,
    across.y - corner.y,
    down.x - corner.x,
    down.y - corner.y,
    corner.x,
    corner.y,
  );
  context.drawImage(picture, 0, 0);
  context.restore();
}

function paintRaster(
  /** @type {Sheet} */ { columns: { value }, length },
  /** @type {number} */ width,
  /** @type {number} */ most,
) {
  const shades = Array.from({ length: 256 }, (_, shade) => {
    const along = (shade / 256) * (RAMP.length - 1);
    return [...channels(mix(RAMP[Math.floor(along)], RAMP[Math.floor(along) + 1], along % 1)), 255];
  });
  const image = new ImageData(width, length / width);
  for (let row = 0; row < length; row++)
    image.data.set(shades[Math.min(Math.round((255 * value[row]) / (most || 1)), 255)], 4 * row);
  const canvas = Object.assign(document.createElement("canvas"), { width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
