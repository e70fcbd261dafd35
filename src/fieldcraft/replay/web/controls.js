// The player's controls: the top bar, the layer buttons, the playback bar and its timeline.

/** @import { Context } from "../../web/canvas.js" */
/** @import { Playback } from "./playback.js" */
import { prepareCanvas } from "../../web/canvas.js";
import { BACKGROUND, teamColour, withAlpha, withTeamColour } from "../../web/colours.js";
import { button, element, icon, setChildren } from "../../web/dom.js";
import { SPEEDS } from "./playback.js";
import { describeResult, formatNumber, joinPhrases, timeOf } from "./text.js";

const MAX_SCORES = 4;
const LAYER_KEYS = 9; // layers that have a key
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7-5z",
  panel: "M1 2h14v12H1zM2.5 3.5v9H9v-9z",
};

const TRACK_Y = 27; // pixels from the top
const HOVER_RADIUS = 6; // pixels from a mark within which its tooltip shows
const TIP_EVENTS = 4; // events in one tooltip, at most

/** The bar above the scene: scores, views and camera buttons. */
export function topBar(/** @type {Playback} */ playback, /** @type {() => void} */ togglePanel) {
  const { replay, scene, viewState } = playback;
  const scores = element("div", "scores");
  const views = scene.views.map(({ id, label, hint }) =>
    button(label, `${hint} (V)`, () => playback.setView(id)),
  );
  const follow = button("Follow", "Follow the chosen bot (F)", () => playback.follow());
  const bar = element(
    "header",
    "",
    element("span", "brand", "Fieldcraft"),
    scores,
    views.length > 1 && element("div", "views", ...views),
    follow,
    button("Reset", "Reset the camera (R)", () => playback.resetCamera()),
    button("?", "Shortcuts (?)", () => playback.set({ help: !playback.help })),
    button(icon(ICONS.panel), "Show or hide the panel", togglePanel),
  );
  const update = () => {
    views.forEach((view, index) => (view.ariaPressed = String(scene.views[index].id === viewState.view)));
    follow.ariaPressed = String(viewState.following);
    const teams = replay.header.teams.map((name, team) => ({
      name,
      team,
      score: replay.teamValue(scene.score.column, team, playback.frame),
    }));
    if (teams.length > MAX_SCORES) teams.sort((one, other) => other.score - one.score).splice(MAX_SCORES);
    const chips = teams.map(({ name, team, score }) =>
      withTeamColour(
        element("span", "score", element("span", "name", name), element("b", "", formatNumber(score))),
        team,
      ),
    );
    setChildren(scores, ...chips, element("span", "muted", scene.score.label));
  };
  return { element: bar, update };
}

/** The buttons over the scene that switch its layers. */
export function layerBar(/** @type {Playback} */ playback) {
  const { scene, viewState } = playback;
  const toggles = scene.layers.map(({ label, hint }, index) =>
    button(label, index < LAYER_KEYS ? `${hint} (${index + 1})` : hint, () => playback.toggleLayer(index)),
  );
  const update = () =>
    toggles.forEach(
      (toggle, index) => (toggle.ariaPressed = String(viewState.layers[scene.layers[index].id])),
    );
  return { element: element("div", "layers", ...toggles), update };
}

/** The result, shown over the last frame. */
export function resultBanner(/** @type {Playback} */ playback) {
  const winner = playback.replay.header.result?.winner ?? null;
  const node = element("div", { className: "banner", role: "status" }, describeResult(playback.replay));
  return {
    element: winner === null ? node : withTeamColour(node, winner),
    update: () => (node.hidden = !playback.isAtEnd),
  };
}

