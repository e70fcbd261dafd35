// Reading the bots' recorded queries, from the sheets "queries" and "candidates" and the fact "queries".

/** @import { Brain } from "./decisions.js" */
/** @import { Replay } from "./replay.js" */
/** @import { Layer } from "./scene.js" */

/**
 * @typedef {object} Query One use of a QUERY in a program.
 * @property {string} name Such as "Cover(player)".
 * @property {number} file
 * @property {number} number The line of its definition.
 * @property {number[]} scores The numbers of its SCORE lines.
 * @property {number[]} filters The numbers of its WHERE lines.
 *
 * @typedef {object} Candidate
 * @property {number} x
 * @property {number} y
 * @property {number | null} entity
 * @property {number} verdict
 * @property {number[]} scores One for each SCORE line, if it passes.
 * @property {number} score Their sum.
 */

// The verdicts on a candidate. One that fails WHERE line n, counted from 0, has FIRST_FILTER + n.
export const [PASSES, CLAIMED, UNSCORED, FIRST_FILTER] = [0, 1, 2, 3];

/** @type {Layer} */
export const QUERY_LAYER = {
  id: "queries",
  label: "Queries",
  hint: "The candidates of the chosen bot's query",
  on: true,
};

/** @type {Sample[]} */
const NO_SAMPLES = [];

/** @type {WeakMap<Replay, Map<number, QueryTrace | null>>} */
const traces = new WeakMap();

/** The recorded queries of one bot. */
export class QueryTrace {
  /** @type {Sample[][]} The queries being asked after each of the bot's rows. */
  #asked = [];

  /** @returns {QueryTrace | null} Null if the bot has no query, or the replay hides its source. */
  static of(/** @type {Replay} */ replay, /** @type {number | null} */ bot) {
    if (bot === null || !replay.header.facts.queries?.of_team[replay.teamOf(bot)].length) return null;
    const known = traces.get(replay) ?? new Map();
    traces.set(replay, known);
    if (!known.has(bot)) known.set(bot, new QueryTrace(replay, bot));
    return known.get(bot);
  }

  constructor(/** @type {Replay} */ replay, /** @type {number} */ bot) {
    const { queries, brains, brain_of_team } = replay.header.facts;
    this.replay = replay;
    this.bot = bot;
    /** @type {Query[]} */
    this.queries = queries.of_team[replay.teamOf(bot)];
    /** @type {Brain["files"]} */
    this.files = brains[brain_of_team[replay.teamOf(bot)]].files;
    /** @type {number[]} The bots whose queries the replay has. */
    this.recorded = queries.recorded;

    const { columns, length } = replay.sheet("queries");
    let asked = /** @type {Sample[]} */ ([]);
    for (let row = 0, first = 0; row < length; first += columns.stored[row++]) {
      if (columns.bot[row] !== bot) continue;
      asked = asked.filter(({ index }) => index !== columns.query[row]);
      if (columns.asked[row]) asked.push(new Sample(this, row, first));
      this.#asked.push(asked.sort((one, other) => one.index - other.index));
    }
  }

  /** The latest sample of each query that the bot is asking in a frame, in the program's order. */
  askedAt(/** @type {number} */ frame) {
    if (!this.replay.isActing(this.bot, frame)) return NO_SAMPLES;
    return this.#asked[this.replay.sheet("queries").rowsOfBot(this.bot, frame).count - 1] ?? NO_SAMPLES;
  }

  /**
   * The sample to draw: that of the query that the user has `chosen`, if it is being asked. Otherwise it is the
   * last that found something, since a bot stops trying its rules at one that works.
   */
  drawnAt(/** @type {number} */ frame, /** @type {number | null} */ chosen) {
    const asked = this.askedAt(frame);
    return (
      asked.find(({ index }) => index === chosen) ??
      asked.findLast(({ place }) => place) ??
      asked.at(-1) ??
      null
    );
  }
}

/** One query's candidates, as they were judged in one frame. */
export class Sample {
  #trace;
  #first;
  #answer;
  /** @type {Candidate[] | undefined} */
  #candidates;

  /** @param {QueryTrace} trace @param {number} row Of "queries". @param {number} first Its first candidate. */
  constructor(trace, row, first) {
    const sheet = trace.replay.sheet("queries");
    const { columns } = sheet;
    this.#trace = trace;
    this.#first = first;
    this.#answer = columns.answer[row];
    this.frame = sheet.frameOf(row);
    this.index = columns.query[row];
    this.query = trace.queries[this.index];
    /** Where the answer is, or null if the query found nothing. */
    this.place = columns.found[row] ? { x: columns.x[row], y: columns.y[row] } : null;
    /** How many candidates got each verdict, whether or not they are stored. */
    this.counts = Array.from(
      { length: FIRST_FILTER + this.query.filters.length },
      (_, verdict) => columns[`count${verdict}`][row],
    );
    this.total = this.counts.reduce((sum, count) => sum + count);
    this.stored = columns.stored[row];
  }

  get candidates() {
    const { columns } = this.#trace.replay.sheet("candidates");
    return (this.#candidates ??= Array.from({ length: this.stored }, (_, offset) => {
      const row = this.#first + offset;
      const scores = this.query.scores.map((_, line) => columns[`score${line}`][row]);
      return {
        x: columns.x[row],
        y: columns.y[row],
        entity: columns.entity[row] < 0 ? null : columns.entity[row],
        verdict: columns.verdict[row],
        scores,
        score: scores.reduce((sum, score) => sum + score, 0),
      };
    }));
  }

  /** @returns {Candidate | null} Null if nothing was found, or if a kept answer is no longer a candidate. */
  get answer() {
    return this.candidates[this.#answer] ?? null;
  }

  /** The lowest and highest finite score of the candidates that pass. They are equal if there is none. */
  get scoreRange() {
    const scores = this.candidates
      .filter(({ verdict, score }) => verdict === PASSES && Number.isFinite(score))
      .map(({ score }) => score);
    return scores.length > 0 ? [Math.min(...scores), Math.max(...scores)] : [0, 0];
  }

  /** A line of the query's file, without its indent and comment. */
  code(/** @type {number} */ number) {
    return this.#trace.files[this.query.file].text.split("\n")[number - 1].split("#")[0].trim();
  }

  /** Why the candidates that got a verdict were rejected. */
  cause(/** @type {number} */ verdict) {
    if (verdict < FIRST_FILTER) return verdict === CLAIMED ? "claimed by an ally" : "no score";
    return `fails ${this.code(this.query.filters[verdict - FIRST_FILTER])}`;
  }

  /** Says that candidates were left out, or is empty. */
  get omission() {
    const [stored, total] = [this.stored, this.total].map((count) => count.toLocaleString("en"));
    return stored === total ? "" : `Only ${stored} of the ${total} candidates were recorded.`;
  }
}
