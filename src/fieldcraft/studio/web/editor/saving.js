// Saving the edited bot and making a new one, with the dialogs that ask for a file's name.

/** @import { StudioState } from "../state.js" */
import { element, fillSelect } from "../../../web/dom.js";
import { post, RequestError, userMessage } from "../api.js";
import { askFileName, isDialogOpen, paragraph } from "../dialogs.js";
import { diffElement } from "../diff.js";

/** Save an open bot. Ask for a new name if it is bundled, or if its file has changed on disk. */
export async function saveBot(/** @type {StudioState} */ state, /** @type {string} */ name) {
  const draft = state.bots.get(name);
  if (!draft || isDialogOpen()) return;
  if (draft.stamp === null) {
    const owner = state.game.isCustom ? "the game" : "Fieldcraft";
    const why = paragraph(`${name} is bundled with ${owner}, so yours is saved as a file in this folder.`);
    return askSaveCopy(state, name, "Save your own bot", [why], `my-${name}`);
  }
  try {
    if (state.bots.isUnsaved(name) || !state.files.bots.some((file) => file.name === name)) {
      await state.saveBot(name, name);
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
    const diff = onDisk?.stamp ? [diffElement(onDisk.text, draft.text, ["On disk", "Yours"], name)] : [];
    askSaveCopy(state, name, `${name} was not saved`, [...body, ...diff], name);
  }
}

export function askNewBot(/** @type {StudioState} */ state) {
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
 * Ask for a name, and save a bot under it. The copy replaces the original in its first team.
 * @param {StudioState} state
 * @param {string} original
 * @param {string} title
 * @param {Node[]} body
 * @param {string} basedOn
 */
function askSaveCopy(state, original, title, body, basedOn) {
  askFileName({ title, body, basedOn, ...fileOptions(state) }, async (name) => {
    await state.saveBot(original, name);
    await state.refresh();
    const { bots } = state.choices;
    const team = bots.indexOf(original);
    state.choose({ editing: name, bots: bots.map((bot, place) => (place === team ? name : bot)) });
  });
}

function fileOptions(/** @type {StudioState} */ state) {
  return { suffix: ".bot", taken: state.files.bots.map(({ name }) => name) };
}
