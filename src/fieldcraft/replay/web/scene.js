// What the player asks of a game's viewer, and the state that they share.

/** @import { Film, Happening, Place } from "./film.js" */

/**
 * What the user has chosen to look at. It is plain data, so that it can outlive a player.
 * @typedef {object} Choices
 * @property {string} view
 * @property {Record<string, boolean>} layers
 * @property {number | null} selected
 * @property {boolean} following
 * @property {Record<string, any>} camera The scene's own.
 *
 * @typedef {object} Shot
 * @property {CanvasRenderingContext2D} context Scaled to CSS pixels.
 * @property {number} width
 * @property {number} height
 * @property {number} position In frames, with a fraction.
 * @property {Set<number>} hidden Bots that are not to be drawn.
 *
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ id: string, label: string, hint: string, on?: boolean, group?: string }} Layer One of a group at a time.
 * @typedef {{ label: string, text: string, share?: number }} Vital
 * @typedef {{ bot: number } | string} Phrase
 * @typedef {{ element: HTMLElement, update(frame: number): void }} Panel
 *
 * @typedef {object} Lens How the user moves a scene's camera, and where things were last drawn.
 * @property {(dx: number, dy: number, isAlternate: boolean) => void} drag
 * @property {(factor: number, at?: Point) => void} zoom
 * @property {() => void} reset
 * @property {(place: Place) => Point | null} toScreen
 * @property {(point: Point) => Point | null} toWorld
 *
 * @typedef {object} Scene
 * @property {{ id: string, label: string, hint: string }[]} views The first is the default.
 * @property {string} liveView For a person at the controls.
 * @property {Layer[]} layers
 * @property {Lens} lens
 * @property {(shot: Shot) => void} draw
 * @property {{ column: string, label: string }} score Of the sheet "teams", like the charts.
 * @property {{ column: string, label: string }[]} charts
 * @property {Record<string, "tick" | "dot" | "flag" | "star">} marks The events that matter, by kind.
 * @property {(event: Happening) => Phrase[]} tell
 * @property {(bot: number, frame: number) => Vital[]} vitals
 * @property {(select: (bot: number) => void) => { match?: Panel[], bot?: Panel[] }} [panels]
 *
 * @typedef {{ createScene(film: Film, choices: Choices): Scene }} Viewer
 */

/** @returns {Promise<Viewer>} */
export function loadViewer(/** @type {Film} */ film) {
  const name = film.header.viewer;
  return import(name ? `../../games/${encodeURIComponent(name)}/web/viewer.js` : "./plain.js");
}

/** A scene, and the choices that it reads: those of `earlier` that still make sense, and otherwise its own. */
export function setScene(
  /** @type {Film} */ film,
  /** @type {Viewer} */ viewer,
  /** @type {Partial<Choices>} */ earlier,
) {
  const wanted = earlier.selected === undefined ? film.header.focus : earlier.selected;
  const selected = wanted !== null && wanted < film.count ? wanted : null;
  const following = selected !== null && Boolean(earlier.following);
  /** @type {Choices} */
  const choices = { view: "", layers: {}, selected, following, camera: { ...earlier.camera } };
  const scene = viewer.createScene(film, choices);
  choices.view = (scene.views.find(({ id }) => id === earlier.view) ?? scene.views[0]).id;
  for (const { id, on } of scene.layers) choices.layers[id] = earlier.layers?.[id] ?? Boolean(on);
  return { scene, choices };
}
