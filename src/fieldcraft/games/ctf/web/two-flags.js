// What the viewer adds for the mode of two flags: its score, and layers for aiming, noises and sightings.

/** @import { Replay } from "../../../replay/web/replay.js" */
/** @import { Layer, Scene } from "../../../replay/web/scene.js" */
/** @import { DrawState } from "./layers.js" */
import { disc, line, polygon } from "../../../web/canvas.js";
import { teamColour, withAlpha } from "../../../web/colours.js";
import { emphasis } from "./layers.js";

const NOISE_RADII = [5, 10, 15]; // pixels
const SIGHTING_RADIUS = 11; // pixels

/** @type {Layer[]} */
export const TWO_FLAGS_LAYERS = [
  { id: "aim", label: "Aim", hint: "A line that reaches its target when the aiming delay is over", on: true },
  { id: "noises", label: "Noises", hint: "Where the chosen bot, or else each bot, last heard an enemy" },
  { id: "spotted", label: "Spotted", hint: "Where a team last saw each enemy, in that team's colour" },
];

/** @type {Pick<Scene, "score" | "charts">} */
export const TWO_FLAGS_FIGURES = {
  score: { column: "captures", label: "captures" },
  charts: [
    { column: "captures", label: "Captures" },
    { column: "alive", label: "Bots alive" },
  ],
};

/** How long a dead bot must wait for the next wave, as text. */
export function timeToWave(/** @type {Replay} */ replay, /** @type {number} */ frame) {
  const period = replay.header.facts.two_flags.wave_frames;
  return `${Math.ceil(((period - (frame % period)) % period) * replay.header.interval)} s`;
}

export function drawTwoFlagsLayers(
  /** @type {DrawState} */ state,
  /** @type {Record<string, boolean>} */ layers,
) {
  const { context, replay, camera, playhead, selected, hidden } = state;
  const senses = replay.sheet("senses").columns;
  for (let bot = 0; bot < replay.botCount; bot++) {
    const row = Math.floor(playhead) * replay.botCount + bot;
    const team = replay.teamOf(bot);
    const isAlive = replay.value("alive", bot, Math.floor(playhead));
    const placeOf = (/** @type {string} */ name) =>
      camera.project(senses[`${name}_x`][row], senses[`${name}_y`][row]);
    if (layers.aim && senses.aim_target[row] >= 0 && !hidden.has(bot)) {
      drawAim(state, bot, senses.aim_target[row], senses.aim_left[row]);
    }
    if (layers.noises && isAlive && senses.noise[row] && (selected ?? bot) === bot) {
      NOISE_RADII.forEach((radius, ring) => {
        const stroke = withAlpha(teamColour(team), 0.9 / (ring + 1));
        disc(context, placeOf("noise"), radius, { stroke, width: 1.5 }, camera.foreshortening);
      });
    }
    if (layers.spotted && senses.spotted[row] && (selected === null || replay.teamOf(selected) !== team)) {
      const { x, y } = placeOf("spotted");
      const corners = [
        [0, -1],
        [1, 0],
        [0, 1],
        [-1, 0],
      ].map(([dx, dy]) => ({ x: x + dx * SIGHTING_RADIUS, y: y + dy * SIGHTING_RADIUS }));
      polygon(context, corners, { stroke: teamColour(1 - team), width: 1.5 });
    }
  }
}

/** @param {DrawState} state @param {number} bot @param {number} target @param {number} framesLeft */
function drawAim({ context, replay, camera, playhead, selected }, bot, target, framesLeft) {
  const [from, to] = [bot, target].map((each) => camera.toScreen(replay.positionOf(each, playhead)));
  const share = Math.max(1 - framesLeft / replay.header.facts.two_flags.longest_aim, 0);
  const tip = { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
  const stroke = withAlpha(teamColour(replay.teamOf(bot)), 0.55 * emphasis(bot, selected));
  line(context, [from, tip], { stroke, width: 2, dash: [2, 3] });
}
