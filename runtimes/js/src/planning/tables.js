// Reading and checking the planners' section of a `.brain` file. No row's literal starts with a spread: V8
// would give each such row a shape of its own, and searches would crawl.

/** @import { Line } from "../../index.js" */
/** @import { BrainReader } from "../brain-reader.js" */
/** @import { Condition, Node, Operator, Planner, Planning, Problem } from "../program.js" */
import { NONE, isIn, sizeOf } from "../slots.js";
import { END, FIRST_WATCHED, LATER, OPERATOR, TASK, rowAt } from "./layout.js";
import { Workspace } from "./workspace.js";

const MAX_BUDGET = 1_000_000;
const MAX_LIMIT = 1000;
const MAX_DEPTH = 1000;
const MAX_WIDTH = 64;
const MAX_WORKSPACE = 32_000_000; // numbers that one search may store

/** @type {(reader: BrainReader, planNodes: Node[], nodes: Node[], lines: Line[]) => Planning} */
export function readPlanning(reader, planNodes, nodes, lines) {
  reader.part = "planners";
  const range = () => [reader.whole(), reader.whole()];
  const indices = () => [...reader.array(Int32Array)];
  const slots = () => Int32Array.from(reader.each(() => reader.slot()));

  // A table refers to later ones. So each row is read as a function that makes it, once those have been read.
  const plannerRows = reader.each(() => {
    const owned = range();
    const settings = readSettings(reader);
    return () => ({ problems: take(problems, owned), ...settings });
  });
  /** @type {<T>(read: (index: number) => T) => T[]} */
  const table = (read) => {
    let index = 0;
    return plannerRows.length ? reader.each(() => read(index++)) : [];
  };
  const problemRows = table((index) => {
    const head = { line: reader.itemOf(lines), record: reader.whole(), firstSubtask: reader.whole() };
    const [root, ownConditions, ownOperators] = [reader.whole(), range(), range()];
    const tests = { asksMap: reader.flag(), when: reader.code(), prelude: reader.code() };
    const goal = indices();
    const tail = { written: slots(), numbers: slots(), watches: reader.each(() => reader.code()) };
    return () => {
      const own = take(conditions, ownConditions);
      const bits = own.reduce((count, { bit }) => Math.max(count, bit + 1), 1);
      reader.check(bits <= own.length + 1);
      /** @type {Problem} */
      const problem = {
        index,
        root,
        conditions: own,
        operators: [],
        goal: pick(reader, own, goal),
        words: Math.ceil(bits / 32),
        ...head,
        ...tests,
        ...tail,
      };
      problem.operators = take(operatorRows, ownOperators).map((make) => make(problem));
      return problem;
    };
  });
  const conditions = table((index) => ({
    index,
    text: reader.text(),
    test: reader.code(),
    bit: reader.within(NONE, Infinity),
    isNegated: reader.flag(),
    isFixed: reader.flag(),
    isMarked: false,
    isBlamed: false,
    share: NaN,
  }));
  const operatorRows = table((index) => readOperator(reader, index, nodes));
  const methods = table(() => ({
    line: reader.itemOf(lines),
    firstSubtask: reader.whole(),
    needs: reader.each(() => reader.itemOf(conditions)),
  }));
  const subtasks = table(() => ({
    kind: reader.within(END, LATER + 1),
    index: reader.whole(),
    end: reader.whole(),
    binding: reader.code(),
    taskName: reader.text(),
  }));

  /** @type {Map<unknown, number>} */
  const taken = new Map();
  /**
   * The next rows of a table. Their owners take them in order, so that each row has just one.
   * @type {<T>(rows: T[], range: number[]) => T[]}
   */
  const take = (rows, [start, end]) => {
    reader.check(start === (taken.get(rows) ?? 0) && isIn(end, start, rows.length + 1));
    taken.set(rows, end);
    return rows.slice(start, end);
  };
  /** @type {Problem[]} */
  const problems = problemRows.map((make) => make());
  /** @type {Planner[]} */
  const planners = plannerRows.map((make) => make());
  const operators = problems.flatMap((problem) => problem.operators);
  const planning = { planners, problems, conditions, operators, methods, subtasks };

  reader.check(planNodes.length === planners.length);
  reader.check(new Set(planNodes.map((node) => planners[node.destination])).size === planners.length);
  reader.check(methods.every((method, index) => !(method.firstSubtask < methods[index - 1]?.firstSubtask)));
  for (const node of planNodes) checkPlanner(reader, node, planning);
  return { workspace: new Workspace(planners), ...planning };
}

