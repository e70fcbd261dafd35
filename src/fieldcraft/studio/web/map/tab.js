// The Map tab. After each edit it fetches the outline and skeleton, then the heat map, then the markers.

/** @import { RequestError } from "../api.js" */
/** @import { StudioState } from "../state.js" */
/** @import { Edit, MapAnalysis, Marker, Stroke } from "./types.js" */
/** @import { Picture } from "./drawing.js" */
import { Camera2D } from "../../../web/camera.js";
import { byId, showText } from "../../../web/dom.js";
import { oneAtATime, post, userMessage } from "../api.js";
import { askFileName, confirmDiscard, isDialogOpen, paragraph } from "../dialogs.js";
import { drawPicture, toPaths } from "./drawing.js";
import { paintMeasure, ProbeTable } from "./measures.js";
import { mountGestures, mountTools, showCounts, showLegend, strokeAt, toolValue } from "./tools.js";

const MARGINS = { side: 36, top: 36, bottom: 36 }; // pixels
const ZOOM_LIMITS = { min: 0.5, max: 200 };

export class MapTab {
  #state;
  #canvas = byId("canvas", "map-canvas");
  #camera = new Camera2D(MARGINS, ZOOM_LIMITS);
  #probeTable;
  /** @type {Picture} */
  #picture = { map: null, heatMap: null, markers: [], view: [], strokes: [] };
  /** @type {{name: string, edits: Edit[]}} The map and edits that the picture shows. */
  #analysed = { name: "", edits: [] };
  /** @type {Stroke | null} */
  #activeStroke = null;
  #rejection = ""; // why the server refused the last edit

  show = oneAtATime((isStale) => this.#analyse(isStale));
  save = oneAtATime(() => saveMap(this.#state, this.#name));
  undo = () => this.#change(() => this.#state.maps.undo(this.#name));
  redo = () => this.#change(() => this.#state.maps.redo(this.#name));

  constructor(/** @type {StudioState} */ state) {
    this.#state = state;
    this.#probeTable = new ProbeTable(state, this.#camera, (rings) => {
      this.#picture.view = rings;
      this.#draw();
    });
    mountGestures(this.#canvas, this.#camera, {
      markers: () => this.#picture.markers,
      brush: (point) => this.#picture.map && strokeAt(this.#picture.map.analysis, point),
      hover: (point) => this.#probeTable.hover(point),
      preview: (stroke) => {
        this.#activeStroke = stroke;
        this.#draw();
      },
      commit: (edit) => this.#setEdits([...this.#draft.edits, edit]),
    });
    mountTools(this.show, () => this.#draw());
    byId("button", "undo").onclick = this.undo;
    byId("button", "redo").onclick = this.redo;
    byId("button", "revert-map").onclick = () => confirmDiscard(this.#name, () => this.#setEdits([]));
    byId("button", "save-map").onclick = this.save;
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  get #name() {
    return this.#state.choices.map ?? "";
  }

  get #draft() {
    return this.#state.maps.get(this.#name);
  }

  get #pendingEdits() {
    return this.#draft.edits.filter((edit) => !this.#analysed.edits.includes(edit));
  }

