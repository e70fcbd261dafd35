// The replay viewer for the space game. It paints 3D back to front on a 2D canvas, so it needs no GPU.

/** @import { GameEvent, Replay } from "../../../replay/web/replay.js" */
/** @import { Layer, Phrase, Scene, ViewState } from "../../../replay/web/scene.js" */
import { formatNumber, formatPercent } from "../../../replay/web/text.js";
import { PerspectiveCamera } from "./camera.js";
import { chatPanel, drawChat } from "./chat.js";
import { drawLegend } from "./legend.js";
import { drawNetwork, networkLegend, networkPanel } from "./network.js";
import { drawEnemyPointers } from "./pointers.js";
import { asteroidSolids, drawGrid, drawSky, LANDMARK_LEGEND, landmarkSolids } from "./scenery.js";
import { drawCombatEffects, drawHeights, drawLabels, drawTrails, shipBody, shipSolids } from "./ships.js";
import { distance } from "./vectors.js";

const MIN_WIDTH_FOR_FULL_LEGEND = 560; // pixels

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
export function createScene(/** @type {Replay} */ replay, /** @type {ViewState} */ viewState) {
  const { network, victory } = replay.header.facts;
  const camera = new PerspectiveCamera(replay, viewState);
  return {
    views: [
      {
        id: "orbit",
        label: "3D",
        hint: "Drag to turn. To pan, drag with Shift, the right button or two fingers.",
      },
      { id: "above", label: "From above", hint: "Drag to pan." },
      { id: "chase", label: "Chase", hint: "Behind the chosen ship." },
    ],
    liveView: "chase",
    layers: network ? [...LAYERS, ...NETWORK] : LAYERS,
    camera,
    score: { column: "score", label: replay.header.settings.death_penalty ? "score" : SCORES[victory] },
    charts: [
      { column: "kills", label: "Kills" },
      { column: "points", label: "Upgrade points held" },
    ],
    timelineMarks: { death: "tick", capture: "dot" },
    describeEvent,
    hasKillFeed: true,
    bodyOf: (ship, playhead) => shipBody(replay, camera.toScreen(replay.positionOf(ship, playhead))),
    stats: (ship, frame) => {
      const [shield, energy] = ["health", "energy"].map((name) => replay.value(name, ship, frame));
      const hasFlown = frame > 0 && replay.isSameLife(ship, frame - 1, frame);
      const flown = hasFlown
        ? distance(replay.positionOf(ship, frame), replay.positionOf(ship, frame - 1))
        : 0;
      return [
        { label: "Shield", text: formatPercent(shield), share: shield },
        { label: "Energy", text: formatPercent(energy), share: energy },
        { label: "Speed", text: `${formatNumber(Math.round(flown / replay.header.interval))} m/s` },
      ];
    },
    panels: (select) => {
      const peer = () => (network ? [networkPanel(replay, viewState, select)] : []);
      return {
        match: [...(replay.sheet("chat").length > 0 ? [chatPanel(replay, select)] : []), ...peer()],
        bot: peer(),
      };
    },
    draw(request) {
      const { layers, selected } = viewState;
      const state = { ...request, replay, camera, selected };
      camera.update(request);
      drawSky(state);
      if (layers.chart) drawGrid(state);
      if (layers.heights) drawHeights(state);
      if (layers.trails) drawTrails(state);
      const solids = [
        ...(layers.rocks ? asteroidSolids(state) : []),
        ...landmarkSolids(state),
        ...shipSolids(state),
      ];
      for (const solid of solids.sort((one, other) => other.depth - one.depth)) solid.draw();
      drawCombatEffects(state);
      if (layers.chat) drawChat(state);
      if (layers.beliefs || layers.links) drawNetwork(state, layers);
      drawLabels(state);
      if (!replay.header.result) return; // the match is live, and its host draws the rest
      if (selected !== null && (viewState.following || camera.isChasing)) drawEnemyPointers(state, selected);
      const ofNetwork = network ? networkLegend(state, layers) : [];
      const isCrowded = ofNetwork.length > 1 && request.width < MIN_WIDTH_FOR_FULL_LEGEND;
      drawLegend(state, [...(isCrowded ? [] : LANDMARK_LEGEND), ...ofNetwork]);
    },
  };
}

/** @returns {Phrase[]} */
function describeEvent(/** @type {GameEvent} */ { kind, bot, other, detail }) {
  if (kind === "capture") return [{ bot }, " takes a point"];
  if (other === null || detail === "asteroid") return [{ bot }, " hits an asteroid"];
  if (detail === "collision") return [{ bot }, " collides with ", { bot: other }];
  return [
    { bot },
    detail === "friendly_fire" ? " is shot down by its ally " : " is shot down by ",
    { bot: other },
  ];
}
