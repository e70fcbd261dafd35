// The sidebar's Bot tab: one bot's stats, source, plan, places, queries and senses.

/** @import { Change, Plan } from "./decisions.js" */
/** @import { Place } from "./places.js" */
/** @import { Playback } from "./playback.js" */
/** @import { GameEvent, Replay } from "./replay.js" */
/** @import { Panel } from "./scene.js" */
import { withTeamColour } from "../../web/colours.js";
import { element, listButton, meter, section, setChildren } from "../../web/dom.js";
import { decidingLines, DecisionTrace, describePlan } from "./decisions.js";
import { describePlace, placesOf } from "./places.js";
import { QueryTrace } from "./queries.js";
import { linesOf, queriesPanel } from "./query-panel.js";
import { SourceView } from "./source-view.js";
import { formatNumber, joinPhrases, timeOf } from "./text.js";

const MAX_CHANGES = 5;

/** @returns {Panel[]} The panels of the Bot tab. `extras` are those that the game's viewer adds. */
export function botPanels(
  /** @type {Playback} */ playback,
  /** @type {number} */ bot,
  /** @type {Panel[]} */ extras,
) {
  const trace = DecisionTrace.of(playback.replay, bot);
  const queries = QueryTrace.of(playback.replay, bot);
  if (trace?.brain.plans.length)
    return [
      statsPanel(playback, bot),
      ...extras,
      decisionPanel(playback, trace, queries),
      variablesPanel(playback, bot),
      ...(queries ? [queriesPanel(playback, queries)] : []),
      planChangesPanel(playback, trace),
      sensesPanel(playback, trace),
    ];
  const note = element(
    "p",
    "muted note",
    trace
      ? "No decision of this team was recorded, so the replay cannot say why."
      : "This replay was made without the bots' source, so it cannot say why.",
  );
  return [statsPanel(playback, bot), ...extras, { element: note, update() {} }];
}

/** @returns {Panel} */
function statsPanel(/** @type {Playback} */ { replay, scene, markedEvents }, /** @type {number} */ bot) {
  const status = element("span", "muted");
  const cause = element("p", "muted cause-of-death");
  const list = element("div", "stats");
  const update = (/** @type {number} */ frame) => {
    const isAlive = replay.value("alive", bot, frame) > 0;
    const death = isAlive ? null : markedEvents.findLast((event) => isDeathOf(bot, event, frame));
    status.textContent = isAlive ? "" : "out of play";
    setChildren(cause, death ? joinPhrases(replay, scene.describeEvent(death)) : null);
    if (death) cause.append(` at ${timeOf(replay, death.frame)}`);
    const cells = scene
      .stats(bot, frame)
      .map(({ label, text, share }) =>
        element(
          "div",
          "",
          element("span", "muted", label),
          element("b", "", text),
          share !== undefined && meter(share),
        ),
      );
    setChildren(list, ...cells);
  };
  const title = element("h1", "", element("span", "name", replay.nameOf(bot)), status);
  return {
    element: withTeamColour(element("section", "bot-header", title, list, cause), replay.teamOf(bot)),
    update,
  };
}

/**
 * Whether an event is a death of `bot`, no later than `frame`.
 * @param {number} bot @param {GameEvent} event @param {number} frame
 */
function isDeathOf(bot, event, frame) {
  return event.kind === "death" && event.bot === bot && event.frame <= frame;
}

/** The bot's plan, its targets, its highlighted source, and its goals' scores. @returns {Panel} */
function decisionPanel(
  /** @type {Playback} */ { replay, viewState },
  /** @type {DecisionTrace} */ trace,
  /** @type {QueryTrace | null} */ queries,
) {
  const { files } = trace.brain;
  const sourceView = new SourceView(files, replay.header.colouring);
  const plan = element("p", "plan");
  const targets = element("p", { className: "targets", hidden: !replay.header.facts.places });
  const planning = element("div", "planning");
  const goals = element("div", "goals");
  const source =
    files.length > 0
      ? sourceView.element
      : element("p", "muted", "A Python bot gives its orders, and not its reasons.");
  let shown = "";
  const update = (/** @type {number} */ frame) => {
    const [decision, drawn] = [trace.decisionAt(frame), queries?.drawnAt(frame, viewState.query)];
    const idle = decision ? "" : whyNoDecision(replay, trace.bot, frame);
    const aimed = placesOf(replay, trace.bot, frame).filter(({ isTarget }) => isTarget);
    setChildren(targets, ...aimed.map((place) => targetOf(replay, place)));
    if (aimed.length === 0) targets.append(element("span", "muted", "No target"));
    const wanted = `${decision?.row} ${drawn?.index} ${idle}`;
    if (wanted === shown) return;
    shown = wanted;
    plan.title = plan.textContent = decision ? describePlan(decision.plan) : idle;
    setChildren(planning, ...(decision ? plannerRows(decision.plan) : []));
    setChildren(goals, ...(decision ? goalRows(trace, decision.plan, decision.row) : []));
    const queryLines = drawn ? linesOf(drawn).map((line) => ({ ...line, reads: [] })) : [];
    sourceView.highlight([...(decision?.plan.lines ?? []), ...queryLines], (line) => {
      const readings = [...trace.readings(line.reads, decision?.row ?? 0)];
      const notes = Object.entries(("notes" in line && line.notes) || {});
      return [
        readings.map(([name, { text }]) => `${name}\u00a0=\u00a0${text}`).join(",  "),
        ...notes.map(([name, text]) => `${name}: ${text}`),
      ]
        .filter(Boolean)
        .join("\n");
    });
  };
  return {
    element: element(
      "section",
      queries ? "decision short" : "decision",
      plan,
      targets,
      source,
      planning,
      goals,
    ),
    update,
  };
}