/** The bar below the scene: play, step, the clock, the timeline and the speed. */
export function playbackBar(/** @type {Playback} */ playback) {
  const { replay } = playback;
  const play = icon(ICONS.play);
  const pause = icon(ICONS.pause);
  const toggle = button(play, "Play or pause (Space)", () => playback.togglePlay(), "play");
  const now = element("time");
  const line = timeline(playback);
  const options = SPEEDS.map((speed) => element("option", { value: String(speed) }, `${speed}×`));
  const speed = element("select", { title: "Speed (↑ ↓)", ariaLabel: "Speed" }, ...options);
  speed.onchange = () => playback.set({ speed: Number(speed.value) });
  const bar = element(
    "footer",
    "",
    button(icon(ICONS.back), "Step back (←)", () => playback.step(-1)),
    toggle,
    button(icon(ICONS.forward), "Step forward (→)", () => playback.step(1)),
    element("span", "clock", now, element("span", "muted", ` / ${timeOf(replay, replay.lastFrame)}`)),
    line.element,
    speed,
  );
  const update = () => {
    const symbol = playback.playing ? pause : play;
    if (toggle.firstChild !== symbol) setChildren(toggle, symbol);
    now.textContent = timeOf(replay, playback.frame);
    if (speed.value !== String(playback.speed)) speed.value = String(playback.speed);
    line.update();
  };
  return { element: bar, update };
}

/** The slider for scrubbing, with a mark for each important event. */
function timeline(/** @type {Playback} */ playback) {
  const { replay, scene, markedEvents } = playback;
  const last = Math.max(replay.lastFrame, 1);
  const canvas = element("canvas");
  const slider = element("input", {
    type: "range",
    min: "0",
    max: String(replay.lastFrame),
    ariaLabel: "Time",
  });
  const tip = element("div", { className: "tip", hidden: true });
  const bar = element(
    "div",
    "timeline",
    canvas,
    element("div", "track"),
    element("div", "thumb"),
    slider,
    tip,
  );

  slider.oninput = () => playback.step(slider.valueAsNumber - playback.frame);
  bar.onpointerleave = () => (tip.hidden = true);
  bar.onpointerdown = bar.onpointermove = ({ clientX, pointerType }) => {
    const { left, width } = bar.getBoundingClientRect();
    const frame = Math.max(0, Math.min(((clientX - left) / width) * last, last));
    // Some browsers let a finger move a slider only by its thumb, which is hard to hit.
    if (pointerType === "touch") playback.step(Math.round(frame) - playback.frame);
    const near = markedEvents.filter(
      (event) => (Math.abs(event.frame - frame) * width) / last <= HOVER_RADIUS,
    );
    const descriptions = near
      .slice(0, TIP_EVENTS)
      .map((event) => joinPhrases(replay, scene.describeEvent(event)));
    const more = near.length > TIP_EVENTS && element("span", "muted", `and ${near.length - TIP_EVENTS} more`);
    setChildren(tip, element("time", "", timeOf(replay, Math.round(frame))), ...descriptions, more).hidden =
      false;
    tip.style.setProperty("--at", String(frame / last));
  };

  let drawnWidth = 0;
  const update = () => {
    slider.valueAsNumber = playback.frame;
    slider.ariaValueText = timeOf(replay, playback.frame);
    bar.style.setProperty("--played", String(playback.playhead / last));
    if (canvas.clientWidth === drawnWidth) return;
    const { context, width } = prepareCanvas(canvas);
    const margin = (width - bar.clientWidth) / 2;
    const opacity = Math.max(0.08, Math.min(1, width / 4 / markedEvents.length));
    for (const event of markedEvents) {
      context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      context.translate(margin + (event.frame / last) * (width - 2 * margin), TRACK_Y);
      drawMark(context, scene.timelineMarks[event.kind], teamColour(replay.teamOf(event.bot)), opacity);
    }
    drawnWidth = width;
  };
  return { element: bar, update };
}

/** @param {Context} context @param {string} shape @param {string} colour @param {number} opacity */
function drawMark(context, shape, colour, opacity) {
  context.fillStyle = withAlpha(colour, opacity);
  if (shape === "tick") return context.fillRect(-1, -15, 2, 10);
  const outlines = {
    dot: "M-2.5 9a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0 -5 0",
    flag: "M-1 -4V-25L10 -20L1 -15.5V-4Z",
    star: "M0 -26L2.4 -20L8.5 -19.5L3.8 -15.5L5.3 -9.5L0 -13L-5.3 -9.5L-3.8 -15.5L-8.5 -19.5L-2.4 -20Z",
  };
  const path = new Path2D(outlines[/** @type {keyof outlines} */ (shape)]);
  context.strokeStyle = withAlpha(BACKGROUND, opacity);
  context.stroke(path);
  context.fill(path);
}
