// The package's public types. README.md is the reference, and tsc checks the code in src/ against this file.

/** A file, or an argument, that Fieldcraft cannot use. The message gives the cause and the cure. */
export class FieldcraftError extends Error {}

/**
 * Read a `.brain` file. A damaged file throws a `FieldcraftError`.
 * `S` and `O` are the types `Senses` and `Order` that `fieldcraft export --names` writes.
 */
export function loadBrain<S extends object = Senses, O extends OrderKind = OrderKind>(
  bytes: ArrayBuffer | ArrayBufferView,
): Brain<S, O>;

/** Read a `.tactics` file. Every door is open. A damaged file throws a `FieldcraftError`. */
export function loadTacticalMap(bytes: ArrayBuffer | ArrayBufferView): TacticalMap;

export type Position = [x: number, y: number] | [x: number, y: number, z: number];

/** A number, a fact, a label, or a place, which is null while it is missing. */
export type Value = number | boolean | string | Position | null;

/** Positions by id, in an order that matters. */
export type Entities = ReadonlyMap<number, ArrayLike<number> | null>;

export type SenseValue = number | boolean | string | readonly string[] | ArrayLike<number> | Entities | null;

/** The senses of any vocabulary, by name. */
export type Senses = Readonly<Record<string, SenseValue | undefined>>;

/** Stands for a sense whose value is a `T`. It is the same for all the brains of one vocabulary. */
export type Handle<T = SenseValue> = number & { readonly takes?: (value: T) => void };

/** What `state()` returns. JSON can hold it, and every runtime can restore it. */
export type SavedAgent = { format: number; [key: string]: unknown };

/** A compiled bot. It never changes, and any number of agents may run it. */
export interface Brain<S extends object = Senses, O extends OrderKind = OrderKind> {
  readonly name: string;
  /** The name of its vocabulary's game. */
  readonly game: string;
  readonly needsTacticalMap: boolean;
  /** Make an agent. */
  spawn(options?: SpawnOptions<S, O>): Agent<S, O>;
  /** The handle of a sense, for `agent.set`. */
  handle<K extends keyof S & string>(name: K): Handle<Exclude<S[K], undefined>>;
}

export interface SpawnOptions<S extends object = Senses, O extends OrderKind = OrderKind> {
  /** A whole number, from which all the agent's chance comes. Default: 0. */
  seed?: number;
  /** An agent of the same brain, whose team it joins, with that team's map and recorder. */
  ally?: Agent<S, O> | null;
  state?: SavedAgent | null;
  tacticalMap?: TacticalMap | null;
  recorder?: Recorder | null;
}

/** One running instance of a brain, with its own memory. */
export interface Agent<S extends object = Senses, O extends OrderKind = OrderKind> {
  /**
   * Think once, `dt` game seconds after the last step, and return the orders that are running.
   * @param senses A value for each sense that the bot uses. Left out, the senses stay as they were last
   *   given.
   * @param entities Where the entities are that the bot remembers, and that no sense shows.
   */
  step(dt: number, senses?: S, entities?: Entities | null): Orders<O>;
  /** Set one sense, which keeps its value until it is set again. A position is copied. */
  set<T>(handle: Handle<T>, value: NoInfer<T>): void;
  /**
   * Like `step`, but makes no objects: read the orders through `channel`. Returns whether any started or
   * ended.
   */
  think(dt: number, entities?: Entities | null): boolean;
  /** A lasting view of the order that is running on a channel. */
  channel(name: O["channel"]): Channel<O>;
  /** Report that an order has succeeded, or has failed. An order that has ended is ignored. */
  done(order: Order<O> | Channel<O>, ok?: boolean): void;
  /** Take the agent out of its team for good. Returns the orders that this ends. */
  remove(): Order<O>[];

  /** How the plan ended in the last step. A plan that ends starts again. */
  readonly status: "running" | "success" | "failure";
  /** The names of the states, goals, trees, actions and roles that it is in, outermost first. */
  readonly active: string[];
  /** The names of the roles that it holds. */
  readonly roles: string[];
  readonly variables: Record<string, Value>;
  /** What each PLAN that the last step reached is doing and why, or why it has no plan. */
  readonly plans: Plan[];
  /** How often each line has fired, in this agent and its allies together. */
  readonly fired: Map<Line, number>;
  /** The lines behind the current orders, outermost first, with the values that they read. */
  explain(): Reason[];

  /** The agent's whole memory. */
  state(): SavedAgent;
  /**
   * Carry on from a saved state. The next step reports the running orders as started.
   * Returns false, and warns, if the bot has changed so that only variables and messages were kept.
   */
  restore(state: SavedAgent): boolean;
  /**
   * Give this agent and all its allies another brain of the same vocabulary. Variables and messages are kept
   * by name. Returns whether the plans were kept too.
   */
  replaceBrain(brain: Brain<S, O>, options?: Pick<SpawnOptions, "tacticalMap" | "recorder">): boolean;
}

/** What tells one sort of order from another. */
export interface OrderKind {
  action: string;
  channel: string;
  /** Every argument of the action. An entity `x` also has `x.id`. */
  arguments: Record<string, Value>;
}

