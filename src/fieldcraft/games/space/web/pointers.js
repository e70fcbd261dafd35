// Arrows at the edge of the picture, towards the followed ship's enemies that are out of it.

/** @import { Context, Point } from "../../../web/canvas.js" */
/** @import { DrawState } from "./camera.js" */
import { formatNumber } from "../../../replay/web/text.js";
import { caption, polygon } from "../../../web/canvas.js";
import { BACKGROUND, teamColour } from "../../../web/colours.js";
import { distance, dot, subtract } from "./vectors.js";

const MAX_POINTERS = 6;
// These are in pixels.
const MARGIN = { x: 16, y: 62 }; // the layer buttons are above, and the legend is below
const ARROW_SIZE = 9;
const LABEL = { width: 84, height: 14 };

/** Point at the nearest enemies within the ship's vision range, and at the very nearest at any distance. */
export function drawEnemyPointers(/** @type {DrawState} */ state, /** @type {number} */ ship) {
  const { context, replay, camera, playhead, width, height } = state;
  const here = replay.positionOf(ship, playhead);
  const isInPicture = (/** @type {Point | null} */ point) =>
    point !== null && point.x >= 0 && point.x <= width && point.y >= 0 && point.y <= height;
  const enemies = replay.teams
    .flatMap((ships, team) => (team === replay.teamOf(ship) ? [] : ships))
    .filter((enemy) => replay.value("alive", enemy, Math.floor(playhead)))
    .map((enemy) => ({ enemy, position: replay.positionOf(enemy, playhead) }))
    .map((each) => ({ ...each, metres: distance(each.position, here) }))
    .sort((one, other) => one.metres - other.metres)
    .filter(({ metres }, rank) => rank === 0 || metres <= replay.header.facts.vision)
    .filter(({ position }) => !isInPicture(camera.toScreen(position)))
    .slice(0, MAX_POINTERS);

  /** @type {Point[]} */
  const labels = [];
  for (const { enemy, position, metres } of enemies) {
    const offset = subtract(position, camera.eye);
    const angle = Math.atan2(-dot(offset, camera.up), dot(offset, camera.right));
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
    const reach = Math.min((width / 2 - MARGIN.x) / Math.abs(dx), (height / 2 - MARGIN.y) / Math.abs(dy));
    const tip = { x: width / 2 + dx * reach, y: height / 2 + dy * reach };
    const colour = teamColour(replay.teamOf(enemy));
    drawArrow(context, tip, angle, colour);

    const at = { x: tip.x - dx * (2 * ARROW_SIZE + LABEL.width / 2), y: tip.y - dy * 3 * ARROW_SIZE };
    if (labels.some(({ x, y }) => Math.abs(x - at.x) < LABEL.width && Math.abs(y - at.y) < LABEL.height))
      continue;
    labels.push(at);
    caption(context, at, `#${enemy} · ${formatNumber(Math.round(metres))} m`, colour);
  }
}

/** @param {Context} context @param {Point} tip @param {number} angle @param {string} colour */
function drawArrow(context, tip, angle, colour) {
  const behind = (/** @type {number} */ turn, /** @type {number} */ sizes) => ({
    x: tip.x - Math.cos(angle + turn) * sizes * ARROW_SIZE,
    y: tip.y - Math.sin(angle + turn) * sizes * ARROW_SIZE,
  });
  polygon(context, [tip, behind(0.5, 2), behind(0, 1.3), behind(-0.5, 2)], {
    fill: colour,
    stroke: BACKGROUND,
  });
}
