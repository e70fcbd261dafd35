// Drawing the bases, the bots, their shots and the flags.

/** @import { Body } from "../../../replay/web/scene.js" */
/** @import { Point } from "../../../web/canvas.js" */
/** @import { DrawState } from "./layers.js" */
import { caption, cross, disc, line, paint, polygon } from "../../../web/canvas.js";
import { BACKGROUND, mix, teamColour, TEXT, WHITE, withAlpha } from "../../../web/colours.js";

/** @typedef {{ bot: number, foot: Point, head: Point, radius: number, isAlive: boolean, colour: string }} Sprite */

const BASE_RADIUS = 2.5; // bot diameters of radius
const BOT_HEIGHT = 2; // radii
const SMALL_MATCH = 60; // up to this many, bots are drawn larger than life
const BARREL = [0.8, 1.7]; // where a gun starts and ends, in radii from the bot's centre
/** @type {Record<string, number>} */
const FADE_FRAMES = { shot: 2.5, hit: 4, death: 10 }; // frames

export function drawBases(/** @type {DrawState} */ { context, replay, camera }) {
  /** @type {{ bases: number[][], diameter: number }} */
  const { bases, diameter } = /** @type {any} */ (replay.header.facts);
  bases.forEach(([x, y], team) => {
    const style = {
      fill: withAlpha(teamColour(team), 0.14),
      stroke: withAlpha(teamColour(team), 0.75),
      width: 1.5,
    };
    disc(
      context,
      camera.project(x, y),
      Math.max(BASE_RADIUS * diameter * camera.scale, 12),
      style,
      camera.foreshortening,
    );
  });
}

/** @returns {Body} A bot's disc, or in 2.5D its upright cylinder. A dead bot lies flat. */
export function botBody(
  /** @type {Pick<DrawState, "replay" | "camera" | "playhead">} */ { replay, camera, playhead },
  /** @type {number} */ bot,
) {
  const radius = Math.max(
    (replay.header.facts.diameter * camera.scale) / 2,
    replay.botCount <= SMALL_MATCH ? 6 : 2,
  );
  const foot = camera.toScreen(replay.positionOf(bot, playhead));
  const isUpright = camera.isTilted && replay.value("alive", bot, Math.floor(playhead)) > 0;
  const { foreshortening } = camera;
  return { foot, height: isUpright ? BOT_HEIGHT * radius : 0, radius, foreshortening, depth: -foot.y };
}

export function drawEntities(/** @type {DrawState} */ state) {
  const { context, replay, camera, playhead, selected, hidden } = state;
  const frame = Math.floor(playhead);
  /** @type {Sprite[]} */
  const sprites = replay.teams.flat().map((bot) => {
    const { foot, height, radius } = botBody(state, bot);
    const head = { x: foot.x, y: foot.y - height };
    const isAlive = replay.value("alive", bot, frame) > 0;
    return { bot, foot, head, radius, isAlive, colour: teamColour(replay.teamOf(bot)) };
  });
  const { radius } = sprites[0];

  const shown = sprites.filter(({ bot }) => !hidden.has(bot)).sort((one, other) => one.foot.y - other.foot.y);
  for (const { foot, colour } of shown.filter(({ isAlive }) => !isAlive)) {
    cross(context, foot, radius * 0.65, { stroke: withAlpha(colour, 0.75), width: 2 });
  }
  for (const sprite of shown.filter(({ isAlive }) => isAlive)) drawBot(state, sprite);
  drawCombatEffects(state, sprites);

  const { x, y, carrier } = replay.sheet("flag").columns;
  const colours = replay.header.facts.two_flags ? [teamColour(0), teamColour(1)] : [WHITE];
  colours.forEach((colour, flag) => {
    const row = frame * colours.length + flag;
    if (colours.length > 1 && hidden.has(carrier[row])) return;
    drawFlag(context, sprites[carrier[row]]?.head ?? camera.project(x[row], y[row]), radius, colour);
  });
  if (selected === null) return;
  const { head } = sprites[selected];
  disc(context, head, radius + 4, { stroke: TEXT, width: 2 }, camera.foreshortening);
  if (replay.header.result) caption(context, { x: head.x, y: head.y - radius - 15 }, replay.nameOf(selected));
}

