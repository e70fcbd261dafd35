// The PLAN node: running a plan's steps, checking the rest of it, and deciding when to plan again.

/** @import { Memory } from "../memory.js" */
/** @import { Condition, Node, Operator, Planner, Problem, Tick } from "../program.js" */
/** @import { Workspace } from "./workspace.js" */
import { evaluate } from "../expression.js";
import {
  DEADLINE,
  FAILURE,
  RUNNING,
  SUCCESS,
  TIME_TOLERANCE,
  isDue,
  run,
  switchTo,
} from "../nodes/control.js";
import { NONE, NOW, copy } from "../slots.js";
import { searchForGoal } from "./goap.js";
import { decompose } from "./htn.js";
import * as layout from "./layout.js";
import { IS_CURRENT, LENGTH, PENDING, POSITION, PROBLEM, rowAt } from "./layout.js";
import { avoidedUntil, costOf, firstUnmet, holds, loadSlots, saveSlots } from "./workspace.js";

export const RAN_AT = "amount"; // the NOW of the last step that entered the node
const HAS_STARTED_STEP = "mark"; // it has started a child since it was entered
const MAP_PERIOD = 1; // seconds after which a search that asked the tactical map may end differently

/** @type {(node: Node, memory: Memory) => Planner} */
export const plannerOf = (node, memory) => memory.program.planning.planners[node.destination];

/** @type {(node: Node, memory: Memory) => Float64Array} */
export const planOf = (node, memory) => memory.plans[node.destination];

/**
 * PLAN makes a plan by GOAP or HTN, and runs its steps. Whenever one returns, it reconsiders the plan. It
 * succeeds when nothing is wanted or the task is done, and fails when there is no plan.
 *
 * Its deadline is the time until which its searches stay current, and a child's is that until which it is
 * avoided.
 * @type {Tick}
 */
export function plan(node, memory) {
  const state = memory.nodes[node.index];
  const planner = plannerOf(node, memory);
  const plan = planOf(node, memory);
  state[RAN_AT] = memory.values[NOW];
  state[HAS_STARTED_STEP] = 0;
  if (!state.running) {
    state.child = null;
    const hadNone = plan[layout.CAUSE] === layout.UNBLOCKED && plan[LENGTH] === 0;
    drop(plan, hadNone ? layout.UNBLOCKED : layout.STARTED);
  }
  let child = state.child && loadStep(node, memory, plan[POSITION]).node;
  do {
    if (child) {
      const status = run(child, memory);
      if (status !== RUNNING) endStep(node, memory, status);
      else if (state[HAS_STARTED_STEP]) break;
    }
    if (isDue(state, memory)) {
      state[DEADLINE] = Infinity;
      for (const { record } of planner.problems) plan[record + IS_CURRENT] = 0;
    }
    const verdict = planner.depth ? followTask(node, memory) : chooseWant(node, memory);
    if (planner.depth) {
      plan[planner.problems[0].record + layout.STANDING] =
        verdict === SUCCESS ? layout.ACHIEVED : layout.WANTED;
    }
    if (verdict !== RUNNING) {
      switchTo(state, memory, null);
      drop(plan, verdict === FAILURE ? layout.UNBLOCKED : layout.STARTED);
      return verdict;
    }
    child = startStep(node, memory);
  } while (child);
  return RUNNING;
}

/**
 * Forget the plan, and note why.
 * @param {Float64Array} plan
 * @param {number} cause
 */
function drop(plan, cause, condition = NONE, operator = NONE) {
  plan[LENGTH] = plan[POSITION] = plan[PENDING] = 0;
  plan[layout.CAUSE] = cause;
  plan[layout.CAUSE_CONDITION] = condition;
  plan[layout.CAUSE_OPERATOR] = operator;
}

/** @type {(node: Node, memory: Memory, step: number) => Operator} */
const operatorAt = (node, memory, step) =>
  memory.program.planning.operators[planOf(node, memory)[rowAt(plannerOf(node, memory), step)]];

/**
 * Give a step's arguments to its operator, and return that.
 * @type {(node: Node, memory: Memory, step: number) => Operator}
 */
