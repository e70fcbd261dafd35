// Reading what a bot was thinking, as games/diary.py notes it.

/** @import { Film } from "./film.js" */
import { figure } from "./words.js";

/**
 * @typedef {{ name: string, kind: "number" | "label" | "goal", labels: string[], help: string }} Readout
 * @typedef {{ file: number, number: number, role: "acts" | "leads" | "cause", reads: number[] }} LitLine
 * @typedef {{ names: string[], actions: string[], lines: LitLine[], goals: number[] }} Plan
 * @typedef {{ files: { name: string, text: string }[], readouts: (Readout | null)[], plans: Plan[] }} Brain
 * @typedef {{ frame: number, plan: Plan }} Change
 */

export class Mind {
  /** @returns {Mind | null} None if the replay hides its bots' source. */
  static of(/** @type {Film} */ film, /** @type {number} */ bot) {
    const number = film.header.facts.brain_of_team?.[film.teamOf(bot)];
    return number === undefined ? null : new Mind(film, bot, number);
  }

  /** @param {Film} film @param {number} bot @param {number} number Of its brain. */
  constructor(film, bot, number) {
    this.bot = bot;
    /** @type {Brain} */
    this.brain = film.header.facts.brains[number];
    this.sheet = film.sheet(`thoughts/${number}`);
  }

  /** The last that was noted by `frame`, if any was. */
  thoughtAt(/** @type {number} */ frame) {
    const { rows, count } = this.sheet.historyOf(this.bot, frame);
    if (count === 0) return null;
    const row = rows[count - 1];
    return { row, frame: this.sheet.frameOf(row), plan: this.#planOf(row) };
  }

  /** @returns {Change[]} The latest first. */
  changesBy(/** @type {number} */ frame, /** @type {number} */ most) {
    const { rows, count } = this.sheet.historyOf(this.bot, frame);
    const changes = [];
    for (let index = count - 1; index >= 0 && changes.length < most; index--) {
      const plan = this.#planOf(rows[index]);
      const isNew = index === 0 || gist(plan) !== gist(this.#planOf(rows[index - 1]));
      if (isNew) changes.push({ frame: this.sheet.frameOf(rows[index]), plan });
    }
    return changes;
  }

  value(/** @type {number} */ readout, /** @type {number} */ row) {
    return this.sheet.columns[readout][row];
  }

  /** By name. A sense may have a number and several labels, which are joined. */
  readings(/** @type {Iterable<number>} */ readouts, /** @type {number} */ row) {
    /** @type {Map<string, { text: string, help: string }>} */
    const readings = new Map();
    for (const index of readouts) {
      const readout = this.brain.readouts[index];
      if (!readout || readout.kind === "goal") continue;
      const value = this.value(index, row);
      const text = readout.kind === "label" ? readout.labels[value] : figure(value);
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

export function summary(/** @type {Plan} */ plan) {
  return [...plan.names, plan.actions.join(" + ")].filter(Boolean).join(" › ") || "No plan";
}

/** Plans that differ only in how they were reached are the same to a reader. */
function gist(/** @type {Plan} */ plan) {
  return summary(plan) + decidingLines(plan).map(({ file, number }) => `|${file}:${number}`);
}
