// A match as sheets of numbers, frame after frame.

/**
 * @typedef {object} Result
 * @property {number | null} winner
 * @property {string} ending
 * @property {number} ticks
 * @property {number} game_seconds
 * @property {Record<string, number | null>[]} teams
 * @property {Record<string, number | null>} network
 * @property {string} digest
 *
 * @typedef {object} Header
 * @property {string} game
 * @property {string | null} viewer
 * @property {string[]} teams The name of each team's bot.
 * @property {string | null} map
 * @property {string | null} seed
 * @property {Record<string, unknown>} settings Those that are not the game's defaults.
 * @property {number | null} focus
 * @property {boolean} hide_source
 * @property {Record<string, string>} colouring
 * @property {number} start The game seconds of the first frame.
 * @property {number} interval Between frames.
 * @property {Result | null} result None while the match is being played.
 * @property {Record<string, any>} facts The game's own.
 *
 * @typedef {{ frame: number, kind: string, bot: number, other: number | null, detail: string }} Happening
 * @typedef {{ x: number, y: number, z: number }} Place
 */

export class Sheet {
  /** @type {Map<number, number[]> | undefined} */
  #rowsByBot;

  /**
   * @param {Record<string, ArrayLike<number>>} columns
   * @param {Record<string, string[]>} labels
   * @param {number[]} starts The first row of each frame, and then the number of rows.
   */
  constructor(columns = {}, labels = {}, starts = [0]) {
    this.columns = columns;
    this.labels = labels;
    this.starts = starts;
  }

  get length() {
    return this.starts[this.starts.length - 1];
  }

  /** The rows of the frames from `first` to `last`, as a start and an end. */
  span(/** @type {number} */ first, last = first) {
    const clamp = (/** @type {number} */ frame) => Math.max(0, Math.min(frame, this.starts.length - 1));
    return [this.starts[clamp(first)], this.starts[clamp(last + 1)]];
  }

  frameOf(/** @type {number} */ row) {
    return countUpTo(this.starts, row) - 1;
  }

  label(/** @type {string} */ column, /** @type {number} */ row) {
    return this.labels[column][this.columns[column][row]];
  }

  /** A bot's rows, and how many of them are in the frames up to `frame`. */
  historyOf(/** @type {number} */ bot, /** @type {number} */ frame) {
    if (!this.#rowsByBot) {
      this.#rowsByBot = new Map();
      for (let row = 0; row < this.length; row++) {
        const rows = this.#rowsByBot.get(this.columns.bot[row]);
        if (rows) rows.push(row);
        else this.#rowsByBot.set(this.columns.bot[row], [row]);
      }
    }
    const rows = this.#rowsByBot.get(bot) ?? [];
    return { rows, count: countUpTo(rows, this.span(frame)[1] - 1) };
  }

  /** Add a frame. */
  append(/** @type {Record<string, number[]>} */ frame) {
    let length = 0;
    for (const [name, values] of Object.entries(frame)) {
      const old = this.columns[name];
      const column = Array.isArray(old) ? old : (this.columns[name] = Array.from(old));
      for (const value of values) column.push(value);
      length = column.length;
    }
    this.starts.push(length);
    this.#rowsByBot = undefined;
  }
}

export class Film {
  constructor(/** @type {Header} */ header, /** @type {Map<string, Sheet>} */ sheets) {
    this.header = header;
    this.sheets = sheets;
    this.bots = this.sheet("bots");
    this.count = this.bots.starts[1];
    /** @type {number[][]} The bots of each team. */
    this.teams = header.teams.map(() => []);
    for (let bot = 0; bot < this.count; bot++) this.teams[this.teamOf(bot)].push(bot);
    /** A game may count health up to 1, or to 100. */
    this.fullHealth = this.teams
      .flat()
      .reduce((most, bot) => Math.max(most, this.value("health", bot, 0)), 1);
  }

  get lastFrame() {
    return this.bots.starts.length - 2;
  }

  /** An empty one, if there is none of that name. */
  sheet(/** @type {string} */ name) {
    return this.sheets.get(name) ?? new Sheet();
  }

  secondsAt(/** @type {number} */ frame) {
    return this.header.start + frame * this.header.interval;
  }

  teamOf(/** @type {number} */ bot) {
    return this.bots.columns.team[bot];
  }

  nameOf(/** @type {number} */ bot) {
    return `${this.header.teams[this.teamOf(bot)]} #${bot}`;
  }

  /** One column of one bot. It is 0 if the game has no such column. */
  value(/** @type {string} */ column, /** @type {number} */ bot, /** @type {number} */ frame) {
    return this.bots.columns[column]?.[frame * this.count + bot] ?? 0;
  }

  /** The same at a position between frames. A bot that dies or spawns does not glide to its new place. */
  blend(/** @type {string} */ column, /** @type {number} */ bot, /** @type {number} */ position) {
    const frame = Math.floor(position);
    const now = this.value(column, bot, frame);
    if (position === frame || !this.isSameLife(bot, frame, frame + 1)) return now;
    return now + (this.value(column, bot, frame + 1) - now) * (position - frame);
  }

  isSameLife(/** @type {number} */ bot, /** @type {number} */ earlier, /** @type {number} */ later) {
    return (
      this.value("alive", bot, earlier) > 0 &&
      this.value("life", bot, earlier) === this.value("life", bot, later)
    );
  }

  /** @returns {Place} */
  placeOf(/** @type {number} */ bot, /** @type {number} */ position, prefix = "") {
    const along = (/** @type {string} */ axis) => this.blend(prefix + axis, bot, position);
    return { x: along("x"), y: along("y"), z: along("z") };
  }

  /** One of a team's figures, such as its kills. */
  figure(/** @type {string} */ column, /** @type {number} */ team, /** @type {number} */ frame) {
    return this.sheet("teams").columns[column][frame * this.teams.length + team];
  }

  /** @returns {Happening[]} Those of the frames from `first` to `last`, of the `kinds` if any are given. */
  events(/** @type {number} */ first, /** @type {number} */ last, kinds = this.sheet("events").labels.kind) {
    const sheet = this.sheet("events");
    const [start, end] = sheet.span(first, last);
    const events = [];
    for (let row = start; row < end; row++) {
      const kind = sheet.label("kind", row);
      if (!kinds.includes(kind)) continue;
      const [bot, other] = [sheet.columns.bot[row], sheet.columns.other[row]];
      const detail = sheet.label("detail", row);
      events.push({ frame: sheet.frameOf(row), kind, bot, other: other < 0 ? null : other, detail });
    }
    return events;
  }
}

/** How many of some ascending numbers are no more than `most`. */
export function countUpTo(/** @type {ArrayLike<number>} */ numbers, /** @type {number} */ most) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= most) low = middle + 1;
    else high = middle;
  }
  return low;
}
