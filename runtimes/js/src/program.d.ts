// A loaded `.brain` file, which all its agents share. docs/brain-format.md specifies the tables behind these.
// Here an index into another table has become a reference, and "none" is null.

import type { Line } from "../index.js";
import type { Memory } from "./memory.js";
import type { Workspace } from "./planning/workspace.js";

export interface Instruction {
  operation: number;
  /** The slot to read or write, how many instructions to skip, or the tactical function to call. */
  slot: number;
  number: number;
}

/** An expression, in postfix order. An empty one gives 1. */
export type Code = Instruction[];

export interface Typed {
  /** One of the types in slots.js. */
  type: number;
  labels: string[];
}

export interface Program {
  name: string;
  game: string;
  fingerprint: string;
  dimensions: number;
  /** The lines that can fire. */
  lines: Line[];
  /** The value of every slot in a new agent. */
  defaults: Float64Array;
  /** No expression writes this slot or a later one, apart from the stack. */
  firstScratch: number;
  stack: number;
  /** The first slot of the claim, or NONE. */
  claim: number;
  firstOrder: number;
  orderSize: number;

  needsPosition: boolean;
  placeCount: number;
  inputs: Input[];
  channels: { name: string; order: number }[];
  placeNames: Map<number, string>;

  nodes: Node[];
  always: Node | null;
  interrupts: Node | null;
  plan: Node | null;
  /** The ON_EXIT nodes, inner states first. */
  exits: Node[];
  planNodes: Node[];
  roles: { name: string; slot: number; nodes: Node[] }[];

  variables: Variable[];
  messages: Message[];
  ranks: { key: Code; slot: number; isCount: boolean }[];

  /** Null if the brain needs no tactical map. */
  tactics: TacticalRules | null;
  queries: Query[];

  planning: Planning;
}

/** A sense's number, fact or place, or one group of its labels. */
export interface Input extends Typed {
  key: string;
  slot: number;
  isUsed: boolean;
  /** For a field, the index of its entity's input. Otherwise NONE. */
  entity: number;
}

export interface Action {
  name: string;
  channel: number;
  hasTarget: boolean;
  /** For an entity, `idName` is the name under which its id is given. */
  arguments: (Typed & { name: string; offset: number; idName: string })[];
}

/** Runs a node for one agent, and returns its status. */
export type Tick = (node: Node, memory: Memory) => number;

/** A field that a kind does not use is null, empty or 0. */
export interface Node {
  /** Its place in pre-order, and in an agent's `nodes`. */
  index: number;
  kind: number;
  tick: Tick;
  parent: Node | null;
  children: Node[];
  /** Its next sibling. */
  next: Node | null;
  /** The index after its last descendant. */
  end: number;
  expression: Code;
  line: Line;
  /** The index in a team's `fired` that counts its line. Nodes that are not counted share the last. */
  counter: number;
  /** The compiler added it. */
  isImplicit: boolean;
  scratchStart: number;
  scratchEnd: number;
  action: Action | null;
  /** For a GOTO, the index of its state. For a PLAN, that of its planner. */
  destination: number;
  stateTimeSlot: number;
  /** For an ON line, the outcome that it waits for. RUNNING stands for either. */
  trigger: number;
  forcedStatus: number;
  /** What it returns when it has nothing to do. */
  idleStatus: number;
  /** The first slot of an AS_ROLE's role. */
  role: number;
  name: string;
  savedName: string;
  readouts: Readout[];
  onEnter: Node | null;
  onExit: Node | null;
}

/** A value that explains a node. */
export interface Readout extends Typed {
  name: string;
  isRecordedFact: boolean;
  value: Code;
}

/** A VAR, or one part of a message. */
export interface Variable extends Typed {
  name: string;
  slot: number;
  /** The slot after its last. For a TEAM VAR, that slot says whether the agent has just set it. */
  end: number;
  isShared: boolean;
}

export interface Message {
  name: string;
  inbox: number;
  /** It follows the inbox, and has as many slots. */
  outbox: number;
  prefersNearest: boolean;
  /** In seconds. */
  lifetime: number;
  parts: Variable[];
}

