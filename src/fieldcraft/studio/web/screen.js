/** The replay player in its place on the page, and what it carries over from one match to the next. */

import { mountPlayer } from "../../replay/web/player.js";
import { find, make } from "./dom.js";

const ROOM_FOR_PANEL = 1200; // pixels; with less, the editor stands in for the player's side panel

export class Screen {
  #stage = find("div", "player");
  /** @type {import("../../replay/web/player.js").Player | undefined} */
  #player;
  #replay = "";
  #isHeld = false; // paused, but not by the user
  #onLines;

  /** @param {(lit: import("./types.js").Lit) => void} onLines Hears the chosen bot's lit lines. */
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
   * Load a replay, held. On the same ground the camera stays put, and in a rerun so does a paused clock.
   * @param {string} replay In base 64.
   * @param {{isSameGround: boolean, isRerun: boolean}} likeness
   */
  async load(replay, { isSameGround, isRerun }) {
    if (replay === this.#replay) return;
    const old = this.#player;
    const isStudying = isRerun && old && !this.#isHeld && old.seconds > 0 && old.seconds < old.duration;
    const state = old && isSameGround ? old.state() : { panel: this.#stage.clientWidth >= ROOM_FOR_PANEL };
    const holder = make("div");
    holder.addEventListener("replay-lines", (event) => {
      this.#onLines(/** @type {CustomEvent} */ (event).detail);
    });
    this.#stage.append(holder);
    this.#player = await mountPlayer(holder, decode(replay), {
      state: isStudying ? state : { ...state, seconds: 0 },
    });
    old?.destroy();
    while (holder.previousSibling) holder.previousSibling.remove();
    this.#replay = replay;
    this.#isHeld = !isStudying && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  }
}

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
