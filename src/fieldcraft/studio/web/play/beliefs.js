// Over a network, a person is shown what their peer believes, as a bot would be, in place of the truth.

/** @import { Frame } from "../../../replay/web/live.js" */
/** @import { Replay } from "../../../replay/web/replay.js" */
/** @import { Dashboard } from "./types.js" */

/**
 * Change a frame into the peer's view. Hits and deaths of bots that it cannot see would give them away, so
 * those events are left out, as are those bots' bullets. Without a network, nothing is changed.
 * @param {Frame} frame
 * @param {Replay} replay The match before this frame.
 * @param {Dashboard} now
 * @param {Dashboard} before That of the previous frame, at whose position a death is drawn.
 */
export function applyBeliefs({ sheets }, replay, now, before) {
  if (!now.beliefs) return;
  for (const [bot, state] of Object.entries(now.beliefs))
    for (const [column, value] of Object.entries(state)) sheets.bots[column][Number(bot)] = value;
  for (const bot of now.hidden) sheets.bots.alive[bot] = 0; // or a trail would show where it has truly been
  dropRows(sheets.bullets, (row) => now.hidden_bullets.includes(row));
  const { kind, bot } = sheets.events;
  const death = replay.sheet("events").labels.kind.indexOf("death");
  dropRows(sheets.events, (row) => (kind[row] === death ? before : now).hidden.includes(bot[row]));
}

/** @param {Record<string, number[]>} sheet @param {(row: number) => boolean} isDropped */
function dropRows(sheet, isDropped) {
  for (const [name, values] of Object.entries(sheet))
    sheet[name] = values.filter((_, row) => !isDropped(row));
}
