// The ships' messages: a log in the sidebar, and a ripple round each sender.

/** @import { Replay } from "../../../replay/web/replay.js" */
/** @import { DrawState } from "./camera.js" */
import { formatNumber, joinPhrases, logPanel, timeOf } from "../../../replay/web/text.js";
import { disc, line } from "../../../web/canvas.js";
import { teamColour, withAlpha } from "../../../web/colours.js";

/** @typedef {{ name: string, type: string | string[], columns: number[] }} Field */

const RIPPLE = 7; // frames
/** @type {Record<string, string>} */
const AUDIENCES = { squad: "squad", team: "team", area: "all near" };

export function chatPanel(/** @type {Replay} */ replay, /** @type {(bot: number) => void} */ select) {
  const chat = replay.sheet("chat");
  const entryAt = (/** @type {number} */ row) => {
    const sender = chat.columns.sender[row];
    const audience = AUDIENCES[chat.label("audience", row)] ?? { bot: chat.columns.addressee[row] };
    const text = joinPhrases(replay, [
      { bot: sender },
      " to ",
      audience,
      `: ${describeMessage(replay, row)}`,
    ]);
    text.title = text.textContent ?? "";
    return { time: timeOf(replay, chat.frameOf(row)), text, onClick: () => select(sender) };
  };
  return logPanel("Chat", (frame) => chat.rowRange(frame)[1], entryAt);
}

export function drawChat(/** @type {DrawState} */ { context, replay, camera, playhead, selected, hidden }) {
  const chat = replay.sheet("chat");
  const [start, end] = chat.rowRange(Math.floor(playhead) - RIPPLE + 1, Math.floor(playhead));
  for (let row = start; row < end; row++) {
    const sender = chat.columns.sender[row];
    const age = (playhead - chat.frameOf(row)) / RIPPLE;
    const position = replay.positionOf(sender, playhead);
    const point = camera.toScreenIfVisible(position, 0);
    const stroke = withAlpha(teamColour(replay.teamOf(sender)), 0.55 * (1 - age));
    if (!point || hidden.has(sender)) continue;
    disc(context, point, Math.max(20 * point.scale, 5) * (1 + 2 * age), { stroke });
    const told = sender === selected && fieldsOf(replay, row).find(({ columns }) => columns.length === 3);
    const [x, y, z] = told ? told.columns.map((column) => chat.columns[column][row]) : [];
    if (Number.isFinite(x))
      line(context, camera.projectLine([position, { x, y, z }]), { stroke, dash: [2, 5] });
  }
}

/** @returns {Field[]} */
function fieldsOf(/** @type {Replay} */ replay, /** @type {number} */ row) {
  return replay.header.facts.messages[replay.sheet("chat").columns.kind[row]]?.fields ?? [];
}

/** One message as text: its name, and then its fields. */
function describeMessage(/** @type {Replay} */ replay, /** @type {number} */ row) {
  const { columns } = replay.sheet("chat");
  const parts = fieldsOf(replay, row).map(({ name, type, columns: slots }) => {
    const values = slots.map((slot) => columns[slot][row]);
    if (values.length > 1)
      return `${name} ${Number.isFinite(values[0]) ? values.map(Math.round).join(", ") : "missing"}`;
    return `${name} ${Array.isArray(type) ? type[values[0]] : type === "fact" ? Boolean(values[0]) : formatNumber(values[0])}`;
  });
  return [replay.header.facts.messages[columns.kind[row]]?.name ?? "a message", parts.join("; ")]
    .join(" ")
    .trim();
}
