/** The match between the chosen bots, played again whenever they or the other choices change. */

import { ask, oneAtATime, reasonFor } from "./api.js";
import { find, tell } from "./dom.js";
import { Screen } from "./screen.js";

/** @import { Firing, View } from "./types.js" */
/** @typedef {{replay: string, summary: string, digest: string, fired: Firing[][]}} Match */

const SLOW_MS = 2500;
const SLOW = "Playing… A game is compiled before its first match, once, which can take a minute.";

/**
 * @param {import("./session.js").Session} session
 * @param {ReturnType<typeof import("./editor/pane.js").mountBotPane>} pane
 * @returns {View}
 */
export function mountWatch(session, pane) {
  const view = find("section", "watch-view");
  const fault = find("p", "watch-fault");
  const change = find("span", "change");
  const screen = new Screen((lit) => pane.noteMatch({ lit }));
  /** @type {{match: Match, terms: string, ground: string} | undefined} */
  let shown;

  const run = oneAtATime(async (isStale) => {
    const [setup, texts] = [session.setup(), session.bots.texts()];
    const slow = setTimeout(() => (change.textContent = SLOW), SLOW_MS);
    view.ariaBusy = "true";
    screen.hold();
    try {
      /** @type {Match} */
      const match = await ask("match", setup);
      if (isStale()) return;
      await present(match, setup);
      pane.noteMatch({ fired: match.fired, texts });
      tell(fault, "");
    } catch (error) {
      change.textContent = "";
      tell(fault, reasonFor(error) + (shown ? "\nBelow is the last match that could be played." : ""));
    } finally {
      clearTimeout(slow);
      view.ariaBusy = String(isStale());
      if (!view.hidden) screen.release();
    }
  });

  /**
   * A match is a rerun if nothing has changed but the bots' text, the map's walls or the first team's bot.
   * @param {Match} match
   * @param {ReturnType<typeof session.setup>} setup
   */
  async function present(match, { game, map, settings, seed, bots }) {
    const ground = JSON.stringify([game, map?.name, settings, bots.length]);
    const terms = JSON.stringify([ground, seed, bots.slice(1)]);
    const before = shown?.terms === terms ? shown.match : undefined;
    await screen.load(match.replay, { isSameGround: shown?.ground === ground, isRerun: Boolean(before) });
    shown = { match, terms, ground };
    find("strong", "outcome").textContent = match.summary;
    view.dataset.digest = match.digest;
    const news = before?.digest === match.digest ? "The same match as before." : `Before: ${before?.summary}`;
    change.textContent = change.title = before ? news : "";
  }

  return { show: run, hide: () => screen.hold() };
}
