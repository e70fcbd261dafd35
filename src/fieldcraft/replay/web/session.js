// All that the user can do to a replay. Buttons, keys and the page's own scripts come through here.

/** @import { Film } from "./film.js" */
/** @import { Choices, Scene } from "./scene.js" */
import { countUpTo } from "./film.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];

export class Session {
  position = 0; // in frames
  speed = 1;
  playing = false;
  /** @type {"match" | "bot"} */
  tab = "match";
  /** @type {boolean | null} Unless the user has said, the panel is open where there is room. */
  panel = null;
  help = false;

  /** @param {Film} film @param {Scene} scene @param {Choices} choices @param {() => void} changed */
  constructor(film, scene, choices, changed) {
    this.film = film;
    this.scene = scene;
    this.choices = choices;
    this.changed = changed;
    /** The events that are marked on the timeline. */
    this.moments = film.events(0, film.lastFrame, Object.keys(scene.marks));
    this.momentFrames = this.moments.map(({ frame }) => frame);
  }

  get frame() {
    return Math.floor(this.position);
  }

  get isOver() {
    return this.position === this.film.lastFrame;
  }

  /** Change some settings. @param {Partial<Pick<Session, "speed" | "tab" | "panel" | "help">>} settings */
  set(settings) {
    Object.assign(this, settings);
    this.changed();
  }

  goTo(/** @type {number} */ position) {
    const whole = Math.round(position);
    this.position = Math.max(
      0,
      Math.min(Math.abs(position - whole) < 1e-6 ? whole : position, this.film.lastFrame),
    );
    this.playing &&= !this.isOver;
    this.changed();
  }

  elapse(/** @type {number} */ seconds) {
    if (this.playing) this.goTo(this.position + (seconds * this.speed) / this.film.header.interval);
  }

  play() {
    this.playing = true;
    this.goTo(this.isOver ? 0 : this.position);
  }

  /** It comes to rest on a tick, so that what is drawn is what the engine had. */
  pause() {
    this.playing = false;
    this.goTo(this.frame);
  }

  togglePlay() {
    if (this.playing) this.pause();
    else this.play();
  }

  step(/** @type {number} */ frames) {
    this.playing = false;
    this.goTo(this.frame + frames);
  }

  skip(/** @type {number} */ seconds) {
    this.goTo(this.frame + Math.round(seconds / this.film.header.interval));
  }

  /** To the next event, or with -1 the one before. */
  leap(/** @type {1 | -1} */ way) {
    const frames = this.momentFrames;
    const index = way > 0 ? countUpTo(frames, this.frame) : countUpTo(frames, this.frame - 1) - 1;
    this.step((frames[index] ?? (way > 0 ? this.film.lastFrame : 0)) - this.frame);
  }

  shiftSpeed(/** @type {1 | -1} */ way) {
    this.set({ speed: SPEEDS[SPEEDS.indexOf(this.speed) + way] ?? this.speed });
  }

  select(/** @type {number | null} */ bot) {
    this.choices.selected = bot;
    this.choices.following &&= bot !== null;
    this.set({ tab: bot === null ? "match" : "bot", panel: bot === null ? this.panel : true });
  }

  selectNext(/** @type {1 | -1} */ way) {
    this.select(((this.choices.selected ?? (way > 0 ? -1 : 0)) + way + this.film.count) % this.film.count);
  }

  follow(following = !this.choices.following) {
    if (following && this.choices.selected === null) this.select(0);
    this.choices.following = following;
    this.changed();
  }

  show(/** @type {string} */ view) {
    this.choices.view = view;
    if (view === "chase") this.follow(true);
    this.changed();
  }

  showNext() {
    const ids = this.scene.views.map(({ id }) => id);
    this.show(ids[(ids.indexOf(this.choices.view) + 1) % ids.length]);
  }

  toggleLayer(/** @type {number} */ index) {
    const [layer, { layers }] = [this.scene.layers[index], this.choices];
    if (!layer) return;
    const on = !layers[layer.id];
    for (const { id, group } of this.scene.layers) if (group && group === layer.group) layers[id] = false;
    layers[layer.id] = on;
    this.changed();
  }

  zoom(/** @type {number} */ factor) {
    this.scene.lens.zoom(factor);
    this.changed();
  }

  resetCamera() {
    this.scene.lens.reset();
    this.follow(false);
  }
}
