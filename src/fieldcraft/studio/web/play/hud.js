// The head-up display over a live match: gauges, the crosshair, pointers, and the list of keys.

/** @import { LiveView } from "../../../replay/web/live.js" */
/** @import { Dashboard, SeatInfo } from "./types.js" */
import { byId, element, fillList, showText } from "../../../web/dom.js";

/** @typedef {{x: number, y: number} | null} ScreenPoint */

const RIM = 0.66; // where a pointer to something out of view sits, as a share of the way to the view's edge
const LOW = 0.3; // the share below which a gauge turns red
/** @type {Record<string, string>} */
const KEY_NAMES = { Mouse0: "Click", ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

/** Add the parts that are not in the page. */
export function mountHud() {
  byId("div", "hud").prepend(element("div", { id: "pointers" }), element("ol", { id: "kill-feed" }));
}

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
export function placeMarks(live, { index, aiming }, { alive, target, waypoint, pointers }) {
  place("you", alive && aiming === "point" ? live.toScreen(index) : null);
  place("crosshair", alive && aiming === "stick" ? live.crosshair() : null);
  place("target", target === null ? null : live.toScreen(target));

  const subjects = [...pointers, ...(waypoint ? [waypoint] : [])];
  const list = byId("div", "pointers");
  while (list.children.length < subjects.length) list.append(element("div"));
  while (list.children.length > subjects.length) list.lastChild?.remove();
  subjects.forEach(([label, subject], number) => {
    const pointer = /** @type {HTMLElement} */ (list.children[number]);
    if (pointer.textContent !== label) pointer.textContent = label;
    const offset = offsetOnScreen(live, subject) ?? bearingBehind(live, index, subject);
    pointTo(pointer, offset, typeof subject === "number");
  });
}

/**
 * Put a pointer under a subject that is in view, or else on an ellipse round the middle, with an arrow.
 * @param {HTMLElement} pointer
 * @param {{x: number, y: number}} offset The subject's pixels from the middle of the view.
 * @param {boolean} isEnemy
 */
function pointTo(pointer, { x, y }, isEnemy) {
  const [across, down] = halfOfView();
  const isInView = Math.abs(x) <= across && Math.abs(y) <= down;
  const share = isInView ? 1 : RIM / Math.hypot(x / across, y / down);
  pointer.className = `pointer ${isEnemy ? "enemy" : "place"} ${isInView ? "in-view" : "at-rim"}`;
  pointer.style.translate = `${across + share * x}px ${down + share * y}px`;
  pointer.style.setProperty("--bearing", `${Math.atan2(y, x)}rad`);
}

/** The pixels from the middle of the view to a bot or a position, or null if it is behind the camera. */
function offsetOnScreen(/** @type {LiveView} */ live, /** @type {number | number[]} */ subject) {
  const [point, [across, down]] = [live.toScreen(subject), halfOfView()];
  return point && { x: point.x - across, y: point.y - down };
}

/**
 * For a subject behind the camera, an offset beyond the view's edge, in the way that the player must turn.
 * @param {LiveView} live
 * @param {number} player
 * @param {number | number[]} subject
 */
function bearingBehind({ replay }, player, subject) {
  const [own, nose] = ["", "heading_"].map((prefix) => replay.positionOf(player, replay.lastFrame, prefix));
  const { x, y, z } =
    typeof subject === "number"
      ? replay.positionOf(subject, replay.lastFrame)
      : { x: subject[0], y: subject[1], z: subject[2] };
  const right = ((x - own.x) * nose.y - (y - own.y) * nose.x) / Math.hypot(nose.x, nose.y);
  const angle = Math.atan2(own.z - z, right);
  const reach = 2 * Math.hypot(...halfOfView());
  return { x: reach * Math.cos(angle), y: reach * Math.sin(angle) };
}

function halfOfView() {
  const { clientWidth, clientHeight } = byId("div", "hud");
  return [clientWidth / 2, clientHeight / 2];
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
