// The space game in 3D. It is painted back to front on a plain canvas, so it needs no GPU.

/** @import { Film, Happening } from "../../../replay/web/film.js" */
/** @import { Choices, Layer, Phrase, Scene, Shot } from "../../../replay/web/scene.js" */
import { figure, percent } from "../../../replay/web/words.js";
import { Camera } from "./camera.js";
import { chatPanel, drawChat } from "./chat.js";
import { drawKey, landmarkSolids } from "./landmarks.js";
import { drawNetwork, networkPanel } from "./network.js";
import { rockSolids } from "./rocks.js";
import { drawFire, drawHeights, drawTags, drawTrails, shipSolids } from "./ships.js";
import { drawChart, drawSky } from "./sky.js";
import { gap } from "./vectors.js";

/**
 * @typedef {Shot & { film: Film, camera: Camera, selected: number | null }} Setting
 * @typedef {{ depth: number, draw(): void }} Solid
 */

/** @type {Layer[]} */
const LAYERS = [
  { id: "rocks", label: "Asteroids", hint: "Hide them to see what is behind", on: true },
  { id: "chart", label: "Grid", hint: "The belt's plane, out to its edge", on: true },
  { id: "trails", label: "Trails", hint: "Where each ship has just been", on: true },
  { id: "heights", label: "Heights", hint: "A line from each ship to the belt's plane" },
  { id: "chat", label: "Chat", hint: "A ripple round each ship that speaks" },
];
/** @type {Layer[]} */
const NETWORK = [
  { id: "beliefs", label: "Beliefs", hint: "Where the chosen peer believes the others to be", on: true },
  { id: "links", label: "Links", hint: "The hosts whose addresses the chosen peer holds", on: true },
];
/** @type {Record<string, string>} */
const SCORES = { kills: "kills", points: "point-seconds", knockout: "points" };

/** @returns {Scene} */
export function createScene(/** @type {Film} */ film, /** @type {Choices} */ choices) {
  const { network, victory } = film.header.facts;
  const camera = new Camera(film, choices);
  return {
    views: [
      { id: "orbit", label: "3D", hint: "Drag to turn, or with Shift or the right button to pan." },
      { id: "above", label: "From above", hint: "Drag to pan." },
      { id: "chase", label: "Chase", hint: "Behind the chosen ship." },
    ],
    liveView: "chase",
    layers: network ? [...LAYERS, ...NETWORK] : LAYERS,
    lens: camera,
    score: { column: "score", label: film.header.settings.death_penalty ? "score" : SCORES[victory] },
    charts: [
      { column: "kills", label: "Kills" },
      { column: "points", label: "Upgrade points held" },
    ],
    marks: { death: "tick", capture: "dot" },
    tell,
    vitals: (ship, frame) => {
      const [shield, energy] = ["health", "energy"].map((name) => film.value(name, ship, frame));
      const hasFlown = frame > 0 && film.isSameLife(ship, frame - 1, frame);
      const flown = hasFlown ? gap(film.placeOf(ship, frame), film.placeOf(ship, frame - 1)) : 0;
      return [
        { label: "Shield", text: percent(shield), share: shield },
        { label: "Energy", text: percent(energy), share: energy },
        { label: "Speed", text: `${figure(Math.round(flown / film.header.interval))} m/s` },
      ];
    },
    panels: (select) => {
      const peer = () => (network ? [networkPanel(film, choices, select)] : []);
      return {
        match: [...(film.sheet("chat").length > 0 ? [chatPanel(film, select)] : []), ...peer()],
        bot: peer(),
      };
    },
    draw(shot) {
      const { layers, selected } = choices;
      const setting = { ...shot, film, camera, selected };
      camera.aim(shot);
      drawSky(setting);
      if (layers.chart) drawChart(setting);
      if (layers.heights) drawHeights(setting);
      if (layers.trails) drawTrails(setting);
      const solids = [
        ...(layers.rocks ? rockSolids(setting) : []),
        ...landmarkSolids(setting),
        ...shipSolids(setting),
      ];
      for (const solid of solids.sort((one, other) => other.depth - one.depth)) solid.draw();
      drawFire(setting);
      if (layers.chat) drawChat(setting);
      if (layers.beliefs || layers.links) drawNetwork(setting, layers);
      drawTags(setting);
      if (film.header.result) drawKey(setting);
    },
  };
}

/** @returns {Phrase[]} */
function tell(/** @type {Happening} */ { kind, bot, other, detail }) {
  if (kind === "capture") return [{ bot }, " takes a point"];
  if (other === null || detail === "asteroid") return [{ bot }, " hits an asteroid"];
  if (detail === "collision") return [{ bot }, " collides with ", { bot: other }];
  return [
    { bot },
    detail === "friendly_fire" ? " is shot down by its ally " : " is shot down by ",
    { bot: other },
  ];
}
