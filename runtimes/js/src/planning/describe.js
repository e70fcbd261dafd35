// What a PLAN node is doing and why, read from its scratch memory and put into words.

/** @import { Plan } from "../../index.js" */
/** @import { Memory } from "../memory.js" */
/** @import { Node, Operator, Problem } from "../program.js" */
import { DEADLINE } from "../nodes/control.js";
import { NONE, NOW, valueAt } from "../slots.js";
import { formatNumber } from "../wording.js";
import { RAN_AT, planOf, plannerOf } from "./execution.js";
import * as layout from "./layout.js";

const COORDINATE_DIGITS = 4;
const NUMBER_DIGITS = 6;

/**
 * A Plan for each PLAN node that the last step entered.
 * @param {Memory} memory
 */
export function plansOf(memory) {
  const entered = memory.program.planNodes.filter(({ index }) => {
    const state = memory.nodes[index];
    return state[DEADLINE] > -Infinity && state[RAN_AT] === memory.values[NOW];
  });
  return new Map(entered.map((node) => [node, describe(node, memory)]));
}

/** @type {(node: Node, memory: Memory) => Plan} */
function describe(node, memory) {
  const { planning, dimensions } = memory.program;
  const planner = plannerOf(node, memory);
  const plan = planOf(node, memory);
  const { running } = memory.nodes[node.index];

  /**
   * An operator with its arguments. Without the offset of a row, those that are kept in a plan are dots.
   * @type {(index: number, row?: number) => string}
   */
  function title(index, row) {
    /** @type {Operator | undefined} */
    const operator = planning.operators[index];
    if (!operator) return "an action";
    const words = operator.arguments.map(({ offset, text }) => {
      const passed = planner.passed.find((each) => each.offset === offset);
      if (!passed) return text;
      if (row === undefined) return "...";
      const value = valueAt(passed, plan, row + 1 + offset, dimensions) ?? "missing";
      if (Array.isArray(value)) return `(${value.map((x) => formatNumber(x, COORDINATE_DIGITS)).join(", ")})`;
      return typeof value === "number" ? formatNumber(value, NUMBER_DIGITS) : value;
    });
    return words.length ? `${operator.name}(${words.join(", ")})` : operator.name;
  }

  /** @param {number} index */
  const quoted = (index) =>
    planning.conditions[index] ? `'${planning.conditions[index].text}'` : "a condition";

  function cause() {
    const hasCondition = plan[layout.CAUSE_CONDITION] !== NONE;
    const condition = quoted(plan[layout.CAUSE_CONDITION]);
    const operator = title(plan[layout.CAUSE_OPERATOR]);
    switch (plan[layout.CAUSE]) {
      case layout.STARTED:
        return "the PLAN started";
      case layout.FAILED:
        return `${operator} failed`;
      case layout.BROKEN:
        if (plan[layout.CAUSE_OPERATOR] === NONE)
          return `the last plan would no longer end with ${condition}`;
        return hasCondition
          ? `${operator} would no longer have ${condition}`
          : `the cost of ${operator} became infinite`;
      case layout.OUTRANKED:
        return `an earlier ${planner.depth ? "METHOD" : "WANT"} became possible`;
      case layout.ABANDONED:
        return "the last plan's WHEN stopped holding";
      case layout.FULFILLED:
        return "the last plan's WANT became so";
      case layout.FELL_SHORT:
        return `the last plan ended without ${condition}`;
      case layout.UNBLOCKED:
        return "a plan became possible";
      case layout.REVIEWED:
        return "another plan became the cheapest";
      case layout.CONTINUED:
        return "the last plan reached its LATER";
    }
    return `what was left for LATER had no plan${hasCondition ? `, for lack of ${condition}` : ""}`;
  }

  /** @param {Problem} problem */
  function failure({ record, operators }) {
    const neededBy = plan[record + layout.NEEDED_BY];
    const blocker = quoted(plan[record + layout.BLOCKER]);
    const subtask = planner.depth ? planning.subtasks[neededBy] : undefined;
    const isTask = subtask?.kind === layout.TASK;
    const operator = !subtask ? neededBy : subtask.kind === layout.OPERATOR ? subtask.index : NONE;
    const name = isTask ? subtask.taskName : title(operator);
    /** @param {number} count */
    const grouped = (count) => count.toLocaleString("en");
    switch (plan[record + layout.OUTCOME]) {
      case layout.OVER_BUDGET:
        return `the search used up its BUDGET of ${grouped(planner.budget)}`;
      case layout.TOO_LONG:
        return `the plan would be over its LIMIT of ${grouped(planner.limit)} steps`;
      case layout.TOO_DEEP:
        return `${name} would be over the DEPTH of ${grouped(planner.depth)} tasks within one another`;
      case layout.CONFLICT:
        return "each part can be brought about, but not all at once";
      case layout.AVOIDED:
        return `it takes ${name}, which has just failed`;
      case layout.INFINITE_COST:
        return `it takes ${name}, whose cost is infinite`;
    }
    if (planner.depth) return `${isTask ? "the last METHOD of " : ""}${name} needs ${blocker}`;
    const lack = neededBy === NONE ? blocker : `${blocker}, which ${name} needs`;
    const condition = planning.conditions[plan[record + layout.BLOCKER]];
    const giver = operators.find(({ meets }) => meets.includes(condition));
    if (!giver) return `no action can bring about ${lack}`;
    if (condition.bit === NONE) return `no order of actions brings about ${lack}`;
    return `${title(giver.index)} never has all its NEEDS at once, and so cannot give ${lack}`;
  }

  const steps = Array.from({ length: running ? plan[layout.LENGTH] : 0 }, (_, step) => {
    const row = layout.rowAt(planner, step);
    return title(plan[row], row);
  });
  const choices = plan.subarray(planner.firstChoice).subarray(0, running ? plan[layout.CHOICES] : 0);
  // The problems after the one that has a plan were not looked at.
  const failed = planner.problems.filter(
    ({ index, record }) =>
      index < plan[layout.PROBLEM] + (running ? 0 : 1) &&
      plan[record + layout.STANDING] === layout.WANTED &&
      plan[record + layout.OUTCOME] !== layout.FOUND,
  );
  return {
    line: node.line,
    want: steps.length && !planner.depth ? planning.problems[plan[layout.PROBLEM]].line : null,
    methods: [...new Set(Array.from(choices, (method) => planning.methods[method].line))],
    steps,
    position: running ? plan[layout.POSITION] : 0,
    cost: steps.length ? plan[layout.COST] : 0,
    isPartial: running && plan[layout.PENDING] > 0,
    cause: steps.length ? cause() : "",
    failures: failed.map((problem) => ({ line: problem.line, reason: failure(problem) })),
    searches: plan[layout.SEARCHES],
    states: plan[layout.STATES],
  };
}
