/** Saving a bot, and starting a new one. Nothing is ever written over a version that the user has not seen. */

import { ask, Refusal, reasonFor } from "../api.js";
import { drawDifference } from "../compare/difference.js";
import { isAsking, paragraph, proposeFile } from "../dialogs.js";
import { fillSelect, make } from "../dom.js";

/** @import { Session } from "../session.js" */

/** @param {Session} session */
export async function saveBot(session) {
  const name = session.choices.editing;
  const draft = session.bots.get(name);
  if (!draft || isAsking()) return;
  if (draft.stamp === null) {
    const why = paragraph(`${name} is bundled with Fieldcraft, so yours is saved as a file in this folder.`);
    return proposeCopy(session, "Save your own bot", [why], `my-${name}`);
  }
  try {
    if (session.bots.isUnsaved(name) || !session.files.bots.some((file) => file.name === name)) {
      await session.bots.save(name, name);
    }
    session.choose({});
  } catch (error) {
    const body = [
      paragraph(`${reasonFor(error)} Save your version under another name, or cancel and revert.`),
    ];
    const onDisk =
      error instanceof Refusal && error.status === 409 && (await ask("bot/open", { name }).catch(reasonFor));
    const difference = onDisk?.stamp ? [drawDifference(onDisk.text, draft.text, ["On disk", "Yours"])] : [];
    proposeCopy(session, `${name} was not saved`, [...body, ...difference], name);
  }
}

/** @param {Session} session */
export function proposeNewBot(session) {
  const { starters, bots } = session.game;
  const model = make("select");
  fillSelect(
    model,
    { "A commented starter": starters, "A bundled bot": bots.map(({ name }) => name) },
    starters[0] ?? bots[0].name,
  );
  model.value = starters.find((name) => name.endsWith(":rules")) ?? model.value;
  const question = { title: "New bot", body: [make("label", {}, "Start from", model)], like: "mine" };
  proposeFile({ ...question, ...naming(session) }, async (name) => {
    const { text } = await ask("bot/open", { name: model.value });
    await ask("bot/save", { name, text, stamp: null });
    await session.refresh();
    session.choose({ editing: name, bots: [name, ...session.choices.bots.slice(1)] });
  });
}

/**
 * The copy takes the place of its original in the first team that has it.
 * @param {Session} session
 * @param {string} title
 * @param {Node[]} body
 * @param {string} like
 */
function proposeCopy(session, title, body, like) {
  const { editing, bots } = session.choices;
  proposeFile({ title, body, like, ...naming(session) }, async (name) => {
    await session.bots.save(editing, name);
    await session.refresh();
    const team = bots.indexOf(editing);
    session.choose({ editing: name, bots: bots.map((bot, place) => (place === team ? name : bot)) });
  });
}

/** @param {Session} session */
function naming(session) {
  return { suffix: ".bot", taken: session.files.bots.map(({ name }) => name) };
}
