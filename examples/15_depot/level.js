// The Tiled level, as the rules need it. It is the same file that Phaser draws and Fieldcraft analyses.

/** @typedef {[x: number, y: number]} Point */

export class Level {
  #walls;
  #tileSize;

  /** @param {any} tiled The contents of a `.tmj` file, with the layers `walls` and `places`. */
  constructor(tiled) {
    /** @type {(name: string) => any} */
    const layer = (name) => tiled.layers.find((/** @type {any} */ each) => each.name === name);
    /** @type {{ name: string, x: number, y: number, width: number, height: number }[]} */
    const places = layer("places").objects;
    /** @param {string} name */
    const named = (name) => places.filter((place) => place.name === name);
    this.#walls = layer("walls");
    this.#tileSize = tiled.tilewidth;
    this.pad = named("pad")[0];
    /** @type {Point} */
    this.padCentre = [this.pad.x + this.pad.width / 2, this.pad.y + this.pad.height / 2];
    /** @type {Point[][]} For each team, where each of its soldiers starts. */
    this.starts = ["blue", "red"].map((team) => named(team).map(({ x, y }) => [x, y]));
  }

  /** @type {(x: number, y: number) => boolean} */
  isWall(x, y) {
    const tile = Math.floor(y / this.#tileSize) * this.#walls.width + Math.floor(x / this.#tileSize);
    return this.#walls.data[tile] !== 0;
  }

  /**
   * Whether a square that reaches `half` from a point is clear of the walls.
   * @type {(x: number, y: number, half: number) => boolean}
   */
  fits(x, y, half) {
    /** @param {number} edge */
    const isClear = (edge) => !this.isWall(x - half, edge) && !this.isWall(x + half, edge);
    return isClear(y - half) && isClear(y + half);
  }

  /** @param {Point} point */
  isOnPad([x, y]) {
    const { pad } = this;
    return x >= pad.x && x <= pad.x + pad.width && y >= pad.y && y <= pad.y + pad.height;
  }
}
