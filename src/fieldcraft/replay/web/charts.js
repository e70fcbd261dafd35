// The teams' figures over time, drawn as far as the match has got.

/** @import { Film } from "./film.js" */
import { element, freshContext, section } from "./dom.js";
import { MUTED, RULE, teamColour } from "./palette.js";
import { figure } from "./words.js";

const GUTTER = 40; // pixels, for the scale
const MARGIN = 7;

/** @returns {import("./scene.js").Panel} */
export function chart(
  /** @type {Film} */ film,
  /** @type {{ column: string, label: string }} */ { column, label },
) {
  const canvas = element("canvas", { role: "img", ariaLabel: `${label} over time` });

  const update = (/** @type {number} */ frame) => {
    const { context, width, height } = freshContext(canvas);
    const [least, most] = scaleFor(film.sheet("teams").columns[column], (frame + 1) * film.teams.length);
    const across = width - GUTTER - MARGIN;
    const x = (/** @type {number} */ at) => GUTTER + (across * at) / Math.max(film.lastFrame, 1);
    const y = (/** @type {number} */ value) =>
      MARGIN + ((height - 2 * MARGIN) * (most - value)) / (most - least);
    Object.assign(context, {
      font: "11px system-ui, sans-serif",
      textAlign: "right",
      textBaseline: "middle",
    });
    for (const value of [least, most]) {
      context.fillStyle = RULE;
      context.fillRect(GUTTER, Math.round(y(value)), across, 1);
      context.fillStyle = MUTED;
      context.fillText(figure(value), GUTTER - 8, y(value));
    }
    const stride = Math.max(1, Math.floor(film.lastFrame / across));
    film.teams.forEach((_, team) => {
      // Equal teams are drawn a hair apart, or one would hide the other.
      const nudge = film.teams.length === 2 ? 2 * team - 1 : 0;
      const point = (/** @type {number} */ at) =>
        /** @type {const} */ ([x(at), y(film.figure(column, team, at)) + nudge]);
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

/** Round numbers that hold 0 and the first `count` of `values`. */
function scaleFor(/** @type {ArrayLike<number>} */ values, /** @type {number} */ count) {
  let [least, most] = [0, 1];
  for (let row = 0; row < count; row++) {
    least = Math.min(least, values[row]);
    most = Math.max(most, values[row]);
  }
  const unit = 10 ** Math.floor(Math.log10(most - least));
  return [Math.floor(least / unit) * unit, Math.ceil(most / unit - 1e-6) * unit];
}
