/** The bot that is being edited, with its problems as they are typed and what its lines did in the last match. */

import { ask, oneAtATime, reasonFor } from "../api.js";
import { proposeDiscarding } from "../dialogs.js";
import { fillSelect, find, make, tell } from "../dom.js";
import { mountCompletion } from "./completion.js";
import { Editor } from "./editor.js";
import { proposeNewBot, saveBot } from "./filing.js";
import { mountWords } from "./words.js";

/** @import { Firing, Lit, Problem } from "../types.js" */

const CHECK_AFTER_MS = 200; // of no typing

/** @param {import("../session.js").Session} session */
export function mountBotPane(session) {
  const editor = new Editor();
  const [picker, revert] = [find("select", "editing"), find("button", "revert")];
  /** @type {Problem[]} */
  let problems = [];
  /** @type {{fired: Firing[][], texts: Map<string, string>, lit: Lit}} */
  const played = { fired: [], texts: new Map(), lit: { team: null, lines: [] } };
  let [name, game, timer] = ["", "", 0];

  /** What a match says of a line holds only while the text is the one that it played. */
  function draw() {
    const isAsPlayed = (played.texts.get(name) ?? session.bots.get(name)?.saved) === editor.source.value;
    const team = isAsPlayed ? played.fired.find((lines) => lines.some(([file]) => file === name)) : [];
    editor.draw({
      problems: problems.filter(({ file }) => file === name),
      lit: isAsPlayed ? litLines() : [],
      firings: new Map(team?.filter(([file]) => file === name).map(([, line, count]) => [line, count])),
    });
  }

  function litLines() {
    const { team, lines } = played.lit;
    const isInBrain = team !== null && played.fired[team]?.some(([file]) => file === name);
    const own = lines.filter(({ file }) => isInBrain && file === name.split("/").at(-1));
    return own.map(({ number }) => number);
  }

  const check = oneAtATime(async (isStale) => {
    const found = await ask("bot/check", { game, name, drafts: session.bots.unsaved() }).catch(asProblems);
    if (!isStale()) editor.keepingCaretInView(() => showProblems(found));
  });

  /** @param {unknown} error */
  function asProblems(error) {
    return [{ severity: "error", message: reasonFor(error), file: name, line: null, column: null }];
  }

  /** @param {Problem[]} found */
  function showProblems(found) {
    problems = found;
    const items = found.map(({ severity, message, file, line, column }) => {
      const place = [file === name ? "" : file, line ? `line ${line}` : ""].filter(Boolean).join(", ");
      const onclick = () =>
        file === name ? editor.goTo(line ?? 1, column ?? 1) : session.choose({ editing: file });
      const heading = make("b", {}, place ? `${severity} in ${place}` : severity);
      return make("li", { className: severity }, make("button", { onclick }, heading, " ", message));
    });
    find("ul", "problems").replaceChildren(
      ...(items.length ? items : [make("li", { className: "clean" }, "No problems")]),
    );
    draw();
  }

  const open = oneAtATime(async (isStale) => {
    const wanted = session.choices.editing;
    const failure = await session.bots.open(wanted).catch(asProblems);
    if (isStale()) return;
    if (game !== session.game.name) {
      editor.setGrammar(session.game.patterns);
      listWords();
    }
    const text = session.bots.get(wanted)?.text ?? "";
    if (name !== wanted) [problems, editor.source.value] = [[], ""]; // which also ends the other bot's undo
    if (editor.source.value !== text) editor.source.value = text;
    [name, game, editor.source.readOnly] = [wanted, session.game.name, Boolean(failure)];
    label();
    draw();
    if (failure) showProblems(failure);
    else check();
  });

  function label() {
    const { bots, choices, files } = session;
    const bundled = session.game.bots.map((bot) => bot.name);
    const suiting = files.bots.filter((file) => [null, game].includes(file.game)).map((file) => file.name);
    const elsewhere = Object.keys(bots.unsaved()).filter(
      (other) => ![...suiting, ...bundled].includes(other),
    );
    fillSelect(
      picker,
      { "In this folder": suiting, Bundled: bundled, "Other unsaved": elsewhere },
      name,
      bots.isUnsaved,
    );
    revert.disabled = !bots.isUnsaved(name);
    const invitation = "Change a line and press Run. Save makes this bot your own.";
    const isAbsent = !choices.bots.includes(name) && !played.fired.flat().some(([file]) => file === name);
    tell(
      find("p", "bot-note"),
      isAbsent ? "This bot is not in the match." : bundled.includes(name) ? invitation : "",
    );
  }

  editor.source.addEventListener("input", () => {
    const wasUnsaved = session.bots.isUnsaved(name);
    session.bots.edit(name, editor.source.value);
    if (wasUnsaved !== session.bots.isUnsaved(name)) session.announce("labels");
    draw();
    clearTimeout(timer);
    timer = setTimeout(check, CHECK_AFTER_MS);
  });
  mountCompletion(editor, () => session.game.words);
  const listWords = mountWords(editor, () => session.game.words);
  mountDivider();

  const run = () => session.announce("choice");
  const save = oneAtATime(() => saveBot(session));
  function discard() {
    session.bots.discard(name);
    session.choose({});
  }
  picker.onchange = () => session.choose({ editing: picker.value });
  revert.onclick = () => proposeDiscarding(name, discard);
  find("button", "new-bot").onclick = () => proposeNewBot(session);
  find("button", "run").onclick = run;
  find("button", "save").onclick = save;
  session.addEventListener("choice", open);
  session.addEventListener("labels", label);
  open();

  return {
    run,
    save,
    /** @param {Partial<typeof played>} news */
    noteMatch(news) {
      Object.assign(played, news);
      if (news.fired) label();
      draw();
      if (news.lit) editor.revealLit();
    },
  };
}

function mountDivider() {
  const divider = find("div", "divider");
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX }) => {
    if (divider.hasPointerCapture(pointerId)) find("section", "bot-pane").style.width = `${clientX}px`;
  };
}
