// The replay player: the place to start reading.

/** @import { Film } from "./film.js" */
/** @import { Choices, Viewer } from "./scene.js" */
import { banner, layerBar, playbackBar, topBar } from "./bars.js";
import { openFilm } from "./decoding.js";
import { element, fill } from "./dom.js";
import { helpCard, obeyKey } from "./keys.js";
import { loadViewer, setScene } from "./scene.js";
import { Session } from "./session.js";
import { sidebar } from "./sidebar.js";
import { Stage } from "./stage.js";
import { Mind } from "./thoughts.js";

const ROOM_FOR_PANEL = 900; // pixels
const LONGEST_FRAME = 0.25; // seconds; a hidden tab does not play on

/**
 * @typedef {Choices & Pick<Session, "speed" | "playing" | "tab" | "panel"> & { game: string, seconds: number }} State
 * @typedef {{ autoplay?: boolean, state?: Partial<State>, viewer?: Viewer }} Options
 */

/** Fill `host` with a player of a replay's bytes. */
export async function mountPlayer(
  /** @type {HTMLElement} */ host,
  /** @type {Uint8Array} */ bytes,
  /** @type {Options} */ options = {},
) {
  const film = await openFilm(bytes);
  return new Player(host, film, options.viewer ?? (await loadViewer(film)), options);
}

export class Player {
  #host;
  #session;
  #stage;
  #parts;
  #resizing = new ResizeObserver(() => this.#draw());
  #request = 0;
  #drawnAt = 0;
  /** @type {Record<string, string>} */
  #announced = {};

  /** @param {HTMLElement} host @param {Film} film @param {Viewer} viewer @param {Options} options */
  constructor(host, film, viewer, { autoplay = false, state = {} }) {
    const earlier = (state.game ?? film.header.game) === film.header.game ? state : {};
    const { scene, choices } = setScene(film, viewer, earlier);
    const session = (this.#session = new Session(film, scene, choices, () => this.#drawSoon()));
    this.film = film;
    this.header = film.header;
    this.#host = host;
    this.#stage = new Stage(film, scene, session.changed);
    this.#stage.listen((bot, isDouble) =>
      isDouble ? choices.selected !== null && session.follow(true) : session.select(bot),
    );

    const top = topBar(session, () => session.set({ panel: !this.#hasPanel }));
    const [bottom, side, ...overlays] = [playbackBar, sidebar, layerBar, banner, helpCard].map((make) =>
      make(session),
    );
    const main = element("div", "stage", this.#stage.canvas, ...overlays.map((part) => part.element));
    this.#parts = [top, bottom, side, ...overlays];
    this.element = element(
      "div",
      { className: "replay", tabIndex: 0 },
      top.element,
      main,
      side.element,
      bottom.element,
    );
    this.element.onkeydown = (event) => obeyKey(session, event);
    fill(host, this.element);
    this.#resizing.observe(this.element);

    const tab = choices.selected === null ? "match" : (earlier.tab ?? "bot");
    session.set({ speed: earlier.speed ?? 1, tab, panel: earlier.panel ?? null });
    this.seek(earlier.seconds ?? 0);
    if (autoplay) session.play();
    this.#draw();
  }

  get seconds() {
    return this.film.secondsAt(this.#session.position);
  }

  get duration() {
    return this.film.secondsAt(this.film.lastFrame);
  }

  seek(/** @type {number} */ seconds) {
    this.#session.goTo((seconds - this.header.start) / this.header.interval);
  }

  play() {
    this.#session.play();
  }

  pause() {
    this.#session.pause();
  }

  select(/** @type {number | null} */ bot) {
    this.#session.select(bot);
  }

  /** Where a bot was last drawn, in pixels from the scene's corner. */
  toScreen(/** @type {number} */ bot) {
    return this.#stage.locate(bot);
  }

  /** @returns {State} For another player to carry on from. */
  state() {
    const { choices, speed, playing, tab, panel } = this.#session;
    return {
      ...structuredClone(choices),
      speed,
      playing,
      tab,
      panel,
      game: this.header.game,
      seconds: this.seconds,
    };
  }

  destroy() {
    cancelAnimationFrame(this.#request);
    this.#resizing.disconnect();
    this.element.remove();
  }

  get #hasPanel() {
    return this.#session.panel ?? this.element.clientWidth >= ROOM_FOR_PANEL;
  }

  #drawSoon() {
    this.#request ||= requestAnimationFrame((now) => {
      this.#session.elapse(this.#drawnAt ? Math.min((now - this.#drawnAt) / 1000, LONGEST_FRAME) : 0);
      this.#request = 0;
      this.#drawnAt = this.#session.playing ? now : 0;
      this.#draw();
      if (this.#session.playing) this.#drawSoon();
    });
  }

  #draw() {
    const { choices, frame, playing, position } = this.#session;
    this.element.classList.toggle("folded", !this.#hasPanel);
    for (const part of this.#parts) part.update();
    this.#stage.draw(position);

    const mind = choices.selected === null ? null : Mind.of(this.film, choices.selected);
    const lit = mind?.thoughtAt(frame)?.plan.lines ?? [];
    const lines = lit.map(({ file, number, role }) => ({ file: mind?.brain.files[file].name, number, role }));
    this.#announce("replay-lines", { team: mind ? this.film.teamOf(mind.bot) : null, lines });
    this.#announce("replay-time", { seconds: this.seconds, playing });
  }

  /** Only news is announced. */
  #announce(/** @type {string} */ name, /** @type {object} */ detail) {
    const text = JSON.stringify(detail);
    if (this.#announced[name] === text) return;
    this.#announced[name] = text;
    this.#host.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
