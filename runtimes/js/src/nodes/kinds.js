// The registry of the kinds of node. A kind's number is its index, and never changes.

/** @import { Node, Tick } from "../program.js" */
import { plan } from "../planning/execution.js";
import * as composites from "./composites.js";
import * as decorators from "./decorators.js";
import * as goals from "./goals.js";
import * as leaves from "./leaves.js";
import * as machines from "./state-machines.js";

// The kinds that other code must tell apart.
export const ACTION = 0;
export const CHECK = 1;
export const GOTO = 4;
const RULE = 5;
const GOAL = 6;
export const SEQUENCE = 7;
export const REACTIVE_SEQUENCE = 9;
export const RULES = 12;
export const GUARDS = 13;
export const STATES = 15;
export const STATE = 16;
export const GOALS = 17;
export const LOOP = 18;
export const FORCE = 20;
export const EVERY = 25;
export const CHOOSE = 26;
const WEIGHT = 27;
export const AS_ROLE = 28;
export const ON_ENTER = 29;
export const ON_EXIT = 30;
export const PLAN = 31;

/**
 * Whether a node may stand anywhere, rather than only under a parent of one kind.
 * @param {Node} node
 */
export const isStep = (node) => ![RULE, GOAL, WEIGHT, STATE, ON_ENTER, ON_EXIT].includes(node.kind);

/** @typedef {(children: Node[]) => boolean} Shape Whether these are the children that a kind may have. */

/** @type {Shape} */
const leaf = (children) => children.length === 0;

/** @type {Shape} */
const steps = (children) => children.length > 0 && children.every(isStep);

/** @type {Shape} */
const oneStep = (children) => children.length === 1 && steps(children);

/** @type {(children: Node[], ...kinds: number[]) => boolean} */
const areInOrder = (children, ...kinds) =>
  children.every(
    ({ kind, next }) => kinds.includes(next?.kind ?? kind, kinds.indexOf(kind)) && kinds.includes(kind),
  );

/**
 * Children of these kinds, in this order, with at least one of the last kind.
 * @type {(...kinds: number[]) => Shape}
 */
const only =
  (...kinds) =>
  (children) =>
    areInOrder(children, ...kinds) && children.at(-1)?.kind === kinds.at(-1);

/** @type {Shape} */
const stateParts = (children) =>
  oneStep(children.slice(0, 1)) && areInOrder(children.slice(1), GOTO, ON_ENTER, ON_EXIT);

/** @type {Shape} */
const operators = (children) => areInOrder(children, SEQUENCE);

/**
 * `takesTime` is for a kind that may be running although its children are not. `showsName` lists a node's
 * name in `agent.active`.
 * @type {{ tick: Tick, shape: Shape, takesTime?: boolean, showsName?: boolean }[]}
 */
export const KINDS = [
  { tick: leaves.action, shape: leaf, takesTime: true },
  { tick: leaves.check, shape: leaf },
  { tick: leaves.wait, shape: leaf, takesTime: true },
  { tick: leaves.waitUntil, shape: leaf, takesTime: true },
  { tick: machines.goto, shape: leaf, takesTime: true },
  { tick: composites.rule, shape: oneStep },
  { tick: goals.goal, shape: oneStep, showsName: true },
  { tick: composites.sequence, shape: steps, showsName: true },
  { tick: composites.fallback, shape: steps },
  { tick: composites.reactiveSequence, shape: steps },
  { tick: composites.reactiveFallback, shape: steps },
  { tick: composites.memorySequence, shape: steps },
  { tick: composites.rules, shape: only(RULE) },
  { tick: composites.guards, shape: only(RULE) },
  { tick: composites.parallel, shape: steps },
  { tick: machines.states, shape: only(GOTO, STATE), takesTime: true },
  { tick: machines.state, shape: stateParts, showsName: true },
  { tick: goals.goals, shape: only(GOAL) },
  { tick: decorators.loop, shape: oneStep, takesTime: true },
  { tick: decorators.invert, shape: oneStep },
  { tick: decorators.force, shape: oneStep },
  { tick: decorators.repeat, shape: oneStep, takesTime: true },
  { tick: decorators.retry, shape: oneStep, takesTime: true },
  { tick: decorators.timeout, shape: oneStep },
  { tick: decorators.cooldown, shape: oneStep },
  { tick: decorators.every, shape: oneStep },
  { tick: goals.choose, shape: only(WEIGHT) },
  { tick: goals.weight, shape: oneStep },
  { tick: decorators.asRole, shape: oneStep, showsName: true },
  { tick: machines.onEnter, shape: oneStep },
  { tick: machines.onExit, shape: oneStep },
  { tick: plan, shape: operators, takesTime: true },
];
