/** Starts the page, and turns between its views. */

import { ask, reasonFor } from "./api.js";
import { mountCompare } from "./compare/view.js";
import { isAsking } from "./dialogs.js";
import { find, tell } from "./dom.js";
import { mountBotPane } from "./editor/pane.js";
import { MapView } from "./maps/view.js";
import { mountPlay } from "./play/view.js";
import { Session } from "./session.js";
import { mountToolbar } from "./toolbar.js";
import { mountWatch } from "./watch.js";

const POLL_MS = 2000; // between looks at the folder

const alarm = find("p", "alarm");
const session = new Session(await ask("offerings"), await ask("files"));
mountToolbar(session);
const pane = mountBotPane(session);
const map = new MapView(session);
/** @type {Record<string, import("./types.js").View>} */
const views = {
  watch: mountWatch(session, pane),
  compare: mountCompare(session),
  map,
  play: mountPlay(session),
};
const tabs = [...find("nav", "views").querySelectorAll("button")];
let current = "watch";

/** @param {string} wanted */
function turnTo(wanted) {
  const hasMap = session.choices.map !== null;
  const name = wanted === "map" && !hasMap ? "watch" : wanted;
  if (name !== current) views[current].hide?.();
  document.body.dataset.view = current = name;
  for (const tab of tabs) {
    tab.ariaCurrent = String(tab.dataset.view === name);
    tab.disabled = tab.dataset.view === "map" && !hasMap;
    find("section", `${tab.dataset.view}-view`).hidden = tab.dataset.view !== name;
  }
  views[name].show();
}

/** @param {KeyboardEvent} event */
function takeShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || current === "play" || isAsking()) return;
  /** @type {Partial<Record<string, () => unknown>>} */
  const shortcuts =
    current === "map"
      ? { s: map.save, z: event.shiftKey ? map.redo : map.undo, y: map.redo }
      : { s: pane.save, enter: pane.run };
  const deed = shortcuts[event.key.toLowerCase()];
  if (deed) event.preventDefault();
  deed?.();
}

async function poll() {
  try {
    if (!document.hidden) await session.refresh();
    tell(alarm, "");
  } catch (error) {
    tell(alarm, reasonFor(error));
  }
  setTimeout(poll, POLL_MS);
}

function showTitle() {
  const folder = decodeURIComponent(session.files.folder.split("/").at(-1) ?? "");
  document.title = `${session.unsaved().length ? "● " : ""}${folder} – Fieldcraft studio`;
}

for (const tab of tabs) tab.onclick = () => turnTo(tab.dataset.view ?? current);
session.addEventListener("choice", () => turnTo(current));
session.addEventListener("labels", showTitle);
addEventListener("keydown", takeShortcut);
addEventListener("beforeunload", (event) => session.unsaved().length && event.preventDefault());
showTitle();
turnTo(current);
setTimeout(poll, POLL_MS);
