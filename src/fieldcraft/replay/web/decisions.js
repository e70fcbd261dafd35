// Reading the bots' recorded decisions, from the sheets "thoughts/N" and the fact "brains".

/** @import { Replay } from "./replay.js" */
import { formatNumber } from "./text.js";

/**
 * @typedef {{ name: string, kind: "number" | "label" | "goal", labels: string[], help: string }} Readout
 *   One recorded value: a sense, a variable or a goal's score.
 * @typedef {object} ActiveLine
 * @property {number} file
 * @property {number} number
 * @property {"acts" | "leads" | "cause" | "blocked"} role
 * @property {number[]} reads
 * @property {Record<string, string>} [notes] What a planner says of the line: its plan, or why there is none.
 */

/**
 * @typedef {{ names: string[], actions: string[], lines: ActiveLine[], goals: number[] }} Plan
 *   The states, actions and source lines that were active in one decision.
 * @typedef {{ files: { name: string, text: string }[], readouts: (Readout | null)[], plans: Plan[] }} Brain
 * @typedef {{ frame: number, plan: Plan }} Change
 */

/** @type {Plan} */
const NO_PLAN = { names: [], actions: [], lines: [], goals: [] };

/** The recorded decisions of one bot. */
export class DecisionTrace {
  #replay;
  /** @type {Change[] | undefined} */
  #changes;

  /** @returns {DecisionTrace | null} Null if the replay hides its bots' source. */
  static of(/** @type {Replay} */ replay, /** @type {number} */ bot) {
    const number = replay.header.facts.brain_of_team?.[replay.teamOf(bot)];
    return number === undefined ? null : new DecisionTrace(replay, bot, number);
  }

  /** @param {Replay} replay @param {number} bot @param {number} number The index of the bot's brain. */
  constructor(replay, bot, number) {
    this.#replay = replay;
    this.bot = bot;
    /** @type {Brain} */
    this.brain = replay.header.facts.brains[number];
    this.sheet = replay.sheet(`thoughts/${number}`);
  }

  /** The latest decision up to `frame`. It is null if there is none yet, or the bot is out of play. */
  decisionAt(/** @type {number} */ frame) {
    const { rows, count } = this.sheet.rowsOfBot(this.bot, frame);
    if (count === 0 || !this.#replay.isActing(this.bot, frame)) return null;
    const row = rows[count - 1];
    return { row, frame: this.sheet.frameOf(row), plan: this.#planOf(row) };
  }

  /** @returns {Change[]} Up to `most` changes of plan up to `frame`, the latest first. */
  planChanges(/** @type {number} */ frame, /** @type {number} */ most) {
    const changes = (this.#changes ??= this.#listChanges());
    const count = changes.findLastIndex((change) => change.frame <= frame) + 1;
    return changes.slice(Math.max(count - most, 0), count).reverse();
  }

  /** @returns {Change[]} Every change of plan, in order. A bot's death ends its plan. */
  #listChanges() {
    const replay = this.#replay;
    const { rows } = this.sheet.rowsOfBot(this.bot, 0);
    const changes = [];
    let [next, latest, listed] = [0, NO_PLAN, NO_PLAN];
    for (let frame = -replay.decisionLag; frame <= replay.lastFrame; frame++) {
      if (next < rows.length && this.sheet.frameOf(rows[next]) === frame) latest = this.#planOf(rows[next++]);
      const plan = replay.value("alive", this.bot, replay.frameOfOrders(frame)) ? latest : NO_PLAN;
      if (plan !== listed && planKey(plan) !== planKey(listed)) changes.push({ frame, plan });
      listed = plan;
    }
    return changes;
  }

  value(/** @type {number} */ readout, /** @type {number} */ row) {
    return this.sheet.columns[readout][row];
  }

  /**
   * The text of some readouts, by name. A sense may have a number and several labels, which are joined.
   * A value that the decision did not read, which is NaN or an empty label, is left out.
   */
  readings(/** @type {Iterable<number>} */ readouts, /** @type {number} */ row) {
    /** @type {Map<string, { text: string, help: string }>} */
    const readings = new Map();
    for (const index of readouts) {
      const readout = this.brain.readouts[index];
      if (!readout || readout.kind === "goal") continue;
      const value = this.value(index, row);
      if (Number.isNaN(value)) continue;
      const text = readout.kind === "label" ? readout.labels[value] : formatNumber(value);
      const earlier = readings.get(readout.name)?.text;
      if (text)
        readings.set(readout.name, { text: earlier ? `${earlier}, ${text}` : text, help: readout.help });
    }
    return readings;
  }

  #planOf(/** @type {number} */ row) {
    return this.brain.plans[this.sheet.columns.plan[row]];
  }
}

export function decidingLines(/** @type {Plan} */ plan) {
  return plan.lines.filter(({ role }) => role === "acts");
}

export function describePlan(/** @type {Plan} */ plan) {
  return [...plan.names, plan.actions.join(" + ")].filter(Boolean).join(" › ") || "No plan";
}

/** Text that is equal for plans that differ only in how they were reached. */
function planKey(/** @type {Plan} */ plan) {
  return describePlan(plan) + decidingLines(plan).map(({ file, number }) => `|${file}:${number}`);
}
