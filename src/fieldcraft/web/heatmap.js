// Heat maps: a grid of values, painted with a colour ramp and laid on the floor.

/** @import { Camera2D } from "./camera.js" */
/** @import { Context } from "./canvas.js" */
import { channels, mix } from "./colours.js";

/** @typedef {{ image: HTMLCanvasElement, left: number, top: number, cell: number }} HeatMap */

const SHADES = 256;

/**
 * Colour every pixel of a canvas, and return the canvas.
 * @param {HTMLCanvasElement} canvas @param {string[]} ramp Colours from low to high.
 * @param {(pixel: number) => number | null} shareAt From 0 to 1 along the ramp, or null for transparent.
 */
export function paintHeatMap(canvas, ramp, shareAt) {
  const shades = Array.from({ length: SHADES }, (_, shade) => {
    const along = (shade / SHADES) * (ramp.length - 1);
    return [...channels(mix(ramp[Math.floor(along)], ramp[Math.floor(along) + 1], along % 1)), 255];
  });
  const pixels = new ImageData(canvas.width, canvas.height);
  for (let pixel = 0; pixel < canvas.width * canvas.height; pixel++) {
    const share = shareAt(pixel);
    if (share !== null) pixels.data.set(shades[Math.round((SHADES - 1) * Math.min(share, 1))], 4 * pixel);
  }
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return canvas;
}

/** Draw each pixel as one cell. @param {Context} context @param {Camera2D} camera @param {HeatMap} heatMap */
export function drawHeatMap(context, camera, { image, left, top, cell }) {
  const { a, b, c, d } = camera.matrix;
  const corner = camera.project(left, top);
  context.save();
  context.transform(a * cell, b * cell, c * cell, d * cell, corner.x, corner.y);
  context.drawImage(image, 0, 0);
  context.restore();
}
