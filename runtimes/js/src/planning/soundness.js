// Checking the plan in a saved agent, whose numbers the planners use as indices.

/** @import { Memory } from "../memory.js" */
/** @import { Node } from "../program.js" */
import { DEADLINE } from "../nodes/control.js";
import { FACT, ID, LABEL, NONE, isIn, isPlace } from "../slots.js";
import { planOf, plannerOf } from "./execution.js";
import * as layout from "./layout.js";

/** @type {(node: Node, memory: Memory) => boolean} */
export function isPlanSound(node, memory) {
  const state = memory.nodes[node.index];
  const plan = planOf(node, memory);
  if (!(state.running || state[DEADLINE] > -Infinity || plan.some(Boolean))) return true; // it has never run

  const { problems, conditions, operators, methods } = memory.program.planning;
  const planner = plannerOf(node, memory);
  const problem = problems[plan[layout.PROBLEM]];
  const counts = [layout.LENGTH, layout.POSITION, layout.PENDING, layout.CHOICES].map(
    (offset) => plan[offset],
  );
  const [length, position, pending, choices] = counts;
  if (!planner.problems.includes(problem) || !counts.every((count) => isIn(count, 0, planner.limit + 1)))
    return false;
  if (length + pending > planner.limit || position + Number(state.running) > length) return false;

  for (let index = 0; index < length + pending; index++) {
    const row = layout.rowAt(planner, index);
    const isOwn =
      index < length
        ? problem.operators.includes(operators[plan[row]])
        : isIn(plan[row], problem.firstSubtask, problem.root);
    const areArgumentsSound = planner.passed.every(({ offset, type, labels }) => {
      const slot = row + 1 + offset;
      if (isPlace(type)) return plan.subarray(slot + 1, slot + 1 + ID).every(Number.isFinite);
      return type === LABEL || type === FACT ? isIn(plan[slot], 0, labels.length || 2) : true;
    });
    if (!isOwn || !areArgumentsSound) return false;
  }
  const running = state.running && state.child;
  return (
    (!running || running === operators[plan[layout.rowAt(planner, position)]].node) &&
    plan
      .subarray(planner.firstChoice, planner.firstChoice + choices)
      .every((method) => planner.depth && methods[method]) &&
    isIn(plan[layout.CAUSE], 0, layout.REVIEWED + 1) &&
    isIn(plan[layout.CAUSE_CONDITION], NONE, conditions.length) &&
    isIn(plan[layout.CAUSE_OPERATOR], NONE, operators.length) &&
    isIn(plan[layout.SEARCHES], 0, Infinity) &&
    isIn(plan[layout.STATES], 0, Infinity) &&
    planner.problems.every(({ record }) => isIn(plan[record + layout.OUTCOME], 0, layout.TOO_DEEP + 1))
  );
}
