// The Play tab, in which the user controls one bot with the keyboard and mouse.

/** @import { LiveView } from "../../../replay/web/live.js" */
/** @import { StudioState } from "../state.js" */
/** @import { Tab, XY } from "../types.js" */
/** @import { Dashboard, SeatInfo } from "./types.js" */
import { mountLiveView } from "../../../replay/web/live.js";
import { byId, element } from "../../../web/dom.js";
import { openSocket } from "../api.js";
import { placeMarks, showControls, showDashboard } from "./hud.js";

const AIM_PERIOD_MS = 40; // between messages of the player's aim
const STICK_REACH = 0.35; // of the shorter side of the view, from its middle to full tilt

/** @returns {Tab} */
export function mountPlay(/** @type {StudioState} */ state) {
  /** @type {LiveMatch | undefined} */
  let match;
  function leave() {
    match?.end();
    match = undefined;
  }
  function restart() {
    leave();
    match = new LiveMatch(state);
  }
  byId("button", "go").onclick = () => match?.resume();
  byId("button", "again").onclick = restart;
  addEventListener("blur", () => match?.pause());
  addEventListener("keydown", ({ key }) => key === "Escape" && match?.pause());
  byId("header", "bar").addEventListener("focusin", () => match?.pause());
  return { show: restart, hide: leave };
}

/** One match with the user in it. The server plays it in real time, and waits while it is paused. */
class LiveMatch {
  #socket;
  #holder = element("div");
  /** @type {LiveView | undefined} */
  #live;
  /** @type {SeatInfo | undefined} */
  #seat;
  /** @type {Dashboard | undefined} */
  #dashboard;
  /** @type {InputReader | undefined} Undefined while the match is paused. */
  #input;
  #timer = 0;
  #isEnded = false;

  constructor(/** @type {StudioState} */ state) {
    const [own, ...rivals] = state.choices.bots;
    let opening = new Uint8Array();
    byId("div", "scene").replaceChildren(this.#holder);
    byId("div", "hud").hidden = true;
    showControls(null);
    showCard("Getting ready…", "A game is compiled before its first match, once, which can take a minute.");
    this.#socket = openSocket(
      "play",
      state.setup(),
      async ({ bytes, seat, frame, dashboard, ending, error }) => {
        if (bytes) opening = bytes;
        if (seat)
          await this.#takeSeat(seat, opening, `Play against ${[...new Set(rivals)].join(" and ")}`, own);
        if (frame) this.#show(frame, dashboard);
        if (ending || error) {
          this.#releaseInput();
          showControls(null);
          if (error) showCard("This match cannot be played", error, { again: "Try again" });
          else showCard(headline(ending.winner), ending.summary, { again: "Play again" });
        }
      },
    );
  }

  resume() {
    if (!this.#seat || this.#input) return;
    const send = () => this.#socket.send(input.read((x, y) => this.#live?.toWorld(x, y) ?? null));
    const input = (this.#input = new InputReader(this.#seat, byId("section", "play-view"), send));
    this.#timer = setInterval(send, AIM_PERIOD_MS); // the aim moves with the camera, though the mouse may not
    byId("div", "card").hidden = true;
    send();
  }

  pause() {
    if (!this.#input) return;
    this.#releaseInput();
    this.#socket.send({ paused: true });
    showCard("Paused", "", { again: "Start again", go: "Go on" });
  }

  end() {
    this.#isEnded = true;
    this.#releaseInput();
    this.#socket.close();
    this.#live?.destroy();
  }

  /**
   * @param {SeatInfo} seat
   * @param {Uint8Array} opening
   * @param {string} title
   * @param {string} allies
   */
  async #takeSeat(seat, opening, title, allies) {
    const live = await mountLiveView(this.#holder, opening, { follow: seat.index });
    if (this.#isEnded) return live.destroy();
    this.#live = live;
    this.#seat = seat;
    showDashboard(seat.dashboard);
    showControls(seat);
    byId("div", "hud").hidden = false;
    showCard(title, `You take one place in the team of ${allies}.`, { go: "Start" });
    const mark = () => {
      if (this.#isEnded) return;
      placeMarks(live, seat, this.#dashboard ?? seat.dashboard);
      requestAnimationFrame(mark);
    };
    mark();
  }

  #show(/** @type {string} */ frame, /** @type {Dashboard} */ dashboard) {
    this.#dashboard = dashboard;
    this.#live?.push(JSON.parse(frame), dashboard.hidden);
    if (dashboard.stand_in !== null) this.#live?.watch(dashboard.stand_in);
    showDashboard(dashboard);
  }

  #releaseInput() {
    clearInterval(this.#timer);
    this.#input?.release();
    this.#input = undefined;
  }
}

function headline(/** @type {number | null} */ winner) {
  if (winner === null) return "A draw";
  return winner === 0 ? "Your team wins" : "Your team loses";
}

/**
 * @param {string} title
 * @param {string} text
 * @param {{again?: string, go?: string}} buttons
 */
function showCard(title, text, { again = "", go = "" } = {}) {
  byId("div", "card").hidden = false;
  byId("h1", "card-title").textContent = title;
  byId("p", "card-text").textContent = text;
  Object.assign(byId("button", "again"), {
    textContent: again,
    hidden: !again,
    className: go ? "" : "primary",
  });
  Object.assign(byId("button", "go"), { textContent: go, hidden: !go });
  if (go && !byId("div", "setup").contains(document.activeElement)) byId("button", "go").focus();
}

/** Turns the keyboard and mouse into the commands that the game declares. */
class InputReader {
  #seat;
  #surface;
  /** @type {Set<string>} */
  #down = new Set();
  /** @type {XY | null} */
  #mouse = null;
  #ending = new AbortController();

  /**
   * @param {SeatInfo} seat
   * @param {HTMLElement} surface
   * @param {() => void} onChange Called when a key goes down or up.
   */
  constructor(seat, surface, onChange) {
    this.#seat = seat;
    this.#surface = surface;
    const options = { signal: this.#ending.signal };
    /** @type {(event: Event, key: string, isDown: boolean) => void} */
    const note = (event, key, isDown) => {
      if (!seat.controls.some(({ keys }) => keys.includes(key))) return;
      event.preventDefault();
      if (this.#down.has(key) === isDown) return;
      this.#down[isDown ? "add" : "delete"](key);
      onChange();
    };
    addEventListener("keydown", (event) => note(event, event.code, true), options);
    addEventListener("keyup", (event) => note(event, event.code, false), options);
    surface.addEventListener("mousedown", (event) => note(event, `Mouse${event.button}`, true), options);
    addEventListener("mouseup", (event) => note(event, `Mouse${event.button}`, false), options);
    addEventListener("mousemove", ({ clientX, clientY }) => (this.#mouse = [clientX, clientY]), options);
    surface.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  }

  read(/** @type {(clientX: number, clientY: number) => {x: number, y: number} | null} */ toWorld) {
    const held = this.#seat.controls.filter(({ keys }) => keys.some((key) => this.#down.has(key)));
    return { held: held.map(({ command }) => command), aim: this.#mouse && this.#aim(this.#mouse, toWorld) };
  }

  release() {
    this.#ending.abort();
  }

  #aim(/** @type {XY} */ [x, y], /** @type {Parameters<InputReader["read"]>[0]} */ toWorld) {
    if (this.#seat.aiming === "point") {
      const point = toWorld(x, y);
      return point && [point.x, point.y];
    }
    const { left, top, width, height } = this.#surface.getBoundingClientRect();
    const reach = STICK_REACH * Math.min(width, height);
    return [(x - left - width / 2) / reach, (top + height / 2 - y) / reach];
  }
}
