// The game with no screen, for `fieldcraft compare` and `tune`. Each team is played by its entrant's brain.

import { readFileSync } from "node:fs";
import { FieldcraftError, loadTacticalMap } from "fieldcraft";
import { fired, serve } from "fieldcraft/serve";
import { Game } from "./game.js";
import { Level } from "./level.js";

const TICKS_PER_FRAME = 2;

/** @type {Map<string, Pick<Game, "level" | "tacticalMap">>} */
const levels = new Map();

/**
 * A Tiled level, with the `.tactics` file of the same name.
 * @param {string | null} path
 */
function levelAt(path) {
  if (!path?.endsWith(".tmj")) throw new FieldcraftError("This game is played on a .tmj map.");
  const loaded = levels.get(path) ?? {
    level: new Level(JSON.parse(readFileSync(path, "utf8"))),
    tacticalMap: loadTacticalMap(readFileSync(path.replace(/tmj$/, "tactics"))),
  };
  levels.set(path, loaded);
  return loaded;
}

/** @param {Game} game */
const frameOf = ({ soldiers, scores }) => ({
  scores: [...scores],
  bots: soldiers.map(({ team, position: [x, y], isAlive, health, ammo, pilot }) => {
    return { team, x, y, alive: isAlive, health, ammo, line: pilot?.line || null };
  }),
});

await serve((request) => {
  const { map, teams, seed } = request;
  if (teams.length !== 2) throw new FieldcraftError(`This game takes two teams, not ${teams.length}.`);
  const game = new Game({ ...levelAt(map), teams, seed });
  const frames = [];
  while (!game.isOver) {
    game.step();
    if (request.frames && game.ticks % TICKS_PER_FRAME === 0) frames.push(frameOf(game));
  }
  return {
    scores: game.scores,
    ticks: game.ticks,
    seconds: game.time,
    columns: { kills: game.kills, deaths: game.kills.toReversed() },
    digest: game.soldiers.map(({ position }) => position).join(),
    fired: game.agents.map(fired),
    frames,
  };
});
