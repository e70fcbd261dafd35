// The Watch tab: a replay of the chosen bots, played again whenever a bot or a choice changes.

/** @import { Player } from "../../replay/web/player.js" */
/** @import { mountBotPane } from "./editor/pane.js" */
/** @import { StudioState } from "./state.js" */
/** @import { ActiveLines, Firing, Tab } from "./types.js" */
import { decodeBase64 } from "../../replay/web/format.js";
import { mountPlayer } from "../../replay/web/player.js";
import { byId, element, showText } from "../../web/dom.js";
import { oneAtATime, post, userMessage } from "./api.js";

/** @typedef {{replay: string, summary: string, digest: string, fired: Firing[][]}} Match */

const SLOW_MS = 2500;
const SLOW = "Playing… A game is compiled before its first match, once, which can take a minute.";
const EDITED = "Edited since this match. Press Run.";
const MIN_WIDTH_FOR_SIDEBAR = 1200; // pixels; with less, the editor stands in for the player's side panel

/**
 * @param {StudioState} state
 * @param {ReturnType<typeof mountBotPane>} pane
 * @returns {Tab}
 */
export function mountWatch(state, pane) {
  const view = byId("section", "watch-view");
  const errorText = byId("p", "watch-error");
  const change = byId("span", "change");
  const playerHost = new PlayerHost((active) => pane.noteMatch({ active }));
  /** @type {{match: Match, key: string, mapKey: string} | undefined} */
  let shown;
  let hasChanged = () => false; // since the match was last asked for

  const run = oneAtATime(async (isStale) => {
    const slow = setTimeout(() => (change.textContent = SLOW), SLOW_MS);
    view.ariaBusy = "true";
    playerHost.hold();
    try {
      await state.learnMapVersion();
      if (isStale()) return;
      const setup = state.setup();
      const texts = state.bots.texts();
      hasChanged = state.changeDetector();
      /** @type {Match} */
      const match = await post("match", setup);
      if (isStale()) return;
      await present(match, setup);
      pane.noteMatch({ fired: match.fired, texts });
      showText(errorText, "");
      noteEdit();
    } catch (error) {
      change.textContent = "";
      showText(
        errorText,
        userMessage(error) + (shown ? "\nBelow is the last match that could be played." : ""),
      );
    } finally {
      clearTimeout(slow);
      view.ariaBusy = String(isStale());
      if (!view.hidden) playerHost.release();
    }
  });

  /**
   * Show a match. It is a rerun if only the bots' text, the map's walls or the first team's bot has changed.
   * @param {Match} match
   * @param {ReturnType<typeof state.setup>} setup
   */
  async function present(match, { game, map, settings, seed, bots }) {
    const mapKey = JSON.stringify([game, map?.name, settings, bots.length]);
    const key = JSON.stringify([mapKey, seed, bots.slice(1)]);
    const before = shown?.key === key ? shown.match : undefined;
    await playerHost.load(match.replay, { isSameMap: shown?.mapKey === mapKey, isRerun: Boolean(before) });
    shown = { match, key, mapKey };
    byId("strong", "outcome").textContent = match.summary;
    view.dataset.digest = match.digest;
    const changeText =
      before?.digest === match.digest ? "The same match as before." : `Before: ${before?.summary}`;
    change.textContent = change.title = before ? changeText : "";
  }

  function noteEdit() {
    if (shown && hasChanged()) change.textContent = change.title = EDITED;
  }

  state.addEventListener("edit", noteEdit);
  return { show: run, hide: () => playerHost.hold() };
}

/** Holds the replay player, and carries its camera and clock over from one match to the next. */
class PlayerHost {
  #host = byId("div", "player");
  /** @type {Player | undefined} */
  #player;
  #replay = "";
  #isHeld = false; // paused by the studio, and not by the user
  #onLines;

  /** @param {(active: ActiveLines) => void} onLines Is told the selected bot's active lines. */
  constructor(onLines) {
    this.#onLines = onLines;
  }

  hold() {
    this.#isHeld ||= this.#player?.state().playing ?? false;
    this.#player?.pause();
  }

  release() {
    if (this.#isHeld) this.#player?.play();
    this.#isHeld = false;
  }

  /**
   * Load a replay, paused. The same map keeps the camera, and a rerun keeps the time if the user had paused.
   * @param {string} replay In base 64.
   * @param {{isSameMap: boolean, isRerun: boolean}} options
   */
  async load(replay, { isSameMap, isRerun }) {
    if (replay === this.#replay) return;
    const old = this.#player;
    const keepsTime = isRerun && old && !this.#isHeld && old.seconds > 0 && old.seconds < old.duration;
    const state = old && isSameMap ? old.state() : { panel: this.#host.clientWidth >= MIN_WIDTH_FOR_SIDEBAR };
    const holder = element("div");
    holder.addEventListener("replay-lines", (event) => {
      this.#onLines(/** @type {CustomEvent} */ (event).detail);
    });
    this.#host.append(holder);
    this.#player = await mountPlayer(holder, decodeBase64(replay), {
      state: keepsTime ? state : { ...state, seconds: 0 },
    });
    old?.destroy();
    while (holder.previousSibling) holder.previousSibling.remove();
    this.#replay = replay;
    this.#isHeld = !keepsTime && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  }
}
