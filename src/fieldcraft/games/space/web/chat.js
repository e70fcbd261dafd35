// What ships say: a log, and a ripple round each speaker.

/** @import { Film } from "../../../replay/web/film.js" */
/** @import { Panel } from "../../../replay/web/scene.js" */
/** @import { Setting } from "./viewer.js" */
import { element, fill, fleetingButton, section } from "../../../replay/web/dom.js";
import { faded, teamColour } from "../../../replay/web/palette.js";
import { disc, line } from "../../../replay/web/strokes.js";
import { clock, figure, sentence } from "../../../replay/web/words.js";

/** @typedef {{ name: string, type: string | string[], columns: number[] }} Field */

const MOST_LINES = 5;
const RIPPLE = 7; // frames
/** @type {Record<string, string>} */
const AUDIENCES = { squad: "squad", team: "team", area: "all near" };

/** @returns {Panel} */
export function chatPanel(/** @type {Film} */ film, /** @type {(bot: number) => void} */ select) {
  const [chat, list] = [film.sheet("chat"), element("div", "log")];
  let told = -1;
  const update = (/** @type {number} */ frame) => {
    const count = chat.span(frame)[1];
    if (count === told) return;
    const entries = Array.from({ length: Math.min(count, MOST_LINES) }, (_, back) => {
      const row = count - 1 - back;
      const [sender, addressee] = [chat.columns.sender[row], chat.columns.addressee[row]];
      const audience = AUDIENCES[chat.label("audience", row)] ?? { bot: addressee };
      const words = sentence(film, [{ bot: sender }, " to ", audience, `: ${saying(film, row)}`]);
      words.title = words.textContent ?? "";
      return fleetingButton(
        () => select(sender),
        "entry",
        element("time", "", clock(film.secondsAt(chat.frameOf(row)))),
        words,
      );
    });
    fill(list, ...entries, count === 0 && element("p", "muted", "Nothing yet."));
    told = count;
  };
  return { element: section("Chat", "chat", list), update };
}

export function drawChat(/** @type {Setting} */ { context, film, camera, position, selected, hidden }) {
  const chat = film.sheet("chat");
  const [start, end] = chat.span(Math.floor(position) - RIPPLE + 1, Math.floor(position));
  for (let row = start; row < end; row++) {
    const [sender, age] = [chat.columns.sender[row], (position - chat.frameOf(row)) / RIPPLE];
    const place = film.placeOf(sender, position);
    const [point, stroke] = [camera.see(place, 0), faded(teamColour(film.teamOf(sender)), 0.55 * (1 - age))];
    if (!point || hidden.has(sender)) continue;
    disc(context, point, Math.max(20 * point.scale, 5) * (1 + 2 * age), { stroke });
    const told = sender === selected && fieldsOf(film, row).find(({ columns }) => columns.length === 3);
    const [x, y, z] = told ? told.columns.map((column) => chat.columns[column][row]) : [];
    if (Number.isFinite(x)) line(context, camera.trace([place, { x, y, z }]), { stroke, dash: [2, 5] });
  }
}

/** @returns {Field[]} */
function fieldsOf(/** @type {Film} */ film, /** @type {number} */ row) {
  return film.header.facts.messages[film.sheet("chat").columns.kind[row]]?.fields ?? [];
}

function saying(/** @type {Film} */ film, /** @type {number} */ row) {
  const { columns } = film.sheet("chat");
  const parts = fieldsOf(film, row).map(({ name, type, columns: slots }) => {
    const values = slots.map((slot) => columns[slot][row]);
    if (values.length > 1)
      return `${name} ${Number.isFinite(values[0]) ? values.map(Math.round).join(", ") : "missing"}`;
    return `${name} ${Array.isArray(type) ? type[values[0]] : type === "fact" ? Boolean(values[0]) : figure(values[0])}`;
  });
  return [film.header.facts.messages[columns.kind[row]]?.name ?? "a message", parts.join("; ")]
    .join(" ")
    .trim();
}
