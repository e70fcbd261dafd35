// The bar to scrub on, with the events marked.

/** @import { Session } from "./session.js" */
import { element, fill, freshContext } from "./dom.js";
import { faded, NIGHT, teamColour } from "./palette.js";
import { clock, sentence } from "./words.js";

const TRACK = 27; // pixels from the top
const NEAR = 6; // pixels from a mark within which the pointer is on it
const MOST_TOLD = 4; // events in a tip

export function timeline(/** @type {Session} */ session) {
  const { film, scene, moments } = session;
  const last = Math.max(film.lastFrame, 1);
  const canvas = element("canvas", "");
  const slider = element("input", {
    type: "range",
    min: "0",
    max: String(film.lastFrame),
    ariaLabel: "Time",
  });
  const tip = element("div", { className: "tip", hidden: true });
  const bar = element(
    "div",
    "timeline",
    canvas,
    element("div", "track"),
    element("div", "thumb"),
    slider,
    tip,
  );

  slider.oninput = () => session.step(slider.valueAsNumber - session.frame);
  bar.onpointerleave = () => (tip.hidden = true);
  bar.onpointermove = ({ clientX }) => {
    const { left, width } = bar.getBoundingClientRect();
    const frame = Math.max(0, Math.min(((clientX - left) / width) * last, last));
    const near = moments.filter((event) => (Math.abs(event.frame - frame) * width) / last <= NEAR);
    const told = near.slice(0, MOST_TOLD).map((event) => sentence(film, scene.tell(event)));
    const more = near.length > MOST_TOLD && element("span", "muted", `and ${near.length - MOST_TOLD} more`);
    fill(tip, element("time", "", clock(film.secondsAt(frame))), ...told, more).hidden = false;
    tip.style.setProperty("--at", String(frame / last));
  };

  let drawnWidth = 0;
  const update = () => {
    slider.valueAsNumber = session.frame;
    slider.ariaValueText = clock(film.secondsAt(session.frame));
    bar.style.setProperty("--played", String(session.position / last));
    if (canvas.clientWidth === drawnWidth) return;
    const { context, width } = freshContext(canvas);
    const margin = (width - bar.clientWidth) / 2;
    const crowding = Math.max(0.08, Math.min(1, width / 4 / moments.length));
    for (const event of moments) {
      context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      context.translate(margin + (event.frame / last) * (width - 2 * margin), TRACK);
      mark(context, scene.marks[event.kind], teamColour(film.teamOf(event.bot)), crowding);
    }
    drawnWidth = width;
  };
  return { element: bar, update };
}

/** @param {CanvasRenderingContext2D} context @param {string} shape @param {string} colour @param {number} opacity */
function mark(context, shape, colour, opacity) {
  context.fillStyle = faded(colour, opacity);
  if (shape === "tick") return context.fillRect(-1, -15, 2, 10);
  const outlines = {
    dot: "M-2.5 9a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0 -5 0",
    flag: "M-1 -4V-25L10 -20L1 -15.5V-4Z",
    star: "M0 -26L2.4 -20L8.5 -19.5L3.8 -15.5L5.3 -9.5L0 -13L-5.3 -9.5L-3.8 -15.5L-8.5 -19.5L-2.4 -20Z",
  };
  const path = new Path2D(outlines[/** @type {keyof outlines} */ (shape)]);
  context.strokeStyle = faded(NIGHT, opacity);
  context.stroke(path);
  context.fill(path);
}
