// The game's side of the protocol of docs/external-games.md, for Node. serve.d.ts has the contracts.

/** @import * as api from "./serve.js" */
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Agent } from "./src/agent.js";
import { FieldcraftError } from "./src/binary.js";
import { loadBrain } from "./src/brain.js";

const FORMAT = 1;
const CACHED_BRAINS = 64; // as many as one match can have

/** @type {typeof api.serve} */
export async function serve(play, { cachedBrains = CACHED_BRAINS } = {}) {
  const load = cached((file) => loadBrain(readFileSync(file)), cachedBrains);
  /** @param {{ file: string }} team */
  const entrant = ({ file }) => ({
    file,
    get brain() {
      return load(file);
    },
  });
  for await (const line of createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    const { format, match, seed, map = null, settings = {}, teams, frames = false } = JSON.parse(line);
    let answer;
    try {
      if (format !== FORMAT) throw new FieldcraftError(`This game speaks format ${FORMAT}, not ${format}.`);
      answer = await play({ seed, map, settings, teams: teams.map(entrant), frames });
    } catch (error) {
      if (!(error instanceof FieldcraftError)) console.error(error); // its stack goes to the game's log
      answer = { error: (error instanceof Error && error.message) || String(error) };
    }
    // The game may have left a line unfinished.
    process.stdout.write(`\n${JSON.stringify({ ...answer, match })}\n`);
  }
}

/** @type {typeof api.fired} */
export function fired(agents) {
  const [first, ...others] = new Set(Array.from(agents, (agent) => Agent.teamOf(agent)));
  if (!first) return null;
  if (others.some((team) => team?.program.fingerprint !== first.program.fingerprint)) {
    throw new FieldcraftError("Give `fired` the agents of one brain.");
  }
  return first.program.lines.map((_, line) =>
    others.reduce((sum, team) => sum + (team?.fired[line] ?? 0), first.fired[line]),
  );
}

/**
 * A function that keeps the results for the `size` keys that were used last.
 * @template T
 * @param {(key: string) => T} make
 * @param {number} size
 */
function cached(make, size) {
  /** @type {Map<string, T>} In the order of their last use. */
  const kept = new Map();
  return (/** @type {string} */ key) => {
    const result = kept.get(key) ?? make(key);
    kept.delete(key);
    kept.set(key, result);
    if (kept.size > size) kept.delete(kept.keys().next().value ?? key);
    return result;
  };
}
