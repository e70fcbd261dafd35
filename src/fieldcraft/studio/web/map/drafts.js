// Unsaved edits to maps. All the browser tabs share one list of edits for each map, in localStorage.

/** @import { Edit, MapRequest, MapStatus } from "./types.js" */
import { post, RequestError } from "../api.js";
import { BrowserStore } from "../browser-store.js";
import { openTabs, thisTab } from "../open-tabs.js";

/**
 * @typedef {Edit & {id: string, tab?: string}} KeptEdit An edit, with the browser tab that made it.
 *
 * @typedef {object} MapDraft
 * @property {KeptEdit[]} edits
 * @property {KeptEdit[]} undone
 * @property {string | null} version Of the map that the edits were made on, once its file has been read.
 * @property {string | null} [stamp] Of that map's file. Earlier releases kept this in place of the version.
 */

/** @type {MapDraft} */
const NO_DRAFT = { edits: [], undone: [], version: null };

/** The unsaved edits of each map. The server applies them afresh in every request that names the map. */
export class MapDrafts {
  #store;
  #onChange;
  /** @type {Map<string, MapDraft>} */
  #drafts;
  /** @type {Map<string, {status: MapStatus | null, time: number}>} The latest status of each map. */
  #files = new Map();
  #clock = 0; // orders the statuses, since answers may overtake each other
  /** @type {Map<string, KeptEdit[]>} For each draft that storage has refused, the edits that it lacks. */
  #unstored = new Map();
  /** @type {Set<string | undefined>} */
  #openTabs = new Set();
  /** @type {Map<string | null, string | null>} For each version that this tab has saved over, the one that it wrote. */
  #savedAs = new Map();

  /**
   * @param {string} folder
   * @param {(name: string) => void} onChange Is told of a change by another browser tab, or on disk.
   */
  constructor(folder, onChange) {
    this.#onChange = onChange;
    this.#store = new BrowserStore(folder, "map");
    this.#drafts = new Map(this.#store.entries().map(([name, stored]) => [name, draftOf(stored)]));
    this.#store.listen((name, stored) => this.#follow(name, draftOf(stored)));
  }

  edits(/** @type {string} */ name) {
    return this.#get(name).edits;
  }

  /** What the map's files held when they were last asked about, if they have been. */
  status(/** @type {string} */ name) {
    return this.#files.get(name)?.status ?? null;
  }

  /**
   * A map with its edits, as a request names it. It is different whenever the map is.
   * @returns {MapRequest}
   */
  request(/** @type {string} */ name) {
    const { edits, version } = this.#get(name);
    const status = this.status(name);
    return {
      name,
      version: edits.length && version !== status?.lostVersion ? version : (status?.version ?? null),
      edits: edits.map(({ id, tab, ...edit }) => edit),
    };
  }

  /** @param {string} name */
  isUnsaved = (name) => this.edits(name).length > 0;

