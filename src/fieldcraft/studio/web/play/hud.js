// The head-up display over a live match: gauges, the crosshair and other marks, and the list of keys.

/** @import { LiveView } from "../../../replay/web/live.js" */
/** @import { Dashboard, SeatInfo } from "./types.js" */
import { byId, element, fillList, showText } from "../../../web/dom.js";

/** @typedef {{x: number, y: number} | null} ScreenPoint */

const RIM = 0.8; // where the waypoint's arrow sits, as a share of the way to the view's edge
const LOW = 0.3; // the share below which a gauge turns red
/** @type {Record<string, string>} */
const KEY_NAMES = { Mouse0: "Click", ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

export function showDashboard(/** @type {Dashboard} */ { gauges, facts, notice }) {
  const rows = gauges.map(({ label, value, full }) => {
    const bar = element("i");
    bar.style.width = `${(100 * value) / full}%`;
    const amount = String(Math.round(100 * value));
    const className = value < LOW * full ? "low" : "";
    const meter = element("div", { className, role: "meter", ariaLabel: label, ariaValueNow: amount }, bar);
    meter.ariaValueMax = String(Math.round(100 * full));
    return [element("span", {}, label), meter, element("b", {}, amount)];
  });
  byId("div", "gauges").replaceChildren(...rows.flat());
  fillList(byId("dl", "facts"), facts);
  if (byId("p", "notice").textContent !== notice || !notice) showText(byId("p", "notice"), notice);
}

/**
 * Move the crosshair and the other marks to where the scene has just drawn their subjects.
 * @param {LiveView} live
 * @param {SeatInfo} seat
 * @param {Dashboard} dashboard
 */
export function placeMarks(live, { index, aiming }, { alive, target, waypoint }) {
  place("you", alive && aiming === "point" ? live.toScreen(index) : null);
  place("crosshair", alive && aiming === "stick" ? live.crosshair() : null);
  place("target", target === null ? null : live.toScreen(target));
  pointTo(waypoint?.[0] ?? "", waypoint && live.toScreen(waypoint[1]));
}

/** Point to something that is out of view, from an ellipse round the middle. */
function pointTo(/** @type {string} */ label, /** @type {ScreenPoint} */ point) {
  const mark = byId("div", "waypoint");
  const hud = byId("div", "hud");
  const [across, down] = [hud.clientWidth / 2, hud.clientHeight / 2];
  const [x, y] = point ? [point.x - across, point.y - down] : [0, 0];
  const share = RIM / Math.hypot(x / across, y / down);
  const isOutOfView = Math.abs(x) > across || Math.abs(y) > down;
  place("waypoint", isOutOfView ? { x: across + share * x, y: down + share * y } : null);
  mark.style.setProperty("--bearing", `${Math.atan2(y, x)}rad`);
  if (mark.textContent !== label) mark.textContent = label;
}

function place(/** @type {string} */ id, /** @type {ScreenPoint} */ point) {
  const mark = byId("div", id);
  mark.hidden = !point;
  if (point) mark.style.translate = `${point.x}px ${point.y}px`;
}

export function showControls(/** @type {SeatInfo | null} */ seat) {
  const mouse = seat?.aiming === "stick" ? "Steer, by moving it from the middle" : "Aim";
  const rows = seat
    ? [{ keys: ["Mouse"], help: mouse }, ...seat.controls, { keys: ["Esc"], help: "Pause" }]
    : [];
  const cap = (/** @type {string} */ key) =>
    element("kbd", {}, KEY_NAMES[key] ?? key.replace(/^(Key|Digit)/, ""));
  byId("dl", "controls").replaceChildren(
    ...rows.flatMap(({ keys, help }) => [element("dt", {}, ...keys.map(cap)), element("dd", {}, help)]),
  );
}
