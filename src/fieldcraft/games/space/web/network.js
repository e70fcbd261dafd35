// The network layers and panel: where one peer believes the ships are, its mistakes, and its links.

/** @import { Context, Point } from "../../../web/canvas.js" */
/** @import { Replay } from "../../../replay/web/replay.js" */
/** @import { Panel, ViewState } from "../../../replay/web/scene.js" */
/** @import { DrawState } from "./camera.js" */
/** @import { Mistake } from "./knowledge.js" */
/** @import { LegendEntry } from "./legend.js" */
import { formatNumber, joinPhrases } from "../../../replay/web/text.js";
import { caption, disc, line, polygon } from "../../../web/canvas.js";
import { BACKGROUND, teamColour, TEXT, withAlpha } from "../../../web/colours.js";
import { button, element, fillList, section, setChildren } from "../../../web/dom.js";
import { knowledgeOf, peerOf, TOLERANCE } from "./knowledge.js";

const LINK = "#c9ced6";
const SERVER = { x: 0, y: 0, z: 600 }; // where the server is drawn; the game gives it no position
const LABEL = { width: 100, height: 13 }; // pixels that the name beside a mistake keeps clear of others
const MISTAKES = {
  missed: { title: "Missed", sign: "?", colour: "#f0e442", help: "In vision, but unknown to the peer" },
  phantom: {
    title: "Phantom",
    sign: "×",
    colour: "#ff7ab8",
    help: `Believed to be in vision, but dead, or beyond vision and over ${TOLERANCE} m from there`,
  },
  misplaced: {
    title: "Misplaced",
    sign: "!",
    colour: "#ff8f66",
    help: `In vision, but over ${TOLERANCE} m from where the peer believes`,
  },
};

export function drawNetwork(/** @type {DrawState} */ state, /** @type {Record<string, boolean>} */ layers) {
  const { context, replay, camera, playhead } = state;
  const peer = peerOf(replay, state.selected);
  if (peer === null) return;
  const { beliefs, mistakes, hosts } = knowledgeOf(replay, peer, Math.floor(playhead));
  const here = replay.positionOf(peer, playhead);
  for (const host of layers.links ? hosts : []) {
    const position = host < replay.botCount ? replay.positionOf(host, playhead) : SERVER;
    line(context, camera.projectLine([here, position]), { stroke: withAlpha(LINK, 0.4) });
    const point = position === SERVER && camera.toScreen(position);
    if (point) caption(context, { x: point.x, y: point.y - 8 }, "server", LINK);
  }
  if (!layers.beliefs) return;
  line(context, camera.projectCircle(here, replay.header.facts.vision, 72), {
    stroke: withAlpha(TEXT, 0.3),
    dash: [6, 6],
  });
  for (const { ship, position } of beliefs) {
    const point = camera.toScreenIfVisible(position, 0);
    line(context, camera.projectLine([position, replay.positionOf(ship, playhead)]), {
      stroke: withAlpha(teamColour(replay.teamOf(ship)), 0.8),
      dash: [2, 3],
    });
    if (point) drawBeliefMark(context, point);
  }
  drawMistakes(state, mistakes);
}

/** Mark each mistake where the peer believes the ship to be, or where it is if it is missed. */
function drawMistakes(
  /** @type {DrawState} */ { context, replay, camera, playhead },
  /** @type {Mistake[]} */ mistakes,
) {
  /** @type {Point[]} */
  const labels = [];
  const isTaken = (/** @type {Point} */ at) =>
    labels.some(({ x, y }) => Math.abs(x - at.x) < LABEL.width && Math.abs(y - at.y) < LABEL.height);
  for (const { kind, ship, belief } of mistakes) {
    const point = camera.toScreenIfVisible(belief?.position ?? replay.positionOf(ship, playhead), 0);
    if (!point) continue;
    const { colour } = MISTAKES[kind];
    if (belief) drawBeliefMark(context, point, colour);
    drawMistakeMark(context, { x: point.x + 13, y: point.y - 11 }, kind);
    const at = [1, 2]
      .map((up) => ({ x: point.x + 24, y: point.y - up * LABEL.height }))
      .find((p) => !isTaken(p));
    if (!at) continue;
    labels.push(at);
    caption(context, at, `#${ship} ${kind}`, colour, "left");
  }
}

