// The panel about the whole match: who is in it, charts, and what has just happened.

/** @import { Panel } from "./scene.js" */
/** @import { Session } from "./session.js" */
import { chart } from "./charts.js";
import { element, fill, fleetingButton, section } from "./dom.js";
import { countUpTo } from "./film.js";
import { inTeamColour } from "./palette.js";
import { clock, figure, sentence, spaced, verdict } from "./words.js";

const MOST_LISTED = 48; // bots; the rest are picked in the scene, or by number
const MOST_EVENTS = 5;
const MOST_TEAMS_TABLED = 4;

/** @returns {Panel[]} `extras` are the game's own. */
export function overview(/** @type {Session} */ session, /** @type {Panel[]} */ extras) {
  const charts = session.scene.charts.map((wanted) => chart(session.film, wanted));
  return [roster(session), ...charts, feed(session), ...extras, { element: outcome(session), update() {} }];
}

/** @returns {Panel} */
function roster(/** @type {Session} */ session) {
  const { film } = session;
  const each = Math.max(1, Math.floor(MOST_LISTED / film.teams.length));
  /** @type {Map<number, HTMLElement>} */
  const badges = new Map();
  const rows = film.teams.slice(0, MOST_LISTED).map((bots, team) => {
    const shown = bots.slice(0, bots.length > each ? Math.min(each, 5) : each);
    for (const bot of shown) {
      badges.set(
        bot,
        element(
          "button",
          { type: "button", title: film.nameOf(bot), onclick: () => session.select(bot) },
          String(bot),
        ),
      );
    }
    const rest = shown.length < bots.length && element("span", "muted", `+${bots.length - shown.length}`);
    const members = element("div", "members", ...shown.map((bot) => badges.get(bot) ?? null), rest);
    return inTeamColour(
      element("div", "team", element("span", "name", film.header.teams[team]), members),
      team,
    );
  });
  const number = element("input", {
    type: "number",
    min: "0",
    max: String(film.count - 1),
    placeholder: "Any bot, by number",
  });
  number.onkeydown = (event) => event.stopPropagation();
  number.onchange = () => number.value && number.reportValidity() && session.select(number.valueAsNumber);

  const update = (/** @type {number} */ frame) => {
    for (const [bot, badge] of badges) {
      badge.classList.toggle("dead", !film.value("alive", bot, frame));
      badge.style.setProperty("--share", String(film.value("health", bot, frame) / film.fullHealth));
    }
  };
  return {
    element: section("Click a bot to see why", "roster", ...rows, badges.size < film.count && number),
    update,
  };
}

/** @returns {Panel} */
function feed(/** @type {Session} */ session) {
  const { film, scene } = session;
  const list = element("div", "log");
  let told = -1;
  const update = (/** @type {number} */ frame) => {
    const count = countUpTo(session.momentFrames, frame);
    if (count === told) return;
    const entries = session.moments.slice(Math.max(0, count - MOST_EVENTS), count).map((event) => {
      const visit = () => (session.step(event.frame - 1 - session.frame), session.select(event.bot));
      return fleetingButton(
        visit,
        "entry",
        element("time", "", clock(film.secondsAt(event.frame))),
        sentence(film, scene.tell(event)),
      );
    });
    fill(list, ...entries.reverse(), count === 0 && element("p", "muted", "Nothing yet."));
    told = count;
  };
  return { element: section("Events", "feed", list), update };
}

function outcome(/** @type {Session} */ { film }) {
  const { result, teams, game, map, seed, settings } = film.header;
  const row = (/** @type {string} */ name, /** @type {(string | Node)[]} */ cells) =>
    element("tr", "", element("th", "", spaced(name)), ...cells.map((cell) => element("td", "", cell)));
  const figures = result?.teams ?? [];
  const [names, columns] = [
    teams.map((name, team) => inTeamColour(element("b", "name", name), team)),
    Object.keys(figures[0] ?? {}),
  ];
  const text = (/** @type {number} */ team, /** @type {string} */ column) =>
    figure(figures[team][column] ?? NaN);
  const tallies =
    teams.length <= MOST_TEAMS_TABLED
      ? [
          row("", names),
          ...columns.map((column) =>
            row(
              column,
              teams.map((_, team) => text(team, column)),
            ),
          ),
        ]
      : [
          row("", ["", ...columns.slice(0, 3).map(spaced)]),
          ...names.map((name, team) =>
            row(String(team), [name, ...columns.slice(0, 3).map((column) => text(team, column))]),
          ),
        ];
  const terms = Object.entries({ game, map, seed, ...settings, digest: result?.digest })
    .filter(([, value]) => value !== null)
    .map(([name, value]) => row(name, [typeof value === "string" ? value : JSON.stringify(value)]));
  const summary = element("summary", "", "How it ends");
  const tables = [element("table", "tallies", ...tallies), element("table", "terms", ...terms)];
  return element("details", "outcome", summary, element("p", "verdict", verdict(film)), ...tables);
}
