// The replay player, which puts the viewport, the controls and the sidebar together. Start reading here.

/** @import { Replay } from "./replay.js" */
/** @import { Panel, Viewer, ViewState } from "./scene.js" */
import { button, element, setChildren } from "../../web/dom.js";
import { botPanels } from "./bot-panel.js";
import { layerBar, playbackBar, resultBanner, topBar } from "./controls.js";
import { DecisionTrace } from "./decisions.js";
import { decodeBase64, decodeReplay } from "./format.js";
import { killFeed } from "./kill-feed.js";
import { matchPanels } from "./match-panel.js";
import { drawPlaces } from "./place-marks.js";
import { Playback } from "./playback.js";
import { QueryOverlay } from "./query-overlay.js";
import { openScene } from "./scene.js";
import { helpCard, Keyboard } from "./shortcuts.js";
import { loadViewer, Viewport } from "./viewport.js";

// These are the player's own size, in pixels.
const MIN_WIDTH_FOR_SIDEBAR = 900;
const NARROW = 640; // below this width, player.css puts the sidebar under the scene
const MIN_HEIGHT_FOR_SIDEBAR_BELOW = 660;

const MAX_FRAME_TIME = 0.25; // seconds; so a hidden browser tab does not play on

/**
 * @typedef {Pick<Playback, "speed" | "playing" | "tab" | "panel">} PlaybackState
 * @typedef {ViewState & PlaybackState & { game: string, seconds: number, hasKeys: boolean }} PlayerState
 * @typedef {{ autoplay?: boolean, state?: Partial<PlayerState>, viewer?: Viewer }} PlayerOptions
 */

/** Fill `host` with a player of a replay's bytes. */
export async function mountPlayer(
  /** @type {HTMLElement} */ host,
  /** @type {Uint8Array} */ bytes,
  /** @type {PlayerOptions} */ options = {},
) {
  const replay = await decodeReplay(bytes);
  return new Player(host, replay, options.viewer ?? (await loadViewer(replay)), options);
}

/** A replay player. It sends its host "replay-time", and "replay-lines" with the selected bot's lines. */
export class Player {
  #host;
  #playback;
  #viewport;
  #parts;
  #keyboard;
  #resizeObserver = new ResizeObserver(() => this.#draw());
  #request = 0;
  #drawnAt = 0;
  /** @type {Record<string, string>} */
  #lastEmitted = {};

