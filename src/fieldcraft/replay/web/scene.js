// The interface between the player and a game's viewer. A viewer is a module that exports `createScene`.

/** @import { Point } from "../../web/canvas.js" */
/** @import { GameEvent, Point3, Replay } from "./replay.js" */
import { PLACES_LAYER } from "./places.js";
import { QUERY_LAYER } from "./queries.js";

/**
 * What the user has chosen to look at. It is plain data, so that it can pass from one player to the next.
 * @typedef {object} ViewState
 * @property {string} view
 * @property {Record<string, boolean>} layers
 * @property {number | null} selected
 * @property {boolean} following
 * @property {number | null} query The index of the selected bot's query to draw, whenever it is asked.
 * @property {Record<string, any>} camera The camera's pose, in whatever form the scene likes.
 *
 * @typedef {object} DrawRequest What a scene is given to draw one picture.
 * @property {CanvasRenderingContext2D} context Scaled to CSS pixels.
 * @property {number} width
 * @property {number} height
 * @property {number} playhead The time to draw, in frames. It may have a fraction.
 * @property {Set<number>} hidden Bots that are not to be drawn.
 * @property {() => void} drawOverlay Draws what the player adds to a flat map. Call it before drawing the bots.
 *
 * @typedef {{ id: string, label: string, hint: string, on?: boolean, group?: string }} Layer
 *   Something drawn that the user can switch on and off. Only one layer of a group is on at a time.
 * @typedef {{ label: string, text: string, share?: number }} Stat One of a bot's values, such as health.
 * @typedef {{ bot: number } | string} Phrase Part of a sentence: a bot's name, or plain text.
 * @typedef {{ element: HTMLElement, update(frame: number): void }} Panel A section of the sidebar.
 *
 * @typedef {object} Body What a bot covers in the picture, in pixels: a disc, which may be drawn out upwards.
 * @property {Point} foot The centre of the disc.
 * @property {number} height
 * @property {number} radius
 * @property {number} depth Of two bodies, the one with less is in front.
 * @property {number} [foreshortening] The disc's height, as a share of its width.
 * @property {number} [reach] How far from the body a click must still pick it, if parts of the bot stick out.
 *
 * @typedef {object} Camera How the user moves a scene's camera, and where things were last drawn.
 * @property {(dx: number, dy: number, isAlternate: boolean) => void} drag
 * @property {(dx: number, dy: number, twist: number) => void} [dragWithTwo]
 *   Two fingers move; `twist` is in radians.
 * @property {(factor: number, at?: Point) => void} zoom
 * @property {() => void} reset
 * @property {(position: Point3) => Point | null} toScreen
 * @property {(point: Point) => Point | null} toWorld
 * @property {(positions: Point3[]) => (Point | null)[]} [projectLine]
 *   For a line that may pass behind the camera.
 *
 * @typedef {object} Scene One replay, as a game's viewer shows it.
 * @property {{ id: string, label: string, hint: string }[]} views The first is the default.
 * @property {string} liveView The view for a person who is playing.
 * @property {Layer[]} layers
 * @property {Camera} camera
 * @property {(request: DrawRequest) => void} draw
 * @property {{ column: string, label: string }} score A column of the sheet "teams", as each chart is.
 * @property {{ column: string, label: string }[]} charts
 * @property {Record<string, "tick" | "dot" | "flag" | "star">} timelineMarks The events to mark, by kind.
 * @property {(event: GameEvent) => Phrase[]} describeEvent
 * @property {boolean} [hasKillFeed] Whether the latest deaths are listed over the scene.
 * @property {(bot: number, frame: number) => Stat[]} stats
 * @property {(bot: number, playhead: number) => Body | null} [bodyOf] Without it, a bot is a point.
 * @property {(select: (bot: number) => void) => { match?: Panel[], bot?: Panel[] }} [panels]
 *
 * @typedef {{ createScene(replay: Replay, viewState: ViewState): Scene }} Viewer
 */

/** Create a scene and its view state, keeping whatever still makes sense of an `earlier` view state. */
export function openScene(
  /** @type {Replay} */ replay,
  /** @type {Viewer} */ viewer,
  /** @type {Partial<ViewState>} */ earlier,
) {
  const wanted = earlier.selected === undefined ? replay.header.focus : earlier.selected;
  const selected = wanted !== null && wanted < replay.botCount ? wanted : null;
  const following = selected !== null && Boolean(earlier.following);
  /** @type {ViewState} */
  const viewState = {
    view: "",
    layers: {},
    selected,
    following,
    query: earlier.query ?? null,
    camera: { ...earlier.camera },
  };
  const scene = viewer.createScene(replay, viewState);
  if (replay.header.facts.queries) scene.layers = [...scene.layers, QUERY_LAYER];
  if (replay.header.facts.places?.flat().length) scene.layers = [...scene.layers, PLACES_LAYER];
  viewState.view = (scene.views.find(({ id }) => id === earlier.view) ?? scene.views[0]).id;
  for (const { id, on } of scene.layers) viewState.layers[id] = earlier.layers?.[id] ?? Boolean(on);
  return { scene, viewState };
}