/** Draw a living bot. Its health is a pie chart on its top, which can be read even in a crowd. */
function drawBot(
  /** @type {DrawState} */ { context, replay, camera, playhead },
  /** @type {Sprite} */ sprite,
) {
  const { bot, foot, head, radius, colour } = sprite;
  const squat = radius * camera.foreshortening;
  const health = replay.value("health", bot, Math.floor(playhead));
  if (camera.isTilted) {
    context.beginPath();
    context.ellipse(foot.x, foot.y, radius, squat, 0, 0, Math.PI);
    context.lineTo(head.x - radius, head.y);
    context.lineTo(head.x + radius, head.y);
    context.closePath();
    paint(context, { fill: mix(colour, BACKGROUND, 0.3), stroke: BACKGROUND });
  }
  disc(context, head, radius + 0.75, { fill: BACKGROUND }, camera.foreshortening);
  disc(
    context,
    head,
    radius - 0.5,
    { fill: mix(colour, BACKGROUND, 0.7), stroke: colour },
    camera.foreshortening,
  );
  context.beginPath();
  context.moveTo(head.x, head.y);
  context.ellipse(head.x, head.y, radius, squat, 0, -Math.PI / 2, (2 * health - 0.5) * Math.PI);
  paint(context, { fill: colour });

  const position = replay.positionOf(bot, playhead);
  const heading = replay.positionOf(bot, playhead, "heading_");
  const barrel = BARREL.map((radii) => {
    const reach = (radii * radius) / camera.scale;
    const { x, y } = camera.project(position.x + heading.x * reach, position.y + heading.y * reach);
    return { x, y: y + head.y - foot.y };
  });
  line(context, barrel, { stroke: TEXT, width: Math.max(radius / 3, 1) });
}

/** Draw the recent shots, hits and deaths, fading with age. */
function drawCombatEffects(/** @type {DrawState} */ state, /** @type {Sprite[]} */ sprites) {
  const { context, replay, camera, playhead, hidden } = state;
  const frame = Math.floor(playhead);
  for (const event of replay.events(frame - FADE_FRAMES.death, frame, Object.keys(FADE_FRAMES))) {
    const { head, foot, radius, colour, isAlive } = sprites[event.bot];
    const glow = 1 - (playhead - event.frame) / FADE_FRAMES[event.kind];
    if (glow <= 0 || (hidden.has(event.bot) && event.kind !== "shot")) continue;
    if (event.other !== null) {
      const stroke = withAlpha(mix(colour, WHITE, 0.55), glow);
      line(context, [head, sprites[event.other].head], { stroke, width: 1.5 });
    } else if (event.kind === "death") {
      disc(
        context,
        foot,
        radius * (4 - 3 * glow),
        { stroke: withAlpha(colour, glow), width: 2 },
        camera.foreshortening,
      );
    } else if (isAlive) {
      disc(context, head, radius, { fill: withAlpha(WHITE, 0.8 * glow) }, camera.foreshortening);
    }
  }
}

function drawFlag(
  /** @type {CanvasRenderingContext2D} */ context,
  /** @type {Point} */ { x, y },
  /** @type {number} */ radius,
  /** @type {string} */ colour,
) {
  const height = Math.max(3.4 * radius, 26);
  const tip = { x, y: y - height };
  line(context, [{ x, y }, tip], { stroke: BACKGROUND, width: 4 });
  line(context, [{ x, y }, tip], { stroke: TEXT, width: 2 });
  const cloth = [tip, { x: x + 0.7 * height, y: y - 0.76 * height }, { x, y: y - 0.52 * height }];
  polygon(context, cloth, { fill: colour, stroke: BACKGROUND });
}
