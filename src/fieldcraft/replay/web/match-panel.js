// The sidebar's Match tab: the teams, charts, recent events and the result.

/** @import { Playback } from "./playback.js" */
/** @import { Replay } from "./replay.js" */
/** @import { Panel } from "./scene.js" */
import { prepareCanvas } from "../../web/canvas.js";
import { BORDER, MUTED, teamColour, withTeamColour } from "../../web/colours.js";
import { button, element, section } from "../../web/dom.js";
import { countUpTo } from "./replay.js";
import { describeResult, formatNumber, joinPhrases, logPanel, timeOf, withSpaces } from "./text.js";

const MAX_BOTS_LISTED = 48; // bots; the rest are picked in the scene, or by number
const MAX_TEAM_COLUMNS = 4; // with more teams, the result has a row for each team
const GUTTER = 40; // pixels beside a chart, for its axis
const MARGIN = 7; // pixels round a chart

/** @returns {Panel[]} The panels of the Match tab. `extras` are those that the game's viewer adds. */
export function matchPanels(/** @type {Playback} */ playback, /** @type {Panel[]} */ extras) {
  const charts = playback.scene.charts.map((wanted) => chart(playback.replay, wanted));
  return [
    roster(playback),
    ...charts,
    eventLog(playback),
    ...extras,
    { element: resultPanel(playback), update() {} },
  ];
}

/** @returns {Panel} */
function roster(/** @type {Playback} */ playback) {
  const { replay } = playback;
  const each = Math.max(1, Math.floor(MAX_BOTS_LISTED / replay.teams.length));
  /** @type {Map<number, HTMLElement>} */
  const badges = new Map();
  const rows = replay.teams.slice(0, MAX_BOTS_LISTED).map((bots, team) => {
    const shown = bots.slice(0, bots.length > each ? Math.min(each, 5) : each);
    for (const bot of shown) {
      const badge = button(String(bot), replay.nameOf(bot), () => playback.select(bot));
      badges.set(bot, badge);
    }
    const rest = shown.length < bots.length && element("span", "muted", `+${bots.length - shown.length}`);
    const members = element("div", "members", ...shown.map((bot) => badges.get(bot) ?? null), rest);
    return withTeamColour(
      element("div", "team", element("span", "name", replay.header.teams[team]), members),
      team,
    );
  });
  const number = element("input", {
    type: "number",
    min: "0",
    max: String(replay.botCount - 1),
    placeholder: "Any bot, by number",
  });
  number.onchange = () => number.value && number.reportValidity() && playback.select(number.valueAsNumber);

  const update = (/** @type {number} */ frame) => {
    for (const [bot, badge] of badges) {
      badge.classList.toggle("dead", !replay.value("alive", bot, frame));
      badge.style.setProperty("--share", String(replay.value("health", bot, frame) / replay.fullHealth));
    }
  };
  return {
    element: section("Choose a bot to see why", "roster", ...rows, badges.size < replay.botCount && number),
    update,
  };
}

function eventLog(/** @type {Playback} */ playback) {
  const { replay, scene, markedEvents, markedFrames } = playback;
  const entryAt = (/** @type {number} */ index) => {
    const event = markedEvents[index];
    const text = joinPhrases(replay, scene.describeEvent(event));
    const onClick = () => (playback.step(event.frame - 1 - playback.frame), playback.select(event.bot));
    return { time: timeOf(replay, event.frame), text, onClick };
  };
  return logPanel("Events", (frame) => countUpTo(markedFrames, frame), entryAt);
}

/** The final result, with the teams' totals and the match's settings. */
function resultPanel(/** @type {Playback} */ { replay }) {
  const { result, teams, game, map, seed, settings } = replay.header;
  const row = (/** @type {string} */ name, /** @type {(string | Node)[]} */ cells) =>
    element("tr", "", element("th", "", withSpaces(name)), ...cells.map((cell) => element("td", "", cell)));
  const teamResults = result?.teams ?? [];
  const names = teams.map((name, team) => withTeamColour(element("b", "name", name), team));
  const columns = Object.keys(teamResults[0] ?? {});
  const text = (/** @type {number} */ team, /** @type {string} */ column) =>
    formatNumber(teamResults[team][column] ?? NaN);
  const totals =
    teams.length <= MAX_TEAM_COLUMNS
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
          row("", ["", ...columns.slice(0, 3).map(withSpaces)]),
          ...names.map((name, team) =>
            row(String(team), [name, ...columns.slice(0, 3).map((column) => text(team, column))]),
          ),
        ];
  const settingRows = Object.entries({ game, map, seed, ...settings, digest: result?.digest })
    .filter(([, value]) => value !== null)
    .map(([name, value]) => row(name, [typeof value === "string" ? value : JSON.stringify(value)]));
  const summary = element("summary", "", "How it ends");
  const tables = [
    element("table", "team-totals", ...totals),
    element("table", "match-settings", ...settingRows),
  ];
  return element("details", "outcome", summary, element("p", "verdict", describeResult(replay)), ...tables);
}

/** A line chart of one column of the teams' sheet, drawn up to the current frame. @returns {Panel} */
function chart(
  /** @type {Replay} */ replay,
  /** @type {{ column: string, label: string }} */ { column, label },
) {
  const canvas = element("canvas", { role: "img", ariaLabel: `${label} over time` });

  const update = (/** @type {number} */ frame) => {
    const { context, width, height } = prepareCanvas(canvas);
    const [least, most] = axisRange(replay.sheet("teams").columns[column], (frame + 1) * replay.teams.length);
    const across = width - GUTTER - MARGIN;
    const x = (/** @type {number} */ at) => GUTTER + (across * at) / Math.max(replay.lastFrame, 1);
    const y = (/** @type {number} */ value) =>
      MARGIN + ((height - 2 * MARGIN) * (most - value)) / (most - least);
    Object.assign(context, {
      font: "11px system-ui, sans-serif",
      textAlign: "right",
      textBaseline: "middle",
    });
    for (const value of [least, most]) {
      context.fillStyle = BORDER;
      context.fillRect(GUTTER, Math.round(y(value)), across, 1);
      context.fillStyle = MUTED;
      context.fillText(formatNumber(value), GUTTER - 8, y(value));
    }
    const stride = Math.max(1, Math.floor(replay.lastFrame / across));
    replay.teams.forEach((_, team) => {
      // Two teams are drawn two pixels apart, or equal lines would hide each other.
      const nudge = replay.teams.length === 2 ? 2 * team - 1 : 0;
      const point = (/** @type {number} */ at) =>
        /** @type {const} */ ([x(at), y(replay.teamValue(column, team, at)) + nudge]);
      context.beginPath();
      for (let at = 0; at < frame; at += stride) context.lineTo(...point(at));
      context.lineTo(...point(frame));
      Object.assign(context, { strokeStyle: teamColour(team), fillStyle: teamColour(team), lineWidth: 1.75 });
      context.stroke();
      context.beginPath();
      context.arc(...point(frame), 3, 0, 2 * Math.PI);
      context.fill();
    });
  };
  return { element: section(label, "chart", canvas), update };
}

/** The ends of an axis: round numbers that span 0 and the first `count` of `values`. */
function axisRange(/** @type {ArrayLike<number>} */ values, /** @type {number} */ count) {
  let [least, most] = [0, 1];
  for (let row = 0; row < count; row++) {
    least = Math.min(least, values[row]);
    most = Math.max(most, values[row]);
  }
  const unit = 10 ** Math.floor(Math.log10(most - least));
  return [Math.floor(least / unit) * unit, Math.ceil(most / unit - 1e-6) * unit];
}
