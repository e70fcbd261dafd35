// Values that the browser keeps, so that they outlive a closed tab or a stopped studio.

/** A part of localStorage, which all the studio's browser tabs share. */
export class BrowserStore {
  #prefix;

  constructor(/** @type {string[]} */ ...scope) {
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

  /** Store a value under a name, or with null remove it. Returns false if storage is full or forbidden. */
  write(/** @type {string} */ name, /** @type {object | null} */ value) {
    try {
      if (value) localStorage.setItem(this.#prefix + name, JSON.stringify(value));
      else localStorage.removeItem(this.#prefix + name);
      return true;
    } catch {
      return false;
    }
  }

  /** Listen for what other browser tabs write. @param {(name: string, value: any) => void} listener */
  listen(listener) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.#prefix))
        listener(key.slice(this.#prefix.length), JSON.parse(newValue ?? "null"));
    });
  }
}
