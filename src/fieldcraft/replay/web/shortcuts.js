// The player's keyboard shortcuts, and the help card that lists them.

/** @import { Playback } from "./playback.js" */
import { button, element } from "../../web/dom.js";

const SKIP = 5; // seconds
const ZOOM = 1.3; // times, for each press
const POINTER_HINT =
  "Scroll or pinch to zoom. Click or tap a bot to see why it acts, and twice to follow it.";
const EDITING_KEY = /^(\d|Arrow.+|Home|End)$/; // the keys that a field for a number keeps to itself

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

/**
 * Gives a player its keys, from when the user clicks or focuses anything in it until they do so elsewhere.
 *
 * It listens to the whole document, because a redraw may remove or hide the focused element, and the browser
 * then sends keys to the body.
 */
export class Keyboard {
  #listening = new AbortController();

  /** @param {HTMLElement} player @param {Playback} playback @param {boolean} isActive */
  constructor(player, playback, isActive) {
    this.isActive = isActive;
    const { signal } = this.#listening;
    const isInside = (/** @type {Event} */ event) => event.composedPath().includes(player);
    for (const type of ["pointerdown", "focusin"])
      document.addEventListener(type, (event) => (this.isActive = isInside(event)), {
        signal,
        capture: true,
      });

    const onKey = (/** @type {KeyboardEvent} */ event) => {
      const hasLostFocus = event.target === document.body && this.isActive && player.clientWidth > 0;
      const action = (isInside(event) || hasLostFocus) && actionOf(event);
      if (!action) return;
      event.preventDefault(); // also on release, when Space would press a focused button
      if (event.type === "keydown") action(playback);
    };
    document.addEventListener("keydown", onKey, { signal });
    document.addEventListener("keyup", onKey, { signal });
  }

  destroy() {
    this.#listening.abort();
  }
}

function actionOf(/** @type {KeyboardEvent} */ { key, target, ctrlKey, metaKey, altKey }) {
  const isTyping = target instanceof HTMLInputElement && target.type === "number" && EDITING_KEY.test(key);
  return ctrlKey || metaKey || altKey || isTyping ? undefined : ACTIONS.get(key.toLowerCase());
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
    mouse,
    element("dl", "", ...rows),
    close,
  );
  const update = () => {
    const view = playback.scene.views.find(({ id }) => id === playback.viewState.view);
    card.hidden = !playback.help;
    mouse.textContent = `${view?.hint} ${POINTER_HINT}`;
  };
  return { element: card, update };
}
