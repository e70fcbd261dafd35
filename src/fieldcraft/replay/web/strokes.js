// Small figures that every viewer draws, in the screen's pixels.

/** @import { Point } from "./scene.js" */
import { faded, INK, NIGHT } from "./palette.js";

/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {{ fill?: string | CanvasGradient, stroke?: string | CanvasGradient, width?: number, dash?: number[] }} Style */

/** Fill and stroke the context's path. */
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

/** A missing point breaks the line. */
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
export function disc(context, { x, y }, radius, style, squash = 1) {
  context.beginPath();
  context.ellipse(x, y, radius, radius * squash, 0, 0, 2 * Math.PI);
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
  context.fillStyle = faded(NIGHT, 0.85);
  context.fillRect(x - width / 2 - 1, y - 2.5, width + 2, 5);
  context.fillStyle = faded(colour, 0.25);
  context.fillRect(x - width / 2, y - 1.5, width, 3);
  context.fillStyle = colour;
  context.fillRect(x - width / 2, y - 1.5, width * Math.max(0, Math.min(share, 1)), 3);
}

/** Text with a dark edge, which can be read on anything. */
export function caption(
  /** @type {Context} */ context,
  /** @type {Point} */ { x, y },
  /** @type {string} */ text,
  colour = INK,
  align = "center",
) {
  Object.assign(context, {
    font: "600 11px system-ui, sans-serif",
    textAlign: align,
    textBaseline: "middle",
  });
  Object.assign(context, { strokeStyle: faded(NIGHT, 0.85), lineWidth: 3, fillStyle: colour });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}
