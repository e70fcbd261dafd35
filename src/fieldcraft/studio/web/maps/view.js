/** The map editor. After each edit the outline and skeleton arrive first, then the shading, then the pieces. */

import { ask, oneAtATime, reasonFor } from "../api.js";
import { proposeDiscarding } from "../dialogs.js";
import { find, tell } from "../dom.js";
import { Camera } from "./camera.js";
import { drawPicture, trace } from "./drawing.js";
import { saveMap } from "./filing.js";
import { mountGestures } from "./gestures.js";
import { Readout } from "./readout.js";
import { paintShading } from "./shading.js";
import { chosen, mountTools, showCounts, showLegend, strokeAt } from "./tools.js";

/** @import { Edit, Piece, Stroke, Survey } from "../types.js" */

export class MapView {
  #session;
  #canvas = find("canvas", "chart");
  #camera = new Camera(this.#canvas);
  #readout;
  /** @type {import("./drawing.js").Picture} */
  #picture = { map: null, shading: null, pieces: [], view: [], strokes: [] };
  /** @type {{name: string, edits: Edit[]}} What the picture shows. */
  #surveyed = { name: "", edits: [] };
  /** @type {Stroke | null} */
  #inHand = null;
  #refusal = ""; // of the last edit

  show = oneAtATime((isStale) => this.#analyse(isStale));
  save = oneAtATime(() => saveMap(this.#session, this.#name));
  undo = () => this.#change(() => this.#session.maps.undo(this.#name));
  redo = () => this.#change(() => this.#session.maps.redo(this.#name));

  /** @param {import("../session.js").Session} session */
  constructor(session) {
    this.#session = session;
    this.#readout = new Readout(session, this.#camera, (rings) => {
      this.#picture.view = rings;
      this.#draw();
    });
    mountGestures(this.#canvas, this.#camera, {
      pieces: () => this.#picture.pieces,
      brush: (point) => this.#picture.map && strokeAt(this.#picture.map.survey, point),
      hover: (point) => this.#readout.hover(point),
      preview: (stroke) => {
        this.#inHand = stroke;
        this.#draw();
      },
      commit: (edit) => this.#setEdits([...this.#draft.edits, edit]),
    });
    mountTools(this.show, () => this.#draw());
    find("button", "undo").onclick = this.undo;
    find("button", "redo").onclick = this.redo;
    find("button", "revert-map").onclick = () => proposeDiscarding(this.#name, () => this.#setEdits([]));
    find("button", "save-map").onclick = this.save;
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
  }

  get #name() {
    return this.#session.choices.map ?? "";
  }

  get #draft() {
    return this.#session.maps.get(this.#name);
  }

  get #unsurveyed() {
    return this.#draft.edits.filter((edit) => !this.#surveyed.edits.includes(edit));
  }

  /** @param {Edit[]} edits */
  #setEdits(edits) {
    this.#inHand = null;
    this.#change(() => this.#session.maps.update(this.#name, { edits, undone: [] }));
  }

  /**
   * @param {() => void} change
   * @param {string} refusal
   */
  #change(change, refusal = "") {
    change();
    this.#refusal = refusal;
    this.#session.announce("labels");
    this.#draw();
    this.show();
  }

  /** @param {() => boolean} isStale */
  async #analyse(isStale) {
    const [view, fault] = [find("section", "map-view"), find("p", "map-fault")];
    const [venue, measure] = [this.#session.venue(), chosen("measure")];
    const { map } = venue;
    if (!map) return;
    view.ariaBusy = "true";
    try {
      await this.#session.maps.open(map.name);
      /** @type {Survey} */
      const survey = await ask("map/survey", map);
      this.#showSurvey(survey, map);
      if (isStale()) return;
      this.#picture.shading = measure ? paintShading(await ask("map/shading", { map, measure })) : null;
      showLegend(measure, this.#picture.shading);
      this.#draw();
      if (isStale()) return;
      const { pieces, botSize, faults } = await ask("map/pieces", venue);
      if (isStale()) return;
      this.#picture.pieces = pieces.length ? pieces : lastPlaced(this.#picture.pieces, map.edits);
      this.#readout.botSize = botSize;
      const cautions = map.edits.length ? [] : survey.cautions;
      tell(fault, [this.#refusal, ...faults, ...cautions].filter(Boolean).join("\n"));
    } catch (error) {
      tell(fault, reasonFor(error));
      if (!isStale()) this.#recover(/** @type {import("../api.js").Refusal} */ (error));
    } finally {
      view.ariaBusy = String(isStale());
      this.#draw();
    }
  }

  /**
   * @param {Survey} survey
   * @param {{name: string, edits: Edit[]}} map
   */
  #showSurvey(survey, map) {
    if (this.#surveyed.name !== map.name) {
      this.#camera.frame(survey);
      Object.assign(this.#picture, { shading: null, pieces: [] });
      this.#refusal = "";
    }
    this.#picture.map = trace(survey);
    this.#surveyed = map;
    showCounts(survey.counts);
    this.#draw();
  }

  /**
   * An edit that the server refuses is taken back, and can be redone.
   * @param {import("../api.js").Refusal} refusal
   */
  #recover({ message, status }) {
    if (this.#surveyed.name !== this.#name) {
      this.#picture.map = null;
      this.#surveyed = { name: "", edits: [] };
      showCounts({});
    } else if (status === 400 && this.#unsurveyed.length) {
      this.#change(() => this.#session.maps.undo(this.#name), message);
    }
  }

  #draw() {
    const { edits, undone } = this.#draft;
    find("button", "undo").disabled = find("button", "revert-map").disabled = !edits.length;
    find("button", "redo").disabled = !undone.length;
    const waiting = this.#unsurveyed.filter((edit) => edit.kind !== "place");
    this.#picture.strokes = this.#inHand ? [...waiting, this.#inHand] : waiting;
    drawPicture(this.#canvas, this.#camera, this.#picture, (layer) => chosen(layer) !== "");
  }
}

/**
 * On an unplayable map the pieces stay where they were, so that they can be moved to mend it.
 * @param {Piece[]} pieces
 * @param {Edit[]} edits
 */
function lastPlaced(pieces, edits) {
  const placing = edits.filter((edit) => edit.kind === "place").at(-1);
  return pieces.map((piece, index) => {
    const [x, y] = placing?.pieces[index]?.[1] ?? [piece.x, piece.y];
    return { ...piece, x, y };
  });
}
