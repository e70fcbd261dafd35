/** A measure of the terrain as a picture, on a scale that rises in lightness and so suits any colour vision. */

import { make } from "../dom.js";

const RAMP = [
  [44, 36, 110],
  [36, 92, 160],
  [38, 138, 146],
  [92, 178, 132],
  [206, 216, 116],
];
const TOP_SHARE = 0.98; // of the floor lies below the top of the scale, so that a few peaks do not flatten it
const SHARES = ["exposure", "traffic"];

/**
 * @param {string} measure
 * @param {number} value
 */
export function spell(measure, value) {
  const style = SHARES.includes(measure) ? "percent" : "decimal";
  return value.toLocaleString("en", { style, maximumSignificantDigits: 3 });
}

/**
 * Colour runs on a little under the walls, which are drawn exactly, and so leaves no ragged edge.
 * @param {import("../types.js").Shading} shading
 */
export function paintShading({ step, columns, values }) {
  const known = Float64Array.from(values.filter((value) => value !== null)).sort();
  const [least, most] = [known[0] ?? 0, known[Math.floor(TOP_SHARE * known.length)] ?? 0];
  const beside = [0, -1, 1, -columns, columns, -columns - 1, -columns + 1, columns - 1, columns + 1];
  const image = make("canvas", { width: columns, height: values.length / columns });
  paint(image, (index) => {
    const value = beside.map((offset) => values[index + offset]).find((near) => typeof near === "number");
    return value === undefined ? null : (value - least) / (most - least || 1);
  });
  return { image, step, least, most };
}

/** @param {HTMLCanvasElement} canvas */
export function paintRamp(canvas) {
  paint(canvas, (index) => index / (canvas.width - 1));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(pixel: number) => number | null} shareAt
 */
function paint(canvas, shareAt) {
  const pixels = new ImageData(canvas.width, canvas.height);
  for (let index = 0; index < canvas.width * canvas.height; index++) {
    const share = shareAt(index);
    if (share === null) continue;
    const place = Math.min(share, 0.9999) * (RAMP.length - 1);
    const [low, high] = RAMP.slice(Math.floor(place));
    pixels.data.set(
      [...low.map((channel, at) => channel + (high[at] - channel) * (place % 1)), 255],
      4 * index,
    );
  }
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
}
