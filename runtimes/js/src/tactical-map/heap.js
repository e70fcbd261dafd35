const ABSENT = -1;

/** A binary min-heap of small whole numbers, whose keys can be lowered. It breaks ties as Python's does. */
export class Heap {
  size = 0;
  #places; // where in `items` each number is, or ABSENT

  /** @param {number} capacity It holds the numbers below this. */
  constructor(capacity) {
    /** The first has the least key. */
    this.items = new Int32Array(capacity);
    this.keys = new Float64Array(capacity);
    this.#places = new Int32Array(capacity).fill(ABSENT);
  }

  /** @param {number} item */
  has(item) {
    return this.#places[item] !== ABSENT;
  }

  clear() {
    while (this.size > 0) this.#places[this.items[--this.size]] = ABSENT;
  }

  /**
   * Add an item, or lower its key.
   * @type {(item: number, key: number) => void}
   */
  push(item, key) {
    let place = this.has(item) ? this.#places[item] : this.size++;
    while (place > 0) {
      const parent = (place - 1) >> 1;
      if (this.keys[parent] <= key) break;
      this.#put(place, this.items[parent], this.keys[parent]);
      place = parent;
    }
    this.#put(place, item, key);
  }

  /** Remove the item with the least key, and return it. */
  pop() {
    const { items, keys } = this;
    const least = items[0];
    const size = --this.size;
    let place = 0;
    for (let child = 1; child < size; child = 2 * place + 1) {
      if (child + 1 < size && keys[child + 1] < keys[child]) child++;
      if (keys[size] <= keys[child]) break;
      this.#put(place, items[child], keys[child]);
      place = child;
    }
    this.#put(place, items[size], keys[size]);
    this.#places[least] = ABSENT;
    return least;
  }

  /** @type {(place: number, item: number, key: number) => void} */
  #put(place, item, key) {
    this.items[place] = item;
    this.keys[place] = key;
    this.#places[item] = place;
  }
}
