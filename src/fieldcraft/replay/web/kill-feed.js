// The kill feed: who killed whom in the last few seconds, over the scene.

/** @import { Playback } from "./playback.js" */
/** @import { GameEvent } from "./replay.js" */
import { element, setChildren } from "../../web/dom.js";
import { joinPhrases } from "./text.js";

const SHOWN_FOR = 5; // seconds
const MAX_ENTRIES = 4;

/** The latest deaths, newest first. Those that involve the selected bot come before the rest. */
export function killFeed(/** @type {Playback} */ playback) {
  const { replay, scene, viewState } = playback;
  const feed = element("div", "kill-feed");
  const frames = Math.round(SHOWN_FOR / replay.header.interval);
  const isOwn = (/** @type {GameEvent} */ { bot, other }) =>
    viewState.selected !== null && [bot, other].includes(viewState.selected);
  let shown = "";
  const update = () => {
    const { frame } = playback;
    const deaths = (scene.hasKillFeed ? replay.events(frame - frames + 1, frame, ["death"]) : [])
      .reverse()
      .sort((one, other) => Number(isOwn(other)) - Number(isOwn(one)))
      .slice(0, MAX_ENTRIES);
    const wanted = JSON.stringify([deaths, viewState.selected]);
    if (wanted === shown) return;
    shown = wanted;
    const entries = deaths.map((death) =>
      element("div", isOwn(death) ? "own" : "", joinPhrases(replay, scene.describeEvent(death))),
    );
    setChildren(feed, ...entries);
  };
  return { element: feed, update };
}
