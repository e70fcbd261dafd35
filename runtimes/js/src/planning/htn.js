// HTN: decomposing a task into operators, in total order, depth first and with backtracking.
//
// Each call of a task makes a frame, which is also the point to come back to: when something fails, the
// latest frame tries its next method, or else is dropped.

/** @import { Memory } from "../memory.js" */
/** @import { Operator, Planner, Planning, Problem } from "../program.js" */
/** @import { Workspace } from "./workspace.js" */
import { evaluate } from "../expression.js";
import { NONE, copy } from "../slots.js";
import * as layout from "./layout.js";
import { costOf, firstUnmet, isAvoided, loadSlots, saveSlots } from "./workspace.js";

/** A task that has been called. Its arguments are in the same row of `frameArguments`. */
export class Frame {
  /** The frame of the task that called it, or NONE. */
  caller = NONE;
  /** The subtask that did so. The caller carries on from the next. */
  call = NONE;
  /** The method that is being tried. */
  method = NONE;
  depth = 0;
  /** Of the plan when it was called. */
  length = 0;
}

/**
 * Decompose the problem's task or, given a plan, what that has left for later. Returns the outcome.
 *
 * It leaves imagined values in the agent's `written` slots. If there is no plan, the blocker is from the
 * attempt that had come farthest, and from the last of several such.
 * @type {(planner: Planner, problem: Problem, memory: Memory, resumed: Float64Array | null) => number}
 */
export function decompose(planner, problem, memory, resumed) {
  const { values } = memory;
  const { planning } = memory.program;
  const { workspace, subtasks } = planning;
  const { frames, tables } = workspace;
  const { width } = planner;
  const base = resumed ? resumed[layout.PENDING] - 1 : 0; // the latest frame that has no choice of method
  let position = firstFrames(planner, problem, workspace, resumed, base);
  let frame = base;
  let top = base;
  let farthest = NONE;
  let outcome = layout.UNMET;
  let needsMethod = false; // the top frame is new, or its method has failed
  for (;;) {
    let blocker = NONE;
    let attempt = layout.UNMET;
    if (needsMethod) {
      if (top === base) return outcome;
      const latest = frames[(frame = top)];
      if (workspace.length > latest.length) {
        workspace.length = latest.length;
        loadSlots(values, problem.written, tables.numbers, latest.length);
      }
      if (latest.method + 1 === subtasks[latest.call].end) {
        top--;
        continue;
      }
      const method = planning.methods[++latest.method];
      copy(tables.frameArguments, frame * width, values, planner.parameters, width);
      blocker = firstUnmet(method.needs, memory);
      if (blocker === NONE) attempt = layout.FOUND;
      position = blocker === NONE ? method.firstSubtask : latest.call;
    } else {
      const { kind, index, binding } = subtasks[position];
      if (kind === layout.END) {
        if (frames[frame].caller === NONE) return finish(planner, planning, base, top);
        position = frames[frame].call + 1;
        frame = frames[frame].caller;
        continue;
      }
      if (kind === layout.LATER) {
        position++;
        if (workspace.length === 0) continue; // it has been reached already
        leaveForLater(planner, planning, frame, position);
        return finish(planner, planning, base, top);
      }
      copy(tables.frameArguments, frame * width, values, planner.parameters, width);
      values.fill(0, planner.arguments, planner.arguments + width);
      evaluate(binding, memory);
      if (kind === layout.TASK) {
        if (frames[frame].depth === planner.depth) {
          workspace.neededBy = position;
          return layout.TOO_DEEP;
        }
        const called = (frames[++top] ??= new Frame());
        called.caller = frame;
        called.call = position;
        called.depth = frames[frame].depth + 1;
        called.method = index - 1;
        called.length = workspace.length;
        copy(values, planner.arguments, tables.frameArguments, top * width, width);
        needsMethod = true;
        continue;
      }
      const operator = planning.operators[index];
      copy(values, planner.arguments, values, planner.parameters, width);
      blocker = firstUnmet(operator.needs, memory);
      if (blocker === NONE) attempt = addStep(planner, problem, memory, operator);
      if (attempt === layout.TOO_LONG) return attempt;
      if (attempt === layout.FOUND) position++;
    }

    if (workspace.used === planner.budget) return layout.OVER_BUDGET;
    workspace.used++;
    needsMethod = attempt !== layout.FOUND;
    if (needsMethod && top + workspace.length >= farthest) {
      farthest = top + workspace.length;
      workspace.blocker = blocker;
      workspace.neededBy = position;
      outcome = attempt;
    }
  }
}

/**
 * Make the frames that a search starts from, up to `base`, and return the subtask to start at.
 * @type {(
 *   planner: Planner, problem: Problem, workspace: Workspace, resumed: Float64Array | null, base: number
 * ) => number}
 */
function firstFrames(planner, problem, { frames, tables }, resumed, base) {
  let position = problem.root;
  for (let index = 0; index <= base; index++) {
    const frame = (frames[index] ??= new Frame());
    frame.caller = index - 1;
    frame.call = position - 1;
    frame.depth = resumed ? Math.min(index + 1, planner.depth) : 0;
    if (resumed) {
      const row = layout.rowAt(planner, resumed[layout.LENGTH] + base - index);
      position = resumed[row];
      copy(resumed, row + 1, tables.frameArguments, index * planner.width, planner.width);
    }
  }
  return position;
}

/**
 * Add an operator whose needs hold to the plan, and imagine its effect. Returns an outcome.
 * @type {(planner: Planner, problem: Problem, memory: Memory, operator: Operator) => number}
 */
function addStep({ limit, width, parameters }, problem, memory, operator) {
  const { workspace } = memory.program.planning;
  const { tables, length } = workspace;
  if (isAvoided(operator, memory)) return layout.AVOIDED;
  const cost = costOf(operator, memory);
  if (cost === Infinity) return layout.INFINITE_COST;
  if (length === limit) return layout.TOO_LONG;
  tables.rows[length * (1 + width)] = operator.index;
  copy(memory.values, parameters, tables.rows, length * (1 + width) + 1, width);
  saveSlots(memory.values, problem.written, tables.numbers, length);
  evaluate(operator.effect, memory);
  tables.stepCosts[workspace.length++] = cost;
  return layout.FOUND;
}

/**
 * Add a row for the rest of a frame's method, and of each caller's. Those with no rest take no row.
 * @type {(planner: Planner, planning: Planning, frame: number, position: number) => void}
 */
function leaveForLater({ limit, width }, { workspace, subtasks }, frame, position) {
  const { frames, tables } = workspace;
  for (; frame !== NONE; frame = frames[frame].caller) {
    if (subtasks[position].kind !== layout.END) {
      const row = workspace.length + workspace.pending++;
      if (row < limit) {
        tables.rows[row * (1 + width)] = position;
        copy(tables.frameArguments, frame * width, tables.rows, row * (1 + width) + 1, width);
      }
    }
    position = frames[frame].call + 1;
  }
}

/**
 * Add up the plan's cost, and record the method of each task that had several.
 * @type {(planner: Planner, planning: Planning, base: number, top: number) => number}
 */
function finish({ limit }, { workspace, subtasks }, base, top) {
  const { frames, tables } = workspace;
  for (let step = 0; step < workspace.length; step++) workspace.cost += tables.stepCosts[step];
  for (let index = base + 1; index <= top && workspace.choiceCount < limit; index++) {
    const call = subtasks[frames[index].call];
    if (call.end - call.index > 1) tables.choices[workspace.choiceCount++] = frames[index].method;
  }
  return workspace.length + workspace.pending <= limit ? layout.FOUND : layout.TOO_LONG;
}
