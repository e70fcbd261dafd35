// The texts that bot files have had on disk since the page was opened. Compare takes its old version from them.

/**
 * @typedef {object} OldVersion A bot and the files that it uses, as they all stood at one time.
 * @property {number} time In milliseconds, as from Date.now().
 * @property {Record<string, string>} texts By the name of the file.
 * @property {boolean} isFirst Whether this is the bot as the page first saw it.
 * @property {boolean} isDefault Whether the latest edit began from it.
 */

export class SavedVersions {
  /** @type {Map<string, {time: number, text: string}[]>} By the name of the file, oldest first. */
  #versions = new Map();

  note(/** @type {string} */ name, /** @type {string} */ text, time = Date.now()) {
    const versions = this.#of(name);
    if (versions.at(-1)?.text !== text) this.#versions.set(name, [...versions, { time, text }]);
  }

  /** Give a copy of a file the versions of its original. */
  copy(/** @type {string} */ original, /** @type {string} */ name) {
    this.#versions.set(name, this.#of(original));
  }

  /**
   * The versions of a bot that differ from the present one, oldest first.
   *
   * The default is the version before the latest change. If that change was to the bot's own file, the files
   * that it uses go back too, to the time of its previous save: they were changed for the sake of this edit.
   * @param {string[]} files The bot's own, and then those that it uses.
   * @param {Map<string, string>} present The text of each, with any unsaved edits.
   * @returns {OldVersion[]}
   */
  olderThan(files, present) {
    const start = this.#of(files[0])[0]?.time;
    if (start === undefined) return [];
    const [own, ...used] = files.map((name) => this.#timesOf(name, present));
    const changes = [own, ...used].flatMap((times) => times.slice(1));
    const latest = Math.max(...changes);
    const began = own.at(-1) === latest ? (own.at(-2) ?? start) : latest - 1;
    const saves = changes.filter((time) => start < time && time < Infinity);
    const older = [...new Set([start, ...saves])]
      .sort((one, other) => one - other)
      .map((time) => ({ time, texts: this.#textsAt(time), isFirst: time === start }))
      .filter(({ texts }) => files.some((name) => texts[name] !== present.get(name)));
    const usual = older.findLast(({ time }) => time <= began) ?? older[0];
    return older.map((version) => ({ ...version, isDefault: version === usual }));
  }

  #of(/** @type {string} */ name) {
    return this.#versions.get(name) ?? [];
  }

  /** When a file got each of its texts. An unsaved text comes last, at Infinity. */
  #timesOf(/** @type {string} */ name, /** @type {Map<string, string>} */ present) {
    const times = this.#of(name).map(({ time }) => time);
    return this.#of(name).at(-1)?.text === present.get(name) ? times : [...times, Infinity];
  }

  /** A file that was first seen after this time has its first text. */
  #textsAt(/** @type {number} */ time) {
    return Object.fromEntries(
      [...this.#versions].map(([name, all]) => [
        name,
        (all.findLast((one) => one.time <= time) ?? all[0]).text,
      ]),
    );
  }
}
