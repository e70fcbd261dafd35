// Setting up a 2D canvas, and drawing simple shapes on it in CSS pixels.

import { BACKGROUND, TEXT, withAlpha } from "./colours.js";

/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ fill?: string | CanvasGradient, stroke?: string | CanvasGradient, width?: number, dash?: number[] }} Style */

export const CAPTION_FONT = "600 11px system-ui, sans-serif";

/** Size a canvas to its box and to the screen's pixels, and clear it. The context draws in CSS pixels. */
export function prepareCanvas(
  /** @type {HTMLCanvasElement} */ canvas,
  width = canvas.clientWidth,
  height = canvas.clientHeight,
) {
  const [columns, rows] = [width, height].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
  if (canvas.width !== columns || canvas.height !== rows)
    Object.assign(canvas, { width: columns, height: rows });
  const context = /** @type {Context} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = context.lineCap = "round";
  return { context, width, height };
}

/** Where a mouse event happened, in CSS pixels from a canvas's corner. */
export function pointerIn(
  /** @type {Element} */ canvas,
  /** @type {{ clientX: number, clientY: number }} */ event,
) {
  const { left, top } = canvas.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** Fill and stroke the context's current path. */
export function paint(
  /** @type {Context} */ context,
  /** @type {Style} */ { fill, stroke, width = 1, dash },
) {
  if (fill) {
    context.fillStyle = fill;
    context.fill();
  }
  if (!stroke) return;
  context.strokeStyle = stroke;
  context.lineWidth = width;
  if (dash) context.setLineDash(dash);
  context.stroke();
  if (dash) context.setLineDash([]);
}

/** Draw a polyline. A null point leaves a gap. */
export function line(
  /** @type {Context} */ context,
  /** @type {(Point | null)[]} */ points,
  /** @type {Style} */ style,
) {
  context.beginPath();
  points.forEach(
    (point, index) =>
      point && (points[index - 1] ? context.lineTo(point.x, point.y) : context.moveTo(point.x, point.y)),
  );
  paint(context, style);
}

export function polygon(
  /** @type {Context} */ context,
  /** @type {Point[]} */ points,
  /** @type {Style} */ style,
) {
  context.beginPath();
  for (const { x, y } of points) context.lineTo(x, y);
  context.closePath();
  paint(context, style);
}

/** @param {Context} context @param {Point} centre @param {number} radius @param {Style} style */
export function disc(context, { x, y }, radius, style, foreshortening = 1) {
  context.beginPath();
  context.ellipse(x, y, radius, radius * foreshortening, 0, 0, 2 * Math.PI);
  paint(context, style);
}

/** @param {Context} context @param {Point} centre @param {number} reach @param {Style} style */
export function cross(context, { x, y }, reach, style) {
  const corner = (/** @type {number} */ dx, /** @type {number} */ dy) => ({
    x: x + dx * reach,
    y: y + dy * reach,
  });
  line(context, [corner(-1, -1), corner(1, 1), null, corner(1, -1), corner(-1, 1)], style);
}

/** @param {Context} context @param {Point} centre @param {number} share @param {string} colour */
export function healthBar(context, { x, y }, share, colour, width = 18) {
  context.fillStyle = withAlpha(BACKGROUND, 0.85);
  context.fillRect(x - width / 2 - 1, y - 2.5, width + 2, 5);
  context.fillStyle = withAlpha(colour, 0.25);
  context.fillRect(x - width / 2, y - 1.5, width, 3);
  context.fillStyle = colour;
  context.fillRect(x - width / 2, y - 1.5, width * Math.max(0, Math.min(share, 1)), 3);
}

/** Draw text with a dark outline, so that it can be read on any background. */
export function caption(
  /** @type {Context} */ context,
  /** @type {Point} */ { x, y },
  /** @type {string} */ text,
  colour = TEXT,
  align = "center",
) {
  Object.assign(context, {
    font: CAPTION_FONT,
    textAlign: align,
    textBaseline: "middle",
  });
  Object.assign(context, { strokeStyle: withAlpha(BACKGROUND, 0.85), lineWidth: 3, fillStyle: colour });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}
