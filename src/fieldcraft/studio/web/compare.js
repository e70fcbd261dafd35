// The Compare tab: the edited bot against an earlier version of it, and each against the opponent.

/** @import { StudioState } from "./state.js" */
/** @import { OldVersion } from "./editor/versions.js" */
/** @import { Comparison, FileChange, Problem, Tab } from "./types.js" */
import { byId, element, showText } from "../../web/dom.js";
import { oneAtATime, openSocket, post, userMessage } from "./api.js";
import { paragraph } from "./dialogs.js";
import { diffElement } from "./diff.js";

const HEADLINES = {
  a: "The new version is better",
  b: "The old version is better",
  undecided: "Too close to call",
};

/** @returns {Tab} */
export function mountCompare(/** @type {StudioState} */ state) {
  const button = byId("button", "compare");
  // Not the same button, as a comparison may begin or end by itself just before a click.
  const stopButton = element("button", { id: "stop-comparing" }, "Stop");
  const pairs = byId("input", "pairs");
  const bar = byId("progress", "progress");
  const results = byId("div", "results");
  const diff = byId("div", "diff");
  const title = byId("strong", "compare-title");
  const errorText = byId("p", "compare-error");
  const versionPicker = element("select", { id: "old-version" });
  const versionLabel = element("label", { hidden: true }, "Old version", versionPicker);
  pairs.parentElement?.before(versionLabel);
  /** @type {ReturnType<typeof openSocket> | undefined} */
  let socket;
  let shownKey = ""; // of the request that is being played, or whose results or error are shown
  let hasChanged = () => false; // since that request was made
  let picked = { name: "", time: 0 }; // the old version that the user has chosen in place of the default
  let isVisible = false;
  let isCancelled = false; // by Stop or by leaving the tab, since a comparison was last asked for
  /** @type {Map<string, boolean>} Whether an old version has errors, by its bot's name and its time. */
  const hasErrors = new Map();

  /** The request for the files as they stand, or null if the bot has only one version. Lists its versions. */
  function currentRequest() {
    const name = comparedBot(state);
    const versions = oldVersions(state, name);
    const upToDefault = versions.slice(0, versions.findIndex(({ isDefault }) => isDefault) + 1);
    const old =
      versions.find(({ time }) => name === picked.name && time === picked.time) ??
      upToDefault.findLast(({ time }) => !hasErrors.get(`${name} ${time}`)) ??
      upToDefault.at(-1);
    title.textContent = name;
    versionLabel.hidden = versions.length < 2;
    versionPicker.replaceChildren(...versions.map((one) => versionOption(one, one === old)));
    if (!old) return null;

    const opponent = state.choices.bots.find((bot) => bot !== name) ?? state.game.baseline;
    const { [name]: before, ...used_before } = old.texts;
    const request = { setup: state.setup(), name, before, used_before, opponent, pairs: pairs.valueAsNumber };
    // A bot that is its own opponent plays that part as it is on disk.
    const stamps = opponent === name && state.filesOf([name]).map((file) => state.stampOnDisk(file));
    const key = JSON.stringify([name, opponent, old.time, request.pairs, stamps]);
    return { request, key, isShown: key === shownKey && !hasChanged() };
  }

  /** Learn of every file that the bots use, and of the old versions that cannot be played. */
  async function prepare() {
    await state.refresh();
    const name = comparedBot(state);
    for (const { time, texts } of oldVersions(state, name)) {
      if (hasErrors.has(`${name} ${time}`)) continue;
      /** @type {Problem[]} */
      const problems = await post("bot/check", { game: state.game.name, name, drafts: texts });
      hasErrors.set(
        `${name} ${time}`,
        problems.some(({ severity }) => severity === "error"),
      );
    }
  }

  function start() {
    isCancelled = false;
    prepareAndPlay();
  }

  const prepareAndPlay = oneAtATime(async (isStale) => {
    await prepare().catch(userMessage); // the comparison itself reports an error that lasts
    if (isStale() || isCancelled) return;
    const current = dropIfStale();
    if (!current || (current.isShown && errorText.hidden) || !pairs.reportValidity()) return;

    stop(element("h1", "muted", "Playing…"), stopButton);
    shownKey = current.key;
    hasChanged = state.changeDetector(() => [current.request.name, current.request.opponent]);
    showRunning(true);
    socket = openSocket("compare", current.request, ({ changes, progress, comparisons, error }) => {
      if (changes) diff.replaceChildren(...changes.map(changeElement));
      if (progress) bar.value = progress;
      if (comparisons || error) disconnect();
      if (comparisons) results.replaceChildren(...resultElements(comparisons));
      if (error) {
        results.replaceChildren();
        showText(errorText, error);
      }
    });
  });

  /** Remove a verdict that is not about the files as they stand. Returns the current request. */
  function dropIfStale() {
    const current = currentRequest();
    if (!current) {
      const help = `Change a line of ${title.textContent} and press Compare, to play it against its saved version.`;
      stop(element("h1", {}, "Did that edit help?"), paragraph(help));
    } else if (!current.isShown) {
      stop(element("h1", "muted", "Not compared yet"), paragraph("Press Compare to play this version."));
    }
    return current;
  }

  /** End any comparison, and show a message in place of its results. @param {Node[]} message */
  function stop(...message) {
    disconnect();
    shownKey = "";
    results.replaceChildren(...message);
    diff.replaceChildren();
    showText(errorText, "");
  }

  function disconnect() {
    socket?.close();
    socket = undefined;
    showRunning(false);
    if (document.activeElement === stopButton) button.focus();
  }

  function showRunning(/** @type {boolean} */ isRunning) {
    bar.hidden = !isRunning;
    bar.value = 0;
  }

  button.onclick = start;
  stopButton.onclick = () => {
    isCancelled = true;
    stop(element("h1", "muted", "Stopped"));
  };
  pairs.oninput = dropIfStale;
  pairs.onkeydown = ({ key }) => {
    if (key === "Enter") start();
  };
  versionPicker.onchange = () => {
    picked = { name: comparedBot(state), time: Number(versionPicker.value) };
    start();
  };
  for (const event of ["edit", "labels"]) state.addEventListener(event, () => isVisible && dropIfStale());
  return {
    show() {
      isVisible = true;
      dropIfStale();
      start();
    },
    hide() {
      isVisible = false;
      isCancelled = true;
      if (socket) stop();
    },
  };
}

