// Damages a transcript's brain, or its saved states, in many seeded ways, and plays on with each result. It
// prints how many were refused and how many worked. Any error but a FieldcraftError ends it.
//
//     node damage.js cut|flipped|repaired|states TRANSCRIPT.jsonl COUNT

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Runner } from "../../../runtimes/conformance/runner.js";
import { FieldcraftError, loadBrain } from "../../../runtimes/js/index.js";
import { crc32 } from "../../../runtimes/js/src/binary.js";
import { RandomStream } from "../../../runtimes/js/src/random.js";

const HEADER_SIZE = 20;
const PLAYED = 25; // lines of the transcript, after each damage
const NUMBERS = [0, 1, 2, 3, 5, 15, 16, 29, 30, 31, 1000, -1, -2, 2 ** 31 - 1, -(2 ** 31)];
const VALUES = [
  ...NUMBERS,
  0.5,
  1e308,
  NaN,
  "inf",
  "-inf",
  "",
  "7",
  true,
  false,
  null,
  undefined,
  [],
  {},
  [[]],
];

const [kind, path, count] = process.argv.slice(2);
const [load, ...entries] = readFileSync(path, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const sound = readFileSync(join(dirname(path), load.load));
const runner = new Runner(dirname(path), load);

const random = new RandomStream();
/** @param {number} end */
const below = (end) => Math.floor(random.next() * end);
/** @type {<T>(items: T[]) => T} */
const pick = (items) => items[below(items.length)];

/** Where a whole number that is small, as an index is, may start. The fields of a file are not aligned. */
const fields = [...sound.keys()].filter(
  (at) =>
    at >= HEADER_SIZE && at + 4 <= sound.length && sound[at] > 0 && Math.abs(sound.readInt32LE(at)) < 2000,
);

function changed() {
  const bytes = Buffer.from(sound);
  for (let left = 1 + below(2); left > 0; left--) {
    const at = Math.min(pick(fields) + 4 * below(2), bytes.length - 4); // or the next, which may be 0
    if (below(4) === 0) bytes[below(bytes.length)] ^= 1 << below(8);
    else
      bytes.writeInt32LE(
        pick([pick(NUMBERS), sound.readInt32LE(pick(fields)), bytes.readInt32LE(at) + pick([1, -1])]) | 0,
        at,
      );
  }
  return bytes;
}

/** @param {Buffer} bytes */
function repaired(bytes) {
  if (bytes.length < HEADER_SIZE) return bytes;
  bytes.writeUInt32LE(bytes.length - HEADER_SIZE, 12);
  bytes.writeUInt32LE(crc32(bytes.subarray(HEADER_SIZE)), 16);
  return bytes;
}

/** @param {any[]} lines */
function play(lines) {
  runner.players.clear();
  for (const entry of lines) runner.answer(entry);
  for (const number of runner.players.keys()) runner.answer({ ask: number });
}

/** @param {Buffer} bytes */
function playBrain(bytes) {
  runner.brain = loadBrain(bytes);
  play(entries.slice(0, PLAYED).filter((entry) => !("remove" in entry)));
}

/** @type {(value: any) => [owner: any, key: string][]} */
const partsOf = (value) =>
  Object(value) === value ? Object.keys(value).flatMap((key) => [[value, key], ...partsOf(value[key])]) : [];

function playState() {
  const state = structuredClone(pick(entries.filter((entry) => "ask" in entry)).expect.state);
  const parts = partsOf(state);
  for (let left = 1 + below(2); left > 0; left--) {
    const [owner, key] = pick(parts);
    const [donor, name] = pick(parts);
    const like = typeof owner[key] === "boolean" ? !owner[key] : pick(Object.keys(state.nodes ?? {}));
    owner[key] = structuredClone(pick([pick(VALUES), donor[name], like]));
  }
  const steps = entries.filter((entry) => entry.step === 0 || entry.done === 0);
  play([{ spawn: 0, seed: 0, state }, { ask: 0 }, ...steps.slice(0, PLAYED)]);
}

const cut = () => Buffer.from(sound.subarray(0, below(2) ? below(sound.length) : below(2 * HEADER_SIZE)));

/** @type {Record<string, () => void>} */
const TRIALS = {
  cut: () => playBrain(below(2) ? cut() : repaired(cut())),
  flipped: () => {
    const bytes = Buffer.from(sound);
    bytes[below(bytes.length)] ^= 1 << below(8);
    playBrain(bytes);
  },
  repaired: () => playBrain(repaired(changed())),
  states: playState,
};

console.warn = () => {};
const tally = { refused: 0, worked: 0 };
for (let trial = 0; trial < Number(count); trial++) {
  try {
    TRIALS[kind]();
    tally.worked++;
  } catch (error) {
    if (!(error instanceof FieldcraftError)) throw new Error(`Trial ${trial} failed.`, { cause: error });
    tally.refused++;
  }
}
console.log(JSON.stringify(tally));
