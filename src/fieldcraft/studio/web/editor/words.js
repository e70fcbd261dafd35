// Asks the server about the words of the edited bot, to colour, complete and explain them.

/** @import { StudioState } from "../state.js" */
/** @import { CaretAnswer, Location, Word } from "../types.js" */
/** @import { Editor } from "./editor.js" */
import { oneAtATime, post, RequestError } from "../api.js";
import { CompletionList } from "./completion.js";
import { WordHelp } from "./word-help.js";

const COLOURED_AS_FUNCTIONS = ["query", "tree", "planner_action", "task"];

/**
 * @param {StudioState} state
 * @param {Editor} editor
 * @param {object} pane
 * @param {() => string} pane.name Of the bot in the editor.
 * @param {() => void} pane.draw
 * @param {(location: Location) => void} pane.goTo
 * @returns {() => void} Call it when the bot's definitions may have changed.
 */
export function mountWords(state, editor, pane) {
  const { source } = editor;
  const completions = new CompletionList(editor);
  const help = new WordHelp(editor);
  let shownWords = "";

  /** The answer about the edited bot, or null. The list of problems says why there is none. */
  async function ask(/** @type {string} */ path, /** @type {object} */ more = {}) {
    const name = pane.name();
    if (!state.bots.get(name)) return null;
    const drafts = { ...state.bots.unsaved(), [name]: source.value };
    try {
      return await post(path, { game: state.game.name, name, drafts, ...more });
    } catch (error) {
      if (error instanceof RequestError) return null;
      throw error;
    }
  }

  /** @returns {Promise<CaretAnswer | null>} */
  function askAtCaret(/** @type {string} */ upToCaret) {
    const lines = upToCaret.split("\n");
    const column = [...lines[lines.length - 1]].length + 1;
    return ask("bot/caret", { line: lines.length, column, files: state.files.bots.map(({ name }) => name) });
  }

  const upToCaret = () => source.value.slice(0, source.selectionStart);
  const followCaret = oneAtATime(async () => {
    const text = upToCaret();
    const answer = await askAtCaret(text);
    help.explain(answer?.word ?? null);
    if (answer) completions.offer(answer, text);
  });

  async function goToDefinition() {
    const location = (await askAtCaret(upToCaret()))?.word?.location;
    if (location) pane.goTo(location);
  }

  source.addEventListener("input", followCaret);
  source.addEventListener("keyup", ({ key }) => key.length > 1 && followCaret());
  source.addEventListener("click", ({ ctrlKey, metaKey }) =>
    ctrlKey || metaKey ? goToDefinition() : followCaret(),
  );

  return oneAtATime(async () => {
    /** @type {Word[]} */
    const words = (await ask("bot/words")) ?? state.game.words;
    const key = JSON.stringify([state.game.name, words.map((word) => ({ ...word, location: null }))]);
    if (key === shownWords) return;
    shownWords = key;
    editor.setColouring(withOwnNames(state.game.colouring, words));
    help.list(words);
    pane.draw();
  });
}

/** Colouring rules that also colour the names of the bot's queries, trees, actions and tasks. */
function withOwnNames(/** @type {Record<string, string>} */ colouring, /** @type {Word[]} */ words) {
  const names = words.filter(({ kind }) => COLOURED_AS_FUNCTIONS.includes(kind)).map(({ word }) => word);
  if (names.length === 0) return colouring;
  return { ...colouring, "support.function.defined": String.raw`\b(${names.join("|")})\b` };
}
