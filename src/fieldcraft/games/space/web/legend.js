// The legend along the bottom of the picture.

/** @import { Context, Point } from "../../../web/canvas.js" */
/** @import { DrawState } from "./camera.js" */
import { caption, CAPTION_FONT } from "../../../web/canvas.js";
import { MUTED } from "../../../web/colours.js";

/** @typedef {{ text: string, draw(context: Context, centre: Point): void }} LegendEntry */

// These are in pixels.
const MARGIN = 12;
const ICON_WIDTH = 20;
const GAP = 14;
const ROW_HEIGHT = 19;

/** Draw the entries from left to right, in as many rows as the picture's width calls for. */
export function drawLegend(
  /** @type {DrawState} */ { context, width, height },
  /** @type {LegendEntry[]} */ entries,
) {
  context.font = CAPTION_FONT;
  let [right, row] = [MARGIN, 0];
  const placed = entries.map((entry) => {
    const size = ICON_WIDTH + context.measureText(entry.text).width;
    if (right > MARGIN && right + size > width - MARGIN) [right, row] = [MARGIN, row + 1];
    const left = right;
    right += size + GAP;
    return { ...entry, left, ownRow: row };
  });
  for (const { text, draw, left, ownRow } of placed) {
    const y = height - (row - ownRow + 0.8) * ROW_HEIGHT;
    draw(context, { x: left + 7, y });
    caption(context, { x: left + ICON_WIDTH, y }, text, MUTED, "left");
  }
}
