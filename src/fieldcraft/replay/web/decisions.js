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

/** The recorded decisions of one bot. */
export class DecisionTrace {
  /** @returns {DecisionTrace | null} Null if the replay hides its bots' source. */
  static of(/** @type {Replay} */ replay, /** @type {number} */ bot) {
    const number = replay.header.facts.brain_of_team?.[replay.teamOf(bot)];
    return number === undefined ? null : new DecisionTrace(replay, bot, number);
  }

  /** @param {Replay} replay @param {number} bot @param {number} number The index of the bot's brain. */
  constructor(replay, bot, number) {
    this.bot = bot;
    /** @type {Brain} */
    this.brain = replay.header.facts.brains[number];
    this.sheet = replay.sheet(`thoughts/${number}`);
  }

  /** The latest decision up to `frame`, or null if there is none yet. */
  decisionAt(/** @type {number} */ frame) {
    const { rows, count } = this.sheet.rowsOfBot(this.bot, frame);
    if (count === 0) return null;
    const row = rows[count - 1];
    return { row, frame: this.sheet.frameOf(row), plan: this.#planOf(row) };
  }

  /** @returns {Change[]} Up to `most` changes of plan up to `frame`, the latest first. */
  planChanges(/** @type {number} */ frame, /** @type {number} */ most) {
    const { rows, count } = this.sheet.rowsOfBot(this.bot, frame);
    const changes = [];
    for (let index = count - 1; index >= 0 && changes.length < most; index--) {
      const plan = this.#planOf(rows[index]);
      const isNew = index === 0 || planKey(plan) !== planKey(this.#planOf(rows[index - 1]));
      if (isNew) changes.push({ frame: this.sheet.frameOf(rows[index]), plan });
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