/** @returns {LegendEntry[]} */
export function networkLegend(
  /** @type {DrawState} */ { replay, selected },
  /** @type {Record<string, boolean>} */ layers,
) {
  const peer = peerOf(replay, selected);
  if (peer === null) return [];
  /** @type {LegendEntry[]} */
  const beliefs = [
    { text: `Belief of #${peer}`, draw: drawBeliefMark },
    ...kindsOfMistake().map((kind) => ({
      text: MISTAKES[kind].title,
      draw: (/** @type {Context} */ context, /** @type {Point} */ at) => drawMistakeMark(context, at, kind),
    })),
  ];
  return [
    ...(layers.beliefs ? beliefs : []),
    ...(layers.links ? [{ text: "Link", draw: drawLinkMark }] : []),
  ];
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
  const list = element("div", "mistakes");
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
  const node = section(`Network: ${overlay}`, "network", figures, list, others);
  node.firstElementChild?.append(whose);

  const update = (/** @type {number} */ frame) => {
    const peer = peerOf(replay, viewState.selected);
    others.hidden = peer !== null;
    figures.hidden = list.hidden = peer === null;
    whose.textContent = peer === null ? "" : `as ${replay.nameOf(peer)} has it`;
    if (peer === null) return;
    const { beliefs, near, mistakes, hosts } = knowledgeOf(replay, peer, frame);
    const known = beliefs.filter(({ ship }) => near.has(ship));
    const phantoms = mistakes.flatMap(({ kind, belief }) => (kind === "phantom" && belief ? [belief] : []));
    const errors = [...known, ...phantoms].map(({ error }) => error);
    const ages = [...known, ...phantoms].map(({ age }) => 1000 * age);
    fillList(figures, [
      ["Known in vision", `${known.length} of ${near.size}`],
      ["Links", String(hosts.size)],
      ["Median error", withUnit(median(errors), "m")],
      ["Worst error", withUnit(Math.max(...errors), "m")],
      ["Median age", withUnit(median(ages), "ms")],
      ...kindsOfMistake().map((wanted) => {
        const count = mistakes.filter(({ kind }) => kind === wanted).length;
        return /** @type {[string, string]} */ ([MISTAKES[wanted].title, String(count)]);
      }),
    ]);
    const rows = mistakes.map((mistake) => mistakeRow(replay, mistake));
    setChildren(
      list,
      ...rows,
      rows.length === 0 && element("p", "muted", "No ship is missed, phantom or misplaced."),
    );
  };
  return { element: node, update };
}

function mistakeRow(/** @type {Replay} */ replay, /** @type {Mistake} */ mistake) {
  const { kind, ship, belief, believedRange, range } = mistake;
  const truth = range === null ? "dead" : withUnit(range, "m");
  const texts = {
    missed: ` is ${truth} away`,
    phantom: ` seems ${withUnit(believedRange ?? NaN, "m")} away, is ${truth}`,
    misplaced: ` is ${truth} away, off by ${withUnit(belief?.error ?? NaN, "m")}`,
  };
  const label = element("span", "", MISTAKES[kind].title);
  label.style.color = MISTAKES[kind].colour;
  const sentence = joinPhrases(replay, [{ bot: ship }, texts[kind]]);
  return element("div", { className: kind, title: MISTAKES[kind].help }, label, sentence);
}

function kindsOfMistake() {
  return /** @type {Mistake["kind"][]} */ (Object.keys(MISTAKES));
}

function median(/** @type {number[]} */ values) {
  return [...values].sort((one, other) => one - other)[values.length >> 1];
}

/** A whole number with its unit, or a dash if there is no number. */
function withUnit(/** @type {number} */ value, /** @type {string} */ unit) {
  return Number.isFinite(value) ? `${formatNumber(Math.round(value))} ${unit}` : "–";
}

function drawBeliefMark(/** @type {Context} */ context, /** @type {Point} */ { x, y }, stroke = TEXT) {
  const corners = [
    [-6, -6],
    [6, -6],
    [6, 6],
    [-6, 6],
  ].map(([dx, dy]) => ({ x: x + dx, y: y + dy }));
  polygon(context, corners, { stroke, width: 1.5 });
}

/** @param {Context} context @param {Point} point @param {Mistake["kind"]} kind */
function drawMistakeMark(context, point, kind) {
  const { sign, colour } = MISTAKES[kind];
  disc(context, point, 7, { fill: BACKGROUND, stroke: colour, width: 1.5 });
  caption(context, point, sign, colour);
}

function drawLinkMark(/** @type {Context} */ context, /** @type {Point} */ { x, y }) {
  const ends = [-7, 7].map((dx) => ({ x: x + dx, y }));
  line(context, ends, { stroke: LINK });
}
