// What the viewers of flat games share: the camera, and drawing a level's floor and walls.

/** @import { CameraPose } from "../../web/camera.js" */
/** @import { Context } from "../../web/canvas.js" */
/** @import { Replay, Sheet } from "./replay.js" */
/** @import { Camera, DrawRequest, ViewState } from "./scene.js" */
import { Camera2D } from "../../web/camera.js";
import { prepareCanvas } from "../../web/canvas.js";
import { mix, withAlpha } from "../../web/colours.js";

const MARGINS = { side: 20, top: 52, bottom: 20 }; // pixels; the layer buttons are at the top
const ZOOM_LIMITS = { min: 0.25, max: 400 };
const TURN_RATE = 0.006; // radians for each pixel dragged
export const FLOOR_COLOUR = "#171f2b";
const COSTLY_GROUND = "#7d8f5a";
const SEE_THROUGH = "#14344d";
const RIPPLE = "#3b6f96";
const RIPPLE_SIZE = 12; // pixels from one ripple to the next
const WALL = "#39465b";
const WALL_EDGE = "#5f7190";
const FACE_DARK = "#1d2532";
const FACE_LIGHT = "#2f3a4d";
const SHADES = 6;

/** A 2D camera that keeps its pose in the view state, and can follow a bot. @implements {Camera} */
export class TopDownCamera extends Camera2D {
  #wasFollowing = false;

  /**
   * @param {ViewState} viewState @param {number[]} bounds @param {boolean} isYUp
   * @param {number} followSpan World units in view, from top to bottom, on starting to follow a bot.
   */
  constructor(viewState, bounds, isYUp, followSpan) {
    super(MARGINS, ZOOM_LIMITS);
    this.viewState = viewState;
    this.followSpan = followSpan;
    this.frame(bounds, isYUp);
    if (viewState.camera.bounds === String(bounds)) {
      this.pose = /** @type {CameraPose} */ (viewState.camera);
      this.#wasFollowing = viewState.following;
    } else this.reset();
  }

  /** Text that changes whenever a picture of the level would. */
  get cacheKey() {
    return JSON.stringify([this.pose, this.scale, this.isTilted, this.centre]);
  }

  reset() {
    this.frame(this.bounds, this.flip < 0);
    this.viewState.camera = Object.assign(this.pose, { bounds: String(this.bounds) });
  }