/** @param {BrainReader} reader */
function readSettings(reader) {
  const budget = reader.within(1, MAX_BUDGET + 1);
  const limit = reader.within(1, MAX_LIMIT + 1);
  const depth = reader.within(0, MAX_DEPTH + 1);
  const width = reader.within(0, depth ? MAX_WIDTH + 1 : 1);
  return {
    budget,
    limit,
    depth,
    width,
    parameters: reader.slot(width),
    arguments: reader.slot(width),
    firstChoice: reader.whole(),
    avoid: reader.real(),
    every: reader.real(),
    passed: reader.each(() => ({ offset: reader.within(0, width), ...reader.type() })),
  };
}

/**
 * Those of a problem's conditions that have these indices.
 * @type {(reader: BrainReader, own: Condition[], indices: Iterable<number>) => Condition[]}
 */
function pick(reader, own, indices) {
  const picked = Array.from(indices, (index) => own[index - own[0]?.index]);
  reader.check(picked.every(Boolean));
  return picked;
}

/** @type {(reader: BrainReader, index: number, nodes: Node[]) => (problem: Problem) => Operator} */
function readOperator(reader, index, nodes) {
  const head = {
    index,
    name: reader.text(),
    arguments: reader.each(() => ({ offset: reader.whole(), text: reader.text() })),
    node: reader.itemOf(nodes),
    hasFixedCost: reader.flag(),
    writesNumbers: reader.flag(),
    effect: reader.code(),
    cost: reader.code(),
  };
  const list = () => reader.array(Int32Array);
  const lists = [list(), list(), list()];
  const [sets, clears] = [list(), list()];
  return ({ conditions, goal, words }) => {
    const [needs, touches, meets] = lists.map((indices) => pick(reader, conditions, indices));
    const masks = Array.from({ length: words }, () => ({ needsSet: 0, needsClear: 0, sets: 0, clears: 0 }));
    /** @type {(field: keyof Operator["masks"][number], bit: number) => void} */
    const add = (field, bit) => {
      reader.check(masks[bit >> 5]);
      masks[bit >> 5][field] |= 1 << bit;
    };
    for (const { bit, isNegated } of needs) if (bit !== NONE) add(isNegated ? "needsClear" : "needsSet", bit);
    for (const bit of sets) add("sets", bit);
    for (const bit of clears) add("clears", bit);
    const goals = meets.filter((condition) => goal.includes(condition));
    const tests = needs.filter(({ bit, isFixed }) => bit === NONE && !isFixed);
    return { needs, touches, meets, goals, tests, masks, leastCost: NaN, ...head };
  };
}

/**
 * Check that a PLAN's rows fit in its scratch memory, and that it runs only its own children.
 * @type {(reader: BrainReader, node: Node, planning: Omit<Planning, "workspace">) => void}
 */
function checkPlanner(reader, node, { planners, methods, subtasks }) {
  const planner = planners[node.destination];
  reader.check(planner);
  const { problems, budget, limit, depth, width, firstChoice, passed } = planner;
  reader.check(
    firstChoice === rowAt(planner, limit) && (depth ? problems.length === 1 : problems.length > 0),
  );
  reader.check(passed.every(({ offset, type }) => offset + sizeOf(type) <= width));
  let used = firstChoice + (depth ? limit : 0);
  for (const { record, watches, operators, root, firstSubtask, numbers, written, words } of problems) {
    reader.check(record >= used && (root !== NONE) === depth > 0);
    used = record + FIRST_WATCHED + watches.length;
    reader.check(
      Math.max(budget * (numbers.length + words + width), limit * written.length) <= MAX_WORKSPACE,
    );
    for (const operator of operators) {
      reader.check(operator.node.parent === node);
      reader.check(operator.arguments.every(({ offset }) => isIn(offset, NONE, width)));
    }
    if (!depth) continue;
    reader.check(isIn(firstSubtask, 0, root + 1) && subtasks[root + 1]?.kind === END);
    /** @param {number} method */
    const isOwn = (method) => isIn(methods[method]?.firstSubtask, firstSubtask, root);
    for (const { kind, index, end } of subtasks.slice(firstSubtask, root + 1)) {
      if (kind === OPERATOR) reader.check(isIn(index - operators[0]?.index, 0, operators.length));
      if (kind === TASK) reader.check(index < end && isOwn(index) && isOwn(end - 1));
    }
  }
  reader.check(used <= node.scratchEnd - node.scratchStart);
}
