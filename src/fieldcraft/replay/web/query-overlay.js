// The selected bot's query on the map: its candidates, their key, and a tip about the one under the pointer.

/** @import { Context, Point } from "../../web/canvas.js" */
/** @import { Playback } from "./playback.js" */
/** @import { Candidate, Sample } from "./queries.js" */
import { caption, cross, disc, line, polygon, prepareCanvas } from "../../web/canvas.js";
import { BACKGROUND, mix, MUTED, TEXT, WHITE, withAlpha } from "../../web/colours.js";
import { element, setChildren } from "../../web/dom.js";
import { CLAIMED, FIRST_FILTER, PASSES, QUERY_LAYER, QueryTrace, UNSCORED } from "./queries.js";
import { formatNumber } from "./text.js";

const RAMP = ["#4458a8", "#21918c", "#5ec962", "#fde725"]; // low to high; it gets lighter, so hue is not needed
const FILTER_COLOURS = ["#e8735a", "#cc79a7", "#b9a27a", "#8f9bd9"];
const CLAIM_COLOUR = "#aebbd0";

// These are in pixels.
const RADIUS = { min: 2, max: 7, ofEntity: 12 };
const MIN_GAP_FOR_SCORES = 42; // between candidates, for their scores to be written under them
const POINTING_MARGIN = 8;
const TIP_OFFSET = 16;
const SYMBOL_SIZE = 14;

const RADIUS_PER_GAP = 0.3;

