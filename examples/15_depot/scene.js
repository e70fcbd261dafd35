// The game in a browser. Phaser draws it and reads the person's keys; the rules are all in game.js.

/** @import { Controls, Soldier } from "./game.js" */
import { Recorder, loadBrain, loadTacticalMap } from "fieldcraft";
import * as Phaser from "phaser";
import { DURATION, Game, RADIUS, TICK } from "./game.js";
import { Level } from "./level.js";

const COLOURS = [0x5aa9ff, 0xff6b5e]; // of the teams
const WHITE = 0xffffff;
const LONGEST_FRAME = 0.25; // seconds; after a longer one, the game does not try to catch up

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

class Depot extends Phaser.Scene {
  preload() {
    this.load.image("tiles", "tiles.png");
    this.load.tilemapTiledJSON("depot", "depot.tmj");
    this.load.binary("tactics", "depot.tactics");
    this.load.binary("brain", "soldier.brain");
  }

  create() {
    if (!["tactics", "brain"].every((key) => this.cache.binary.exists(key))) {
      element("score").textContent = "Make soldier.brain and depot.tactics first, as README.md says.";
      return;
    }
    const tilemap = this.make.tilemap({ key: "depot" });
    const tiles = tilemap.addTilesetImage("tiles") ?? [];
    for (const layer of ["floor", "walls"]) tilemap.createLayer(layer, tiles);

    const brain = loadBrain(this.cache.binary.get("brain"));
    const recorder = new Recorder();
    const game = new Game({
      level: new Level(this.cache.tilemap.get("depot").data),
      tacticalMap: loadTacticalMap(this.cache.binary.get("tactics")),
      teams: [{ brain }, { brain, recorder }],
      seed: Math.floor(Math.random() * 2 ** 31),
      hasPerson: true,
    });
    element("download").onclick = () => download("red.jsonl", recorder.text());

    const keys = /** @type {Keys} */ (this.input.keyboard?.addKeys("W,A,S,D,R"));
    const graphics = this.add.graphics();
    const labels = game.soldiers.map(() =>
      this.add.text(0, 0, "", { font: "12px sans-serif" }).setOrigin(0.5, 0),
    );
    let unplayed = 0; // seconds
    this.events.on("update", (/** @type {number} */ _, /** @type {number} */ milliseconds) => {
      unplayed += Math.min(milliseconds / 1000, LONGEST_FRAME);
      for (; unplayed >= TICK && !game.isOver; unplayed -= TICK) {
        game.step(controlsOf(keys, this.input.activePointer, game.person));
      }
      draw(game, graphics, labels);
    });
  }
}

/** @typedef {Record<"W" | "A" | "S" | "D" | "R", Phaser.Input.Keyboard.Key>} Keys */

/** @type {(keys: Keys, pointer: Phaser.Input.Pointer, person: Soldier | null) => Controls} */
const controlsOf = ({ W, A, S, D, R }, pointer, person) => ({
  move: [Number(D.isDown) - Number(A.isDown), Number(S.isDown) - Number(W.isDown)],
  aim: pointer.isDown ? [pointer.worldX, pointer.worldY] : null,
  reload: R.isDown || person?.ammo === 0,
});

/** @type {(game: Game, graphics: Phaser.GameObjects.Graphics, labels: Phaser.GameObjects.Text[]) => void} */
function draw({ soldiers, bullets, person, scores, time, isOver }, graphics, labels) {
  graphics.clear();
  for (const { team, position } of bullets) graphics.fillStyle(COLOURS[team]).fillCircle(...position, 3);
  for (const soldier of soldiers) {
    const { id, team, position, facing, health, pilot } = soldier;
    const [x, y] = position;
    const state = pilot?.agent.active.join(" ") ?? "";
    labels[id].setText(state).setPosition(x, y + RADIUS + 3);
    if (!soldier.isAlive) continue;
    graphics
      .lineStyle(4, WHITE)
      .lineBetween(x, y, x + facing[0] * (RADIUS + 6), y + facing[1] * (RADIUS + 6));
    graphics.fillStyle(COLOURS[team]).fillCircle(x, y, RADIUS);
    graphics.fillRect(x - RADIUS, y - RADIUS - 8, 2 * RADIUS * health, 3);
    if (soldier === person) graphics.lineStyle(2, WHITE).strokeCircle(x, y, RADIUS + 2);
  }
  const weapon = !person?.isAlive
    ? "You are down"
    : person.isReloading
      ? "Reloading"
      : `${person.ammo} rounds`;
  element("score").textContent = `Blue ${scores[0]}, red ${scores[1]}`;
  element("status").textContent = isOver
    ? "Time is up. Reload the page to play again."
    : `${weapon}, ${Math.ceil(DURATION - time)} s left`;
}

/** @type {(name: string, text: string) => void} */
function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

new Phaser.Game({
  type: Phaser.CANVAS,
  parent: "game",
  width: 960,
  height: 576,
  scene: Depot,
  fps: { smoothStep: false },
  roundPixels: true,
  audio: { noAudio: true },
});
