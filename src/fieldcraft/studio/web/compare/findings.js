/** The verdict on two versions of a bot, and each score with its interval. */

import { make } from "../dom.js";

/** @import { Meeting } from "../types.js" */

const HEADLINES = {
  a: "The new version is better",
  b: "The old version is better",
  undecided: "Too close to call",
};

/** @param {Meeting[]} meetings The two versions' own first. */
export function drawFindings(meetings) {
  const [duel] = meetings;
  const scale = make(
    "div",
    { className: "scale" },
    ...["0%", "even", "100%"].map((text) => make("span", {}, text)),
  );
  return [
    make("h1", { className: duel.verdict }, HEADLINES[duel.verdict]),
    make("p", { id: "verdict" }, duel.summary),
    make("div", { className: "meetings" }, ...meetings.flatMap(drawMeeting), make("span"), scale),
    make("p", { className: "muted" }, "A win scores 1 and a draw a half. Each bar is a 95% interval."),
  ];
}

/** @param {Meeting} meeting */
function drawMeeting({ bots, verdict, score, interval: [low, high], wins, draws, summary }) {
  const [span, dot] = [make("i"), make("b")];
  span.style.left = percent(low);
  span.style.width = percent(high - low);
  dot.style.left = percent(score);
  const record = make("small", { className: "muted" }, `${wins[0]} won, ${draws} drawn, ${wins[1]} lost`);
  return [
    make("div", {}, make("strong", {}, bots[0]), ` against ${bots[1]}`, record),
    make("div", { className: `interval ${verdict}`, title: summary }, span, dot),
    make("strong", { className: "score" }, percent(score)),
  ];
}

/** @param {number} share */
function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}
