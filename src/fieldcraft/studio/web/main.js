// Starts the studio's page, and switches between its tabs. Start reading here.

/** @import { Tab } from "./types.js" */
import { byId, showText } from "../../web/dom.js";
import { post, userMessage } from "./api.js";
import { mountCompare } from "./compare.js";
import { isDialogOpen } from "./dialogs.js";
import { mountBotPane } from "./editor/pane.js";
import { MapTab } from "./map/tab.js";
import { mountPlay } from "./play/tab.js";
import { StudioState } from "./state.js";
import { mountToolbar } from "./toolbar.js";
import { mountWatch } from "./watch.js";

const POLL_MS = 2000; // between checks of the folder for changes

const connectionError = byId("p", "connection-error");
const state = new StudioState(await post("catalogue"), await post("files"));
const toolbar = mountToolbar(state);
const pane = mountBotPane(state);
const map = new MapTab(state);
/** @type {Record<string, Tab>} */
const views = {
  watch: mountWatch(state, pane),
  compare: mountCompare(state),
  map,
  play: mountPlay(state),
};
const tabs = [...byId("nav", "views").querySelectorAll("button")];
let current = "watch";

/** Switch to a tab, or to Watch if that tab cannot work for the current game. */
function switchTab(/** @type {string} */ wanted) {
  const { unavailableTabs } = state.game;
  const name = wanted in unavailableTabs ? "watch" : wanted;
  if (name !== current) views[current].hide?.();
  document.body.dataset.view = current = name;
  for (const tab of tabs) {
    tab.ariaCurrent = String(tab.dataset.view === name);
    tab.title = unavailableTabs[tab.dataset.view ?? ""] ?? "";
    tab.disabled = tab.title !== "";
    byId("section", `${tab.dataset.view}-view`).hidden = tab.dataset.view !== name;
  }
  views[name].show();
}

function handleShortcut(/** @type {KeyboardEvent} */ event) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || current === "play" || isDialogOpen()) return;
  const { undo, redo, save } = current === "map" ? map : pane;
  const run = () => toolbar.applySeed() && pane.run();
  const hasOwnUndo =
    event.target instanceof HTMLInputElement && ["number", "search"].includes(event.target.type);
  /** @type {Partial<Record<string, () => unknown>>} */
  const shortcuts = {
    s() {
      toolbar.applySeed();
      save();
    },
    ...(current !== "map" && { enter: run }),
    ...(!hasOwnUndo && { z: event.shiftKey ? redo : undo, y: redo }),
  };
  const action = shortcuts[event.key.toLowerCase()];
  if (action) event.preventDefault();
  action?.();
}

async function refresh() {
  try {
    await state.refresh();
    showText(connectionError, "");
  } catch (error) {
    showText(connectionError, userMessage(error));
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MS);
}

function showTitle() {
  const folder = decodeURIComponent(state.files.folder.split("/").at(-1) ?? "");
  document.title = `${state.unsaved().length ? "● " : ""}${folder} – Fieldcraft studio`;
}

for (const tab of tabs) tab.onclick = () => switchTab(tab.dataset.view ?? current);
state.addEventListener("choice", () => switchTab(current));
state.addEventListener("labels", showTitle);
addEventListener("keydown", handleShortcut);
addEventListener("focus", refresh); // the user may have been in another editor
addEventListener("beforeunload", (event) => state.unsaved().length && event.preventDefault());
showTitle();
switchTab(current);
poll();
