// The state that the whole page shares: the user's choices and drafts. It emits the event "choice" when
// another match must be shown, and "labels" when only file lists and unsaved marks have changed.

/** @import { Catalogue, Files } from "./types.js" */
import { post } from "./api.js";
import { BrowserStore } from "./browser-store.js";
import { BotDrafts } from "./editor/drafts.js";
import { MapDrafts } from "./map/drafts.js";

/**
 * @typedef {object} Choices What the toolbar and the editor are set to. Each game has its own.
 * @property {string[]} bots One for each team.
 * @property {string} editing The bot in the editor.
 * @property {string | null} map
 * @property {number} seed
 * @property {Record<string, string>} settings
 */

export class StudioState extends EventTarget {
  #store;
  /** @type {Map<string, any>} The last choices by game name. The key "" holds the last game. */
  #stored;

  constructor(/** @type {Catalogue} */ catalogue, /** @type {Files} */ files) {
    super();
    this.catalogue = catalogue;
    this.files = files;
    this.bots = new BotDrafts(files.folder);
    this.maps = new MapDrafts(files.folder);
    this.#store = new BrowserStore(files.folder, "choices");
    this.#stored = new Map(this.#store.entries());
    this.game = this.#gameNamed(this.#stored.get("")?.game ?? files.bots[0]?.game);
    this.choices = this.#restoreChoices();
  }

  chooseGame(/** @type {string} */ name) {
    this.game = this.#gameNamed(name);
    this.choices = this.#restoreChoices();
    this.choose({});
  }

  choose(/** @type {Partial<Choices>} */ change) {
    this.choices = { ...this.choices, ...change };
    this.#stored.set(this.game.name, this.choices);
    this.#store.write(this.game.name, this.choices);
    this.#store.write("", { game: this.game.name });
    this.emit("labels");
    this.emit("choice");
  }

  emit(/** @type {"choice" | "labels"} */ event) {
    this.dispatchEvent(new Event(event));
  }

  /** List the folder's files again, and reload any open bot that has changed. */
  async refresh() {
    const before = JSON.stringify(this.files);
    this.files = await post("files");
    if (JSON.stringify(this.files) !== before) this.emit("labels");
    await this.bots.reloadChanged(this.files.bots, () => this.emit("choice"));
  }

  /** The folder's bots for this game. A bot that declares no game counts as the first game's. */
  ownBots() {
    const matching = this.files.bots.filter(
      ({ game }) => (game ?? this.catalogue.games[0].name) === this.game.name,
    );
    return matching.map(({ name }) => name);
  }

  /** The names of the bots and maps that have unsaved edits. */
  unsaved() {
    return [...Object.keys(this.bots.unsaved()), ...this.maps.unsaved()];
  }

  /** The game, map and settings, as the server's GameOptions. */
  gameOptions() {
    const { map, settings } = this.choices;
    return {
      game: this.game.name,
      map: map === null ? null : this.maps.request(map),
      settings,
    };
  }

  /** The whole match, as the server's MatchSetup. */
  setup() {
    return {
      ...this.gameOptions(),
      bots: this.choices.bots,
      drafts: this.bots.unsaved(),
      seed: this.choices.seed,
    };
  }

  #gameNamed(/** @type {string | null | undefined} */ name) {
    return this.catalogue.games.find((game) => game.name === name) ?? this.catalogue.games[0];
  }

  /**
   * The choices last made for this game, without any that no longer apply. At first, an example match.
   * @returns {Choices}
   */
  #restoreChoices() {
    const { game, catalogue, files } = this;
    const first = this.ownBots().find((name) => name !== game.baseline) ?? game.example;
    const bots = [first, ...Array(game.teams[0] - 1).fill(game.baseline)];
    /** @type {Choices} */
    const stored = this.#stored.get(game.name) ?? {
      bots,
      editing: first,
      map: game.defaultMap,
      seed: 1,
      settings: {},
    };

    const botNames = new Set([...files.bots.map(({ name }) => name), ...game.bots]);
    const mapNames = new Set([...files.maps, ...catalogue.bundledMaps, ...catalogue.generatedMaps]);
    const existingOrFirst = (/** @type {string} */ name) =>
      botNames.has(name) || this.bots.isUnsaved(name) ? name : first;
    const map = game.defaultMap && stored.map && mapNames.has(stored.map) ? stored.map : game.defaultMap;
    const hasValidTeams = game.teams[0] <= stored.bots.length && stored.bots.length <= game.teams[1];
    return {
      ...stored,
      bots: hasValidTeams ? stored.bots.map(existingOrFirst) : bots,
      editing: existingOrFirst(stored.editing),
      map,
    };
  }
}