/** An action for the game to carry out. Each step returns it, with current values, while it runs. */
export type Order<O extends OrderKind = OrderKind> = Readonly<O> & {
  /** The name of the sense, variable, message field or query that it is aimed at. */
  target: string | null;
  position: Position | null;
  /** The target's id, if it has one. */
  entity: number | null;
  /** The number of the line that gave it. */
  line: number;
  /** Counts the agent's orders on this channel. */
  serial: number;
};

/** The running orders, at most one on each channel. Each is in `started` once, and later in `ended` once. */
export interface Orders<O extends OrderKind = OrderKind> extends ReadonlyArray<Order<O>> {
  readonly started: readonly Order<O>[];
  /** Handle these first. */
  readonly ended: readonly Order<O>[];
  on(channel: O["channel"]): Order<O> | null;
}

/** The order that is running on one channel of one agent, read in place. */
export interface Channel<O extends OrderKind = OrderKind> {
  readonly channel: O["channel"];
  /** Null while no order is running. */
  readonly action: O["action"] | null;
  /** An order began in the last step. */
  readonly started: boolean;
  /** The order that was running before the last step has ended, or has been replaced. */
  readonly ended: boolean;
  readonly target: string | null;
  /** The target's position, or NaN. */
  readonly x: number;
  readonly y: number;
  readonly z: number;
  readonly entity: number | null;
  readonly line: number;
  readonly serial: number;
  /** One of the order's arguments. A place comes as a new array. */
  argument(name: string): Value;
  /** The order as `step` would give it. */
  order(): Order<O> | null;
}

/** One line of a bot's source. */
export interface Line {
  readonly file: string;
  readonly number: number;
  /** Without its comment. */
  readonly code: string;
}

/** One line behind an agent's orders, and the values that it read in the last step. */
export interface Reason {
  line: Line;
  values: Record<string, number | boolean | string>;
  /** Such as `guard.bot:2: IF health > 0.3 THEN Move thief  [health = 1]`. */
  toString(): string;
}

/** What one PLAN did in the last step. */
export interface Plan {
  line: Line;
  /** The WANT that the plan is for. Null for a task, or if there is no plan. */
  want: Line | null;
  /** Each METHOD that was chosen among several, up to any LATER. */
  methods: Line[];
  /** Each action with its arguments. */
  steps: string[];
  /** How many of the steps are done. */
  position: number;
  cost: number;
  /** A task has left a part for LATER. */
  isPartial: boolean;
  /** Why this plan was made. */
  cause: string;
  /** Each WANT or PLAN that has no plan. */
  failures: { line: Line; reason: string }[];
  searches: number;
  /** How much of its BUDGET the last search used. */
  states: number;
}

/** Writes down what the agents of one brain are told, for `fieldcraft replay`. Give it to `spawn`. */
export class Recorder {
  /** @param write Takes each line, with its line feed. Without it, the recorder keeps the lines. */
  constructor(write?: (line: string) => void);
  /** The lines that it has kept. */
  text(): string;
}

/** A point of the level, as `[x, y]`. */
export type Place = ArrayLike<number>;

export interface Path {
  /** From the start to the goal. */
  points: [x: number, y: number][];
  length: number;
  /** The length, with each stretch weighted by the ground's travel cost. */
  cost: number;
}

/** Sight, walking distances and hidden paths on a level. */
export interface TacticalMap {
  /** The places among which queries choose. */
  readonly spots: [x: number, y: number][];
  /** The distance between neighbouring spots on open ground. */
  readonly spacing: number;
  /** The radius of the agent's body. */
  readonly radius: number;
  readonly doors: string[];
  readonly closedDoors: string[];
  /** Whether no wall or closed door lies between `a` and `b`. */
  sees(a: Place, b: Place): boolean;
  /** The walking distance, or Infinity if there is no way. It is quickest with one `a` and many `b`. */
  walk(a: Place, b: Place): number;
  /** The share, 0 to 1, of the shortest route from `a` to `b` that `place` sees. */
  overlooks(place: Place, a: Place, b: Place): number;
  /** How much longer the walk from `a` to `b` becomes by way of `place`. */
  detour(place: Place, a: Place, b: Place): number;
  /** The angle at `at` between `a` and `b`, from 0 to 180 degrees. */
  angle(at: Place, a: Place, b: Place): number;
  /** The nearest spot to `cover` that sees `threat`, within 2.5 spacings. */
  vantage(cover: Place, threat: Place): [x: number, y: number] | null;
  width(place: Place): number;
  curvature(place: Place): number;
  clearance(place: Place): number;
  exposure(place: Place): number;
  traffic(place: Place): number;
  /** A path on which each unit of length that a threat in `avoid` sees costs `caution` more. */
  path(
    start: Place,
    goal: Place,
    options?: { avoid?: Iterable<Place | null | undefined>; caution?: number },
  ): Path | null;
  /** Close a door. It stops walks, paths and sight. */
  block(name: string): void;
  unblock(name: string): void;
  /** A map that shares this one's file, and has doors of its own. */
  copy(): TacticalMap;
}
