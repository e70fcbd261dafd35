// A loaded `.brain` file, as a game sees it. index.d.ts has the contract of each public member.

/** @import * as api from "../index.js" */
/** @import { Program } from "./program.js" */
import { Agent } from "./agent.js";
import { FieldcraftError } from "./binary.js";
import { readProgram } from "./brain-file.js";
import { SenseTable } from "./senses.js";
import { Team } from "./team.js";
import { noSuch, shown } from "./wording.js";

/** @param {ArrayBuffer | ArrayBufferView} bytes */
export function loadBrain(bytes) {
  return new Brain(readProgram(bytes));
}

/** @implements {api.Brain} */
export class Brain {
  #program;
  #senseTable;

  /** @param {Program} program */
  constructor(program) {
    this.#program = program;
    this.#senseTable = new SenseTable(program);
    this.name = program.name;
    this.game = program.game;
    this.needsTacticalMap = program.tactics !== null;
  }

  /** @param {string} name */
  handle(name) {
    const keys = this.#senseTable.all.map(({ key }) => key);
    if (!keys.includes(name)) throw new FieldcraftError(noSuch("sense", name, keys));
    return keys.indexOf(name);
  }

  /** @type {api.Brain["spawn"]} */
  spawn({ seed = 0, ally, state, tacticalMap, recorder } = {}) {
    if (!Number.isSafeInteger(seed))
      throw new FieldcraftError(`A seed is a whole number, not ${shown(seed)}.`);
    const team = ally == null ? this.newTeam(tacticalMap, recorder) : Agent.teamOf(ally, true);
    if (team?.program !== this.#program)
      throw new FieldcraftError("An ally must be a living agent of the same brain.");
    if (
      (team.tactics && tacticalMap && tacticalMap !== team.map) ||
      (recorder && recorder !== team.recorder)
    ) {
      throw new FieldcraftError(
        "Allies share one tactical map and one recorder. Give the same as the ally has, or none.",
      );
    }
    return new Agent(team, seed, state);
  }

  /**
   * A team with no agents yet. This is for the runtime alone, but its arguments come from the game.
   * @type {(map: any, recorder: any) => Team}
   */
  newTeam(map, recorder) {
    if ((this.needsTacticalMap || map != null) && !map?.newTactics) {
      throw new FieldcraftError(
        `${map == null ? "This bot needs a tactical map" : "That is not a tactical map"}. Make one with ` +
          "`fieldcraft analyze --out level.tactics`, and give { tacticalMap: loadTacticalMap(bytes) }.",
      );
    }
    if (recorder != null && !recorder.admit) throw new FieldcraftError("Give { recorder: new Recorder() }.");
    const team = new Team(this.#program, this.#senseTable, map ?? undefined, recorder ?? undefined);
    recorder?.admit(team);
    return team;
  }
}
