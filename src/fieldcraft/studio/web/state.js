// The state that the whole page shares: the user's choices and drafts. It emits three events:
// "choice" when another match must be shown, "edit" when a bot's text has changed but is not yet to be
// played, and "labels" when file lists or unsaved marks may have changed.

/** @import { Catalogue, Files } from "./types.js" */
import { post, userMessage } from "./api.js";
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
  /** @type {Map<string, string[]>} The files that each chosen bot reaches through USE lines. */
  #uses = new Map();
  /** @type {Map<string, string | null>} The stamp of each bot file, as last listed or saved. */
  #stamps;
  /** @type {Map<string, number>} How many times each bot file has changed, here or elsewhere. */
  #changeCounts = new Map();
  /** @type {Promise<unknown>} */
  #lastRefresh = Promise.resolve();

  constructor(/** @type {Catalogue} */ catalogue, /** @type {Files} */ files) {
    super();
    this.catalogue = catalogue;
    this.files = files;
    this.#stamps = stampsOf(files);
    this.bots = new BotDrafts(files.folder, {
      onText: (name) => {
        this.#countChange(name);
        this.emit("edit");
      },
      onSaveState: () => this.emit("labels"),
    });
    this.maps = new MapDrafts(files.folder, (name) => {
      this.emit("labels");
      if (name === this.choices.map) this.emit("choice");
    });
    this.#store = new BrowserStore(files.folder, "choices");
    this.#stored = new Map(this.#store.entries());
    this.game = this.#gameNamed(
      this.#stored.get("")?.game ?? files.bots.find(({ onlyDefines }) => !onlyDefines)?.game,
    );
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
    this.refresh().catch(userMessage); // the next poll shows an error that lasts
  }

  emit(/** @type {"choice" | "edit" | "labels"} */ event) {
    this.dispatchEvent(new Event(event));
  }

  /** Look at the folder again, once any earlier look has ended, and follow changes to the chosen bots and map. */
  refresh() {
    const refresh = () => this.#refreshBots();
    this.#lastRefresh = this.#lastRefresh.then(refresh, refresh);
    return Promise.all([this.#lastRefresh, this.maps.refresh(this.choices.map)]);
  }

  /** Learn which version of the chosen map to play, if that is not yet known. */
  async learnMapVersion() {
    const { map } = this.choices;
    if (map && !this.maps.status(map)) await this.maps.refresh(map);
  }

  /** Save a bot's draft to the file `target`, which is its own or a new one. */
  async saveBot(/** @type {string} */ name, /** @type {string} */ target) {
    this.#stamps.set(target, await this.bots.save(name, target));
    this.emit("labels");
  }

  /** The stamp of a bot's file, as last seen. It is undefined if there is no such file. */
  stampOnDisk(/** @type {string} */ name) {
    return this.#stamps.get(name);
  }

  /** The names of some bots, and then of the files that they use. */
  filesOf(/** @type {string[]} */ bots) {
    return [...new Set([...bots, ...bots.flatMap((name) => this.#uses.get(name) ?? [])])];
  }

  /**
   * Make a function that tells whether the match is now another, by a choice, an edit or a change on disk.
   * @param {() => string[]} bots Those in the match. The files that they use need not be known yet.
   */
  changeDetector(bots = () => this.choices.bots) {
    const choices = () => JSON.stringify([this.gameOptions(), bots(), this.choices.seed]);
    const before = choices();
    const counts = new Map(this.#changeCounts);
    const isChanged = (/** @type {string} */ name) => this.#changeCounts.get(name) !== counts.get(name);
    return () => choices() !== before || this.filesOf(bots()).some(isChanged);
  }

  /** The folder's bots that can play this game. A bot that declares no game counts as the first game's. */
  ownBots() {
    const matching = this.files.bots.filter(
      ({ game, onlyDefines }) => !onlyDefines && (game ?? this.catalogue.games[0].name) === this.game.name,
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

  async #refreshBots() {
    const before = JSON.stringify(this.files);
    this.files = await post("files");
    const stamps = stampsOf(this.files);
    const listed = new Set([...stamps.keys(), ...this.#stamps.keys()]);
    const changed = [...listed].filter(
      (name) => stamps.get(name) !== this.#stamps.get(name) && !this.bots.isUnsaved(name),
    );
    this.#stamps = stamps;
    for (const name of changed) this.#countChange(name);
    if (JSON.stringify(this.files) !== before) this.emit("labels");

    const names = [...new Set([...this.choices.bots, this.choices.editing])];
    const usedBefore = JSON.stringify(this.filesOf(this.choices.bots));
    try {
      changed.push(...(await this.bots.reloadChanged(this.files.bots)));
      const uses = await post("bot/uses", { game: this.game.name, names, drafts: this.bots.unsaved() });
      for (const name of names) this.#uses.set(name, uses[name]);
      if (JSON.stringify(this.filesOf(this.choices.bots)) !== usedBefore) this.emit("labels");
      const readable = this.filesOf(names).filter(
        (name) => stamps.get(name) || this.game.bots.includes(name),
      );
      await Promise.all(readable.map((name) => this.bots.open(name))); // so that their versions are kept
    } finally {
      if (this.filesOf(names).some((name) => changed.includes(name))) this.emit("choice");
    }
  }

  #countChange(/** @type {string} */ name) {
    this.#changeCounts.set(name, (this.#changeCounts.get(name) ?? 0) + 1);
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
    const hasMap = stored.map && (mapNames.has(stored.map) || this.maps.isUnsaved(stored.map));
    const map = game.defaultMap && hasMap ? stored.map : game.defaultMap;
    const hasValidTeams = game.teams[0] <= stored.bots.length && stored.bots.length <= game.teams[1];
    return {
      ...stored,
      bots: hasValidTeams ? stored.bots.map(existingOrFirst) : bots,
      editing: existingOrFirst(stored.editing),
      map,
    };
  }
}

function stampsOf(/** @type {Files} */ files) {
  return new Map(files.bots.map(({ name, stamp }) => [name, stamp]));
}