  unsaved() {
    return [...this.#drafts.keys()].filter(this.isUnsaved);
  }

  /** Whether the browser has kept the latest changes. It cannot if its storage is full. */
  isStored(/** @type {string} */ name) {
    return !(this.#unstored.has(name) && this.isUnsaved(name));
  }

  /**
   * How a map's files differ from those that its edits were made on, if they do. "changed" and "gone" leave
   * the edits on a copy of the old map. "lost" is a change of which the server has no such copy.
   */
  conflict(/** @type {string} */ name) {
    const { edits, version } = this.#get(name);
    const status = this.status(name);
    if (!edits.length || !version || !status || version === status.version) return null;
    return version === status.lostVersion ? "lost" : status.version ? "changed" : "gone";
  }

  /** Look for changes to a map's files, and for browser tabs that have closed. */
  async refresh(/** @type {string | null} */ name) {
    if (!name) return;
    const time = ++this.#clock;
    const [status, tabs] = await Promise.all([this.#askStatus(name), openTabs()]);
    this.#openTabs = tabs;
    if (time < (this.#files.get(name)?.time ?? 0)) return;
    const shown = () => JSON.stringify([this.request(name).version, this.conflict(name)]);
    const before = shown();
    this.#files.set(name, { status, time });
    const { edits, version, stamp } = this.#get(name);
    if (edits.length && !version && status.version) {
      // A stamp is the version of no map, so the server will report it as lost.
      this.#update(name, { version: stamp && stamp !== status.stamp ? stamp : status.version });
      if (this.conflict(name))
        this.#files.set(name, { status: { ...status, lostVersion: stamp ?? null }, time });
    }
    if (shown() !== before) this.#onChange(name);
  }

  /**
   * Add an edit, and return its id.
   * @param {MapRequest} shown The map as it was shown when the edit was made.
   * @param {Edit} edit
   */
  add({ name, version, edits: shownEdits }, edit) {
    const added = { ...edit, id: crypto.randomUUID(), tab: thisTab };
    const undone = this.#get(name).undone.filter((other) => this.#isOfAnotherTab(other));
    // If the shown map has been saved since, or its edits have gone, then the file is the map.
    const current = this.request(name).version;
    const isOutdated = shownEdits.length > 0 || this.#savedAs.get(version) === current;
    this.#append(name, added, undone, isOutdated ? current : version);
    return added.id;
  }

  /** Drop an edit that the server has refused. */
  remove(/** @type {string} */ name, /** @type {string} */ id) {
    this.#update(name, { edits: this.edits(name).filter((edit) => edit.id !== id) });
  }

  /** Whether Undo and Redo have anything to do. It errs towards yes, as another tab may just have closed. */
  history(/** @type {string} */ name) {
    const { edits, undone } = this.#get(name);
    return { canUndo: edits.length > 0, canRedo: Boolean(this.#lastOwn(undone)) };
  }

  /** Undo this tab's last edit, or else the last of a closed tab. Returns whether there was one. */
  async undo(/** @type {string} */ name) {
    if (!this.edits(name).some(({ tab }) => tab === thisTab)) this.#openTabs = await openTabs();
    const { edits, undone } = this.#get(name);
    const last = this.#lastOwn(edits);
    if (!last) return false;
    const rest = edits.filter((edit) => edit !== last);
    this.#update(name, { edits: rest, undone: [...undone, { ...last, tab: thisTab }] });
    return true;
  }

  redo(/** @type {string} */ name) {
    const { undone } = this.#get(name);
    const last = this.#lastOwn(undone);
    const rest = undone.filter((edit) => edit !== last);
    if (last) this.#append(name, { ...last, tab: thisTab }, rest, this.request(name).version);
  }

  /** Discard the edits of every tab. */
  revert(/** @type {string} */ name) {
    this.#update(name, NO_DRAFT);
  }

  /** Move the edits onto the map that the files hold now. */
  rebase(/** @type {string} */ name) {
    this.#update(name, { version: this.status(name)?.version ?? null });
  }

  /**
   * Save a map to the file `target`, and move any edits that are made meanwhile to that file.
   * @param {string} name
   * @param {string} target
   * @param {string | null} stamp Of the file to replace, or null to make a new one.
   */
  async save(name, target, stamp) {
    if (target !== name) this.checkUnused(target);
    const saved = new Set(this.edits(name).map(({ id }) => id));
    const map = this.request(name);
    await post("map/save", { name: target, map, stamp });
    const status = await this.#askStatus(target);
    if (target === name) this.#savedAs.set(map.version, status.version);
    this.#files.set(target, { status, time: ++this.#clock });
    const edits = this.edits(name).filter(({ id }) => !saved.has(id));
    if (target !== name) this.revert(name);
    this.#update(target, { edits, undone: [], version: status.version });
  }

  /** Refuse a name for a new file if it has unsaved edits, as a file that was deleted may have. */
  checkUnused(/** @type {string} */ name) {
    if (this.isUnsaved(name)) throw new RequestError(`${name} has unsaved edits. Choose another name.`);
  }

  #get(/** @type {string} */ name) {
    return this.#drafts.get(name) ?? NO_DRAFT;
  }

  /** @returns {Promise<MapStatus>} */
  #askStatus(/** @type {string} */ name) {
    return post("map/status", { name, version: this.isUnsaved(name) ? this.#get(name).version : null });
  }

  #isOfAnotherTab(/** @type {KeptEdit} */ { tab }) {
    return tab !== thisTab && this.#openTabs.has(tab);
  }

  #lastOwn(/** @type {KeptEdit[]} */ edits) {
    const own = edits.findLast(({ tab }) => tab === thisTab);
    return own ?? edits.findLast((edit) => !this.#isOfAnotherTab(edit));
  }

  /**
   * @param {string} name
   * @param {KeptEdit} edit
   * @param {KeptEdit[]} undone
   * @param {string | null} version Of the map that the edit is made on. It counts only for the first edit.
   */
  #append(name, edit, undone, version) {
    const { edits } = this.#get(name);
    this.#update(
      name,
      edits.length ? { edits: [...edits, edit], undone } : { edits: [edit], undone, version },
    );
    this.#unstored.get(name)?.push(edit);
  }

  #update(/** @type {string} */ name, /** @type {Partial<MapDraft>} */ change) {
    const { edits, undone, version, stamp } = { ...this.#get(name), ...change };
    const draft = { edits, undone, version, stamp: version || !edits.length ? undefined : stamp };
    this.#drafts.set(name, draft);
    if (this.#store.write(name, edits.length || undone.length ? draft : null)) this.#unstored.delete(name);
    else if (!this.#unstored.has(name)) this.#unstored.set(name, []);
  }

  /** Take over another tab's version of a draft, with any edits of this tab that the other never saw. */
  #follow(/** @type {string} */ name, /** @type {MapDraft} */ draft) {
    const old = this.#get(name);
    const unseen = old.edits.filter((edit) => this.#unstored.get(name)?.includes(edit));
    for (const { tab } of [...draft.edits, ...draft.undone])
      if (tab && ![...old.edits, ...old.undone].some((edit) => edit.tab === tab)) this.#openTabs.add(tab);
    // The other tab may have saved, so what is known of the files may be out of date.
    if (draft.version !== old.version) this.#files.set(name, { status: null, time: ++this.#clock });
    this.#drafts.set(name, draft);
    if (unseen.length) this.#update(name, { edits: [...draft.edits, ...unseen] });
    this.#onChange(name);
  }
}

/**
 * A draft from its stored form. In those of earlier releases, edits have no id and belong to no tab.
 * @param {{edits: Edit[], undone: Edit[]} | null} stored
 * @returns {MapDraft}
 */
function draftOf(stored) {
  if (!stored) return NO_DRAFT;
  /** @type {(edits: Edit[], list: string) => KeptEdit[]} */
  const withIds = (edits, list) => edits.map((edit, index) => ({ id: `${list} ${index}`, ...edit }));
  const [edits, undone] = [withIds(stored.edits, "edits"), withIds(stored.undone, "undone")];
  return { version: null, ...stored, edits, undone };
}
