// The Bot tab's list of the queries being asked, with the lines of the one that is drawn.

/** @import { Playback } from "./playback.js" */
/** @import { QueryTrace, Sample } from "./queries.js" */
/** @import { Panel } from "./scene.js" */
/** @import { MarkedLine } from "./source-view.js" */
import { element, listButton, section, setChildren } from "../../web/dom.js";
import { FIRST_FILTER, PASSES, QUERY_LAYER } from "./queries.js";
import { symbolOf } from "./query-overlay.js";
import { SourceView } from "./source-view.js";
import { formatNumber, timeOf } from "./text.js";

/** @returns {Panel} */
export function queriesPanel(/** @type {Playback} */ playback, /** @type {QueryTrace} */ trace) {
  const { replay, viewState } = playback;
  const body = element("div");
  const when = element("span", "aside");
  const node = section("Queries", "queries", body);
  node.firstElementChild?.append(when);
  if (!trace.recorded.includes(trace.bot)) {
    const text =
      `To keep this replay small, queries were recorded only for bots ${trace.recorded.join(", ")}. ` +
      `To see this bot's, record the match again with bot ${trace.bot} as its focus.`;
    body.append(element("p", "muted", text));
    return { element: node, update() {} };
  }

  const choose = (/** @type {Sample} */ { index }) => {
    viewState.query = index;
    viewState.layers[QUERY_LAYER.id] = true;
    playback.changed();
  };
  /** @type {unknown[]} */
  let shown = [];
  const update = (/** @type {number} */ frame) => {
    const [asked, drawn] = [trace.askedAt(frame), trace.drawnAt(frame, viewState.query)];
    if (shown[0] === asked && shown[1] === drawn) return;
    shown = [asked, drawn];
    when.textContent = drawn ? `as judged at ${timeOf(replay, drawn.frame)}` : "";
    if (!drawn) return void setChildren(body, element("p", "muted", "It is asking none."));
    const entries = asked.map((sample) =>
      Object.assign(
        listButton(() => choose(sample), "query", ...summaryOf(sample)),
        { ariaPressed: String(sample === drawn), title: `Draw ${sample.query.name}` },
      ),
    );
    setChildren(
      body,
      ...entries,
      definitionOf(trace, drawn),
      drawn.omission !== "" && element("p", "omission", drawn.omission),
    );
  };
  return { element: node, update };
}

/** @returns {MarkedLine[]} A query's first line, and its WHERE and SCORE lines. */
export function linesOf(/** @type {Sample} */ { query: { file, number, filters, scores } }) {
  return [number, ...filters, ...scores].map((number) => ({ file, number, role: "asks" }));
}

function summaryOf(/** @type {Sample} */ { query, place, counts, total }) {
  return [
    element("span", "", query.name),
    element("span", "", `${formatNumber(counts[PASSES])} of ${formatNumber(total)} pass`),
    element("b", "", place ? `(${formatNumber(place.x)}, ${formatNumber(place.y)})` : "nothing"),
  ];
}

/** A query's text, with how many candidates each WHERE rejects and what each SCORE gives the answer. */
function definitionOf(/** @type {QueryTrace} */ trace, /** @type {Sample} */ sample) {
  const { query, counts, answer } = sample;
  const view = new SourceView(trace.files, trace.replay.header.colouring, query);
  view.highlight(linesOf(sample), ({ number }) => {
    const [filter, score] = [query.filters.indexOf(number), query.scores.indexOf(number)];
    const verdict = FIRST_FILTER + filter;
    if (filter >= 0)
      return element("span", "", symbolOf(verdict), `rejects ${formatNumber(counts[verdict])}`);
    return score >= 0 && answer?.verdict === PASSES
      ? `${formatNumber(answer.scores[score])} for the answer`
      : "";
  });
  return view.element;
}
