// Reading a `.brain` file, in the order of docs/brain-format.md, with the checks that are listed there.
// The rest of the runtime trusts what this returns.

/** @import { Line } from "../index.js" */
/** @import { Action, Node, Program, Query, TacticalRules, Variable } from "./program.js" */
import { BrainReader } from "./brain-reader.js";
import { checkExpression } from "./expression.js";
import { FAILURE, RUNNING } from "./nodes/control.js";
import * as kinds from "./nodes/kinds.js";
import { readPlanning } from "./planning/tables.js";
import * as slots from "./slots.js";
import { ENEMIES, SPOTS } from "./tactics/queries.js";

const MAX_NESTING = 1000;
const FRAME_SIZE = 3;

/**
 * @param {ArrayBuffer | ArrayBufferView} bytes
 * @returns {Program}
 */
export function readProgram(bytes) {
  const reader = new BrainReader(bytes);
  const name = reader.text();
  reader.text(); // the vocabulary. Like the source and the parameters, it is only for Python
  const files = reader.each(() => [reader.text(), reader.text()][0]);
  reader.each(() => [reader.text(), reader.real()]);

  reader.part = "program's tables";
  const game = reader.text();
  const fingerprint = reader.text();
  const dimensions = reader.within(2, 4);
  const countedLines = reader.whole();
  const rootIndices = [reader.whole(), reader.whole(), reader.whole()];
  const stack = reader.whole();
  reader.slotOrNone(FRAME_SIZE);
  const claim = reader.slotOrNone(slots.CLAIM_SIZE);
  const firstOrder = reader.within(slots.FIRST_SENSE, stack + 1);
  const orderSize = reader.within(slots.FIRST_ARGUMENT, Infinity);
  const defaults = reader.array(Float64Array);
  reader.instructions = reader.each(() => ({
    operation: reader.whole(),
    slot: reader.whole(),
    number: reader.real(),
  }));
  const lines = reader.each(() =>
    Object.freeze({ file: reader.itemOf(files), number: reader.whole(), code: reader.text() }),
  );
  reader.check(stack < defaults.length && slots.isIn(countedLines, 0, lines.length + 1));

  const { actions, ...vocabulary } = readVocabulary(reader, firstOrder, orderSize);
  const nodes = readNodes(reader, lines, countedLines, actions, stack);
  const trees = linkNodes(reader, nodes, rootIndices);
  const memory = readMemory(reader);
  const { tactics, queries } = readTactics(reader);
  const planning = readPlanning(reader, trees.planNodes, nodes, lines);
  reader.finish();

  reader.part = "expressions";
  const queryDepths = queries.map(({ scores, filters }) =>
    [...scores, ...filters].reduce((most, line) => Math.max(most, checkExpression(line, reader, [])), 0),
  );
  for (const code of reader.expressions.values()) {
    reader.check(stack + checkExpression(code, reader, tactics && queryDepths) < defaults.length);
  }
  reader.part = "slots";
  const firstScratch = nodes[0]?.scratchStart ?? stack;
  reader.check(reader.slotsUsed <= firstScratch);

  return {
    name,
    game,
    fingerprint,
    dimensions,
    lines: lines.slice(0, countedLines),
    defaults,
    firstScratch,
    stack,
    claim,
    firstOrder,
    orderSize,
    nodes,
    tactics,
    queries,
    planning,
    ...vocabulary,
    ...trees,
    ...memory,
  };
}

/**
 * @param {BrainReader} reader
 * @param {number} firstOrder
 * @param {number} orderSize
 */
function readVocabulary(reader, firstOrder, orderSize) {
  reader.part = "senses and actions";
  const needsPosition = reader.flag();
  const placeCount = reader.within(0, Infinity);
  reader.check(slots.FIRST_SENSE + placeCount * slots.PLACE_SIZE <= firstOrder);
  const inputs = reader.each(() => {
    const key = reader.text();
    const typed = reader.type();
    const slot = reader.within(slots.FIRST_SENSE, firstOrder - slots.sizeOf(typed.type) + 1);
    return { key, ...typed, slot, isUsed: reader.flag(), entity: reader.whole() };
  });
  reader.check(inputs.every(({ entity }) => entity === slots.NONE || inputs[entity]?.type === slots.ENTITY));
  const channels = reader
    .each(() => reader.text())
    .map((name, index) => ({ name, order: firstOrder + index * orderSize }));
  reader.checkSlots(firstOrder, channels.length * orderSize);
  const actions = reader.each(() => ({
    name: reader.text(),
    channel: reader.within(0, channels.length),
    hasTarget: reader.flag(),
    arguments: reader.each(() => {
      const name = reader.text();
      const { type, labels } = reader.type();
      const offset = reader.within(slots.FIRST_ARGUMENT, orderSize - slots.sizeOf(type) + 1);
      return { name, type, labels, offset, idName: type === slots.ENTITY ? `${name}.id` : "" };
    }),
  }));
  const placeNames = new Map(reader.each(() => [reader.slot(), reader.text()]));
  return { needsPosition, placeCount, inputs, channels, actions, placeNames };
}

/**
 * The nodes, not yet linked to each other. All have the same fields in the same order, which keeps them fast.
 * @type {(reader: BrainReader, lines: Line[], counted: number, actions: Action[], stack: number) => Node[]}
 */
