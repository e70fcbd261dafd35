// The player's keyboard shortcuts, and the help card that lists them.

/** @import { Playback } from "./playback.js" */
import { button, element } from "../../web/dom.js";

const SKIP = 5; // seconds
const ZOOM = 1.3; // times, for each press

/** @type {[keys: string[], meaning: string, actions: Record<string, (playback: Playback) => void>][]} */
const SHORTCUTS = [
  [["Space"], "Play or pause", { " ": (p) => p.togglePlay(), k: (p) => p.togglePlay() }],
  [["←", "→"], "Step one tick", { arrowleft: (p) => p.step(-1), arrowright: (p) => p.step(1) }],
  [["J", "L"], `Skip ${SKIP} seconds`, { j: (p) => p.skip(-SKIP), l: (p) => p.skip(SKIP) }],
  [[",", "."], "Previous or next event", { ",": (p) => p.jumpToEvent(-1), ".": (p) => p.jumpToEvent(1) }],
  [["Home", "End"], "Start or end", { home: (p) => p.goTo(0), end: (p) => p.goTo(Infinity) }],
  [["↓", "↑"], "Slower or faster", { arrowdown: (p) => p.shiftSpeed(-1), arrowup: (p) => p.shiftSpeed(1) }],
  [["P", "N"], "Previous or next bot", { p: (p) => p.selectNext(-1), n: (p) => p.selectNext(1) }],
  [["F"], "Follow the bot", { f: (p) => p.follow() }],
  [["Esc"], "Let go of the bot", { escape: (p) => (p.help ? p.set({ help: false }) : p.select(null)) }],
  [["V"], "Next view", { v: (p) => p.nextView() }],
  [["−", "+"], "Zoom", { "-": (p) => p.zoom(1 / ZOOM), "+": (p) => p.zoom(ZOOM), "=": (p) => p.zoom(ZOOM) }],
  [["R"], "Reset the camera", { r: (p) => p.resetCamera() }],
  [
    ["1–9"],
    "Show or hide a layer",
    Object.fromEntries([..."123456789"].map((key, at) => [key, (p) => p.toggleLayer(at)])),
  ],
  [["?"], "This card", { "?": (p) => p.set({ help: !p.help }) }],
];
const ACTIONS = new Map(SHORTCUTS.flatMap(([, , actions]) => Object.entries(actions)));

export function handleKey(/** @type {Playback} */ playback, /** @type {KeyboardEvent} */ event) {
  const action = ACTIONS.get(event.key.toLowerCase());
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement)
    return;
  event.preventDefault();
  action(playback);
}

export function helpCard(/** @type {Playback} */ playback) {
  const rows = SHORTCUTS.flatMap(([keys, meaning]) => [
    element("dt", "", ...keys.map((cap) => element("kbd", "", cap))),
    element("dd", "", meaning),
  ]);
  const mouse = element("p", "muted");
  const close = button("Close", "Close (Esc)", () => playback.set({ help: false }));
  const card = element(
    "div",
    "help",
    element("h2", "", "Shortcuts"),
    element("dl", "", ...rows),
    mouse,
    close,
  );
  const update = () => {
    const view = playback.scene.views.find(({ id }) => id === playback.viewState.view);
    card.hidden = !playback.help;
    mouse.textContent = `${view?.hint} Scroll to zoom. Click a bot to see why it acts; double-click to follow it.`;
  };
  return { element: card, update };
}
