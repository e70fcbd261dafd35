// Undo and redo for one file in one browser tab. The browser's own history cannot serve: a page has only one,
// and it knows nothing of the text being replaced by another file's.

/**
 * @typedef {object} Change The replacement of one stretch of a text.
 * @property {number} at The index at which the stretch starts.
 * @property {string} removed
 * @property {string} inserted
 */

/**
 * The one replacement that turns a text into another.
 * @param {string} before
 * @param {string} after
 * @param {number} [caret] Where the change ends in `after`, if known. It tells which of two equal letters is new.
 * @returns {Change}
 */
export function changeBetween(before, after, caret = 0) {
  const shorter = Math.min(before.length, after.length);
  let tail = 0;
  while (tail < Math.min(shorter, after.length - caret) && before.at(-1 - tail) === after.at(-1 - tail))
    tail++;
  let at = 0;
  while (at < shorter - tail && before[at] === after[at]) at++;
  return {
    at,
    removed: before.slice(at, before.length - tail),
    inserted: after.slice(at, after.length - tail),
  };
}

export function applyChange(/** @type {string} */ text, /** @type {Change} */ { at, removed, inserted }) {
  return text.slice(0, at) + inserted + text.slice(at + removed.length);
}

export class UndoHistory {
  /** The changes that undo and redo would make. The next is the last. @type {Record<"undo" | "redo", Change[]>} */
  #stacks = { undo: [], redo: [] };
  #lastInputType = "";

  /**
   * Record a change. A word with the spaces after it is one step, and so is a run of deletions.
   * @param {Change} change
   * @param {string} inputType As in the browser's InputEvent. With "", the change is a step of its own.
   */
  record(change, inputType = "") {
    if (change.removed === change.inserted) return;
    const { undo } = this.#stacks;
    const last = inputType === this.#lastInputType && undo.at(-1);
    const run = last && joined(reversed(last), change, inputType);
    if (run) undo.pop();
    undo.push(reversed(run || change));
    this.#stacks.redo = [];
    this.#lastInputType = inputType;
  }

  /** Record a change that the user did not make. What could be redone is not lost: undo now passes through it. */
  recordUnasked(/** @type {Change} */ change) {
    if (change.removed === change.inserted) return;
    const { undo, redo } = this.#stacks;
    undo.push(...redo.toReversed().map(reversed), ...redo);
    this.record(change);
  }

  /** Take one step, and return the change to make, if there is any. */
  step(/** @type {"undo" | "redo"} */ direction) {
    const change = this.#stacks[direction].pop();
    if (change) this.#stacks[direction === "undo" ? "redo" : "undo"].push(reversed(change));
    this.#lastInputType = "";
    return change;
  }

  /** Allow for a change that was made in another browser tab, so that no step here can take it back. */
  rebase(/** @type {Change} */ foreign) {
    if (foreign.removed === foreign.inserted) return;
    this.#stacks = { undo: rebased(this.#stacks.undo, foreign), redo: rebased(this.#stacks.redo, foreign) };
    this.#lastInputType = "";
  }
}

/** @returns {Change} */
function reversed(/** @type {Change} */ { at, removed, inserted }) {
  return { at, removed: inserted, inserted: removed };
}

/** Two changes as one, if the second goes on with the first's word or run of deletions. @returns {Change | null} */
function joined(/** @type {Change} */ first, /** @type {Change} */ second, /** @type {string} */ inputType) {
  const end = first.at + first.inserted.length;
  if (inputType === "insertText" || inputType === "insertCompositionText") {
    const startsWord = /\s$/.test(first.inserted) && /^\S/.test(second.inserted);
    if (startsWord || second.at < first.at || second.at + second.removed.length !== end) return null;
    return { ...first, inserted: first.inserted.slice(0, second.at - first.at) + second.inserted };
  }
  if (first.inserted || second.inserted) return null;
  if (inputType === "deleteContentBackward" && second.at + second.removed.length === first.at) {
    return { ...second, removed: second.removed + first.removed };
  }
  if (inputType === "deleteContentForward" && second.at === first.at) {
    return { ...first, removed: first.removed + second.removed };
  }
  return null;
}

/** Move a stack's steps past a foreign change. A step that overlaps it is dropped, with all that lie beyond. */
function rebased(/** @type {Change[]} */ stack, /** @type {Change} */ foreign) {
  const growth = (/** @type {Change} */ change) => change.inserted.length - change.removed.length;
  const kept = [];
  let at = foreign.at; // in the text to which the step applies
  for (const step of stack.toReversed()) {
    if (step.at + step.removed.length <= at) {
      kept.push(step);
      at += growth(step);
    } else if (at + foreign.removed.length <= step.at) {
      kept.push({ ...step, at: step.at + growth(foreign) });
    } else {
      break;
    }
  }
  return kept.reverse();
}