function loadStep(node, memory, step) {
  const planner = plannerOf(node, memory);
  copy(planOf(node, memory), rowAt(planner, step) + 1, memory.values, planner.parameters, planner.width);
  return operatorAt(node, memory, step);
}

/**
 * An operator that fails is avoided, unless one of its needs has stopped holding, which explains the failure.
 * @type {(node: Node, memory: Memory, status: number) => void}
 */
function endStep(node, memory, status) {
  const plan = planOf(node, memory);
  memory.nodes[node.index].child = null;
  if (status === SUCCESS) {
    plan[POSITION]++;
    return;
  }
  const operator = operatorAt(node, memory, plan[POSITION]);
  const broken = firstUnmet(operator.needs, memory);
  if (broken === NONE)
    memory.nodes[operator.node.index][DEADLINE] = memory.clock + plannerOf(node, memory).avoid;
  drop(plan, broken === NONE ? layout.FAILED : layout.BROKEN, broken, operator.index);
}

/**
 * The child to run for the plan's next step, or null if that runs already or must wait. Each child starts at
 * most once each time that the node is entered, so no plan can hang.
 * @type {(node: Node, memory: Memory) => Node | null}
 */
function startStep(node, memory) {
  const { nodes } = memory;
  const state = nodes[node.index];
  const child = loadStep(node, memory, planOf(node, memory)[POSITION]).node;
  if (child === state.child) return null;
  if (!state[HAS_STARTED_STEP]) for (const { index } of node.children) nodes[index].finished = false;
  state[HAS_STARTED_STEP] = 1;
  switchTo(state, memory, nodes[child.index].finished ? null : child);
  nodes[child.index].finished = true;
  return state.child;
}

/**
 * GOAP: keep or make a plan for the first WANT that needs one and has one. Returns the node's status.
 * @type {Tick}
 */
function chooseWant(node, memory) {
  const plan = planOf(node, memory);
  const { problems } = plannerOf(node, memory);
  let verdict = SUCCESS;
  for (const problem of problems) {
    let standing = layout.UNWANTED;
    if (evaluate(problem.when, memory) !== 0) {
      evaluate(problem.prelude, memory);
      standing = firstUnmet(problem.goal, memory) === NONE ? layout.ACHIEVED : layout.WANTED;
    }
    plan[problem.record + layout.STANDING] = standing;
    if (plan[LENGTH] > 0 && problem.index === plan[PROBLEM]) {
      if (standing !== layout.WANTED) {
        drop(plan, standing === layout.ACHIEVED ? layout.FULFILLED : layout.ABANDONED);
      } else if (plan[POSITION] === plan[LENGTH]) {
        drop(plan, layout.FELL_SHORT, firstUnmet(problem.goal, memory));
      } else if (stillWorks(node, memory, problem)) {
        if (plan[layout.REVIEW_AT] - memory.clock <= TIME_TOLERANCE) review(node, memory, problem);
        return RUNNING;
      }
    }
    if (standing !== layout.WANTED) continue;
    verdict = FAILURE;
    watch(plan, memory, problem);
    if (!hasNoPlan(plan, problem) && search(node, memory, problem)) {
      if (plan[LENGTH] > 0) drop(plan, layout.OUTRANKED);
      adopt(node, memory, problem);
      return RUNNING;
    }
  }
  plan[PROBLEM] = problems[problems.length - 1].index;
  return verdict;
}

/**
 * Search again for the running plan's WANT, and take the cheapest plan if that is another.
 * @type {(node: Node, memory: Memory, problem: Problem) => void}
 */
function review(node, memory, problem) {
  const plan = planOf(node, memory);
  const planner = plannerOf(node, memory);
  watch(plan, memory, problem);
  if (search(node, memory, problem) && !isTheRest(plan, planner, memory.program.planning.workspace)) {
    drop(plan, layout.REVIEWED);
    adopt(node, memory, problem);
  }
  plan[layout.REVIEW_AT] = memory.clock + planner.every;
}

/**
 * HTN: keep, replace, continue or make the plan. Returns the node's status.
 * @type {Tick}
 */
