// The Map tab. After each edit it fetches the outline and skeleton, the heat map, and the game's layout.

/** @import { StudioState } from "../state.js" */
/** @import { XY } from "../types.js" */
/** @import { ShownLayout } from "./layout.js" */
/** @import { Note } from "./tools.js" */
/** @import { Edit, HeatMapSamples, MapAnalysis, MapRequest } from "./types.js" */
import { Camera2D } from "../../../web/camera.js";
import { byId, showText } from "../../../web/dom.js";
import { oneAtATime, post, userMessage } from "../api.js";
import { confirmDiscard } from "../dialogs.js";
import { drawPicture, toPaths } from "./drawing.js";
import { newMap, saveMap, saveMapAs } from "./files.js";
import { mountGestures } from "./gestures.js";
import { fetchLayout, layoutNotes } from "./layout.js";
import { paintMeasure, ProbeTable } from "./measures.js";
import { afterPlacement, dragPiece, listPieces } from "./pieces.js";
import { mountTools, showCounts, showLegend, showNotes, strokeAt, toolValue } from "./tools.js";

/**
 * @typedef {object} ShownMap All that has been fetched about the map on the screen.
 * @property {MapRequest} request
 * @property {string[]} editIds Of the request's edits.
 * @property {ReturnType<typeof toPaths>} paths
 * @property {{measure: string, samples: HeatMapSamples} | null} shading
 * @property {ReturnType<typeof paintMeasure> | null} heatMap
 * @property {ShownLayout | null} game
 */

const MARGINS = { side: 36, top: 36, bottom: 36 }; // pixels
const NARROW = { width: 500, side: 10 }; // pixels; a narrower picture has this margin at its sides
const ZOOM_LIMITS = { min: 0.5, max: 200 };
const NOT_STORED =
  "This browser's storage is full, so your edits will be lost if you close this tab. Save them.";
const NOT_OURS = "The remaining edits were made in another browser tab. Undo them there, or press Revert.";
const CONFLICTS = {
  changed: "has changed on disk. You see your edits on the map as it was. Revert shows the new one.",
  gone: "is gone or cannot be read. You see your edits on the map as it was, and can still save them.",
  lost: "has changed on disk, and no copy of it was kept. You see your edits on what it holds now.",
};

export class MapTab {
  #state;
  #canvas = byId("canvas", "map-canvas");
  #camera = new Camera2D({ ...MARGINS }, ZOOM_LIMITS);
  #probeTable;
  #abandonGesture;
  /** @type {ShownMap | null} */
  #shown = null;
  /** @type {number[][]} The rings of the area that is visible from the pointer. */
  #view = [];
  /** @type {Edit | null} The edit that is being made, or that a press would start. */
  #preview = null;
  /** @type {Set<string>} The ids of edits that were made here, and that the server has not yet tried. */
  #untried = new Set();
  #refusal = ""; // why the user's last action did nothing
  #failure = ""; // why the map could not be fetched

