/** What the browser keeps for a folder, so that unsaved edits outlive a closed tab or a stopped studio. */

export class Keeping {
  #prefix;

  /** @param {string[]} scope */
  constructor(...scope) {
    this.#prefix = ["fieldcraft", ...scope, ""].join("\n");
  }

  /** @returns {[string, any][]} */
  entries() {
    try {
      return Object.entries(localStorage)
        .filter(([key]) => key.startsWith(this.#prefix))
        .map(([key, text]) => [key.slice(this.#prefix.length), JSON.parse(text)]);
    } catch {
      return [];
    }
  }

  /**
   * @param {string} name
   * @param {object | null} value
   */
  keep(name, value) {
    try {
      if (value) localStorage.setItem(this.#prefix + name, JSON.stringify(value));
      else localStorage.removeItem(this.#prefix + name);
    } catch {
      // Storage is full or forbidden. The page still warns before it is left with unsaved edits.
    }
  }
}
