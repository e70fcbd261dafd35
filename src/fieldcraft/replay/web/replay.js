// A replay's data: its header, and its sheets of numbers.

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
 * @property {number} interval The game seconds between frames.
 * @property {Result | null} result Null while the match is being played.
 * @property {Record<string, any>} facts Data that holds for the whole match. Each game has its own.
 *
 * @typedef {{ frame: number, kind: string, bot: number, other: number | null, detail: string }} GameEvent
 * @typedef {{ x: number, y: number, z: number }} Point3
 */

/** The sheets of what bots decide in a tick. They are stored with the frame at the end of that tick. */
const DECIDED = /^(thoughts\/\d+|places|queries|routes|chat)$/;

/** A table of numbers whose rows are grouped into frames. */
export class Sheet {
  /** @type {Map<number, number[]> | undefined} */
  #rowsByBot;
  /** How many frames earlier than they are stored the rows are dated. */
  lag = 0;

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
  rowRange(/** @type {number} */ first, last = first) {
    const clamp = (/** @type {number} */ frame) => Math.max(0, Math.min(frame, this.starts.length - 1));
    return [this.starts[clamp(first + this.lag)], this.starts[clamp(last + this.lag + 1)]];
  }

  frameOf(/** @type {number} */ row) {
    return countUpTo(this.starts, row) - 1 - this.lag;
  }

  label(/** @type {string} */ column, /** @type {number} */ row) {
    return this.labels[column][this.columns[column][row]];
  }

  /** All the rows of one bot, and the `count` of those that are in frames up to `frame`. */
  rowsOfBot(/** @type {number} */ bot, /** @type {number} */ frame) {
    if (!this.#rowsByBot) {
      this.#rowsByBot = new Map();
      for (let row = 0; row < this.length; row++) {
        const rows = this.#rowsByBot.get(this.columns.bot[row]);
        if (rows) rows.push(row);
        else this.#rowsByBot.set(this.columns.bot[row], [row]);
      }
    }
    const rows = this.#rowsByBot.get(bot) ?? [];
    return { rows, count: countUpTo(rows, this.rowRange(frame)[1] - 1) };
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

/**
 * A recorded match. Bots are numbered from 0, first team first.
 *
 * A frame is the state between two ticks. An event is dated at the end of its tick, when its effect shows.
 * A decision is dated at the start of its tick, with the state that the bot sensed, as `--explain` dates it.
 */
export class Replay {
  constructor(/** @type {Header} */ header, /** @type {Map<string, Sheet>} */ sheets) {
    this.header = header;
    this.sheets = sheets;
    /** In a recording of agents' inputs, a frame has both what they sensed and what they then decided. */
    this.decisionLag = header.result?.ending === "recording" ? 0 : 1;
    for (const [name, sheet] of sheets) if (DECIDED.test(name)) sheet.lag = this.decisionLag;
    this.bots = this.sheet("bots");
    this.botCount = this.bots.starts[1];
    /** @type {number[][]} The bots of each team. */
    this.teams = header.teams.map(() => []);
    for (let bot = 0; bot < this.botCount; bot++) this.teams[this.teamOf(bot)].push(bot);
    /** A game may count health up to 1, or to 100. */
    this.fullHealth = this.teams
      .flat()
      .reduce((most, bot) => Math.max(most, this.value("health", bot, 0)), 1);
  }

  get lastFrame() {
    return this.bots.starts.length - 2;
  }

  /** The sheet of that name, or an empty sheet if there is none. */
  sheet(/** @type {string} */ name) {
    return this.sheets.get(name) ?? new Sheet();
  }

  secondsAt(/** @type {number} */ frame) {
    return this.header.start + frame * this.header.interval;
  }

  /** The frame whose row of "bots" has the orders that were given at `frame`. */
  frameOfOrders(/** @type {number} */ frame) {
    return Math.min(frame + this.decisionLag, this.lastFrame);
  }

  /** Whether a bot lives through the tick that begins at `frame`. Otherwise it has no orders then. */
  isActing(/** @type {number} */ bot, /** @type {number} */ frame) {
    const later = this.frameOfOrders(frame);
    return this.isSameLife(bot, frame, later) && this.value("alive", bot, later) > 0;
  }

  teamOf(/** @type {number} */ bot) {
    return this.bots.columns.team[bot];
  }

  nameOf(/** @type {number} */ bot) {
    return `${this.header.teams[this.teamOf(bot)]} #${bot}`;
  }

  /** One bot's value in a column of the sheet "bots". It is 0 if the game has no such column. */
  value(/** @type {string} */ column, /** @type {number} */ bot, /** @type {number} */ frame) {
    return this.bots.columns[column]?.[frame * this.botCount + bot] ?? 0;
  }

  /** A bot's value between two frames. A bot that dies or respawns jumps, and does not glide. */
  interpolate(/** @type {string} */ column, /** @type {number} */ bot, /** @type {number} */ playhead) {
    const frame = Math.floor(playhead);
    const now = this.value(column, bot, frame);
    if (playhead === frame || !this.isSameLife(bot, frame, frame + 1)) return now;
    return now + (this.value(column, bot, frame + 1) - now) * (playhead - frame);
  }

  /** Whether a bot is alive in one frame, and has not respawned by a later frame. */
  isSameLife(/** @type {number} */ bot, /** @type {number} */ earlier, /** @type {number} */ later) {
    return (
      this.value("alive", bot, earlier) > 0 &&
      this.value("life", bot, earlier) === this.value("life", bot, later)
    );
  }

  /** A bot's position. With a `prefix` such as "heading_", another of its vectors. @returns {Point3} */
  positionOf(/** @type {number} */ bot, /** @type {number} */ playhead, prefix = "") {
    const along = (/** @type {string} */ axis) => this.interpolate(prefix + axis, bot, playhead);
    return { x: along("x"), y: along("y"), z: along("z") };
  }

  /** One team's value in a column of the sheet "teams", such as its kills. */
  teamValue(/** @type {string} */ column, /** @type {number} */ team, /** @type {number} */ frame) {
    return this.sheet("teams").columns[column][frame * this.teams.length + team];
  }

  /** @returns {GameEvent[]} The events of frames `first` to `last`, of some or all kinds. */
  events(/** @type {number} */ first, /** @type {number} */ last, kinds = this.sheet("events").labels.kind) {
    const sheet = this.sheet("events");
    const [start, end] = sheet.rowRange(first, last);
    const events = [];
    for (let row = start; row < end; row++) {
      const kind = sheet.label("kind", row);
      if (!kinds.includes(kind)) continue;
      const bot = sheet.columns.bot[row];
      const other = sheet.columns.other[row];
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
