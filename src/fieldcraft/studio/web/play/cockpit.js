/** What is laid over the scene: gauges, facts, the marks on the player and the target, and the list of keys. */

import { fillList, find, make, tell } from "../dom.js";

/** @import { Briefing, Dashboard } from "../types.js" */
/** @typedef {{x: number, y: number} | null} Spot */

const RIM = 0.8; // of the way to the view's edge
const LOW = 0.3; // of a gauge
/** @type {Record<string, string>} */
const KEY_NAMES = { Mouse0: "Click", ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

/** @param {Dashboard} dashboard */
export function showDashboard({ gauges, facts, notice }) {
  const rows = gauges.map(({ label, value, full }) => {
    const bar = make("i");
    bar.style.width = `${(100 * value) / full}%`;
    const amount = String(Math.round(100 * value));
    const className = value < LOW * full ? "low" : "";
    const meter = make("div", { className, role: "meter", ariaLabel: label, ariaValueNow: amount }, bar);
    meter.ariaValueMax = String(Math.round(100 * full));
    return [make("span", {}, label), meter, make("b", {}, amount)];
  });
  find("div", "gauges").replaceChildren(...rows.flat());
  fillList(find("dl", "facts"), facts);
  if (find("p", "notice").textContent !== notice || !notice) tell(find("p", "notice"), notice);
}

/**
 * Move the marks to where the scene has just drawn what they mark.
 * @param {import("../../../replay/web/live.js").Live} live
 * @param {Briefing} briefing
 * @param {Dashboard} dashboard
 */
export function placeMarks(live, { index, aiming }, { alive, target, waypoint }) {
  place("you", alive && aiming === "point" ? live.toScreen(index) : null);
  place("sights", alive && aiming === "stick" ? live.crosshair() : null);
  place("target", target === null ? null : live.toScreen(target));
  pointTo(waypoint?.[0] ?? "", waypoint && live.toScreen(waypoint[1]));
}

/**
 * Point to something that is out of view, from an ellipse round the middle.
 * @param {string} label
 * @param {Spot} spot
 */
function pointTo(label, spot) {
  const [mark, cockpit] = [find("div", "waypoint"), find("div", "cockpit")];
  const [across, down] = [cockpit.clientWidth / 2, cockpit.clientHeight / 2];
  const [x, y] = spot ? [spot.x - across, spot.y - down] : [0, 0];
  const share = RIM / Math.hypot(x / across, y / down);
  const isOutOfView = Math.abs(x) > across || Math.abs(y) > down;
  place("waypoint", isOutOfView ? { x: across + share * x, y: down + share * y } : null);
  mark.style.setProperty("--bearing", `${Math.atan2(y, x)}rad`);
  if (mark.textContent !== label) mark.textContent = label;
}

/**
 * @param {string} id
 * @param {Spot} spot
 */
function place(id, spot) {
  const element = find("div", id);
  element.hidden = !spot;
  if (spot) element.style.translate = `${spot.x}px ${spot.y}px`;
}

/** @param {Briefing | null} briefing */
export function showControls(briefing) {
  const mouse = briefing?.aiming === "stick" ? "Steer, by moving it from the middle" : "Aim";
  const rows = briefing
    ? [{ keys: ["Mouse"], help: mouse }, ...briefing.controls, { keys: ["Esc"], help: "Pause" }]
    : [];
  const cap = (/** @type {string} */ key) =>
    make("kbd", {}, KEY_NAMES[key] ?? key.replace(/^(Key|Digit)/, ""));
  find("dl", "controls").replaceChildren(
    ...rows.flatMap(({ keys, help }) => [make("dt", {}, ...keys.map(cap)), make("dd", {}, help)]),
  );
}
