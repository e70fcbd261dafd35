// The types of `fieldcraft/serve`, which makes a Node program an external game.

import type { Agent, Brain } from "./index.js";

/** One team of a match. */
export interface Entrant {
  /** The absolute path of its file. */
  readonly file: string;
  /** That file as a brain. It is loaded on first use, and the latest few are kept. */
  readonly brain: Brain<any, any>;
}

export interface Request {
  /** From 0 to 2^31 - 1. All chance in the match must come from it. */
  seed: number;
  /** The absolute path of the map. */
  map: string | null;
  settings: Record<string, any>;
  teams: Entrant[];
  /** Whether the answer should have frames. */
  frames: boolean;
}

/** Only `scores` is required. */
export interface Answer {
  /** One for each team. The highest wins. */
  scores: number[];
  ticks?: number;
  seconds?: number;
  ending?: string;
  columns?: Record<string, number[]>;
  digest?: string | number;
  /** For each team, what `fired` gives, or null if it has no brain. */
  fired?: (number[] | null)[];
  frames?: object[];
}

/**
 * Play a match for each request on standard input, until that ends. An error that `play` throws becomes the
 * match's `error`, which stops the command with its message.
 * @param options.cachedBrains How many brains to keep. Default: 64.
 */
export function serve(
  play: (request: Request) => Answer | Promise<Answer>,
  options?: { cachedBrains?: number },
): Promise<void>;

/**
 * How often each line has fired in some agents of one brain, living or removed. Allies are counted once.
 * Null if there are none.
 */
export function fired(agents: Iterable<Agent<any, any>>): number[] | null;
