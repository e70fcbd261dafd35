// The playback state, and every command that changes it. Buttons, keys and scripts all go through this.

/** @import { Replay } from "./replay.js" */
/** @import { Scene, ViewState } from "./scene.js" */
import { countUpTo } from "./replay.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];

export class Playback {
  playhead = 0; // in frames, with a fraction
  speed = 1;
  playing = false;
  /** @type {"match" | "bot"} */
  tab = "match";
  /** @type {boolean | null} Whether the sidebar is open. While null, the player decides. */
  panel = null;
  help = false;

  /** @param {Replay} replay @param {Scene} scene @param {ViewState} viewState @param {() => void} changed */
  constructor(replay, scene, viewState, changed) {
    this.replay = replay;
    this.scene = scene;
    this.viewState = viewState;
    this.changed = changed;
    /** The events that are marked on the timeline. */
    this.markedEvents = replay.events(0, replay.lastFrame, Object.keys(scene.timelineMarks));
    this.markedFrames = this.markedEvents.map(({ frame }) => frame);
  }

  get frame() {
    return Math.floor(this.playhead);
  }

  get isAtEnd() {
    return this.playhead === this.replay.lastFrame;
  }

  /** Change some settings. */
  set(/** @type {Partial<Pick<Playback, "speed" | "tab" | "panel" | "help">>} */ settings) {
    Object.assign(this, settings);
    this.changed();
  }

  goTo(/** @type {number} */ playhead) {
    const whole = Math.round(playhead);
    this.playhead = Math.max(
      0,
      Math.min(Math.abs(playhead - whole) < 1e-6 ? whole : playhead, this.replay.lastFrame),
    );
    this.playing &&= !this.isAtEnd;
    this.changed();
  }

  /** Move the playhead on by some real seconds, unless playback is paused. */
  advance(/** @type {number} */ seconds) {
    if (this.playing) this.goTo(this.playhead + (seconds * this.speed) / this.replay.header.interval);
  }

  play() {
    this.playing = true;
    this.goTo(this.isAtEnd ? 0 : this.playhead);
  }

  /** Pause on a whole tick, so that what is drawn is exactly what the engine had. */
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
    this.goTo(this.frame + Math.round(seconds / this.replay.header.interval));
  }

  /** Go to the next marked event, or with -1 to the previous one. */
  jumpToEvent(/** @type {1 | -1} */ sign) {
    const frames = this.markedFrames;
    const index = sign > 0 ? countUpTo(frames, this.frame) : countUpTo(frames, this.frame - 1) - 1;
    this.step((frames[index] ?? (sign > 0 ? this.replay.lastFrame : 0)) - this.frame);
  }

  shiftSpeed(/** @type {1 | -1} */ sign) {
    this.set({ speed: SPEEDS[SPEEDS.indexOf(this.speed) + sign] ?? this.speed });
  }

  select(/** @type {number | null} */ bot) {
    const teamOf = (/** @type {number | null} */ each) => (each === null ? null : this.replay.teamOf(each));
    if (teamOf(bot) !== teamOf(this.viewState.selected)) this.viewState.query = null;
    this.viewState.selected = bot;
    this.viewState.following &&= bot !== null;
    this.set({ tab: bot === null ? "match" : "bot", panel: bot === null ? this.panel : true });
  }

  selectNext(/** @type {1 | -1} */ sign) {
    this.select(
      ((this.viewState.selected ?? (sign > 0 ? -1 : 0)) + sign + this.replay.botCount) % this.replay.botCount,
    );
  }

  follow(following = !this.viewState.following) {
    if (following && this.viewState.selected === null) this.select(0);
    this.viewState.following = following;
    this.changed();
  }

  setView(/** @type {string} */ view) {
    this.viewState.view = view;
    if (view === "chase") this.follow(true);
    this.changed();
  }

  nextView() {
    const ids = this.scene.views.map(({ id }) => id);
    this.setView(ids[(ids.indexOf(this.viewState.view) + 1) % ids.length]);
  }

  toggleLayer(/** @type {number} */ index) {
    const layer = this.scene.layers[index];
    const { layers } = this.viewState;
    if (!layer) return;
    const on = !layers[layer.id];
    for (const { id, group } of this.scene.layers) if (group && group === layer.group) layers[id] = false;
    layers[layer.id] = on;
    this.changed();
  }

  zoom(/** @type {number} */ factor) {
    this.scene.camera.zoom(factor);
    this.changed();
  }

  resetCamera() {
    this.scene.camera.reset();
    this.follow(false);
  }
}
