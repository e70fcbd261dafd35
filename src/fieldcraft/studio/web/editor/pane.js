// The pane round the bot editor: opening a bot, checking it, and its buttons.

/** @import { StudioState } from "../state.js" */
/** @import { ActiveLines, Firing, Location, Problem } from "../types.js" */
import { byId, element, fillSelect, showText } from "../../../web/dom.js";
import { oneAtATime, post, userMessage } from "../api.js";
import { confirmDiscard } from "../dialogs.js";
import { Editor } from "./editor.js";
import { askNewBot, saveBot } from "./saving.js";
import { mountWords } from "./words.js";

const CHECK_AFTER_MS = 200; // of no typing
/** @type {Partial<Record<string, "undo" | "redo">>} By the inputType of an InputEvent. */
const NATIVE_UNDO = { historyUndo: "undo", historyRedo: "redo" };

export function mountBotPane(/** @type {StudioState} */ state) {
  const editor = new Editor();
  const picker = byId("select", "editing");
  const revert = byId("button", "revert");
  const note = byId("p", "bot-note");
  /** @type {Problem[]} */
  let problems = [];
  /** @type {{fired: Firing[][], texts: Map<string, string>, active: ActiveLines}} */
  const played = { fired: [], texts: new Map(), active: { team: null, lines: [] } };
  let name = "";
  let game = "";
  let timer = 0;
  /** @type {Location | null} Where to put the caret, once that file is open. */
  let destination = null;
  const updateWords = mountWords(state, editor, { name: () => name, draw, goTo });

  function goTo(/** @type {Location} */ location) {
    if (location.file === name) return editor.goTo(location.line, location.column);
    destination = location;
    state.choose({ editing: location.file });
  }

  /** Redraw the editor. Firing counts and active lines show only while the text is the one that was played. */
  function draw() {
    const isAsPlayed = (played.texts.get(name) ?? state.bots.get(name)?.saved) === editor.source.value;
    const team = isAsPlayed ? played.fired.find((lines) => lines.some(([file]) => file === name)) : [];
    editor.draw({
      problems: problems.filter(({ file }) => file === name),
      active: isAsPlayed ? activeLines() : [],
      firings: new Map(team?.filter(([file]) => file === name).map(([, line, count]) => [line, count])),
    });
  }

  function activeLines() {
    const { team, lines } = played.active;
    const isInBrain = team !== null && played.fired[team]?.some(([file]) => file === name);
    const own = lines.filter(({ file }) => isInBrain && file === name.split("/").at(-1));
    return own.map(({ number }) => number);
  }

  const check = oneAtATime(async (isStale) => {
    updateWords();
    const found = await post("bot/check", { game, name, drafts: state.bots.unsaved() }).catch(asProblems);
    if (!isStale()) editor.keepingCaretInView(() => showProblems(found));
  });

  function asProblems(/** @type {unknown} */ error) {
    return [{ severity: "error", message: userMessage(error), file: name, line: null, column: null }];
  }

  function showProblems(/** @type {Problem[]} */ found) {
    problems = found;
    const items = found.map(({ severity, message, file, line, column }) => {
      const place = [file === name ? "" : file, line ? `line ${line}` : ""].filter(Boolean).join(", ");
      const onclick = () => goTo({ file, line: line ?? 1, column: column ?? 1 });
      const heading = element("b", {}, place ? `${severity} in ${place}` : severity);
      return element("li", severity, element("button", { onclick }, heading, " ", message));
    });
    byId("ul", "problems").replaceChildren(
      ...(items.length ? items : [element("li", "clean", "No problems")]),
    );
    draw();
  }

  const open = oneAtATime(async (isStale) => {
    const wanted = state.choices.editing;
    const failure = await state.bots.open(wanted).catch(asProblems);
    if (isStale()) return;
    const text = state.bots.get(wanted)?.text ?? "";
    if (name !== wanted) {
      problems = [];
      editor.source.value = text;
      editor.source.setSelectionRange(0, 0);
      editor.source.ariaLabel = `The text of ${wanted}`;
      byId("div", "editor").scrollTo(0, 0);
    }
    editor.follow(text);
    name = wanted;
    if (game !== state.game.name) editor.setColouring(state.game.colouring);
    game = state.game.name;
    editor.source.readOnly = Boolean(failure);
    label();
    draw();
    if (destination?.file === name) goTo(destination);
    destination = null;
    if (failure) showProblems(failure);
    else check();
  });

  function label() {
    const { bots, files } = state;
    const bundled = state.game.bots;
    const matching = files.bots.filter((file) => [null, game].includes(file.game)).map((file) => file.name);
    const elsewhere = Object.keys(bots.unsaved()).filter(
      (other) => ![...matching, ...bundled].includes(other),
    );
    fillSelect(
      picker,
      { "In this folder": matching, Bundled: bundled, "Other unsaved": elsewhere },
      name,
      bots.isUnsaved,
    );
    revert.disabled = !bots.isUnsaved(name);
    showNote();
  }

  function showNote() {
    const warning = warningAbout(state, name);
    const advice = adviceAbout(state, name);
    note.className = warning ? "warning" : "";
    showText(note, warning || advice);
  }

  /** Follow a change to any bot's text: by typing, by undo, in another browser tab or on disk. */
  function showEdit() {
    editor.follow(state.bots.get(name)?.text ?? "");
    draw();
    showNote();
    clearTimeout(timer);
    timer = setTimeout(check, CHECK_AFTER_MS);
  }

  function step(/** @type {"undo" | "redo"} */ direction) {
    const caret = state.bots.step(name, direction);
    if (caret === undefined) return;
    editor.source.setSelectionRange(caret, caret);
    editor.revealCaret();
  }

  editor.source.addEventListener("input", (event) => {
    const { inputType } = /** @type {InputEvent} */ (event);
    const direction = NATIVE_UNDO[inputType];
    if (direction) {
      // The browser's menu has changed the text by its own history, which may be of another file.
      editor.follow(state.bots.get(name)?.text ?? "");
      step(direction);
    } else {
      state.bots.edit(name, editor.source.value, { caret: editor.source.selectionEnd, inputType });
    }
  });
  mountDivider();

  const run = () => state.emit("choice");
  const save = oneAtATime(() => saveBot(state, name));
  function discard() {
    state.bots.revert(name);
    state.choose({});
  }
  picker.onchange = () => state.choose({ editing: picker.value });
  revert.onclick = () => confirmDiscard(name, discard, "Ctrl+Z brings them back, until you close this page.");
  byId("button", "new-bot").onclick = () => askNewBot(state);
  byId("button", "run").onclick = run;
  byId("button", "save").onclick = save;
  state.addEventListener("choice", open);
  state.addEventListener("edit", showEdit);
  state.addEventListener("labels", label);
  open();

  return {
    run,
    save,
    undo: () => step("undo"),
    redo: () => step("redo"),
    noteMatch(/** @type {Partial<typeof played>} */ changes) {
      Object.assign(played, changes);
      draw();
      if (changes.active) editor.revealActiveLine();
    },
  };
}

function adviceAbout(/** @type {StudioState} */ state, /** @type {string} */ name) {
  if (state.files.bots.some((file) => file.name === name && file.onlyDefines)) {
    return "This is a file of definitions, which other bots USE.";
  }
  if (!state.filesOf(state.choices.bots).includes(name)) return "This bot is not in the match.";
  return state.game.bots.includes(name) ? "Change a line and press Run. Save makes this bot your own." : "";
}

/** What puts the text of an open bot at risk, or "" if nothing does. */
function warningAbout(/** @type {StudioState} */ state, /** @type {string} */ name) {
  const stamp = state.bots.get(name)?.stamp;
  const onDisk = state.stampOnDisk(name);
  if (stamp && onDisk === undefined) return `${name} is no longer on disk. Save writes it again.`;
  if (!state.bots.isUnsaved(name)) return "";
  if (stamp && stamp !== onDisk) return `${name} has changed on disk since you began these edits.`;
  return state.bots.isStored(name)
    ? ""
    : "This browser cannot keep your edits. Save them before you close the page.";
}

/** Let the user resize the pane by dragging its edge. */
function mountDivider() {
  const divider = byId("div", "divider");
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) byId("section", "bot-pane").style.width = `${clientX}px`;
  };
}
