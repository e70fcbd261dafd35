// The editor's Enter, Tab and Esc keys: indenting, and letting the keyboard's focus pass.

/** @import { Editor } from "./editor.js" */
import { byId } from "../../../web/dom.js";

const DEFAULT_INDENT = "    ";
// A line is incomplete without an indented block if it starts with one of these words, or ends with one.
const FIRST_WORDS = "QUERY|TREE|ACTION|TASK|METHOD|STATE|GOAL|INTERRUPT";
const LAST_WORDS = "THEN|ELSE|ALWAYS|CHOOSE|SEQUENCE|FALLBACK|PARALLEL|STATES|GOALS|PLAN|METHOD";
const OPENS_BLOCK = new RegExp(String.raw`^\s*(${FIRST_WORDS})\s|(^|\s)(${LAST_WORDS})\s*$`, "i");

/**
 * Enter keeps the indent or opens a block, and Tab and Shift+Tab change it. They move the focus instead if the
 * user has only just tabbed into the editor, and so does Shift+Tab where there is no indent to remove.
 */
export function mountIndenting(/** @type {Editor} */ editor) {
  const { source } = editor;
  let isPassingThrough = false;

  function handle(/** @type {KeyboardEvent} */ event) {
    if (event.key === "Escape") byId("details", "words").querySelector("summary")?.focus();
    else if (event.key === "Enter") startLine(editor);
    else if (event.key !== "Tab" || isPassingThrough || source.readOnly) return false;
    else if (event.shiftKey) return shiftLines(editor, -1) || source.selectionStart !== source.selectionEnd;
    else if (source.selectionStart === source.selectionEnd) editor.type(indentOf(source.value));
    else shiftLines(editor, +1);
    return true;
  }

  // This listens on the document, so that the completion list sees each key first.
  document.addEventListener("keydown", (event) => {
    if (event.target !== source) {
      isPassingThrough = event.key === "Tab";
      return;
    }
    isPassingThrough &&= event.key === "Tab" || event.key === "Shift";
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
    if (isPlain && !event.defaultPrevented && handle(event)) event.preventDefault();
  });
  for (const event of ["pointerdown", "input"])
    source.addEventListener(event, () => (isPassingThrough = false));
}

/** One step of indent in a text: that of its first indented line of code. */
function indentOf(/** @type {string} */ text) {
  return /^[ \t]+(?=[^\s#])/m.exec(text)?.[0] ?? DEFAULT_INDENT;
}

function startLine(/** @type {Editor} */ editor) {
  const { before } = editor.aroundCaret();
  const step = OPENS_BLOCK.test(before.split("#")[0]) ? indentOf(editor.source.value) : "";
  editor.type(`\n${/^\s*/.exec(before)?.[0]}${step}`);
}

/** Move the selected lines a step to the right, or to the left. Returns whether any of them moved. */
function shiftLines(/** @type {Editor} */ editor, /** @type {1 | -1} */ direction) {
  const { source } = editor;
  const { value, selectionStart: start, selectionEnd: end } = source;
  const first = start - editor.aroundCaret().before.length;
  const last = start < end && value[end - 1] === "\n" ? end : `${value}\n`.indexOf("\n", end);
  const block = value.slice(first, last);
  const indent = indentOf(value);
  const oneStep = new RegExp(`^( {1,${indent === "\t" ? DEFAULT_INDENT.length : indent.length}}|\\t)`, "gm");
  const moved = direction > 0 ? block.replace(/^(?=.)/gm, indent) : block.replace(oneStep, "");
  if (moved === block) return false;

  source.setSelectionRange(first, last);
  editor.type(moved);
  const caret = Math.max(first, start + moved.length - block.length);
  source.setSelectionRange(start === end ? caret : first, start === end ? caret : first + moved.length);
  return true;
}
