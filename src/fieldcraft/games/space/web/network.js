// The network layers and panel: where one peer believes the ships are, and its links in the overlay.

/** @import { Context } from "../../../web/canvas.js" */
/** @import { Replay } from "../../../replay/web/replay.js" */
/** @import { Panel, ViewState } from "../../../replay/web/scene.js" */
/** @import { DrawState } from "./camera.js" */
import { formatNumber } from "../../../replay/web/text.js";
import { caption, disc, line, polygon } from "../../../web/canvas.js";
import { BACKGROUND, MUTED, teamColour, TEXT, withAlpha } from "../../../web/colours.js";
import { button, element, fillList, section } from "../../../web/dom.js";
import { addScaled, distance, positionAt } from "./vectors.js";

const LINK = "#c9ced6";
const MISSED = "#f0e442";
const SERVER = { x: 0, y: 0, z: 600 }; // where the server is drawn; the game gives it no position

/** The peer to show: the selected ship's, or null if that was not recorded. By default, the first. */
function peerOf(/** @type {Replay} */ replay, /** @type {number | null} */ selected) {
  /** @type {number[]} */
  const peers = replay.header.facts.network.peers;
  return selected === null ? peers[0] : peers.includes(selected) ? selected : null;
}

/** A peer's `beliefs`, the ships `near` it, those of them it has `missed`, and its linked `hosts`. */
function knowledgeOf(/** @type {Replay} */ replay, /** @type {number} */ peer, /** @type {number} */ frame) {
  const beliefSheet = replay.sheet("beliefs");
  const links = replay.sheet("links");
  const { vision } = replay.header.facts;
  const rowsOf = (/** @type {typeof beliefSheet} */ sheet) => {
    const [start, end] = sheet.rowRange(frame);
    return Array.from({ length: end - start }, (_, index) => start + index).filter(
      (row) => sheet.columns.peer[row] === peer,
    );
  };
  const here = replay.positionOf(peer, frame);
  const beliefs = rowsOf(beliefSheet)
    .filter((row) => beliefSheet.columns.alive[row] && beliefSheet.columns.bot[row] !== peer)
    .map((row) => {
      const ship = beliefSheet.columns.bot[row];
      const error = positionAt(beliefSheet.columns, row, "error_");
      return {
        ship,
        position: addScaled(replay.positionOf(ship, frame), error),
        error: Math.hypot(error.x, error.y, error.z),
        age: beliefSheet.columns.age[row],
      };
    });
  const known = new Set(beliefs.map(({ ship }) => ship));
  const near = replay.teams
    .flat()
    .filter(
      (ship) =>
        ship !== peer &&
        replay.value("alive", ship, frame) &&
        distance(replay.positionOf(ship, frame), here) <= vision,
    );
  const hosts = [...new Set(rowsOf(links).map((row) => links.columns.host[row]))].filter(
    (host) => host !== peer,
  );
  return { beliefs, near, missed: near.filter((ship) => !known.has(ship)), hosts };
}

export function drawNetwork(/** @type {DrawState} */ state, /** @type {Record<string, boolean>} */ layers) {
  const { context, replay, camera, playhead, width, height } = state;
  const peer = peerOf(replay, state.selected);
  if (peer === null) return;
  const { beliefs, missed, hosts } = knowledgeOf(replay, peer, Math.floor(playhead));
  const here = replay.positionOf(peer, playhead);
  for (const host of layers.links ? hosts : []) {
    const position = host < replay.botCount ? replay.positionOf(host, playhead) : SERVER;
    line(context, camera.projectLine([here, position]), { stroke: withAlpha(LINK, 0.4) });
    const point = position === SERVER && camera.toScreen(position);
    if (point) caption(context, { x: point.x, y: point.y - 8 }, "server", LINK);
  }
  if (layers.beliefs) {
    line(context, camera.projectCircle(here, replay.header.facts.vision, 72), {
      stroke: withAlpha(TEXT, 0.3),
      dash: [6, 6],
    });
    for (const { ship, position } of beliefs) {
      const point = camera.toScreenIfVisible(position, 0);
      const colour = teamColour(replay.teamOf(ship));
      line(context, camera.projectLine([position, replay.positionOf(ship, playhead)]), {
        stroke: withAlpha(colour, 0.8),
        dash: [2, 3],
      });
      if (point) drawBeliefMark(context, point);
    }
    for (const point of missed.map((ship) => camera.toScreenIfVisible(replay.positionOf(ship, playhead), 0)))
      if (point) drawUnknownMark(context, { x: point.x + 13, y: point.y - 11 });
  }

  const [x, y] = [width - 270, height - 18];
  const notes = [
    `Where ${replay.nameOf(peer)} believes a ship is`,
    "In its vision, but unknown to it",
    "Its links in the overlay",
  ];
  notes.forEach((note, index) =>
    caption(context, { x: x + 16, y: y - 22 * (2 - index) }, note, MUTED, "left"),
  );
  drawBeliefMark(context, { x, y: y - 44 });
  drawUnknownMark(context, { x, y: y - 22 });
  line(
    context,
    [
      { x: x - 7, y },
      { x: x + 7, y },
    ],
    { stroke: LINK },
  );
}

/** @returns {Panel} */
export function networkPanel(
  /** @type {Replay} */ replay,
  /** @type {ViewState} */ viewState,
  /** @type {(bot: number) => void} */ select,
) {
  /** @type {{ overlay: string, peers: number[] }} */
  const { overlay, peers } = replay.header.facts.network;
  const figures = element("dl", "senses");
  const whose = element("span", "aside");
  const others = element(
    "div",
    "",
    element("p", "muted", "This ship's beliefs were not recorded. These were:"),
    element(
      "div",
      "members",
      ...peers.map((peer) => button(String(peer), replay.nameOf(peer), () => select(peer))),
    ),
  );
  const node = section(`Network: ${overlay}`, "network", figures, others);
  node.firstElementChild?.append(whose);

  const update = (/** @type {number} */ frame) => {
    const peer = peerOf(replay, viewState.selected);
    others.hidden = peer !== null;
    figures.hidden = peer === null;
    whose.textContent = peer === null ? "" : `as ${replay.nameOf(peer)} has it`;
    if (peer === null) return;
    const { beliefs, near, missed, hosts } = knowledgeOf(replay, peer, frame);
    const seen = beliefs.filter(({ ship }) => near.includes(ship));
    /** @param {"error" | "age"} name @param {number} times @param {string} unit */
    const median = (name, times, unit) => {
      const values = seen.map((belief) => belief[name]).sort((one, other) => one - other);
      return values.length > 0
        ? `${formatNumber(Math.round(values[values.length >> 1] * times))} ${unit}`
        : "–";
    };
    const rows = {
      "Known in vision": `${near.length - missed.length} of ${near.length}`,
      Links: String(hosts.length),
      "Median error": median("error", 1, "m"),
      "Median age": median("age", 1000, "ms"),
    };
    fillList(figures, Object.entries(rows));
  };
  return { element: node, update };
}

/** @param {Context} context @param {{ x: number, y: number }} point */
function drawBeliefMark(context, { x, y }) {
  polygon(
    context,
    [
      [-6, -6],
      [6, -6],
      [6, 6],
      [-6, 6],
    ].map(([dx, dy]) => ({ x: x + dx, y: y + dy })),
    { stroke: TEXT, width: 1.5 },
  );
}

/** @param {Context} context @param {{ x: number, y: number }} point */
function drawUnknownMark(context, point) {
  disc(context, point, 7, { fill: BACKGROUND, stroke: MISSED, width: 1.5 });
  caption(context, point, "?", MISSED);
}
