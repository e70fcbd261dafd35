// Why an agent does what it does. It is read from memory afterwards, so it costs nothing until it is asked
// for.

/** @import * as api from "../index.js" */
/** @import { Memory } from "./memory.js" */
/** @import { Node, Readout } from "./program.js" */
import { evaluate } from "./expression.js";
import { SCORE } from "./nodes/goals.js";
import { CHECK, GOALS, REACTIVE_SEQUENCE, SEQUENCE, STATES } from "./nodes/kinds.js";
import { CHANGED_STATE, LAST_STATE_TIME, LAST_TRANSITION, PHASE } from "./nodes/state-machines.js";
import { plansOf } from "./planning/describe.js";
import { FACT, LABEL, isKnown, isPlace } from "./slots.js";
import { formatNumber } from "./wording.js";

const DIGITS = 3;
const UNREAD = ""; // the value of a readout that the last step did not read

/** @typedef {api.Reason["values"][string]} Shown */

/** @param {Shown} value */
const format = (value) => (typeof value === "number" ? formatNumber(value, DIGITS) : `${value}`);

/** @param {number} value */
const finite = (value) => (Number.isFinite(value) ? value : `${value < 0 ? "minus " : ""}infinite`);

/** @implements {api.Reason} */
class Reason {
  /**
   * @param {api.Line} line
   * @param {Record<string, Shown>} values
   */
  constructor(line, values) {
    this.line = line;
    this.values = values;
  }

  toString() {
    const { file, number, code } = this.line;
    const values = Object.entries(this.values).map(([name, value]) => `${name} = ${format(value)}`);
    return `${file}:${number}: ${code}${values.length ? `  [${values.join(", ")}]` : ""}`;
  }
}

/**
 * The nodes that are running, parents first. An interrupted plan is left out.
 * @param {Memory} memory
 */
export function runningNodes({ program, nodes, isInterrupted }) {
  const end = isInterrupted ? program.plan?.index : undefined;
  return program.nodes.slice(0, end).filter(({ index }) => nodes[index].running);
}

/**
 * A Reason for each line behind the agent's orders, outermost first.
 * @param {Memory} memory
 */
export function explain(memory) {
  const { program, nodes } = memory;
  /** @type {Map<api.Line, Map<string, Shown>>} */
  const lines = new Map();
  /** @param {api.Line} line */
  const valuesOf = (line) => {
    const values = lines.get(line) ?? new Map();
    lines.set(line, values);
    return values;
  };
  /** @param {Node} node */
  const note = (node) => addReadouts(valuesOf(node.line), node, memory);

  const plans = plansOf(memory);
  const failed = [...plans].flatMap(([node, plan]) => (plan.failures.length ? node : []));
  for (const node of [...new Set([...runningNodes(memory), ...failed])].sort((a, b) => a.index - b.index)) {
    if (node.isImplicit || node === program.always) continue;
    const state = nodes[node.index];
    const plan = plans.get(node);
    const values = note(node);
    if (plan) {
      const steps = plan.steps.map((step, index) => (index === plan.position ? `[${step}]` : step));
      if (steps.length)
        values.set("plan", steps.join(" > ") + (plan.isPartial ? " > ..." : "")).set("because", plan.cause);
      for (const { line, reason } of plan.failures) valuesOf(line).set("no plan", reason);
      for (const line of [plan.want, ...plan.methods]) if (line) valuesOf(line);
    } else if (node.kind === GOALS) {
      for (const { index, name } of node.children) {
        values.set(name, nodes[index][SCORE] > -Infinity ? finite(nodes[index][SCORE]) : "out");
      }
    } else if (node.kind === STATES && state[LAST_TRANSITION]) {
      // What led to the current state. The values that it read are known only just after it fired.
      const transition = program.nodes[state[LAST_TRANSITION]];
      const cause = valuesOf(transition.line);
      const hasJustFired = state[PHASE] === CHANGED_STATE;
      if (hasJustFired && note(transition).has("stateTime")) cause.set("stateTime", state[LAST_STATE_TIME]);
    } else if (node.kind === SEQUENCE || node.kind === REACTIVE_SEQUENCE) {
      for (const child of node.children) {
        if (child.kind === CHECK && !child.isImplicit && child.index < (state.child?.index ?? 0)) note(child);
      }
    }
  }
  return Array.from(lines, ([line, values]) => new Reason(line, Object.fromEntries(values)));
}

/** @type {(values: Map<string, Shown>, node: Node, memory: Memory) => Map<string, Shown>} */
function addReadouts(values, node, memory) {
  for (const readout of node.readouts) {
    const value = read(readout, memory);
    if (value === UNREAD) continue;
    if (!values.has(readout.name)) values.set(readout.name, value);
    // A sense with labels has several values under one name.
    const earlier = format(values.get(readout.name) ?? value);
    if (![earlier, ...earlier.split(" ")].includes(format(value)))
      values.set(readout.name, `${earlier} ${format(value)}`);
  }
  return values;
}

/** @type {(readout: Readout, memory: Memory) => Shown} */
function read({ type, labels, isRecordedFact, value: code }, memory) {
  const { values } = memory;
  const before = values.slice();
  const value = evaluate(code, memory);
  const isThere = isKnown(values, value | 0);
  values.set(before);
  if (Number.isNaN(value)) return UNREAD;
  if (type === LABEL) return (isRecordedFact ? [false, true] : labels)[value] ?? UNREAD;
  if (isPlace(type)) return isThere ? "known" : "missing";
  return type === FACT ? value !== 0 : finite(value);
}
