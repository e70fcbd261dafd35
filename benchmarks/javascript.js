// The timed part of javascript.py. It reads a JSON object with a `brain`, the `strategy` that the brain
// follows, and `senses` for each step, and prints the decisions a second of each side.

import assert from "node:assert";
import { readFileSync } from "node:fs";
import { BehaviourTree, State } from "mistreevous";
import { loadBrain } from "../runtimes/js/index.js";

const ROUNDS = 7;
const REPEATS = 25; // of all the steps, in each round
const DT = 0.1;

/** @typedef {Record<string, boolean>} Facts */
/** @type {{ brain: string, strategy: [action: string, needs: string[]][], senses: Facts[] }} */
const { brain: path, strategy, senses } = JSON.parse(readFileSync(0, "utf8"));
const brain = loadBrain(readFileSync(path));

/**
 * Its selector does not look again at earlier branches while an action is running. So each action succeeds at
 * once, and the tree starts from its root in every step.
 */
function withMistreevous() {
  let facts = senses[0];
  let chosen = "";
  /** @type {Record<string, () => any>} */
  const agent = {};
  for (const fact of Object.keys(facts)) agent[fact] = () => facts[fact];
  for (const [action] of strategy) agent[action] = () => ((chosen = action), State.SUCCEEDED);
  const branches = strategy.map(([action, needs]) => {
    const steps = `${needs.map((fact) => `condition [${fact}]`).join(" ")} action [${action}]`;
    return needs.length ? `sequence { ${steps} }` : steps;
  });
  const tree = new BehaviourTree(`root { selector { ${branches.join(" ")} } }`, agent);
  return (/** @type {Facts} */ now) => {
    facts = now;
    tree.step();
    return chosen;
  };
}

function withObjects() {
  const agent = brain.spawn();
  return (/** @type {Facts} */ now) => agent.step(DT, now)[0].action;
}

function withHandles() {
  const agent = brain.spawn();
  const movement = agent.channel("movement");
  const [hurt, seen, armed, heard, hungry] = Object.keys(senses[0]).map((name) => brain.handle(name));
  return (/** @type {Facts} */ now) => {
    agent.set(hurt, now.hurt);
    agent.set(seen, now.seen);
    agent.set(armed, now.armed);
    agent.set(heard, now.heard);
    agent.set(hungry, now.hungry);
    agent.think(DT);
    return movement.action;
  };
}

/** @param {(now: Facts) => unknown} decide */
function rate(decide) {
  const began = process.cpuUsage();
  for (let repeat = 0; repeat < REPEATS; repeat++) for (const now of senses) decide(now);
  const { user, system } = process.cpuUsage(began);
  return (REPEATS * senses.length) / ((user + system) / 1e6);
}

const sides = [withMistreevous(), withObjects(), withHandles()];
const [expected, ...others] = sides.map((decide) => senses.map(decide));
for (const decisions of others) assert.deepEqual(decisions, expected);
assert.equal(new Set(expected).size, strategy.length);

// They take turns, so that a slow spell of the machine slows all. The first round warms up.
const rounds = Array.from({ length: 1 + ROUNDS }, () => sides.map(rate)).slice(1);
const medians = sides.map((_, side) => rounds.map((rates) => rates[side]).sort((a, b) => a - b)[ROUNDS >> 1]);
console.log(JSON.stringify(medians));