export interface TacticalRules {
  needsSightings: boolean;
  notesLosses: boolean;
  remembersGround: boolean;
  needsHeading: boolean;
  /** 0 if the team keeps no belief. */
  enemySpeed: number;
  sight: number;
  /** Of half the field of view. */
  viewCosine: number;
  /** Seconds for which a team remembers a sighting or a loss. */
  memory: number;
}

export interface Query {
  slot: number;
  candidates: number;
  isRandom: boolean;
  /** It is over spots, and none scores more than a spot that is nearer to its centre. */
  prefersNearest: boolean;
  scores: Code[];
  filters: Code[];
}

/** The tables of all the planners. A plan in an agent's memory holds indices into them. */
export interface Planning {
  planners: Planner[];
  problems: Problem[];
  conditions: Condition[];
  operators: Operator[];
  methods: { line: Line; firstSubtask: number; needs: Condition[] }[];
  subtasks: Subtask[];
  workspace: Workspace;
}

export interface Planner {
  /** In order of priority. HTN has just one. */
  problems: Problem[];
  budget: number;
  limit: number;
  /** 0 in GOAP. */
  depth: number;
  /** How many slots the arguments of a task or an operator take. */
  width: number;
  /** The first slot from which a task or an operator reads its arguments. */
  parameters: number;
  /** The first slot to which a subtask's binding writes them. */
  arguments: number;
  /** The offset in a plan of the methods that it chose. */
  firstChoice: number;
  /** Seconds for which an operator that has failed is left out. */
  avoid: number;
  /** Seconds between searches for a cheaper plan. */
  every: number;
  passed: (Typed & { offset: number })[];
}

/** A WANT, or the task that a PLAN names. */
export interface Problem {
  index: number;
  line: Line;
  /** The offset of its record in a plan. */
  record: number;
  firstSubtask: number;
  /** The subtask to decompose, or NONE in GOAP. */
  root: number;
  conditions: Condition[];
  operators: Operator[];
  asksMap: boolean;
  when: Code;
  /** Asks its queries on the real state. */
  prelude: Code;
  goal: Condition[];
  /** The slots that its operators write. */
  written: Int32Array;
  /** Those among them that are part of a GOAP state, beside its bits. */
  numbers: Int32Array;
  /** Whether there is a plan depends only on the values of these. */
  watches: Code[];
  /** How many 32-bit words the bits of a state take. */
  words: number;
}

export interface Condition {
  index: number;
  text: string;
  test: Code;
  /** Its bit in a GOAP state, or NONE. */
  bit: number;
  isNegated: boolean;
  /** No operator changes it. */
  isFixed: boolean;
  /** This and the rest are scratch, for the search or check that is under way. */
  isMarked: boolean;
  isBlamed: boolean;
  share: number;
}

/** An ACTION with its arguments, as one problem uses it. */
export interface Operator {
  index: number;
  name: string;
  arguments: { offset: number; text: string }[];
  /** The child of the PLAN that carries it out. */
  node: Node;
  hasFixedCost: boolean;
  writesNumbers: boolean;
  effect: Code;
  cost: Code;
  needs: Condition[];
  /** The conditions that read a slot that it writes. */
  touches: Condition[];
  /** The conditions that it may make true. */
  meets: Condition[];
  /** Those of `meets` that are in the goal. */
  goals: Condition[];
  /** Those of `needs` that have no bit and are not fixed. */
  tests: Condition[];
  /** For each word of a state, the bits that it needs set, needs clear, sets and clears. */
  masks: { needsSet: number; needsClear: number; sets: number; clears: number }[];
  /** Scratch: its cost if that is fixed, and otherwise 0. Infinity if the search leaves it out. */
  leastCost: number;
}

export interface Subtask {
  kind: number;
  /** An operator, or the first of a task's methods. */
  index: number;
  /** The end of those methods. */
  end: number;
  /** Writes the arguments. */
  binding: Code;
  taskName: string;
}
