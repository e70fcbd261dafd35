// Prints the bytes that the heap grows by in a step by handle, once the code is warm.
//
//     node --expose-gc allocation.js FILE.brain

import { readFileSync } from "node:fs";
import { getHeapStatistics } from "node:v8";
import { loadBrain } from "../../../runtimes/js/index.js";

const STEPS = 3000;
const ROUNDS = 20;

const brain = loadBrain(readFileSync(process.argv[2]));
const first = brain.spawn();
const agents = [first, brain.spawn({ ally: first })];
const [a, b, c, x, y, health, healthLabel, light, body] = "a b c x y health health.label light body"
  .split(" ")
  .map((name) => brain.handle(name));
const places = ["position", "home", "crate", "foe", "friend"].map((name) => brain.handle(name));
const place = new Float64Array(2);
for (const agent of agents) {
  for (const handle of [y, brain.handle("foe.armour"), brain.handle("friend.armour")]) agent.set(handle, 2);
  agent.set(body, ["standing", "dry"]);
  agent.set(brain.handle("foe.stance"), "walking");
}

/** @param {number} count */
function step(count) {
  const agent = agents[count & 1];
  agent.set(a, count % 7 < 3);
  agent.set(b, count % 11 < 5);
  agent.set(c, count % 13 < 4);
  agent.set(x, count % 3);
  agent.set(health, count % 40 < 9 ? 0.25 : 0.75);
  agent.set(healthLabel, count % 40 < 9 ? "hurt" : "well");
  agent.set(light, count % 50 < 20 ? "dark" : "bright");
  for (let index = 0; index < places.length; index++) {
    place[0] = (count % 17) / 3 + index;
    agent.set(places[index], place);
  }
  agent.think(0.1);
  if (count % 5 === 0) agent.done(agent.channel("movement"), count % 3 > 0);
  if (count % 9 === 0) agent.done(agent.channel("weapon"));
}

let least = Infinity;
for (let round = 0; round < ROUNDS; round++) {
  globalThis.gc?.({ type: "minor" });
  const before = getHeapStatistics().used_heap_size;
  for (let count = 0; count < STEPS; count++) step(count);
  least = Math.min(least, Math.abs(getHeapStatistics().used_heap_size - before));
}
console.log(least / STEPS);
