/**
 * What the user has chosen, and their drafts. Every part of the page reads it, and hears of changes as events:
 * "choice" when the match to show is a different one, and "labels" when only lists and unsaved marks change.
 */

import { ask } from "./api.js";
import { BotDrafts } from "./bot-drafts.js";
import { Keeping } from "./keeping.js";
import { MapDrafts } from "./map-drafts.js";

/** @import { Files, Offerings } from "./types.js" */

/**
 * @typedef {object} Choices Each game has its own.
 * @property {string[]} bots One for each team.
 * @property {string} editing
 * @property {string | null} map
 * @property {number} seed
 * @property {Record<string, string>} settings
 */

export class Session extends EventTarget {
  #keeping;
  /** @type {Map<string, any>} The choices by game, and under "" the game. */
  #kept;

  /**
   * @param {Offerings} offerings
   * @param {Files} files
   */
  constructor(offerings, files) {
    super();
    this.offerings = offerings;
    this.files = files;
    this.bots = new BotDrafts(files.folder);
    this.maps = new MapDrafts(files.folder);
    this.#keeping = new Keeping(files.folder, "choices");
    this.#kept = new Map(this.#keeping.entries());
    this.game = this.#gameNamed(this.#kept.get("")?.game ?? files.bots[0]?.game);
    this.choices = this.#recall();
  }

  /** @param {string} name */
  chooseGame(name) {
    this.game = this.#gameNamed(name);
    this.choices = this.#recall();
    this.choose({});
  }

  /** @param {Partial<Choices>} change */
  choose(change) {
    this.choices = { ...this.choices, ...change };
    this.#kept.set(this.game.name, this.choices);
    this.#keeping.keep(this.game.name, this.choices);
    this.#keeping.keep("", { game: this.game.name });
    this.announce("labels");
    this.announce("choice");
  }

  /** @param {"choice" | "labels"} event */
  announce(event) {
    this.dispatchEvent(new Event(event));
  }

  /** Look at the folder again. */
  async refresh() {
    const before = JSON.stringify(this.files);
    this.files = await ask("files");
    if (JSON.stringify(this.files) !== before) this.announce("labels");
    await this.bots.follow(this.files.bots, () => this.announce("choice"));
  }

  /** The folder's bots for this game. One that declares none is for the first. */
  ownBots() {
    const suiting = this.files.bots.filter(({ game }) => this.#gameNamed(game) === this.game);
    return suiting.map(({ name }) => name);
  }

  /** The names of the bots and maps that have unsaved edits. */
  unsaved() {
    return [...Object.keys(this.bots.unsaved()), ...this.maps.unsaved()];
  }

  /** Where a match is played, as the server takes it. */
  venue() {
    const { map, settings } = this.choices;
    return {
      game: this.game.name,
      map: map === null ? null : { name: map, edits: this.maps.get(map).edits },
      settings,
    };
  }

  /** The whole match, as the server takes it. */
  setup() {
    return { ...this.venue(), bots: this.choices.bots, drafts: this.bots.unsaved(), seed: this.choices.seed };
  }

  /** @param {string | null | undefined} name */
  #gameNamed(name) {
    return this.offerings.games.find((game) => game.name === name) ?? this.offerings.games[0];
  }

  /**
   * The choices last made for this game, less any file that has gone. At first, a good match to look at.
   * @returns {Choices}
   */
  #recall() {
    const { game, offerings, files } = this;
    const rivals = game.bots.filter(({ name }) => name !== game.baseline).reverse();
    const first = this.ownBots()[0] ?? (rivals.find(({ aware }) => aware) ?? rivals[0] ?? game.bots[0]).name;
    const bots = [first, ...Array(game.teams[0] - 1).fill(game.baseline)];
    /** @type {Choices} */
    const kept = this.#kept.get(game.name) ?? {
      bots,
      editing: first,
      map: game.defaultMap,
      seed: 1,
      settings: {},
    };

    const botNames = new Set([...files.bots, ...game.bots].map(({ name }) => name));
    const mapNames = new Set([...files.maps, ...offerings.bundledMaps, ...offerings.generatedMaps]);
    const there = (/** @type {string} */ name) =>
      botNames.has(name) || this.bots.isUnsaved(name) ? name : first;
    const map = kept.map !== null && mapNames.has(kept.map) ? kept.map : game.defaultMap;
    return { ...kept, bots: kept.bots.map(there), editing: there(kept.editing), map };
  }
}
