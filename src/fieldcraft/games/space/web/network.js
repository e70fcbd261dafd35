// What one peer believes, beside the truth, and the links that the overlay gives it.

/** @import { Film } from "../../../replay/web/film.js" */
/** @import { Choices, Panel } from "../../../replay/web/scene.js" */
/** @import { Setting } from "./viewer.js" */
import { button, element, fill, section } from "../../../replay/web/dom.js";
import { faded, INK, MUTED, NIGHT, teamColour } from "../../../replay/web/palette.js";
import { caption, disc, line, polygon } from "../../../replay/web/strokes.js";
import { figure } from "../../../replay/web/words.js";
import { along, gap, placeAt } from "./vectors.js";

const [LINK, MISSED] = ["#c9ced6", "#f0e442"];
const SERVER = { x: 0, y: 0, z: 600 }; // it has no place in the game

/** The chosen ship, if its peer was filmed. With none chosen, the first that was. */
export function peerOf(/** @type {Film} */ film, /** @type {number | null} */ selected) {
  /** @type {number[]} */
  const peers = film.header.facts.network.peers;
  return selected === null ? peers[0] : peers.includes(selected) ? selected : null;
}

/** What it has heard of living ships, which of those in its vision it has not, and its links. */
export function outlookOf(/** @type {Film} */ film, /** @type {number} */ peer, /** @type {number} */ frame) {
  const [news, links, { vision }] = [film.sheet("beliefs"), film.sheet("links"), film.header.facts];
  const rowsOf = (/** @type {typeof news} */ sheet) => {
    const [start, end] = sheet.span(frame);
    return Array.from({ length: end - start }, (_, index) => start + index).filter(
      (row) => sheet.columns.peer[row] === peer,
    );
  };
  const here = film.placeOf(peer, frame);
  const beliefs = rowsOf(news)
    .filter((row) => news.columns.alive[row] && news.columns.bot[row] !== peer)
    .map((row) => {
      const [ship, error] = [news.columns.bot[row], placeAt(news.columns, row, "error_")];
      return {
        ship,
        place: along(film.placeOf(ship, frame), error),
        error: Math.hypot(error.x, error.y, error.z),
        age: news.columns.age[row],
      };
    });
  const known = new Set(beliefs.map(({ ship }) => ship));
  const near = film.teams
    .flat()
    .filter(
      (ship) =>
        ship !== peer && film.value("alive", ship, frame) && gap(film.placeOf(ship, frame), here) <= vision,
    );
  const hosts = [...new Set(rowsOf(links).map((row) => links.columns.host[row]))].filter(
    (host) => host !== peer,
  );
  return { beliefs, near, missed: near.filter((ship) => !known.has(ship)), hosts };
}

export function drawNetwork(/** @type {Setting} */ setting, /** @type {Record<string, boolean>} */ layers) {
  const { context, film, camera, position, width, height } = setting;
  const peer = peerOf(film, setting.selected);
  if (peer === null) return;
  const [{ beliefs, missed, hosts }, here] = [
    outlookOf(film, peer, Math.floor(position)),
    film.placeOf(peer, position),
  ];
  for (const host of layers.links ? hosts : []) {
    const place = host < film.count ? film.placeOf(host, position) : SERVER;
    line(context, camera.trace([here, place]), { stroke: faded(LINK, 0.4) });
    const point = place === SERVER && camera.toScreen(place);
    if (point) caption(context, { x: point.x, y: point.y - 8 }, "server", LINK);
  }
  if (layers.beliefs) {
    line(context, camera.ring(here, film.header.facts.vision, 72), { stroke: faded(INK, 0.3), dash: [6, 6] });
    for (const { ship, place } of beliefs) {
      const [point, colour] = [camera.see(place, 0), teamColour(film.teamOf(ship))];
      line(context, camera.trace([place, film.placeOf(ship, position)]), {
        stroke: faded(colour, 0.8),
        dash: [2, 3],
      });
      if (point) ghost(context, point);
    }
    for (const point of missed.map((ship) => camera.see(film.placeOf(ship, position), 0)))
      if (point) query(context, { x: point.x + 13, y: point.y - 11 });
  }

  const [x, y] = [width - 270, height - 18];
  const notes = [
    `Where ${film.nameOf(peer)} believes a ship is`,
    "In its vision, but unknown to it",
    "Its links in the overlay",
  ];
  notes.forEach((note, index) =>
    caption(context, { x: x + 16, y: y - 22 * (2 - index) }, note, MUTED, "left"),
  );
  ghost(context, { x, y: y - 44 });
  query(context, { x, y: y - 22 });
  line(
    context,
    [
      { x: x - 7, y },
      { x: x + 7, y },
    ],
    { stroke: LINK },
  );
}

/** @returns {Panel} */
export function networkPanel(
  /** @type {Film} */ film,
  /** @type {Choices} */ choices,
  /** @type {(bot: number) => void} */ select,
) {
  /** @type {{ overlay: string, peers: number[] }} */
  const { overlay, peers } = film.header.facts.network;
  const [figures, whose] = [element("dl", "senses"), element("span", "aside")];
  const others = element(
    "div",
    "",
    element("p", "muted", "This ship's beliefs were not recorded. These were:"),
    element(
      "div",
      "members",
      ...peers.map((peer) => button(String(peer), film.nameOf(peer), () => select(peer))),
    ),
  );
  const made = section(`Network: ${overlay}`, "network", figures, others);
  made.firstElementChild?.append(whose);

  const update = (/** @type {number} */ frame) => {
    const peer = peerOf(film, choices.selected);
    [others.hidden, figures.hidden] = [peer !== null, peer === null];
    whose.textContent = peer === null ? "" : `as ${film.nameOf(peer)} has it`;
    if (peer === null) return;
    const { beliefs, near, missed, hosts } = outlookOf(film, peer, frame);
    const seen = beliefs.filter(({ ship }) => near.includes(ship));
    /** @param {"error" | "age"} name @param {number} times @param {string} unit */
    const median = (name, times, unit) => {
      const values = seen.map((belief) => belief[name]).sort((one, other) => one - other);
      return values.length > 0 ? `${figure(Math.round(values[values.length >> 1] * times))} ${unit}` : "–";
    };
    const rows = {
      "Known in vision": `${near.length - missed.length} of ${near.length}`,
      Links: String(hosts.length),
      "Median error": median("error", 1, "m"),
      "Median age": median("age", 1000, "ms"),
    };
    fill(
      figures,
      ...Object.entries(rows).map(([name, text]) =>
        element("div", "", element("dt", "", name), element("dd", "", text)),
      ),
    );
  };
  return { element: made, update };
}

/** @param {CanvasRenderingContext2D} context @param {{ x: number, y: number }} point */
function ghost(context, { x, y }) {
  polygon(
    context,
    [
      [-6, -6],
      [6, -6],
      [6, 6],
      [-6, 6],
    ].map(([dx, dy]) => ({ x: x + dx, y: y + dy })),
    { stroke: INK, width: 1.5 },
  );
}

/** @param {CanvasRenderingContext2D} context @param {{ x: number, y: number }} point */
function query(context, point) {
  disc(context, point, 7, { fill: NIGHT, stroke: MISSED, width: 1.5 });
  caption(context, point, "?", MISSED);
}
