// Formatting numbers, times, results and events as text, and the sidebar's logs of such text.

/** @import { Replay } from "./replay.js" */
/** @import { Panel, Phrase } from "./scene.js" */
import { withTeamColour } from "../../web/colours.js";
import { element, listButton, section, setChildren } from "../../web/dom.js";

const LOG_LENGTH = 5; // entries

/** A number to three significant figures, or to the nearest whole number from 100 up. */
export function formatNumber(/** @type {number} */ value) {
  if (!Number.isFinite(value)) return value > 0 ? "∞" : value < 0 ? "−∞" : "–";
  return Math.abs(value) >= 100
    ? Math.round(value).toLocaleString("en")
    : String(Number(value.toPrecision(3)));
}

export function formatPercent(/** @type {number} */ share) {
  return `${Math.round(100 * share)}%`;
}

/** Seconds as minutes and seconds, such as 1:05.3. */
export function formatTime(/** @type {number} */ seconds, decimals = 1) {
  const perSecond = 10 ** decimals;
  const parts = Math.floor(seconds * perSecond + 1e-6);
  const rest = ((parts % (60 * perSecond)) / perSecond).toFixed(decimals);
  return `${Math.floor(parts / (60 * perSecond))}:${rest.padStart(3 + decimals, "0")}`;
}

/** The time of a frame. It has hundredths of a second if tenths would not be exact for every frame. */
export function timeOf(/** @type {Replay} */ replay, /** @type {number} */ frame) {
  const tenths = 10 * replay.header.interval;
  const decimals = Math.abs(tenths - Math.round(tenths)) < 1e-6 ? 1 : 2;
  return formatTime(Number(Math.max(replay.secondsAt(frame), 0).toFixed(decimals)), decimals);
}

export function withSpaces(/** @type {string} */ name) {
  return name.replaceAll("_", " ");
}

export function describeResult(/** @type {Replay} */ { header: { result, teams } }) {
  if (!result) return "";
  if (result.ending === "recording") return "The end of the recording";
  const outcome = result.winner === null ? "A draw" : `${teams[result.winner]} wins`;
  return `${outcome} by ${withSpaces(result.ending)}`;
}

/** Join phrases into an element, with each bot's name in its team's colour. */
export function joinPhrases(/** @type {Replay} */ replay, /** @type {Phrase[]} */ phrases) {
  const parts = phrases.map((phrase) =>
    typeof phrase === "string"
      ? phrase
      : withTeamColour(element("b", "name", replay.nameOf(phrase.bot)), replay.teamOf(phrase.bot)),
  );
  return element("span", "sentence", ...parts);
}

/**
 * A panel that lists the latest entries of a log, newest first.
 * @param {string} title Also its CSS class, in lower case.
 * @param {(frame: number) => number} countAt How many entries there are by a frame.
 * @param {(index: number) => { time: string, text: Node, onClick(): void }} entryAt
 * @returns {Panel}
 */
export function logPanel(title, countAt, entryAt) {
  const list = element("div", "log");
  let shownCount = -1;
  const update = (/** @type {number} */ frame) => {
    const count = countAt(frame);
    if (count === shownCount) return;
    const entries = Array.from({ length: Math.min(count, LOG_LENGTH) }, (_, back) => {
      const { time, text, onClick } = entryAt(count - 1 - back);
      return listButton(onClick, "entry", element("time", "", time), text);
    });
    setChildren(list, ...entries, count === 0 && element("p", "muted", "Nothing yet."));
    shownCount = count;
  };
  return { element: section(title, title.toLowerCase(), list), update };
}
