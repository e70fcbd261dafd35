// Keyboard shortcuts, and the card that lists them.

/** @import { Session } from "./session.js" */
import { button, element } from "./dom.js";

const SKIP = 5; // seconds
const ZOOM = 1.3;

/** @type {[caps: string[], meaning: string, acts: Record<string, (session: Session) => void>][]} */
const SHORTCUTS = [
  [["Space"], "Play or pause", { " ": (s) => s.togglePlay(), k: (s) => s.togglePlay() }],
  [["←", "→"], "Step one tick", { arrowleft: (s) => s.step(-1), arrowright: (s) => s.step(1) }],
  [["J", "L"], `Skip ${SKIP} seconds`, { j: (s) => s.skip(-SKIP), l: (s) => s.skip(SKIP) }],
  [[",", "."], "Previous or next event", { ",": (s) => s.leap(-1), ".": (s) => s.leap(1) }],
  [["Home", "End"], "Start or end", { home: (s) => s.goTo(0), end: (s) => s.goTo(Infinity) }],
  [["↓", "↑"], "Slower or faster", { arrowdown: (s) => s.shiftSpeed(-1), arrowup: (s) => s.shiftSpeed(1) }],
  [["P", "N"], "Previous or next bot", { p: (s) => s.selectNext(-1), n: (s) => s.selectNext(1) }],
  [["F"], "Follow the bot", { f: (s) => s.follow() }],
  [["Esc"], "Let go of the bot", { escape: (s) => (s.help ? s.set({ help: false }) : s.select(null)) }],
  [["V"], "Next view", { v: (s) => s.showNext() }],
  [["−", "+"], "Zoom", { "-": (s) => s.zoom(1 / ZOOM), "+": (s) => s.zoom(ZOOM), "=": (s) => s.zoom(ZOOM) }],
  [["R"], "Reset the camera", { r: (s) => s.resetCamera() }],
  [
    ["1–9"],
    "Show or hide a layer",
    Object.fromEntries([..."123456789"].map((key, at) => [key, (s) => s.toggleLayer(at)])),
  ],
  [["?"], "This card", { "?": (s) => s.set({ help: !s.help }) }],
];
const ACTS = new Map(SHORTCUTS.flatMap(([, , acts]) => Object.entries(acts)));

export function obeyKey(/** @type {Session} */ session, /** @type {KeyboardEvent} */ event) {
  const act = ACTS.get(event.key.toLowerCase());
  if (!act || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement)
    return;
  event.preventDefault();
  act(session);
}

export function helpCard(/** @type {Session} */ session) {
  const rows = SHORTCUTS.flatMap(([caps, meaning]) => [
    element("dt", "", ...caps.map((cap) => element("kbd", "", cap))),
    element("dd", "", meaning),
  ]);
  const mouse = element("p", "muted");
  const close = button("Close", "Close (Esc)", () => session.set({ help: false }));
  const card = element(
    "div",
    "help",
    element("h2", "", "Shortcuts"),
    element("dl", "", ...rows),
    mouse,
    close,
  );
  const update = () => {
    const view = session.scene.views.find(({ id }) => id === session.choices.view);
    card.hidden = !session.help;
    mouse.textContent = `${view?.hint} Scroll to zoom. Click a bot to see why it acts; double-click to follow it.`;
  };
  return { element: card, update };
}