  #setEdits(/** @type {Edit[]} */ edits) {
    this.#activeStroke = null;
    this.#change(() => this.#state.maps.update(this.#name, { edits, undone: [] }));
  }

  #change(/** @type {() => void} */ change, /** @type {string} */ rejection = "") {
    change();
    this.#rejection = rejection;
    this.#state.emit("labels");
    this.#draw();
    this.show();
  }

  async #analyse(/** @type {() => boolean} */ isStale) {
    const view = byId("section", "map-view");
    const errorText = byId("p", "map-error");
    const gameOptions = this.#state.gameOptions();
    const measure = toolValue("measure");
    const { map } = gameOptions;
    if (!map) return;
    byId("span", "marker-hint").hidden = this.#state.game.isCustom;
    view.ariaBusy = "true";
    try {
      await this.#state.maps.open(map.name);
      /** @type {MapAnalysis} */
      const analysis = await post("map/analysis", map);
      this.#showAnalysis(analysis, map);
      if (isStale()) return;
      const heatMap = measure ? paintMeasure(await post("map/heatmap", { map, measure }), analysis) : null;
      this.#picture.heatMap = heatMap;
      showLegend(measure, heatMap);
      this.#draw();
      if (isStale()) return;
      const { markers, botSize, warnings } = await post("map/markers", gameOptions);
      if (isStale()) return;
      this.#picture.markers = markers.length ? markers : lastPlaced(this.#picture.markers, map.edits);
      this.#probeTable.botSize = botSize;
      const fileWarnings = map.edits.length ? [] : analysis.warnings;
      showText(errorText, [this.#rejection, ...warnings, ...fileWarnings].filter(Boolean).join("\n"));
    } catch (error) {
      showText(errorText, userMessage(error));
      if (!isStale()) this.#recover(/** @type {RequestError} */ (error));
    } finally {
      view.ariaBusy = String(isStale());
      this.#draw();
    }
  }

  #showAnalysis(/** @type {MapAnalysis} */ analysis, /** @type {{name: string, edits: Edit[]}} */ map) {
    if (this.#analysed.name !== map.name) {
      this.#camera.frame(analysis.bounds, analysis.yUp);
      Object.assign(this.#picture, { heatMap: null, markers: [] });
      this.#rejection = "";
    }
    this.#picture.map = toPaths(analysis);
    this.#analysed = map;
    showCounts(analysis.counts);
    this.#draw();
  }

  /** Undo an edit that the server has refused. The user can still redo it. */
  #recover(/** @type {RequestError} */ { message, status }) {
    if (this.#analysed.name !== this.#name) {
      this.#picture.map = null;
      this.#analysed = { name: "", edits: [] };
      showCounts({});
    } else if (status === 400 && this.#pendingEdits.length) {
      this.#change(() => this.#state.maps.undo(this.#name), message);
    }
  }

  #draw() {
    const { edits, undone } = this.#draft;
    byId("button", "undo").disabled = byId("button", "revert-map").disabled = !edits.length;
    byId("button", "redo").disabled = !undone.length;
    const waiting = this.#pendingEdits.filter((edit) => edit.kind !== "place");
    this.#picture.strokes = this.#activeStroke ? [...waiting, this.#activeStroke] : waiting;
    drawPicture(this.#canvas, this.#camera, this.#picture, (layer) => toolValue(layer) !== "");
  }
}

/** Where the markers last stood. An unplayable map shows them there, so that the user can move them. */
function lastPlaced(/** @type {Marker[]} */ markers, /** @type {Edit[]} */ edits) {
  const placement = edits.filter((edit) => edit.kind === "place").at(-1);
  return markers.map((marker, index) => {
    const [x, y] = placement?.pieces[index]?.[1] ?? [marker.x, marker.y];
    return { ...marker, x, y };
  });
}

/** Save a map in place if Fieldcraft wrote its file and the file is unchanged. Otherwise ask for a name. */
async function saveMap(/** @type {StudioState} */ state, /** @type {string} */ name) {
  if (isDialogOpen()) return;

  async function write(/** @type {string} */ target) {
    await state.maps.save(name, target);
    await state.refresh();
    state.choose({ map: target });
  }

  const question = { basedOn: name, suffix: ".geojson", taken: state.files.maps };
  if (state.maps.get(name).stamp === null) {
    const why = `It is saved as GeoJSON, which every command reads, and ${name} stays as it is.`;
    const basedOn = state.files.maps.includes(name) ? name : `my-${name}`;
    return askFileName({ ...question, basedOn, title: "Save your own map", body: [paragraph(why)] }, write);
  }
  try {
    if (state.maps.isUnsaved(name)) await write(name);
  } catch (error) {
    const why = `${userMessage(error)} Save your edits, made on what it holds now, under another name.`;
    askFileName({ ...question, title: `${name} was not saved`, body: [paragraph(why)] }, write);
  }
}
