// The panel about one bot: how it is, what it is doing, and why.

/** @import { Panel } from "./scene.js" */
/** @import { Session } from "./session.js" */
/** @import { Plan } from "./thoughts.js" */
import { element, fill, fleetingButton, meter, section } from "./dom.js";
import { Listing } from "./listing.js";
import { inTeamColour } from "./palette.js";
import { decidingLines, Mind, summary } from "./thoughts.js";
import { clock, figure } from "./words.js";

const MOST_CHANGES = 5;

/** @returns {Panel[]} `extras` are the game's own. */
export function inspector(
  /** @type {Session} */ session,
  /** @type {number} */ bot,
  /** @type {Panel[]} */ extras,
) {
  const mind = Mind.of(session.film, bot);
  if (mind)
    return [
      vitals(session, bot),
      ...extras,
      reasons(session, mind),
      changes(session, mind),
      senses(session, mind),
    ];
  const note = element(
    "p",
    "muted note",
    "This replay was made without the bots' source, so it cannot say why.",
  );
  return [vitals(session, bot), ...extras, { element: note, update() {} }];
}

/** @returns {Panel} */
function vitals(/** @type {Session} */ { film, scene }, /** @type {number} */ bot) {
  const [status, list] = [element("span", "muted"), element("div", "vitals")];
  const update = (/** @type {number} */ frame) => {
    status.textContent = film.value("alive", bot, frame) ? "" : "out of play";
    const cells = scene
      .vitals(bot, frame)
      .map(({ label, text, share }) =>
        element(
          "div",
          "",
          element("span", "muted", label),
          element("b", "", text),
          share !== undefined && meter(share),
        ),
      );
    fill(list, ...cells);
  };
  const title = element("h1", "", element("span", "name", film.nameOf(bot)), status);
  return { element: inTeamColour(element("section", "who", title, list), film.teamOf(bot)), update };
}

/** @returns {Panel} */
function reasons(/** @type {Session} */ { film }, /** @type {Mind} */ mind) {
  const { files } = mind.brain;
  const listing = new Listing(files, film.header.colouring);
  const [plan, goals] = [element("p", "plan"), element("div", "goals")];
  const source =
    files.length > 0
      ? listing.element
      : element("p", "muted", "A Python bot gives its orders, and not its reasons.");
  const update = onNewThought(mind, (thought) => {
    plan.title = plan.textContent = thought ? summary(thought.plan) : "It has not thought yet";
    fill(goals, ...(thought ? goalRows(mind, thought.plan, thought.row) : []));
    listing.light(thought?.plan.lines ?? [], ({ reads }) =>
      [...mind.readings(reads, thought?.row ?? 0)]
        .map(([name, { text }]) => `${name}\u00a0=\u00a0${text}`)
        .join(",  "),
    );
  });
  return { element: element("section", "why", plan, source, goals), update };
}

/** @returns {Panel} */
function senses(/** @type {Session} */ { film }, /** @type {Mind} */ mind) {
  const [list, when] = [element("dl", "senses"), element("span", "aside")];
  const made = section("Senses", "", list);
  made.firstElementChild?.append(when);
  const update = onNewThought(mind, (thought) => {
    made.hidden = !thought || mind.brain.readouts.length === 0;
    if (!thought) return;
    const deciding = mind.readings(
      thought.plan.lines.flatMap(({ reads }) => reads),
      thought.row,
    );
    const rows = [...mind.readings(mind.brain.readouts.keys(), thought.row)].map(([name, { text, help }]) =>
      element(
        "div",
        { title: help || name, className: deciding.has(name) ? "used" : "" },
        element("dt", "", name),
        element("dd", "", text),
      ),
    );
    fill(list, ...rows);
    when.textContent = `as read at ${clock(film.secondsAt(thought.frame))}`;
  });
  return { element: made, update };
}

/** @param {Mind} mind @param {(thought: ReturnType<Mind["thoughtAt"]>) => void} show */
function onNewThought(mind, show) {
  /** @type {number | null | undefined} */
  let shown;
  return (/** @type {number} */ frame) => {
    const thought = mind.thoughtAt(frame);
    if ((thought?.row ?? null) !== shown) show(thought);
    shown = thought?.row ?? null;
  };
}

function goalRows(/** @type {Mind} */ mind, /** @type {Plan} */ plan, /** @type {number} */ row) {
  const scores = plan.goals.map((goal) => mind.value(goal, row));
  const most = Math.max(1, ...scores.filter(Number.isFinite));
  return plan.goals.map((goal, index) => {
    const [name, score] = [mind.brain.readouts[goal]?.name ?? "", scores[index]];
    const text = score === -Infinity ? "out" : figure(score);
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
function changes(/** @type {Session} */ session, /** @type {Mind} */ mind) {
  const list = element("div", "log");
  const update = onNewThought(mind, (thought) => {
    const recent = thought ? mind.changesBy(thought.frame, MOST_CHANGES) : [];
    const entries = recent.map(({ frame, plan }) => {
      const numbers = decidingLines(plan).map(({ number }) => number);
      const cells = [
        element("time", "", clock(session.film.secondsAt(frame))),
        element("span", "", summary(plan)),
      ];
      const lines =
        numbers.length > 0 &&
        element("span", "muted", `line${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`);
      return fleetingButton(() => session.step(frame - session.frame), "entry", ...cells, lines);
    });
    fill(list, ...entries, entries.length === 0 && element("p", "muted", "None yet."));
  });
  return { element: section("Changes of plan", "changes", list), update };
}
