// The Compare tab: the edited bot against its saved version or, just after a save, the version before.

/** @import { StudioState } from "./state.js" */
/** @import { Comparison, Tab } from "./types.js" */
import { byId, element, showText } from "../../web/dom.js";
import { openSocket } from "./api.js";
import { paragraph } from "./dialogs.js";
import { diffElement } from "./diff.js";

const HEADLINES = {
  a: "The new version is better",
  b: "The old version is better",
  undecided: "Too close to call",
};

/** @returns {Tab} */
export function mountCompare(/** @type {StudioState} */ state) {
  const button = byId("button", "compare");
  const pairs = byId("input", "pairs");
  const bar = byId("progress", "progress");
  const results = byId("div", "results");
  const diff = byId("div", "diff");
  const title = byId("strong", "compare-title");
  const errorText = byId("p", "compare-error");
  /** @type {ReturnType<typeof openSocket> | undefined} */
  let socket;
  let answered = ""; // the request whose results are shown

  function start() {
    stop();
    const { editing: name, bots } = state.choices;
    const draft = state.bots.get(name);
    const isUnsaved = state.bots.isUnsaved(name);
    const before = isUnsaved ? draft?.saved : draft?.earlier;
    showText(errorText, "");
    title.textContent = name;
    if (!draft || before === undefined) {
      const help = `Change a line of ${name} and press Compare, to play it against its last saved version.`;
      results.replaceChildren(element("h1", {}, "Did that edit help?"), paragraph(help));
      diff.replaceChildren();
      answered = "";
      return;
    }
    title.textContent = `${name} against ${isUnsaved ? "its last saved version" : "the version before its last save"}`;
    const opponent = bots.find((bot) => bot !== name) ?? state.game.baseline;
    const request = { setup: state.setup(), name, before, opponent, pairs: pairs.valueAsNumber };
    const key = JSON.stringify([request, draft.text]);
    if (key === answered || !pairs.reportValidity()) return;

    answered = "";
    results.replaceChildren(element("h1", "muted", "Playing…"));
    diff.replaceChildren(diffElement(before, draft.text, ["Old", "New"]));
    bar.hidden = false;
    bar.value = 0;
    button.textContent = "Stop";
    socket = openSocket("compare", request, ({ progress, comparisons, error }) => {
      if (progress === undefined) stop();
      else bar.value = progress;
      showText(errorText, error ?? "");
      if (comparisons) {
        results.replaceChildren(...resultElements(comparisons));
        answered = key;
      }
    });
  }

  function stop() {
    if (socket) results.replaceChildren();
    socket?.close();
    socket = undefined;
    bar.hidden = true;
    button.textContent = "Compare";
  }

  button.onclick = () => {
    if (!socket) return start();
    stop();
    results.replaceChildren(element("h1", "muted", "Stopped"));
  };
  pairs.onkeydown = ({ key }) => {
    if (key === "Enter") start();
  };
  return { show: start, hide: stop };
}

/** @param {Comparison[]} comparisons The first is between the two versions. */
function resultElements(comparisons) {
  const [headToHead] = comparisons;
  const scale = element("div", "scale", ...["0%", "even", "100%"].map((text) => element("span", {}, text)));
  return [
    element("h1", headToHead.verdict, HEADLINES[headToHead.verdict]),
    element("p", { id: "verdict" }, headToHead.summary),
    element("div", "comparisons", ...comparisons.flatMap(comparisonRow), element("span"), scale),
    element("p", "muted", "A win scores 1 and a draw a half. Each bar is a 95% interval."),
  ];
}

/** @param {Comparison} comparison */
function comparisonRow({ bots, verdict, score, interval: [low, high], wins, draws, summary }) {
  const span = element("i");
  const dot = element("b");
  span.style.left = percent(low);
  span.style.width = percent(high - low);
  dot.style.left = percent(score);
  const record = element("small", "muted", `${wins[0]} won, ${draws} drawn, ${wins[1]} lost`);
  return [
    element("div", {}, element("strong", {}, bots[0]), ` against ${bots[1]}`, record),
    element("div", { className: `interval ${verdict}`, title: summary }, span, dot),
    element("strong", "score", percent(score)),
  ];
}

function percent(/** @type {number} */ share) {
  return `${(100 * share).toFixed(1)}%`;
}