  /** Fit the picture, and keep up with any bot that is followed. Call it before drawing. */
  update(/** @type {DrawRequest} */ { width, height, playhead }, /** @type {Replay} */ replay) {
    const { pose, viewState } = this;
    this.isTilted = viewState.view === "tilted";
    this.fit(width, height);
    if (viewState.following && !this.#wasFollowing)
      pose.zoom = Math.max(pose.zoom, height / this.followSpan / this.fitScale);
    if (viewState.following && viewState.selected !== null)
      ({ x: pose.x, y: pose.y } = replay.positionOf(viewState.selected, playhead));
    this.#wasFollowing = viewState.following;
  }

  drag(/** @type {number} */ dx, /** @type {number} */ dy, /** @type {boolean} */ isAlternate) {
    if (isAlternate && this.isTilted) {
      this.pose.yaw -= dx * TURN_RATE;
    } else {
      this.viewState.following = false;
      this.panTo(this.toWorld({ x: 0, y: 0 }), { x: dx, y: dy });
    }
  }

  dragWithTwo(/** @type {number} */ dx, /** @type {number} */ dy, /** @type {number} */ twist) {
    if (!this.viewState.following) this.drag(dx, dy, false);
    if (this.isTilted) this.pose.yaw += twist;
  }
}

/** The bounds of the level's floor and see-through ground, widened by a border of wall. */
export function levelBounds(/** @type {Replay} */ replay) {
  /** @type {number[]} */
  let [left, top, right, bottom] = replay.header.facts.level.bounds;
  const { columns, length } = replay.sheet("sight_area");
  for (let row = 0; row < length; row++) {
    [left, right] = [Math.min(left, columns.x[row]), Math.max(right, columns.x[row])];
    [top, bottom] = [Math.min(top, columns.y[row]), Math.max(bottom, columns.y[row])];
  }
  const border = Math.max(right - left, bottom - top) / 80;
  return [left - border, top - border, right + border, bottom + border];
}

/** @param {Context} context @param {Replay} replay @param {TopDownCamera} camera */
export function drawFloor(context, replay, camera) {
  context.fillStyle = FLOOR_COLOUR;
  context.fill(outline(replay.sheet("floor"), camera, 0));
  const rough = outline(replay.sheet("rough"), camera, 0);
  Object.assign(context, {
    fillStyle: withAlpha(COSTLY_GROUND, 0.16),
    strokeStyle: COSTLY_GROUND,
    lineWidth: 1,
  });
  context.fill(rough);
  context.setLineDash([2, 4]);
  context.stroke(rough);
  context.setLineDash([]);
}

/**
 * Draw the ground that blocks walking but not sight, behind what has been drawn of the floor.
 * @param {Context} context @param {Replay} replay @param {TopDownCamera} camera
 */
export function drawSeeThrough(context, replay, camera) {
  const area = replay.sheets.get("sight_area");
  if (!area) return;
  context.fillStyle = seeThroughPattern(context);
  context.globalCompositeOperation = "destination-over";
  context.fill(outline(area, camera, 0));
  context.globalCompositeOperation = "source-over";
  Object.assign(context, { strokeStyle: RIPPLE, lineWidth: 1 });
  context.stroke(outline(replay.sheet("floor"), camera, 0));
}

/** The fill of see-through ground. Its ripples have one size on the screen, whatever the context's transform. */
export function seeThroughPattern(/** @type {Context} */ context) {
  const tile = document.createElement("canvas");
  const { context: pen } = prepareCanvas(tile, RIPPLE_SIZE, RIPPLE_SIZE);
  pen.fillStyle = SEE_THROUGH;
  pen.fillRect(0, 0, 2 * RIPPLE_SIZE, 2 * RIPPLE_SIZE);
  pen.fillStyle = RIPPLE;
  for (const at of [0, RIPPLE_SIZE / 2]) pen.fillRect(at, at, RIPPLE_SIZE / 3, 1);
  const pattern = /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
  pattern.setTransform(context.getTransform().inverse());
  return pattern;
}

/** @param {Context} context @param {Replay} replay @param {TopDownCamera} camera @param {number} height */
export function drawWalls(context, replay, camera, height) {
  const [left, top, right, bottom] = camera.bounds;
  const border = {
    columns: {
      ring: [0, 0, 0, 0, 0],
      x: [left, left, right, right, left],
      y: [top, bottom, bottom, top, top],
    },
    length: 5,
  };
  const rings = [replay.sheets.get("sight_area") ?? replay.sheet("floor"), border];
  if (camera.isTilted) drawWallSides(context, rings, camera, height);
  const tops = new Path2D();
  for (const ring of rings) tops.addPath(outline(ring, camera, height));
  Object.assign(context, { fillStyle: WALL, strokeStyle: WALL_EDGE, lineWidth: 1 });
  context.fill(tops, "evenodd");
  context.stroke(tops);
}

/** @typedef {Pick<Sheet, "columns" | "length">} Rings */

function outline(
  /** @type {Rings} */ { columns: { ring, x, y }, length },
  /** @type {TopDownCamera} */ camera,
  /** @type {number} */ height,
) {
  const path = new Path2D();
  for (let row = 0; row < length; row++) {
    const point = camera.project(x[row], y[row], height);
    if (ring[row] === ring[row - 1]) path.lineTo(point.x, point.y);
    else path.moveTo(point.x, point.y);
  }
  return path;
}

/**
 * Draw the sides of the walls that face the camera. The tops, drawn later, hide what is behind.
 * @param {Context} context @param {Rings[]} rings @param {TopDownCamera} camera @param {number} height
 */
function drawWallSides(context, rings, camera, height) {
  const faces = Array.from({ length: SHADES }, () => new Path2D());
  const rise = height * camera.heightScale;
  for (const {
    columns: { ring, x, y },
    length,
  } of rings) {
    for (let row = 1; row < length; row++) {
      const [from, to] = [camera.project(x[row - 1], y[row - 1]), camera.project(x[row], y[row])];
      if (ring[row] !== ring[row - 1] || (to.x - from.x) * camera.flip <= 0) continue;
      const slope = Math.atan((to.y - from.y) / (to.x - from.x)) / Math.PI + 0.5;
      const face = faces[Math.min(Math.floor(slope * SHADES), SHADES - 1)];
      face.moveTo(from.x, from.y);
      face.lineTo(to.x, to.y);
      face.lineTo(to.x, to.y - rise);
      face.lineTo(from.x, from.y - rise);
    }
  }
  faces.forEach((face, shade) => {
    context.fillStyle = mix(FACE_LIGHT, FACE_DARK, shade / (SHADES - 1));
    context.fill(face);
  });
}

/** An off-screen image that is painted again only when its key changes. */
export class CachedImage {
  #canvas = document.createElement("canvas");
  #key = "";

  /** @param {DrawRequest} request @param {string} key @param {(context: Context) => void} paint */
  drawCached({ context, width, height }, key, paint) {
    if (this.#key !== key + devicePixelRatio) paint(prepareCanvas(this.#canvas, width, height).context);
    this.#key = key + devicePixelRatio;
    context.drawImage(this.#canvas, 0, 0, width, height);
  }
}