export class QueryOverlay {
  #key = element("div", { className: "query-key", hidden: true });
  #tip = element("div", { className: "candidate-tip", role: "tooltip", hidden: true });
  element = element("div", "query-overlay", this.#key, this.#tip);
  #playback;
  /** @type {Sample | null} */
  #sample = null;
  /** @type {Point | null} */
  #pointer = null;

  /** @param {Playback} playback @param {HTMLCanvasElement} canvas The scene's. */
  constructor(playback, canvas) {
    this.#playback = playback;
    for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerleave"])) {
      canvas.addEventListener(type, (event) => {
        const hasLeft = type === "pointerleave" && event.pointerType !== "touch";
        this.#pointer = hasLeft ? null : { x: event.offsetX, y: event.offsetY };
        if (this.#sample) playback.changed();
      });
    }
  }

  /** Choose the sample to draw, and show its key. */
  update() {
    const { replay, viewState, frame } = this.#playback;
    const trace = viewState.layers[QUERY_LAYER.id] ? QueryTrace.of(replay, viewState.selected) : null;
    const sample = trace?.drawnAt(frame, viewState.query) ?? null;
    if (sample && sample !== this.#sample) setChildren(this.#key, ...keyOf(sample));
    this.#sample = sample;
    this.#key.hidden = !sample;
    this.#tip.hidden = true;
  }

  /** Draw the candidates. A scene calls this once its camera is set, and before it draws the bots. */
  draw(/** @type {Context} */ context) {
    const { replay, scene, viewState, playhead } = this.#playback;
    const sample = this.#sample;
    if (!sample || viewState.selected === null) return;
    const toScreen = (/** @type {Point} */ { x, y }) => scene.camera.toScreen({ x, y, z: 0 });
    const marks = sample.candidates.flatMap((candidate) => {
      const point = toScreen(candidate);
      return point ? [{ candidate, point }] : [];
    });
    const gap = typicalGap(marks.map(({ point }) => point));
    const isOverEntities = sample.candidates.some(({ entity }) => entity !== null);
    const radius = isOverEntities
      ? RADIUS.ofEntity
      : Math.max(RADIUS.min, Math.min(gap * RADIUS_PER_GAP, RADIUS.max));

    const [low, high] = sample.scoreRange;
    const showsScores = gap >= MIN_GAP_FOR_SCORES && sample.query.scores.length > 0 && !isOverEntities;
    for (const { candidate, point } of marks) {
      const { verdict, score } = candidate;
      drawSymbol(context, point, radius, verdict, high > low ? (score - low) / (high - low) : 1);
      if (showsScores && verdict === PASSES)
        caption(context, { x: point.x, y: point.y + radius + 12 }, formatNumber(score), TEXT);
    }
    const answer = sample.place && toScreen(sample.place);
    if (answer) {
      const bot = scene.camera.toScreen(replay.positionOf(viewState.selected, playhead));
      line(context, [bot, answer], { stroke: withAlpha(WHITE, 0.6), dash: [1, 4] });
      drawAnswer(context, answer, radius);
    }

    const pointed = this.#pointer && nearest(marks, this.#pointer, radius + POINTING_MARGIN);
    if (!pointed) return;
    disc(context, pointed.point, radius + 3, { stroke: TEXT });
    this.#showTip(pointed.point, tipOf(sample, pointed.candidate));
  }

  /** Show the tip beside a point, on the side that has room. */
  #showTip(/** @type {Point} */ { x, y }, /** @type {HTMLElement[]} */ content) {
    const tip = Object.assign(setChildren(this.#tip, ...content), { hidden: false });
    const place = (/** @type {number} */ at, /** @type {number} */ size, /** @type {number} */ room) =>
      `${at + TIP_OFFSET + size <= room ? at + TIP_OFFSET : Math.max(at - TIP_OFFSET - size, 0)}px`;
    tip.style.left = place(x, tip.offsetWidth, this.element.clientWidth);
    tip.style.top = place(y, tip.offsetHeight, this.element.clientHeight);
  }
}

/** The symbol of a verdict, as an element for a key or a list. */
export function symbolOf(/** @type {number} */ verdict) {
  const canvas = element("canvas", "symbol");
  const { context } = prepareCanvas(canvas, SYMBOL_SIZE, SYMBOL_SIZE);
  drawSymbol(context, { x: SYMBOL_SIZE / 2, y: SYMBOL_SIZE / 2 }, 0.4 * SYMBOL_SIZE, verdict, 1);
  return canvas;
}

/**
 * A candidate that passes is a filled disc. Each cause of rejection has an outline and a colour of its own.
 * @param {Context} context @param {Point} centre @param {number} radius @param {number} verdict
 * @param {number} share Where its score lies, from 0 for the lowest to 1 for the highest.
 */
function drawSymbol(context, centre, radius, verdict, share) {
  if (verdict === PASSES) return disc(context, centre, radius, { fill: colourAt(share), stroke: BACKGROUND });
  const reach = 0.8 * radius;
  const width = radius > 3 ? 1.5 : 1;
  const at = (/** @type {number} */ dx, /** @type {number} */ dy) => ({
    x: centre.x + dx * reach,
    y: centre.y + dy * reach,
  });
  if (verdict === CLAIMED) return disc(context, centre, reach, { stroke: CLAIM_COLOUR, width });
  if (verdict === UNSCORED) return line(context, [at(-1, 0), at(1, 0)], { stroke: MUTED, width });
  const filter = verdict - FIRST_FILTER;
  const style = { stroke: FILTER_COLOURS[filter % FILTER_COLOURS.length], width };
  const shapes = [
    () => cross(context, centre, 0.8 * reach, style),
    () => polygon(context, [at(0, -1), at(1, 0.8), at(-1, 0.8)], style),
    () => polygon(context, [at(-0.8, -0.8), at(0.8, -0.8), at(0.8, 0.8), at(-0.8, 0.8)], style),
    () => line(context, [at(-1, 0), at(1, 0), null, at(0, -1), at(0, 1)], style),
    () => polygon(context, [at(0, -1), at(1, 0), at(0, 1), at(-1, 0)], style),
  ];
  shapes[filter % shapes.length]();
}

function drawAnswer(
  /** @type {Context} */ context,
  /** @type {Point} */ centre,
  /** @type {number} */ radius,
) {
  disc(context, centre, radius + 5, { stroke: BACKGROUND, width: 5 });
  disc(context, centre, radius + 5, { stroke: WHITE, width: 2.5 });
}

function colourAt(/** @type {number} */ share) {
  const along = Math.max(0, Math.min(share, 1)) * (RAMP.length - 1);
  const step = Math.min(Math.floor(along), RAMP.length - 2);
  return mix(RAMP[step], RAMP[step + 1], along - step);
}

/** The median distance from a point to its nearest neighbour, judged from a few of the points. */
function typicalGap(/** @type {Point[]} */ points, probes = 15) {
  const gaps = points
    .filter((_, index) => index % Math.ceil(points.length / probes) === 0)
    .map((probe) => Math.min(...points.map(({ x, y }) => Math.hypot(x - probe.x, y - probe.y) || Infinity)));
  return gaps.sort((one, other) => one - other)[gaps.length >> 1] ?? Infinity;
}

/** @template {{ point: Point }} Mark @param {Mark[]} marks @param {Point} to @param {number} within */
function nearest(marks, to, within) {
  const distances = marks.map(({ point }) => Math.hypot(point.x - to.x, point.y - to.y));
  const least = Math.min(...distances);
  return least <= within ? marks[distances.indexOf(least)] : null;
}

function keyOf(/** @type {Sample} */ sample) {
  const row = (/** @type {number} */ verdict, /** @type {string} */ text) =>
    element(
      "div",
      { className: "verdict-row", title: text },
      symbolOf(verdict),
      element("span", "", text),
      element("b", "", formatNumber(sample.counts[verdict])),
    );
  const [low, high] = sample.scoreRange;
  const ramp = element("span", "ramp");
  ramp.style.background = `linear-gradient(90deg, ${RAMP})`;
  return [
    element("strong", "", sample.query.name, !sample.place && element("span", "muted", " found nothing")),
    sample.place && element("div", "", element("span", "symbol answer"), "the answer"),
    row(PASSES, "passes"),
    high > low &&
      element(
        "div",
        "scale",
        "score",
        element("b", "", formatNumber(low)),
        ramp,
        element("b", "", formatNumber(high)),
      ),
    ...sample.counts.map(
      (count, verdict) => verdict !== PASSES && count > 0 && row(verdict, sample.cause(verdict)),
    ),
    sample.omission !== "" && element("p", "omission", sample.omission),
  ];
}

function tipOf(/** @type {Sample} */ sample, /** @type {Candidate} */ candidate) {
  const { x, y, entity, verdict, scores, score } = candidate;
  const row = (/** @type {string} */ text, /** @type {number} */ value, className = "") =>
    element("div", className, element("code", "", text), element("b", "", formatNumber(value)));
  const place = `${entity === null ? "" : `#${entity} at `}(${formatNumber(x)}, ${formatNumber(y)})`;
  const isAnswer = candidate === sample.answer;
  const title = element("strong", "", isAnswer ? `The answer: ${place}` : place);
  if (verdict !== PASSES) {
    const cause = element("div", "rejection", symbolOf(verdict), element("code", "", sample.cause(verdict)));
    const note = element("p", "muted", "It passed when the bot asked, earlier in this tick.");
    return [title, cause, ...(isAnswer ? [note] : [])];
  }
  const better = sample.candidates.filter((other) => other.verdict === PASSES && other.score > score).length;
  const isKept = isAnswer && better > 0;
  return [
    title,
    ...scores.map((value, line) => row(sample.code(sample.query.scores[line]), value)),
    scores.length > 0 ? row("total", score, "total") : element("p", "muted", "It passes. The nearest wins."),
    ...(isKept ? [element("p", "muted", `Kept from an earlier search; ${better} now score higher.`)] : []),
  ];
}