  #fetchAll = oneAtATime((isStale) => this.#fetch(isStale));
  save = oneAtATime(() => saveMap(this.#state, this.#name));
  redo = () => this.#change(() => this.#state.maps.redo(this.#name));
  undo = async () => {
    const { maps } = this.#state;
    const isRefused = !(await maps.undo(this.#name)) && maps.isUnsaved(this.#name);
    this.#change(() => {}, isRefused ? NOT_OURS : "");
  };

  constructor(/** @type {StudioState} */ state) {
    this.#state = state;
    this.#probeTable = new ProbeTable(
      () => this.#shown?.request,
      this.#camera,
      (rings) => {
        this.#view = rings;
        this.#draw();
      },
    );
    this.#abandonGesture = mountGestures(this.#canvas, this.#camera, {
      markers: () => this.#markers,
      brush: (point) => this.#shown && strokeAt(this.#shown.paths.analysis, point),
      dragPiece: (index, point) => this.#dragPiece(index, point),
      hover: (point) => this.#probeTable.hover(point),
      preview: (edit) => {
        this.#preview = edit;
        this.#draw();
      },
      begin: () => this.#begin(),
    });
    mountTools(this.show, () => this.#draw());
    byId("button", "new-map").onclick = () => newMap(state);
    byId("button", "undo").onclick = this.undo;
    byId("button", "redo").onclick = this.redo;
    byId("button", "revert-map").onclick = () => {
      const name = this.#name;
      confirmDiscard(name, () => this.#change(() => state.maps.revert(name)));
    };
    byId("button", "save-map-as").onclick = () => saveMapAs(state, this.#name);
    byId("button", "save-map").onclick = this.save;
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  /** Show the chosen map. Any other goes at once, so that nothing is drawn on it while this one loads. */
  show = () => {
    if (this.#shown?.request.name !== this.#name) this.#forget();
    byId("section", "map-view").ariaBusy = "true";
    this.#describe();
    this.#draw();
    this.#fetchAll();
  };

  get #name() {
    return this.#state.choices.map ?? "";
  }

  /** The pieces, moved by any edits that the game has not yet seen. */
  get #markers() {
    const game = this.#shown?.game;
    if (!game) return [];
    const placements = this.#editsBeyond(game.editIds).filter((edit) => edit.kind === "place");
    return placements.reduce(afterPlacement, game.layout.markers);
  }

  #editsBeyond(/** @type {string[]} */ ids) {
    return this.#state.maps.edits(this.#name).filter(({ id }) => !ids.includes(id));
  }

  #forget() {
    this.#shown = null;
    this.#refusal = this.#failure = "";
    this.#abandonGesture();
    this.#probeTable.hover(null);
  }

  #begin() {
    const request = this.#shown?.request;
    return (/** @type {Edit} */ edit) => {
      if (request) this.#change(() => this.#untried.add(this.#state.maps.add(request, edit)));
    };
  }

  #dragPiece(/** @type {number} */ index, /** @type {XY} */ point) {
    const markers = this.#markers;
    if (markers[index]?.source === "setting") {
      this.#refusal = `A setting fixes the place of ${listPieces([markers[index]])}. Clear it in Settings.`;
      this.#describe();
    }
    const canMove = markers[index] && markers[index].source !== "setting";
    return canMove ? dragPiece(markers, index, point, toolValue("mirror"), this.#camera.bounds) : null;
  }

  #change(/** @type {() => void} */ change, /** @type {string} */ refusal = "") {
    change();
    this.#refusal = refusal;
    this.#state.emit("labels");
    this.show();
  }