/** The bot in the editor or, if that file is used by a team's bot, that bot. */
function comparedBot(/** @type {StudioState} */ state) {
  const { bots, editing } = state.choices;
  if (bots.includes(editing)) return editing;
  return bots.find((name) => state.filesOf([name]).includes(editing)) ?? editing;
}

function oldVersions(/** @type {StudioState} */ state, /** @type {string} */ name) {
  return state.bots.versions.olderThan(state.filesOf([name]), state.bots.texts());
}

function versionOption(/** @type {OldVersion} */ { time, isFirst }, /** @type {boolean} */ selected) {
  const text = `${isFirst ? "Opened" : "Saved"} ${new Date(time).toLocaleTimeString()}`;
  return element("option", { value: String(time), selected }, text);
}

function changeElement(/** @type {FileChange} */ { name, before, after }) {
  return diffElement(before, after, ["Old", "New"], name);
}

/** @param {Comparison[]} comparisons The first is between the two versions. */
function resultElements(comparisons) {
  const [headToHead] = comparisons;
  const scale = element("div", "scale", ...["0%", "even", "100%"].map((text) => element("span", {}, text)));
  return [
    element("h1", headToHead.verdict, HEADLINES[headToHead.verdict]),
    element("p", { id: "verdict" }, headToHead.summary),
    element("div", "comparisons", ...comparisons.flatMap(comparisonRow), element("span"), scale),
    element("p", "muted", "A win scores 1 and a draw a half. Each bar is a 95% interval."),
  ];
}

/** @param {Comparison} comparison */
function comparisonRow({ bots, verdict, score, interval: [low, high], wins, draws, summary }) {
  const span = element("i");
  const dot = element("b");
  span.style.left = percent(low);
  span.style.width = percent(high - low);
  dot.style.left = percent(score);
  const record = element("small", "muted", `${wins[0]} won, ${draws} drawn, ${wins[1]} lost`);
  return [
    element("div", {}, element("strong", {}, bots[0]), ` against ${bots[1]}`, record),
    element("div", { className: `interval ${verdict}`, title: summary }, span, dot),
    element("strong", "score", percent(score)),
  ];
}

function percent(/** @type {number} */ share) {
  return `${(100 * share).toFixed(1)}%`;
}