function whyNoDecision(/** @type {Replay} */ replay, /** @type {number} */ bot, /** @type {number} */ frame) {
  if (replay.isActing(bot, frame)) return "It has not thought yet";
  return replay.value("alive", bot, frame) ? "No order: it dies in this tick" : "No order: it is out of play";
}

function targetOf(/** @type {Replay} */ replay, /** @type {Place} */ place) {
  return joinPhrases(replay, [`${place.name} → `, describePlace(replay, place)]);
}

/** The variables that hold a point or an entity. @returns {Panel} */
function variablesPanel(/** @type {Playback} */ { replay }, /** @type {number} */ bot) {
  const list = element("dl");
  const node = section("Places in variables", "places", list);
  const update = (/** @type {number} */ frame) => {
    const variables = placesOf(replay, bot, frame).filter(({ isTarget }) => !isTarget);
    const rows = variables.map((place) =>
      element(
        "div",
        "",
        element("dt", "", place.name),
        element("dd", "", joinPhrases(replay, [describePlace(replay, place)])),
      ),
    );
    node.hidden = rows.length === 0;
    setChildren(list, ...rows);
  };
  return { element: node, update };
}

/** @returns {Panel} */
function sensesPanel(/** @type {Playback} */ { replay }, /** @type {DecisionTrace} */ trace) {
  const list = element("dl", "senses");
  const when = element("span", "aside");
  const node = section("Senses", "", list);
  node.firstElementChild?.append(when);
  const update = onNewDecision(trace, (decision) => {
    node.hidden = !decision || trace.brain.readouts.length === 0;
    if (!decision) return;
    const deciding = trace.readings(
      decision.plan.lines.flatMap(({ reads }) => reads),
      decision.row,
    );
    const rows = [...trace.readings(trace.brain.readouts.keys(), decision.row)].map(
      ([name, { text, help }]) =>
        element(
          "div",
          { title: help || name, className: deciding.has(name) ? "used" : "" },
          element("dt", "", name),
          element("dd", "", text),
        ),
    );
    setChildren(list, ...rows);
    when.textContent = `as read at ${timeOf(replay, decision.frame)}`;
  });
  return { element: node, update };
}

/**
 * Make an update function that calls `show` only when the decision has changed.
 * @param {DecisionTrace} trace @param {(decision: ReturnType<DecisionTrace["decisionAt"]>) => void} show
 */
function onNewDecision(trace, show) {
  /** @type {number | null | undefined} */
  let shown;
  return (/** @type {number} */ frame) => {
    const decision = trace.decisionAt(frame);
    if ((decision?.row ?? null) !== shown) show(decision);
    shown = decision?.row ?? null;
  };
}

/** What the bot's planners say. The source has it too, but scrolls to the action, far from its PLAN. */
function plannerRows(/** @type {Plan} */ plan) {
  return plan.lines.flatMap(({ number, notes }) =>
    Object.entries(notes ?? {}).map(([name, text]) =>
      element("div", { title: `Line ${number}` }, element("span", "muted", name), element("span", "", text)),
    ),
  );
}

function goalRows(/** @type {DecisionTrace} */ trace, /** @type {Plan} */ plan, /** @type {number} */ row) {
  const scores = plan.goals.map((goal) => trace.value(goal, row));
  const most = Math.max(1, ...scores.filter(Number.isFinite));
  return plan.goals.map((goal, index) => {
    const name = trace.brain.readouts[goal]?.name ?? "";
    const score = scores[index];
    const text = score === -Infinity ? "out" : formatNumber(score);
    return element(
      "div",
      plan.names.includes(name) ? "chosen" : "",
      element("span", "", name),
      meter(score / most),
      element("b", "", text),
    );
  });
}

/** @returns {Panel} */
function planChangesPanel(/** @type {Playback} */ playback, /** @type {DecisionTrace} */ trace) {
  const list = element("div", "log");
  /** @type {Change | null | undefined} */
  let shown = null;
  const update = (/** @type {number} */ now) => {
    const recent = trace.planChanges(now, MAX_CHANGES);
    if (recent[0] === shown) return;
    shown = recent[0];
    const entries = recent.map(({ frame, plan }) => {
      const numbers = decidingLines(plan).map(({ number }) => number);
      const cells = [
        element("time", "", timeOf(playback.replay, frame)),
        element("span", "", describePlan(plan)),
      ];
      const lines =
        numbers.length > 0 &&
        element("span", "muted", `line${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`);
      return listButton(() => playback.step(frame - playback.frame), "entry", ...cells, lines);
    });
    setChildren(list, ...entries, entries.length === 0 && element("p", "muted", "None yet."));
  };
  return { element: section("Changes of plan", "changes", list), update };
}
