// The pane round the bot editor: opening, checking, saving and creating bots.

/** @import { StudioState } from "../state.js" */
/** @import { ActiveLines, Firing, Problem, Word } from "../types.js" */
import { byId, element, fillSelect, showText } from "../../../web/dom.js";
import { oneAtATime, post, RequestError, userMessage } from "../api.js";
import { askFileName, confirmDiscard, isDialogOpen, paragraph } from "../dialogs.js";
import { diffElement } from "../diff.js";
import { mountCompletion, mountWordHelp } from "./completion.js";
import { definitionsIn } from "./definitions.js";
import { Editor } from "./editor.js";

const CHECK_AFTER_MS = 200; // of no typing

export function mountBotPane(/** @type {StudioState} */ state) {
  const editor = new Editor();
  const picker = byId("select", "editing");
  const revert = byId("button", "revert");
  /** @type {Problem[]} */
  let problems = [];
  /** @type {{fired: Firing[][], texts: Map<string, string>, active: ActiveLines}} */
  const played = { fired: [], texts: new Map(), active: { team: null, lines: [] } };
  let name = "";
  let game = "";
  let timer = 0;
  /** @type {Word[]} */
  let words = [];
  let wordsKey = "";

  /** Bring the words that are coloured, completed and listed up to date with the game and the text. */
  function updateWords() {
    const defined = definitionsIn(editor.source.value, state.catalogue.libraries);
    const key = JSON.stringify([game, defined]);
    if (key === wordsKey) return;
    wordsKey = key;
    const names = new Set(defined.map(({ word }) => word.toLowerCase())); // they hide the game's words
    words = [...defined, ...state.game.words.filter(({ word }) => !names.has(word.toLowerCase()))];
    editor.setColouring(withNames(state.game.colouring, [...names]));
    listWords();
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
      const onclick = () =>
        file === name ? editor.goTo(line ?? 1, column ?? 1) : state.choose({ editing: file });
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
      editor.source.value = ""; // which also clears the other bot's undo history
    }
    if (editor.source.value !== text) editor.source.value = text;
    name = wanted;
    game = state.game.name;
    editor.source.readOnly = Boolean(failure);
    label();
    updateWords();
    draw();
    if (failure) showProblems(failure);
    else check();
  });

  function label() {
    const { bots, choices, files } = state;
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
    const invitation = "Change a line and press Run. Save makes this bot your own.";
    const isAbsent = !choices.bots.includes(name) && !played.fired.flat().some(([file]) => file === name);
    showText(
      byId("p", "bot-note"),
      isAbsent ? "This bot is not in the match." : bundled.includes(name) ? invitation : "",
    );
  }

  editor.source.addEventListener("input", () => {
    const wasUnsaved = state.bots.isUnsaved(name);
    state.bots.edit(name, editor.source.value);
    if (wasUnsaved !== state.bots.isUnsaved(name)) state.emit("labels");
    updateWords();
    draw();
    clearTimeout(timer);
    timer = setTimeout(check, CHECK_AFTER_MS);
  });
  mountCompletion(editor, () => words);
  const listWords = mountWordHelp(editor, () => words);
  mountDivider();

  const run = () => state.emit("choice");
  const save = oneAtATime(() => saveBot(state));
  function discard() {
    state.bots.discard(name);
    state.choose({});
  }
  picker.onchange = () => state.choose({ editing: picker.value });
  revert.onclick = () => confirmDiscard(name, discard);
  byId("button", "new-bot").onclick = () => askNewBot(state);
  byId("button", "run").onclick = run;
  byId("button", "save").onclick = save;
  state.addEventListener("choice", open);
  state.addEventListener("labels", label);
  open();

  return {
    run,
    save,
    noteMatch(/** @type {Partial<typeof played>} */ changes) {
      Object.assign(played, changes);
      if (changes.fired) label();
      draw();
      if (changes.active) editor.revealActiveLine();
    },
  };
}

/** Colouring rules that also colour some names, which are plain words, as functions. */
function withNames(/** @type {Record<string, string>} */ colouring, /** @type {string[]} */ names) {
  if (names.length === 0) return colouring;
  return { ...colouring, "support.function.defined": String.raw`\b(${names.join("|")})\b` };
}

/** Let the user resize the pane by dragging its edge. */
function mountDivider() {
  const divider = byId("div", "divider");
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) byId("section", "bot-pane").style.width = `${clientX}px`;
  };
}

/** Save the edited bot. Ask for a new name if it is bundled, or if its file has changed on disk. */
async function saveBot(/** @type {StudioState} */ state) {
  const name = state.choices.editing;
  const draft = state.bots.get(name);
  if (!draft || isDialogOpen()) return;
  if (draft.stamp === null) {
    const owner = state.game.isCustom ? "the game" : "Fieldcraft";
    const why = paragraph(`${name} is bundled with ${owner}, so yours is saved as a file in this folder.`);
    return askSaveCopy(state, "Save your own bot", [why], `my-${name}`);
  }
  try {
    if (state.bots.isUnsaved(name) || !state.files.bots.some((file) => file.name === name)) {
      await state.bots.save(name, name);
    }
    state.choose({});
  } catch (error) {
    const body = [
      paragraph(`${userMessage(error)} Save your version under another name, or cancel and revert.`),
    ];
    const onDisk =
      error instanceof RequestError &&
      error.status === 409 &&
      (await post("bot/open", { name }).catch(userMessage));
    const diff = onDisk?.stamp ? [diffElement(onDisk.text, draft.text, ["On disk", "Yours"])] : [];
    askSaveCopy(state, `${name} was not saved`, [...body, ...diff], name);
  }
}

function askNewBot(/** @type {StudioState} */ state) {
  const { starters, bots, baseline, isCustom } = state.game;
  const model = element("select");
  const groups = { "A commented starter": starters, "A bundled bot": bots };
  fillSelect(
    model,
    { ...groups, "In this folder": isCustom ? state.ownBots() : [] },
    starters[0] ?? baseline,
  );
  model.value = starters.find((name) => name.endsWith(":rules")) ?? model.value;
  const question = { title: "New bot", body: [element("label", {}, "Start from", model)], basedOn: "mine" };
  askFileName({ ...question, ...fileOptions(state) }, async (name) => {
    const { text } = await post("bot/open", { name: model.value });
    await post("bot/save", { name, text, stamp: null });
    await state.refresh();
    state.choose({ editing: name, bots: [name, ...state.choices.bots.slice(1)] });
  });
}

/**
 * Ask for a name, and save the edited bot under it. The copy replaces the original in its first team.
 * @param {StudioState} state
 * @param {string} title
 * @param {Node[]} body
 * @param {string} basedOn
 */
function askSaveCopy(state, title, body, basedOn) {
  const { editing, bots } = state.choices;
  askFileName({ title, body, basedOn, ...fileOptions(state) }, async (name) => {
    await state.bots.save(editing, name);
    await state.refresh();
    const team = bots.indexOf(editing);
    state.choose({ editing: name, bots: bots.map((bot, place) => (place === team ? name : bot)) });
  });
}

function fileOptions(/** @type {StudioState} */ state) {
  return { suffix: ".bot", taken: state.files.bots.map(({ name }) => name) };
}
