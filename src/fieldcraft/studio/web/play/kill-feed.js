// The list of who has just killed whom. Like the score, it is the same whatever the player can see.

/** @import { Frame } from "../../../replay/web/live.js" */
/** @import { Replay } from "../../../replay/web/replay.js" */
import { withTeamColour } from "../../../web/colours.js";
import { element } from "../../../web/dom.js";

const SHOWN_SECONDS = 8; // of game time
const MAX_LINES = 4;

export class KillFeed {
  #list;
  #replay;
  #player;
  /** @type {{line: HTMLElement, seconds: number, isOwn: boolean}[]} Oldest first. */
  #entries = [];

  /** @param {HTMLOListElement} list @param {Replay} replay @param {number} player */
  constructor(list, replay, player) {
    this.#list = list;
    this.#replay = replay;
    this.#player = player;
    list.replaceChildren();
  }

  /** Add the deaths of a new frame, and drop old lines. In a crowd, the player's own are the last to go. */
  add(/** @type {Frame} */ { seconds, sheets: { events } }) {
    const { labels } = this.#replay.sheet("events");
    const entries = this.#entries.filter((entry) => seconds - entry.seconds < SHOWN_SECONDS);
    events.kind.forEach((kind, row) => {
      if (labels.kind[kind] !== "death") return;
      const [victim, killer] = [events.bot[row], events.other[row]];
      const line = this.#line(victim, killer, labels.detail[events.detail[row]]);
      entries.push({ line, seconds, isOwn: [victim, killer].includes(this.#player) });
    });
    const kept = entries.toSorted((one, other) => Number(one.isOwn) - Number(other.isOwn)).slice(-MAX_LINES);
    this.#entries = entries.filter((entry) => kept.includes(entry));
    this.#list.replaceChildren(...this.#entries.map(({ line }) => line));
  }

  /** @param {number} victim @param {number} killer Negative if there is none. @param {string} cause */
  #line(victim, killer, cause) {
    const words =
      killer < 0
        ? [this.#name(victim, "You"), " died"]
        : [this.#name(killer, "You"), " killed ", this.#name(victim, "you")];
    return element("li", {}, ...words, cause !== "enemy_fire" && ` (${cause.replaceAll("_", " ")})`);
  }

  #name(/** @type {number} */ bot, /** @type {string} */ ofPlayer) {
    const name = bot === this.#player ? ofPlayer : this.#replay.nameOf(bot);
    return withTeamColour(element("b", {}, name), this.#replay.teamOf(bot));
  }
}
