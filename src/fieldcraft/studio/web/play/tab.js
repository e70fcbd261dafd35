// The Play tab, in which the user controls one bot with the keyboard and mouse.

/** @import { LiveView } from "../../../replay/web/live.js" */
/** @import { StudioState } from "../state.js" */
/** @import { Tab } from "../types.js" */
/** @import { Dashboard, SeatInfo } from "./types.js" */
import { mountLiveView } from "../../../replay/web/live.js";
import { byId, element, showText } from "../../../web/dom.js";
import { oneAtATime, openSocket, userMessage } from "../api.js";
import { applyBeliefs } from "./beliefs.js";
import { mountHud, placeMarks, showControls, showDashboard } from "./hud.js";
import { InputReader } from "./input.js";
import { KillFeed } from "./kill-feed.js";

const AIM_PERIOD_MS = 40; // between messages of the player's aim
const FOLLOW_EDIT_MS = 300; // of no typing in another browser tab
const NEEDS = "Playing needs a keyboard and a mouse.";
const CHANGED =
  "The choices or the files have changed since this match began. Go on with it as it was, or start again.";

/**
 * A match in progress outlives every change of tab, choice or file. Only the button "Start again" ends it.
 * @returns {Tab}
 */
export function mountPlay(/** @type {StudioState} */ state) {
  /** @type {LiveMatch | undefined} */
  let match;
  let hasChanged = () => false; // since the match began
  let hasNews = () => false; // so that each change pauses the match only once
  let timer = 0;
  const changed = element("p", { id: "changed", role: "status", hidden: true });

  function discard() {
    match?.end();
    match = undefined;
  }
  const restart = oneAtATime(async (isStale) => {
    discard();
    showText(changed, "");
    byId("div", "hud").hidden = true;
    showControls(null);
    showCard("Getting ready…", "A game is compiled before its first match, once, which can take a minute.");
    await state.learnMapVersion().catch(userMessage); // the match itself reports an error that lasts
    if (isStale() || byId("section", "play-view").hidden) return;
    hasChanged = hasNews = state.changeDetector();
    match = new LiveMatch(state);
  });
  function show() {
    if (match?.stage === "playing") {
      showText(changed, hasChanged() ? CHANGED : "");
      if (hasNews()) match.pause();
      hasNews = state.changeDetector();
    } else if (!match || match.stage === "failed" || hasChanged()) restart();
  }
  function hide() {
    if (match?.stage === "playing") match.pause();
    else discard();
  }

  mountHud();
  byId("p", "card-text").after(changed);
  byId("dl", "controls").after(element("p", { id: "needs" }, NEEDS));
  byId("button", "go").onclick = () => match?.resume();
  byId("button", "again").onclick = restart;
  addEventListener("blur", () => match?.pause());
  addEventListener("keydown", ({ key }) => key === "Escape" && match?.pause());
  addEventListener("beforeunload", (event) => match?.stage === "playing" && event.preventDefault());
  byId("header", "bar").addEventListener("focusin", () => match?.pause());
  state.addEventListener("edit", () => {
    clearTimeout(timer);
    timer = setTimeout(() => byId("section", "play-view").hidden || show(), FOLLOW_EDIT_MS);
  });
  return { show, hide };
}

/** One match with the user in it. The server plays it in real time, and waits while it is paused. */
class LiveMatch {
  /** @type {"waiting" | "playing" | "over" | "failed"} A match that is paused is still "playing". */
  stage = "waiting";
  #socket;
  #holder = element("div");
  /** @type {LiveView | undefined} */
  #live;
  /** @type {SeatInfo | undefined} */
  #seat;
  /** @type {Dashboard | undefined} */
  #dashboard;
  /** @type {KillFeed | undefined} */
  #killFeed;
  /** @type {InputReader | undefined} Undefined while the match is paused. */
  #input;
  #timer = 0;
  #isEnded = false;

  constructor(/** @type {StudioState} */ state) {
    const [own, ...rivals] = state.choices.bots;
    let opening = new Uint8Array();
    byId("div", "scene").replaceChildren(this.#holder);
    this.#socket = openSocket(
      "play",
      state.setup(),
      async ({ bytes, seat, frame, dashboard, ending, error }) => {
        if (bytes) opening = bytes;
        if (seat)
          await this.#takeSeat(seat, opening, `Play against ${[...new Set(rivals)].join(" and ")}`, own);
        if (frame) this.#show(frame, dashboard);
        if (ending || error) {
          this.stage = error ? "failed" : "over";
          this.#releaseInput();
          showControls(null);
          showText(byId("p", "changed"), "");
          if (error) showCard("This match cannot be played", error, { again: "Try again" });
          else showCard(headline(ending.winner), ending.summary, { again: "Play again" });
        }
      },
    );
  }

  resume() {
    if (!this.#seat || this.#input) return;
    this.stage = "playing";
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
    showCard("Paused", this.#dashboard?.goal ?? "", { again: "Start again", go: "Go on" });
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
    this.#dashboard = seat.dashboard;
    live.hide(seat.dashboard.hidden);
    showDashboard(seat.dashboard);
    this.#killFeed = new KillFeed(byId("ol", "kill-feed"), live.replay, seat.index);
    showControls(seat);
    byId("div", "hud").hidden = false;
    showCard(title, `You take one place in the team of ${allies}. ${seat.dashboard.goal}`, { go: "Start" });
    const mark = () => {
      if (this.#isEnded) return;
      placeMarks(live, seat, this.#dashboard ?? seat.dashboard);
      requestAnimationFrame(mark);
    };
    mark();
  }

  #show(/** @type {string} */ text, /** @type {Dashboard} */ dashboard) {
    const live = this.#live;
    if (!live) return;
    const frame = JSON.parse(text);
    this.#killFeed?.add(frame);
    applyBeliefs(frame, live.replay, dashboard, this.#dashboard ?? dashboard);
    this.#dashboard = dashboard;
    live.push(frame, dashboard.hidden);
    if (dashboard.stand_in !== null) live.watch(dashboard.stand_in);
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
