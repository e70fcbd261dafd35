// Marking the selected bot's targets and the places in its variables, over any game's scene.

/** @import { Context, Point } from "../../web/canvas.js" */
/** @import { Place } from "./places.js" */
/** @import { Playback } from "./playback.js" */
import { caption, disc, line, polygon } from "../../web/canvas.js";
import { withAlpha } from "../../web/colours.js";
import { PLACES_LAYER, placesOf } from "./places.js";

const TARGET_COLOUR = "#f0e442";
const VARIABLE_COLOUR = "#7fd8be";
const RADIUS = 11; // pixels
const LINE_HEIGHT = 13; // pixels
const DIRECTIONS = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
];

/** Draw a crosshair on each target, with a line from the bot, and a diamond on each variable's place. */
export function drawPlaces(/** @type {Context} */ context, /** @type {Playback} */ playback) {
  const { replay, viewState, playhead, scene } = playback;
  const { camera } = scene;
  if (viewState.selected === null || !viewState.layers[PLACES_LAYER.id]) return;
  /** @type {Point[]} */
  const marked = [];
  for (const place of placesOf(replay, viewState.selected, playhead)) {
    if (!place.position) continue;
    if (place.isTarget) {
      const ends = [replay.positionOf(viewState.selected, playhead), place.position];
      const points = camera.projectLine?.(ends) ?? ends.map((end) => camera.toScreen(end));
      const [from, to] = points.filter((end) => end !== null);
      if (to) drawLineBetween(context, from, to);
    }
    const point = camera.toScreen(place.position);
    if (!point) continue;
    const sharing = marked.filter(({ x, y }) => Math.hypot(x - point.x, y - point.y) < RADIUS).length;
    marked.push(point);
    const colour = place.isTarget ? TARGET_COLOUR : VARIABLE_COLOUR;
    (place.isTarget ? drawCrosshair : drawDiamond)(context, point, colour);
    const isOnRight = point.x > 0.7 * context.canvas.clientWidth;
    const at = { x: point.x + (isOnRight ? -2 : 2) * RADIUS, y: point.y + sharing * LINE_HEIGHT };
    caption(context, at, labelOf(place), colour, isOnRight ? "right" : "left");
  }
}

function labelOf(/** @type {Place} */ { name, bot }) {
  return bot === null ? name : `${name} #${bot}`;
}

/** A dotted line that stops short of both ends, so that it hides neither the bot nor its target.
 * @param {Context} context @param {Point} from @param {Point} to */
function drawLineBetween(context, from, to) {
  const margin = RADIUS / Math.hypot(to.x - from.x, to.y - from.y);
  const ends = [margin, 1 - margin].map((share) => ({
    x: from.x + share * (to.x - from.x),
    y: from.y + share * (to.y - from.y),
  }));
  if (margin < 0.5) line(context, ends, { stroke: withAlpha(TARGET_COLOUR, 0.55), dash: [2, 5] });
}

function drawCrosshair(/** @type {Context} */ context, /** @type {Point} */ centre, stroke = "") {
  const arms = DIRECTIONS.flatMap(([dx, dy]) => [
    ...[RADIUS, RADIUS + 6].map((reach) => ({ x: centre.x + dx * reach, y: centre.y + dy * reach })),
    null,
  ]);
  disc(context, centre, RADIUS, { stroke, width: 1.5 });
  line(context, arms, { stroke, width: 1.5 });
}

function drawDiamond(/** @type {Context} */ context, /** @type {Point} */ { x, y }, stroke = "") {
  const corners = DIRECTIONS.map(([dx, dy]) => ({ x: x + dx * (RADIUS - 2), y: y + dy * (RADIUS - 2) }));
  polygon(context, corners, { stroke, width: 1.5 });
}
