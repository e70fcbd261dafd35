// The bars round the scene: scores and views above it, layers on it, and playback below it.

/** @import { Session } from "./session.js" */
import { button, element, fill, icon } from "./dom.js";
import { inTeamColour } from "./palette.js";
import { SPEEDS } from "./session.js";
import { timeline } from "./timeline.js";
import { clock, figure, verdict } from "./words.js";

const MOST_SCORES = 4;
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7-5z",
  panel: "M1 2h14v12H1zM2.5 3.5v9H9v-9z",
};

export function topBar(/** @type {Session} */ session, /** @type {() => void} */ togglePanel) {
  const { film, scene, choices } = session;
  const scores = element("div", "scores");
  const views = scene.views.map(({ id, label, hint }) =>
    button(label, `${hint} (V)`, () => session.show(id)),
  );
  const follow = button("Follow", "Follow the chosen bot (F)", () => session.follow());
  const bar = element(
    "header",
    "",
    element("span", "brand", "Fieldcraft"),
    scores,
    views.length > 1 && element("div", "views", ...views),
    follow,
    button("Reset", "Reset the camera (R)", () => session.resetCamera()),
    button("?", "Shortcuts (?)", () => session.set({ help: !session.help })),
    button(icon(ICONS.panel), "Show or hide the panel", togglePanel),
  );
  const update = () => {
    views.forEach((view, index) => (view.ariaPressed = String(scene.views[index].id === choices.view)));
    follow.ariaPressed = String(choices.following);
    const teams = film.header.teams.map((name, team) => ({
      name,
      team,
      score: film.figure(scene.score.column, team, session.frame),
    }));
    if (teams.length > MOST_SCORES) teams.sort((one, other) => other.score - one.score).splice(MOST_SCORES);
    const chips = teams.map(({ name, team, score }) =>
      inTeamColour(
        element("span", "score", element("span", "name", name), element("b", "", figure(score))),
        team,
      ),
    );
    fill(scores, ...chips, element("span", "muted", scene.score.label));
  };
  return { element: bar, update };
}

export function layerBar(/** @type {Session} */ session) {
  const { scene, choices } = session;
  const toggles = scene.layers.map(({ label, hint }, index) =>
    button(label, `${hint} (${index + 1})`, () => session.toggleLayer(index)),
  );
  const update = () =>
    toggles.forEach((toggle, index) => (toggle.ariaPressed = String(choices.layers[scene.layers[index].id])));
  return { element: element("div", "layers", ...toggles), update };
}

export function banner(/** @type {Session} */ session) {
  const winner = session.film.header.result?.winner ?? null;
  const made = element("div", { className: "banner", role: "status" }, verdict(session.film));
  return {
    element: winner === null ? made : inTeamColour(made, winner),
    update: () => (made.hidden = !session.isOver),
  };
}

export function playbackBar(/** @type {Session} */ session) {
  const { film } = session;
  const [play, pause] = [icon(ICONS.play), icon(ICONS.pause)];
  const toggle = button(play, "Play or pause (Space)", () => session.togglePlay(), "play");
  const now = element("time", "");
  const line = timeline(session);
  const options = SPEEDS.map((speed) => element("option", { value: String(speed) }, `${speed}×`));
  const speed = element("select", { title: "Speed (↑ ↓)", ariaLabel: "Speed" }, ...options);
  speed.onchange = () => {
    session.set({ speed: Number(speed.value) });
    toggle.focus();
  };
  const bar = element(
    "footer",
    "",
    button(icon(ICONS.back), "Step back (←)", () => session.step(-1)),
    toggle,
    button(icon(ICONS.forward), "Step forward (→)", () => session.step(1)),
    element("span", "clock", now, element("span", "muted", ` / ${clock(film.secondsAt(film.lastFrame))}`)),
    line.element,
    speed,
  );
  const update = () => {
    const glyph = session.playing ? pause : play;
    if (toggle.firstChild !== glyph) fill(toggle, glyph);
    now.textContent = clock(film.secondsAt(session.frame));
    if (speed.value !== String(session.speed)) speed.value = String(session.speed);
    line.update();
  };
  return { element: bar, update };
}
