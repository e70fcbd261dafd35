// The replay viewer for capture the flag, from above or in 2.5D.

/** @import { Replay } from "../../../replay/web/replay.js" */
/** @import { Layer, Scene, ViewState } from "../../../replay/web/scene.js" */
import { formatNumber, formatPercent } from "../../../replay/web/text.js";
import {
  CachedImage,
  drawFloor,
  drawSeeThrough,
  drawWalls,
  levelBounds,
  TopDownCamera,
} from "../../../replay/web/top-down.js";
import { botBody, drawBases, drawEntities } from "./entities.js";
import { drawFieldsOfView, drawLegend, drawRoutes, drawTerrain, drawTrails } from "./layers.js";
import { drawTwoFlagsLayers, timeToWave, TWO_FLAGS_FIGURES, TWO_FLAGS_LAYERS } from "./two-flags.js";

const WALL_HEIGHT = 1.8; // bot diameters
const FOLLOW_SPAN = 36; // bot diameters in view, on starting to follow a bot

/** @type {Layer[]} */
const TERRAIN_LAYERS = [
  { id: "skeleton", label: "Skeleton", hint: "The middle line of every corridor" },
  { id: "chokepoints", label: "Chokepoints", hint: "Gaps that are narrower than the ground on both sides" },
  { id: "width", label: "Width", hint: "From wall to wall", group: "shade" },
  { id: "curvature", label: "Curvature", hint: "How tightly the way bends", group: "shade" },
  {
    id: "exposure",
    label: "Exposure",
    hint: "The share of the floor from which a place is seen",
    group: "shade",
  },
];
/** @type {Layer[]} */
const BOT_LAYERS = [
  { id: "sight", label: "Fields of view", hint: "What the chosen bot can see, or else every bot", on: true },
  { id: "walked", label: "Walked", hint: "Where each bot has been", on: true },
  { id: "planned", label: "Planned", hint: "The way that each bot means to go", on: true },
];
/** @type {Record<string, string>} */
const EVENT_TEXTS = {
  death: " is killed",
  pickup: " takes the flag",
  drop: " drops the flag",
  capture: " brings the flag home",
  spawn: " returns",
};

/** @returns {Scene} */
export function createScene(/** @type {Replay} */ replay, /** @type {ViewState} */ viewState) {
  const { diameter, level, rasters, two_flags: twoFlags } = replay.header.facts;
  const camera = new TopDownCamera(viewState, levelBounds(replay), level.y_up, FOLLOW_SPAN * diameter);
  const floor = new CachedImage();
  const walls = new CachedImage();
  return {
    views: [
      { id: "above", label: "From above", hint: "Drag to pan." },
      {
        id: "tilted",
        label: "2.5D",
        hint: "Drag to pan. To turn, drag with Shift or the right button, or twist two fingers.",
      },
    ],
    liveView: "above",
    layers: [
      ...(rasters ? [...TERRAIN_LAYERS, ...BOT_LAYERS] : BOT_LAYERS.slice(0, 1)),
      ...(twoFlags ? TWO_FLAGS_LAYERS : []),
    ],
    camera,
    score: { column: "alive", label: "alive" },
    charts: [
      { column: "alive", label: "Bots alive" },
      { column: "health", label: "Health of the whole team" },
    ],
    ...(twoFlags && TWO_FLAGS_FIGURES),
    timelineMarks: { death: "tick", pickup: "flag", drop: "dot", capture: "star" },
    describeEvent: ({ kind, bot }) => [{ bot }, EVENT_TEXTS[kind]],
    bodyOf: (bot, playhead) => botBody({ replay, camera, playhead }, bot),
    stats: (bot, frame) => [
      {
        label: "Health",
        text: formatPercent(replay.value("health", bot, frame)),
        share: replay.value("health", bot, frame),
      },
      twoFlags && !replay.value("alive", bot, frame)
        ? { label: "Returns in", text: timeToWave(replay, frame) }
        : { label: "Order", text: orderOf(replay, bot, frame) || "none" },
      {
        label: "At",
        text: ["x", "y"].map((axis) => formatNumber(replay.value(axis, bot, frame))).join(", "),
      },
    ],
    draw(request) {
      const { layers, selected } = viewState;
      const state = { ...request, replay, camera, selected };
      camera.update(request, replay);
      floor.drawCached(request, camera.cacheKey + TERRAIN_LAYERS.map(({ id }) => layers[id]), (context) => {
        drawFloor(context, replay, camera);
        drawTerrain({ ...state, context }, layers);
        drawSeeThrough(context, replay, camera);
        drawBases({ ...state, context });
      });
      if (layers.sight) drawFieldsOfView(state);
      if (layers.walked) drawTrails(state);
      if (layers.planned) drawRoutes(state);
      walls.drawCached(request, camera.cacheKey, (context) =>
        drawWalls(context, replay, camera, WALL_HEIGHT * diameter),
      );
      request.drawOverlay();
      if (twoFlags) drawTwoFlagsLayers(state, layers);
      drawEntities(state);
      drawLegend(state, layers);
    },
  };
}

/** The action that a bot carries out in the tick that begins at `frame`, or "" if it has none. */
function orderOf(/** @type {Replay} */ replay, /** @type {number} */ bot, /** @type {number} */ frame) {
  const row = replay.frameOfOrders(frame) * replay.botCount + bot;
  return replay.isActing(bot, frame) ? replay.bots.label("action", row) : "";
}
