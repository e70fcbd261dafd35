// Plays a transcript of one brain with a recorder, and prints the recording. Every other agent sets its
// senses by handle.
//
//     node record.js TRANSCRIPT.jsonl

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { Runner } from "../../../runtimes/conformance/runner.js";
import { Recorder } from "../../../runtimes/js/index.js";

const recorder = new Recorder((line) => process.stdout.write(line));

class Recording extends Runner {
  /** @type {Runner["spawn"]} */
  spawn(options) {
    return this.brain.spawn({ ...options, recorder });
  }

  /** @type {Runner["step"]} */
  step(agent, dt, senses, entities, changed) {
    const place = [...this.players.values()].findIndex((player) => player.agent === agent);
    if (place % 2) return agent.step(dt, senses, entities);
    for (const [name, value] of Object.entries(changed)) agent.set(this.brain.handle(name), value);
    return agent.step(dt, undefined, entities);
  }
}

const path = process.argv[2];
const [load, ...entries] = readFileSync(path, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const runner = new Recording(dirname(path), load);
for (const entry of entries) runner.answer(entry);