  async #fetch(/** @type {() => boolean} */ isStale) {
    const name = this.#name;
    if (!name) return;
    try {
      await this.#state.maps.refresh(name);
      if (name !== this.#name) return;
      const options = this.#state.gameOptions();
      const shown = await this.#fetchAnalysis();
      if (!shown || isStale()) return;
      const measure = toolValue("measure");
      const samples = measure && (await post("map/heatmap", { map: shown.request, measure }));
      shown.shading = samples ? { measure, samples } : null;
      this.#shade(shown);
      if (isStale()) return;
      const game = await fetchLayout(options, shown.editIds, shown.game);
      if (isStale()) return;
      shown.game = game;
      this.#shade(shown);
    } catch (error) {
      const message = userMessage(error);
      if (name !== this.#name) return;
      const { version } = this.#state.maps.request(name);
      if (version !== this.#shown?.request.version) this.#forget();
      this.#failure = message;
    } finally {
      byId("section", "map-view").ariaBusy = String(isStale());
      this.#describe();
      this.#draw();
    }
  }

  /** Fetch and show the chosen map's outline. Returns null if another map has been chosen meanwhile. */
  async #fetchAnalysis() {
    const { maps } = this.#state;
    const request = maps.request(this.#name);
    const editIds = maps.edits(request.name).map(({ id }) => id);
    /** @type {MapAnalysis} */
    const analysis = await post("map/analysis", request);
    if (request.name !== this.#name) return null;

    const old = this.#shown?.paths.analysis;
    const isSameFrame = String([old?.bounds, old?.yUp]) === String([analysis.bounds, analysis.yUp]);
    if (!isSameFrame) this.#camera.frame(analysis.bounds, analysis.yUp);
    const kept = isSameFrame && this.#shown ? this.#shown : { shading: null, heatMap: null, game: null };
    const shown = (this.#shown = { ...kept, request, editIds, paths: toPaths(analysis) });
    this.#failure = "";
    for (const [index, cause] of analysis.refused)
      if (this.#untried.has(editIds[index]))
        this.#change(() => maps.remove(request.name, editIds[index]), cause);
    for (const id of editIds) this.#untried.delete(id);
    this.#describe();
    this.#draw();
    return shown;
  }

  #shade(/** @type {ShownMap} */ shown) {
    const { shading, paths, game } = shown;
    shown.heatMap = shading && paintMeasure(shading.samples, paths.analysis, game?.layout.reach ?? null);
    this.#describe();
    this.#draw();
  }

  /** Fill in all that is not the picture: buttons, figures and messages. */
  #describe() {
    const [{ maps, game }, name, shown] = [this.#state, this.#name, this.#shown];
    const { canUndo, canRedo } = maps.history(name);
    byId("button", "undo").disabled = byId("button", "revert-map").disabled = !canUndo;
    byId("button", "redo").disabled = !canRedo;
    byId("p", "map-loading").hidden = Boolean(shown || this.#failure);
    byId("span", "marker-hint").hidden = game.isCustom;
    this.#probeTable.botSize = shown?.game?.layout.botSize ?? null;
    showCounts(shown?.paths.analysis.counts ?? {}, this.#probeTable.botSize);
    showLegend(shown?.shading?.measure ?? "", shown?.heatMap ?? null);
    const fileWarnings = shown && !maps.isUnsaved(name) ? shown.paths.analysis.warnings : [];
    const errors = [maps.isStored(name) ? "" : NOT_STORED, this.#failure, this.#refusal, ...fileWarnings];
    showText(byId("p", "map-error"), errors.filter(Boolean).join("\n"));
    const gameNotes = shown?.game ? layoutNotes(shown.game, (edit) => this.#begin()(edit)) : [];
    showNotes(shown ? [...this.#notesOnEdits(shown), ...gameNotes] : []);
  }

  /** @returns {Iterable<Note>} */
  *#notesOnEdits(/** @type {ShownMap} */ { request: { name }, editIds, paths }) {
    const { maps } = this.#state;
    const conflict = maps.conflict(name);
    const rebase = () => this.#change(() => maps.rebase(name));
    if (conflict) {
      const text = `${name} ${CONFLICTS[conflict]}`;
      yield conflict === "gone" ? { text } : { text, offer: ["Keep my edits on the new one", rebase] };
    }
    for (const [index, cause] of paths.analysis.refused)
      if (maps.edits(name).some(({ id }) => id === editIds[index]))
        yield { text: `An edit is left out, as it can no longer be made. ${cause}` };
  }

  #draw() {
    const shown = this.#shown;
    const preview = this.#preview;
    const waiting = [...(shown ? this.#editsBeyond(shown.editIds) : []), ...(preview ? [preview] : [])];
    const picture = {
      map: shown?.paths ?? null,
      heatMap: shown?.heatMap ?? null,
      markers: preview?.kind === "place" ? afterPlacement(this.#markers, preview) : this.#markers,
      placesLeft: shown?.game?.placesLeft ?? new Map(),
      mirror: toolValue("mirror"),
      view: this.#view,
      strokes: waiting.filter((edit) => edit.kind !== "place"),
    };
    this.#camera.margins.side = this.#canvas.clientWidth < NARROW.width ? NARROW.side : MARGINS.side;
    drawPicture(this.#canvas, this.#camera, picture, (layer) => toolValue(layer) !== "");
  }
}