  /** @param {HTMLElement} host @param {Replay} replay @param {Viewer} viewer @param {PlayerOptions} options */
  constructor(host, replay, viewer, { autoplay = false, state = {} }) {
    const earlier = (state.game ?? replay.header.game) === replay.header.game ? state : {};
    const { scene, viewState } = openScene(replay, viewer, earlier);
    const playback = (this.#playback = new Playback(replay, scene, viewState, () => this.#drawSoon()));
    this.replay = replay;
    this.header = replay.header;
    this.#host = host;
    this.#viewport = new Viewport(replay, scene, playback.changed);
    this.#viewport.listen((bot, isDouble) =>
      isDouble ? viewState.selected !== null && playback.follow(true) : playback.select(bot),
    );

    const top = topBar(playback, () => playback.set({ panel: !this.#hasPanel }));
    const makers = [playbackBar, sidebar, layerBar, killFeed, resultBanner, helpCard];
    const [bottom, side, layers, feed, banner, help] = makers.map((create) => create(playback));
    const queries = (this.#viewport.overlay = new QueryOverlay(playback, this.#viewport.canvas));
    this.#viewport.foreground = { draw: (context) => drawPlaces(context, playback) };
    const overScene = element("div", "over-scene", layers.element, feed.element);
    const main = element(
      "div",
      "viewport",
      this.#viewport.canvas,
      queries.element,
      overScene,
      banner.element,
    );
    this.#parts = [top, bottom, side, queries, layers, feed, banner, help];
    this.element = element(
      "div",
      { className: "replay", tabIndex: 0 },
      top.element,
      main,
      side.element,
      bottom.element,
      help.element,
    );
    this.#keyboard = new Keyboard(this.element, playback, state.hasKeys ?? false);
    setChildren(host, this.element);
    this.#resizeObserver.observe(this.element);

    const tab = viewState.selected === null ? "match" : (earlier.tab ?? "bot");
    playback.set({ speed: earlier.speed ?? 1, tab, panel: earlier.panel ?? null });
    this.seek(earlier.seconds ?? 0);
    if (autoplay) playback.play();
    this.#draw();
  }

  get seconds() {
    return this.replay.secondsAt(this.#playback.playhead);
  }

  get duration() {
    return this.replay.secondsAt(this.replay.lastFrame);
  }

  seek(/** @type {number} */ seconds) {
    this.#playback.goTo((seconds - this.header.start) / this.header.interval);
  }

  play() {
    this.#playback.play();
  }

  pause() {
    this.#playback.pause();
  }

  select(/** @type {number | null} */ bot) {
    this.#playback.select(bot);
  }

  /** Where a bot was last drawn, in pixels from the scene's corner. */
  toScreen(/** @type {number} */ bot) {
    return this.#viewport.locate(bot);
  }

  /** @returns {PlayerState} A snapshot from which another player can carry on. */
  state() {
    const { viewState, speed, playing, tab, panel } = this.#playback;
    return {
      ...structuredClone(viewState),
      speed,
      playing,
      tab,
      panel,
      game: this.header.game,
      seconds: this.seconds,
      hasKeys: this.#keyboard.isActive,
    };
  }

  destroy() {
    cancelAnimationFrame(this.#request);
    this.#resizeObserver.disconnect();
    this.#keyboard.destroy();
    this.element.remove();
  }

  get #hasPanel() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const hasRoom = width < NARROW ? height >= MIN_HEIGHT_FOR_SIDEBAR_BELOW : width >= MIN_WIDTH_FOR_SIDEBAR;
    return this.#playback.panel ?? (hasRoom || this.#playback.viewState.selected !== null);
  }

  #drawSoon() {
    this.#request ||= requestAnimationFrame((now) => {
      this.#playback.advance(this.#drawnAt ? Math.min((now - this.#drawnAt) / 1000, MAX_FRAME_TIME) : 0);
      this.#request = 0;
      this.#drawnAt = this.#playback.playing ? now : 0;
      this.#draw();
      if (this.#playback.playing) this.#drawSoon();
    });
  }

  #draw() {
    const { viewState, frame, playing, playhead } = this.#playback;
    this.element.classList.toggle("no-sidebar", !this.#hasPanel);
    for (const part of this.#parts) part.update();
    this.#viewport.draw(playhead);

    const trace = viewState.selected === null ? null : DecisionTrace.of(this.replay, viewState.selected);
    const active = trace?.decisionAt(frame)?.plan.lines ?? [];
    const lines = active.map(({ file, number, role }) => ({
      file: trace?.brain.files[file].name,
      number,
      role,
    }));
    this.#emit("replay-lines", { team: trace ? this.replay.teamOf(trace.bot) : null, lines });
    this.#emit("replay-time", { seconds: this.seconds, playing });
  }

  /** Send a DOM event to the host, unless its detail is the same as last time. */
  #emit(/** @type {string} */ name, /** @type {object} */ detail) {
    const text = JSON.stringify(detail);
    if (this.#lastEmitted[name] === text) return;
    this.#lastEmitted[name] = text;
    this.#host.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

/** The panel beside the scene, with its Match and Bot tabs. */
function sidebar(/** @type {Playback} */ playback) {
  const { viewState, scene } = playback;
  const extras = scene.panels?.((bot) => playback.select(bot)) ?? {};
  const matchTab = matchPanels(playback, extras.match ?? []);
  const tabs = {
    match: button("Match", "The whole match", () => playback.set({ tab: "match" })),
    bot: button("Bot", "Why a bot does what it does", () => playback.select(viewState.selected ?? 0)),
  };
  const body = element("div", "panels");
  const aside = element("aside", "", element("nav", "", tabs.match, tabs.bot), body);

  /** @type {Panel[]} */
  let panels = [];
  let shownBot = /** @type {number | null | undefined} */ (undefined);
  let drawn = "";
  const update = () => {
    const bot = playback.tab === "bot" ? viewState.selected : null;
    if (bot !== shownBot) {
      panels = bot === null ? matchTab : botPanels(playback, bot, extras.bot ?? []);
      setChildren(body, ...panels.map((panel) => panel.element));
      tabs.match.ariaPressed = String(bot === null);
      tabs.bot.ariaPressed = String(bot !== null);
      body.scrollTop = 0;
      shownBot = bot;
    }
    const wanted = `${bot} ${viewState.selected} ${viewState.query} ${playback.frame} ${aside.clientWidth}`;
    if (wanted !== drawn && aside.clientWidth > 0) for (const panel of panels) panel.update(playback.frame);
    drawn = wanted;
  };
  return { element: aside, update };
}

/** Start a replay's own page. Its address may end in a time and a bot, such as #t=12.5&bot=3. */
export async function openPage(/** @type {Viewer} */ viewer) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const [seconds, bot] = ["t", "bot"].map((name) => Number.parseFloat(parameters.get(name) ?? ""));
  const state = {
    seconds: seconds || 0,
    selected: Number.isInteger(bot) && bot >= 0 ? bot : undefined,
    hasKeys: true,
  };
  const autoplay = !parameters.has("t") && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  try {
    const bytes = decodeBase64(document.getElementById("fieldcraft-replay")?.textContent ?? "");
    const player = await mountPlayer(document.body, bytes, { viewer, state, autoplay });
    if (window.top === window) player.element.focus(); // in a frame, it would take the keys from its host
    Object.assign(window, { player });
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const message = `This replay cannot be played. It may have been cut short, or the browser may be too old. ${cause}`;
    setChildren(document.body, element("p", { className: "replay-failure", role: "alert" }, message));
  }
}