function readNodes(reader, lines, counted, actions, stack) {
  reader.part = "nodes";
  let index = 0;
  let scratchEnd = 0;
  /** @param {boolean} isUsed */
  const status = (isUsed) => reader.within(isUsed ? RUNNING : 0, FAILURE + 1);
  return reader.each(() => {
    const kind = reader.within(0, kinds.KINDS.length);
    const end = reader.whole();
    const expression = reader.code();
    const line = reader.within(0, lines.length);
    const isCounted = reader.flag();
    reader.check(!isCounted || line < counted);
    return {
      index: index++,
      kind,
      tick: kinds.KINDS[kind].tick,
      end,
      expression,
      line: lines[line],
      counter: isCounted ? line : counted,
      isImplicit: reader.flag(),
      scratchStart: (scratchEnd = reader.within(scratchEnd, stack + 1)),
      scratchEnd: (scratchEnd = reader.within(scratchEnd, stack + 1)),
      action: kind === kinds.ACTION ? reader.itemOf(actions) : (reader.whole(), null),
      destination: reader.whole(),
      stateTimeSlot: reader.slot(),
      trigger: status(false),
      forcedStatus: status(kind === kinds.FORCE),
      idleStatus: status([kinds.RULES, kinds.GUARDS, kinds.EVERY].includes(kind)),
      role: kind === kinds.AS_ROLE ? reader.slot(slots.ROLE_SIZE) : reader.whole(),
      name: reader.text(),
      savedName: reader.text(),
      readouts: reader.each(() => ({
        name: reader.text(),
        ...reader.type(),
        isRecordedFact: reader.flag(),
        value: reader.code(),
      })),
      parent: null,
      children: [],
      next: null,
      onEnter: null,
      onExit: null,
    };
  });
}

/**
 * Join the nodes into trees, and check the shape of each.
 * @param {BrainReader} reader
 * @param {Node[]} nodes
 * @param {number[]} rootIndices
 */
function linkNodes(reader, nodes, rootIndices) {
  const [always, interrupts, plan] = rootIndices.map((index) => nodes[index] ?? null);
  /** @type {Node[]} */
  const ancestors = [];
  /** @type {Node[]} */
  const roots = [];
  for (const node of nodes) {
    while (ancestors.at(-1)?.end === node.index) ancestors.pop();
    const parent = (node.parent = ancestors.at(-1) ?? null);
    reader.check(node.index < node.end && node.end <= (parent?.end ?? nodes.length));
    (parent?.children ?? roots).push(node);
    if (parent) {
      if (node.end < parent.end) node.next = nodes[node.end];
      if (node.kind === kinds.ON_ENTER || node.kind === kinds.ON_EXIT) {
        const handler = node.kind === kinds.ON_ENTER ? "onEnter" : "onExit";
        reader.check((parent[handler] ??= node) === node);
      }
    }
    reader.check(!(kinds.KINDS[node.kind].takesTime && ancestors.some(({ kind }) => kind === kinds.ON_EXIT)));
    reader.check(ancestors.push(node) <= MAX_NESTING);
  }
  reader.check(nodes.every(({ kind, children }) => kinds.KINDS[kind].shape(children)));
  reader.check(
    `${roots.map(({ index }) => index)}` === `${rootIndices.filter((index) => index !== slots.NONE)}`,
  );
  reader.check(roots.every(kinds.isStep) && (!plan || plan.kind === kinds.LOOP));

  /** @param {number} kind */
  const all = (kind) => nodes.filter((node) => node.kind === kind);
  for (const { index, destination } of all(kinds.GOTO)) {
    const machine = nodes[destination]?.parent;
    reader.check(
      machine && nodes[destination].kind === kinds.STATE && slots.isIn(index, machine.index, machine.end),
    );
  }
  /** @type {Map<number, Program["roles"][number]>} */
  const roles = new Map();
  for (const node of all(kinds.AS_ROLE)) {
    const role = roles.get(node.role) ?? { name: node.name, slot: node.role, nodes: [] };
    role.nodes.push(node);
    roles.set(node.role, role);
  }
  const [exits, planNodes] = [kinds.ON_EXIT, kinds.PLAN].map(all);
  return { always, interrupts, plan, exits, planNodes, roles: [...roles.values()] };
}

/** @param {BrainReader} reader */
function readMemory(reader) {
  reader.part = "variables";
  /** @returns {Variable} */
  const readVariable = () => {
    const name = reader.text();
    const { type, labels } = reader.type();
    const slot = reader.whole();
    const isShared = reader.flag();
    reader.checkSlots(slot, slots.sizeOf(type) + Number(isShared));
    return { name, type, labels, slot, end: slot + slots.sizeOf(type), isShared };
  };
  return {
    variables: reader.each(readVariable),
    messages: reader.each(() => {
      const name = reader.text();
      const inbox = reader.slot();
      const outbox = reader.within(inbox + slots.SENDER + slots.PLACE_SIZE, Infinity);
      reader.checkSlots(outbox, outbox - inbox);
      const prefersNearest = reader.flag();
      return {
        name,
        inbox,
        outbox,
        prefersNearest,
        lifetime: reader.real(),
        parts: reader.each(readVariable),
      };
    }),
    ranks: reader.each(() => ({ key: reader.code(), slot: reader.slot(2), isCount: reader.flag() })),
  };
}

/** @type {(reader: BrainReader) => { tactics: TacticalRules | null, queries: Query[] }} */
function readTactics(reader) {
  reader.part = "tactics";
  if (!reader.flag()) return { tactics: null, queries: [] };
  return {
    tactics: {
      needsSightings: reader.flag(),
      notesLosses: reader.flag(),
      remembersGround: reader.flag(),
      needsHeading: reader.flag(),
      enemySpeed: reader.real(),
      sight: reader.real(),
      viewCosine: reader.real(),
      memory: reader.real(),
    },
    queries: reader.each(() => ({
      slot: reader.slot(slots.QUERY_SIZE),
      candidates: reader.within(SPOTS, ENEMIES + 1),
      isRandom: reader.flag(),
      prefersNearest: reader.flag(),
      scores: reader.each(() => reader.code()),
      filters: reader.each(() => reader.code()),
    })),
  };
}
