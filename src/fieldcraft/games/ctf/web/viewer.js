// Capture the flag, from above or in 2.5D.

/** @import { Film } from "../../../replay/web/film.js" */
/** @import { Choices, Layer, Scene } from "../../../replay/web/scene.js" */
import { Backdrop, drawFloor, drawWalls, slabOf } from "../../../replay/web/level.js";
import { Tabletop } from "../../../replay/web/tabletop.js";
import { figure, percent } from "../../../replay/web/words.js";
import { drawPlanned, drawWalked } from "./paths.js";
import { drawBases, drawPieces } from "./pieces.js";
import { drawViews } from "./sight.js";
import { drawLegend, drawTerrain } from "./terrain.js";

const WALL_HEIGHT = 1.8; // bot diameters
const CLOSE_UP = 36; // bot diameters in view, on following one

/** @type {Layer[]} */
const TERRAIN = [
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
const PLAY = [
  { id: "sight", label: "Fields of view", hint: "What the chosen bot can see, or else every bot", on: true },
  { id: "walked", label: "Walked", hint: "Where each bot has been", on: true },
  { id: "planned", label: "Planned", hint: "The way that each bot means to go", on: true },
];
/** @type {Record<string, string>} */
const DEEDS = {
  death: " is killed",
  pickup: " takes the flag",
  drop: " drops the flag",
  capture: " brings the flag home",
};

/** @returns {Scene} */
export function createScene(/** @type {Film} */ film, /** @type {Choices} */ choices) {
  const { diameter, level, rasters } = film.header.facts;
  const table = new Tabletop(choices, slabOf(film), level.y_up, CLOSE_UP * diameter);
  const [floor, walls] = [new Backdrop(), new Backdrop()];
  return {
    views: [
      { id: "above", label: "From above", hint: "Drag to pan." },
      { id: "tilted", label: "2.5D", hint: "Drag to pan, or with Shift or the right button to turn." },
    ],
    liveView: "above",
    layers: rasters ? [...TERRAIN, ...PLAY] : PLAY.slice(0, 1),
    lens: table,
    score: { column: "alive", label: "alive" },
    charts: [
      { column: "alive", label: "Bots alive" },
      { column: "health", label: "Health of the whole team" },
    ],
    marks: { death: "tick", pickup: "flag", drop: "dot", capture: "star" },
    tell: ({ kind, bot }) => [{ bot }, DEEDS[kind]],
    vitals: (bot, frame) => [
      {
        label: "Health",
        text: percent(film.value("health", bot, frame)),
        share: film.value("health", bot, frame),
      },
      { label: "Order", text: film.bots.label("action", frame * film.count + bot) || "none" },
      { label: "At", text: ["x", "y"].map((axis) => figure(film.value(axis, bot, frame))).join(", ") },
    ],
    draw(shot) {
      const { layers, selected } = choices;
      const setting = { ...shot, film, table, selected };
      table.aim(shot, selected === null ? null : film.placeOf(selected, shot.position));
      floor.show(shot, table.pose + TERRAIN.map(({ id }) => layers[id]), (context) => {
        drawFloor(context, film, table);
        drawTerrain({ ...setting, context }, layers);
        drawBases({ ...setting, context });
      });
      if (layers.sight) drawViews(setting);
      if (layers.walked) drawWalked(setting);
      if (layers.planned) drawPlanned(setting);
      walls.show(shot, table.pose, (context) => drawWalls(context, film, table, WALL_HEIGHT * diameter));
      drawPieces(setting);
      drawLegend(setting, layers);
    },
  };
}

/** @typedef {import("../../../replay/web/scene.js").Shot & { film: Film, table: Tabletop, selected: number | null }} Setting */