function followTask(node, memory) {
  const plan = planOf(node, memory);
  const planner = plannerOf(node, memory);
  const problem = planner.problems[0];
  const { workspace } = memory.program.planning;
  plan[PROBLEM] = problem.index;
  if (plan[LENGTH] > 0 && plan[POSITION] === plan[LENGTH] && plan[PENDING] === 0) return SUCCESS;
  evaluate(problem.prelude, memory);
  watch(plan, memory, problem);
  let hasPlan = plan[LENGTH] > 0 && stillWorks(node, memory, problem);
  const hasChanged = hasPlan && plan[problem.record + IS_CURRENT] === 0;
  if (hasChanged && search(node, memory, problem) && choseEarlier(plan, planner, workspace)) {
    if (!isTheRest(plan, planner, workspace)) {
      drop(plan, layout.OUTRANKED);
      adopt(node, memory, problem);
    }
    recordChoices(plan, planner, workspace);
  } else if (hasPlan && plan[POSITION] === plan[LENGTH]) {
    hasPlan = search(node, memory, problem, true);
    if (hasPlan) {
      drop(plan, layout.CONTINUED);
      adopt(node, memory, problem);
    } else {
      drop(plan, layout.STRANDED, workspace.blocker);
    }
  }
  if (!hasPlan) {
    if (hasNoPlan(plan, problem) || !search(node, memory, problem)) return FAILURE;
    adopt(node, memory, problem);
    recordChoices(plan, planner, workspace);
  }
  return plan[LENGTH] > 0 ? RUNNING : SUCCESS;
}

/**
 * Check the rest of the plan, and its goal. If a condition fails, drop the plan.
 *
 * Between two steps, the rest is imagined from the real state. While a step runs, its effect may be half
 * done. So then only the conditions that neither it nor a step before theirs touches are checked.
 * @type {(node: Node, memory: Memory, problem: Problem) => boolean}
 */
function stillWorks(node, memory, problem) {
  const plan = planOf(node, memory);
  const { real } = memory.program.planning.workspace.tables;
  const isBetween = memory.nodes[node.index].child === null;
  const isImagining = isBetween || plannerOf(node, memory).width > 0;
  if (isImagining) saveSlots(memory.values, problem.written, real, 0);
  for (const condition of problem.conditions) condition.isMarked = false;
  let broken = NONE;
  let neededBy = NONE;
  for (let step = plan[POSITION]; step < plan[LENGTH]; step++) {
    const operator = loadStep(node, memory, step);
    if (!isBetween && step === plan[POSITION]) markTouched(operator);
    broken = firstBroken(operator.needs, memory);
    if (broken !== NONE || (isBetween && costOf(operator, memory) === Infinity)) {
      neededBy = operator.index;
      break;
    }
    if (isBetween) evaluate(operator.effect, memory);
    else markTouched(operator);
  }
  if (neededBy === NONE) broken = firstBroken(problem.goal, memory);
  if (isImagining) loadSlots(memory.values, problem.written, real, 0);
  if (broken === NONE && neededBy === NONE) return true;
  drop(plan, layout.BROKEN, broken, neededBy);
  return false;
}

/** @param {Operator} operator */
function markTouched(operator) {
  for (const condition of operator.touches) condition.isMarked = true;
}

/** @type {(conditions: Condition[], memory: Memory) => number} */
function firstBroken(conditions, memory) {
  for (const condition of conditions)
    if (!(condition.isMarked || holds(condition, memory))) return condition.index;
  return NONE;
}

/**
 * Note the values that a problem depends on. If one has changed, its last search is not current.
 * @type {(plan: Float64Array, memory: Memory, problem: Problem) => void}
 */
function watch(plan, memory, { record, watches }) {
  let offset = record + layout.FIRST_WATCHED;
  for (const code of watches) {
    const value = evaluate(code, memory);
    if (value !== plan[offset]) {
      plan[offset] = value;
      plan[record + IS_CURRENT] = 0;
    }
    offset++;
  }
}

/**
 * Whether the last search found nothing, and another would not either.
 * @type {(plan: Float64Array, problem: Problem) => boolean}
 */
