/** Playing against the bots. The match runs on the server, in real time, and waits while it is paused. */

import { mountLive } from "../../../replay/web/live.js";
import { converse } from "../api.js";
import { find, make } from "../dom.js";
import { placeMarks, showControls, showDashboard } from "./cockpit.js";
import { Hands } from "./hands.js";

/** @import { Briefing, Dashboard } from "../types.js" */

const AIM_PERIOD_MS = 40;

/**
 * @param {import("../session.js").Session} session
 * @returns {import("../types.js").View}
 */
export function mountPlay(session) {
  /** @type {Bout | undefined} */
  let bout;
  function leave() {
    bout?.end();
    bout = undefined;
  }
  function restart() {
    leave();
    bout = new Bout(session);
  }
  find("button", "go").onclick = () => bout?.resume();
  find("button", "again").onclick = restart;
  addEventListener("blur", () => bout?.pause());
  addEventListener("keydown", ({ key }) => key === "Escape" && bout?.pause());
  find("header", "bar").addEventListener("focusin", () => bout?.pause());
  return { show: restart, hide: leave };
}

class Bout {
  #talk;
  #holder = make("div");
  /** @type {import("../../../replay/web/live.js").Live | undefined} */
  #live;
  /** @type {Briefing | undefined} */
  #briefing;
  /** @type {Dashboard | undefined} */
  #dashboard;
  /** @type {Hands | undefined} Only while it is not paused. */
  #hands;
  #timer = 0;
  #isEnded = false;

  /** @param {import("../session.js").Session} session */
  constructor(session) {
    const [own, ...rivals] = session.choices.bots;
    let opening = new Uint8Array();
    find("div", "scene").replaceChildren(this.#holder);
    find("div", "cockpit").hidden = true;
    showControls(null);
    showCard("Getting ready…", "A game is compiled before its first match, once, which can take a minute.");
    this.#talk = converse(
      "play",
      session.setup(),
      async ({ bytes, briefing, frame, dashboard, ending, error }) => {
        if (bytes) opening = bytes;
        if (briefing)
          await this.#seat(briefing, opening, `Play against ${[...new Set(rivals)].join(" and ")}`, own);
        if (frame) this.#show(frame, dashboard);
        if (ending || error) {
          this.#letGo();
          showControls(null);
          if (error) showCard("This match cannot be played", error, { again: "Try again" });
          else showCard(headline(ending.winner), ending.summary, { again: "Play again" });
        }
      },
    );
  }

  resume() {
    if (!this.#briefing || this.#hands) return;
    const send = () => this.#talk.say(hands.read((x, y) => this.#live?.toWorld(x, y) ?? null));
    const hands = (this.#hands = new Hands(this.#briefing, find("section", "play-view"), send));
    this.#timer = setInterval(send, AIM_PERIOD_MS); // the aim moves with the camera, though the mouse may not
    find("div", "card").hidden = true;
    send();
  }

  pause() {
    if (!this.#hands) return;
    this.#letGo();
    this.#talk.say({ paused: true });
    showCard("Paused", "", { again: "Start again", go: "Go on" });
  }

  end() {
    this.#isEnded = true;
    this.#letGo();
    this.#talk.close();
    this.#live?.destroy();
  }

  /**
   * @param {Briefing} briefing
   * @param {Uint8Array} opening
   * @param {string} title
   * @param {string} allies
   */
  async #seat(briefing, opening, title, allies) {
    const live = await mountLive(this.#holder, opening, { follow: briefing.index });
    if (this.#isEnded) return live.destroy();
    this.#live = live;
    this.#briefing = briefing;
    showDashboard(briefing.dashboard);
    showControls(briefing);
    find("div", "cockpit").hidden = false;
    showCard(title, `You take one place in the team of ${allies}.`, { go: "Start" });
    const mark = () => {
      if (this.#isEnded) return;
      placeMarks(live, briefing, this.#dashboard ?? briefing.dashboard);
      requestAnimationFrame(mark);
    };
    mark();
  }

  /**
   * @param {string} frame
   * @param {Dashboard} dashboard
   */
  #show(frame, dashboard) {
    this.#dashboard = dashboard;
    this.#live?.push(JSON.parse(frame), dashboard.hidden);
    if (dashboard.stand_in !== null) this.#live?.watch(dashboard.stand_in);
    showDashboard(dashboard);
  }

  #letGo() {
    clearInterval(this.#timer);
    this.#hands?.release();
    this.#hands = undefined;
  }
}

/** @param {number | null} winner */
function headline(winner) {
  if (winner === null) return "A draw";
  return winner === 0 ? "Your team wins" : "Your team loses";
}

/**
 * @param {string} title
 * @param {string} text
 * @param {{again?: string, go?: string}} buttons
 */
function showCard(title, text, { again = "", go = "" } = {}) {
  find("div", "card").hidden = false;
  find("h1", "card-title").textContent = title;
  find("p", "card-text").textContent = text;
  Object.assign(find("button", "again"), {
    textContent: again,
    hidden: !again,
    className: go ? "" : "primary",
  });
  Object.assign(find("button", "go"), { textContent: go, hidden: !go });
  if (go && !find("div", "setup").contains(document.activeElement)) find("button", "go").focus();
}