const hasNoPlan = (plan, { record }) =>
  plan[record + IS_CURRENT] !== 0 && plan[record + layout.OUTCOME] !== layout.FOUND;

/**
 * Search for a problem's plan, note how that ended, and return whether there is one.
 * @type {(node: Node, memory: Memory, problem: Problem, resumes?: boolean) => boolean}
 */
function search(node, memory, problem, resumes = false) {
  const plan = planOf(node, memory);
  const planner = plannerOf(node, memory);
  const { workspace } = memory.program.planning;
  workspace.length = workspace.pending = workspace.choiceCount = workspace.used = workspace.cost = 0;
  workspace.blocker = workspace.neededBy = NONE;
  saveSlots(memory.values, problem.written, workspace.tables.real, 0);
  const outcome = planner.depth
    ? decompose(planner, problem, memory, resumes ? plan : null)
    : searchForGoal(planner, problem, memory, workspace);
  loadSlots(memory.values, problem.written, workspace.tables.real, 0);
  plan[layout.SEARCHES]++;
  plan[layout.STATES] = workspace.used;
  if (!resumes) {
    const { record } = problem;
    const state = memory.nodes[node.index];
    plan[record + layout.OUTCOME] = outcome;
    plan[record + layout.BLOCKER] = workspace.blocker;
    plan[record + layout.NEEDED_BY] = workspace.neededBy;
    plan[record + IS_CURRENT] = 1;
    if (problem.asksMap) state[DEADLINE] = Math.min(state[DEADLINE], memory.clock + MAP_PERIOD);
    for (const operator of problem.operators) {
      state[DEADLINE] = Math.min(state[DEADLINE], avoidedUntil(operator, memory));
    }
  }
  return outcome === layout.FOUND;
}

/**
 * Take the plan that has just been found. A running step goes on only if that plan starts with it.
 * @type {(node: Node, memory: Memory, problem: Problem) => void}
 */
function adopt(node, memory, problem) {
  const plan = planOf(node, memory);
  const { width, parameters, every } = plannerOf(node, memory);
  const { length, pending, cost, tables } = memory.program.planning.workspace;
  for (let offset = 0; length > 0 && offset < width; offset++) {
    if (tables.rows[1 + offset] !== memory.values[parameters + offset]) {
      switchTo(memory.nodes[node.index], memory, null);
    }
  }
  plan[PROBLEM] = problem.index;
  plan[layout.COST] = cost;
  plan[layout.REVIEW_AT] = memory.clock + every;
  plan[LENGTH] = length;
  plan[POSITION] = 0;
  plan[PENDING] = pending;
  copy(tables.rows, 0, plan, layout.FIRST_ROW, (length + pending) * (1 + width));
}

/** @typedef {(plan: Float64Array, planner: Planner, workspace: Workspace) => boolean} Comparison */

/**
 * Whether the plan just found chose an earlier method than the running plan, where they first differ.
 * @type {Comparison}
 */
function choseEarlier(plan, { firstChoice }, { choiceCount, tables: { choices } }) {
  for (let index = 0; index < Math.min(choiceCount, plan[layout.CHOICES]); index++) {
    if (choices[index] !== plan[firstChoice + index]) return choices[index] < plan[firstChoice + index];
  }
  return false;
}

/**
 * Whether the plan just found is what is left of the running plan.
 * @type {Comparison}
 */
function isTheRest(plan, planner, { length, pending, tables }) {
  if (length !== plan[LENGTH] - plan[POSITION] || pending !== plan[PENDING]) return false;
  const start = rowAt(planner, plan[POSITION]);
  for (let index = 0; index < (length + pending) * (1 + planner.width); index++) {
    if (tables.rows[index] !== plan[start + index]) return false;
  }
  return true;
}

/** @type {(plan: Float64Array, planner: Planner, workspace: Workspace) => void} */
function recordChoices(plan, { firstChoice }, { choiceCount, tables }) {
  plan[layout.CHOICES] = choiceCount;
  copy(tables.choices, 0, plan, firstChoice, choiceCount);
}
