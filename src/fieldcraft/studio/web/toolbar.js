// The bar at the top, which chooses the game, bots, map, seed and settings.

/** @import { StudioState } from "./state.js" */
import { teamColour } from "../../web/colours.js";
import { byId, element, fillSelect } from "../../web/dom.js";
import { post } from "./api.js";
import { paragraph, showDialog } from "./dialogs.js";

const MAX_TEAMS = 8; // more would not fit in the bar

export function mountToolbar(/** @type {StudioState} */ state) {
  const game = byId("select", "game");
  const map = byId("select", "map");
  const seed = byId("input", "seed");
  const settings = byId("button", "settings");
  game.append(
    ...state.catalogue.games.map(({ name, summary }) => element("option", { title: summary }, name)),
  );
  game.onchange = () => state.chooseGame(game.value);
  map.onchange = () => state.choose({ map: map.value });
  seed.max = String(Number.MAX_SAFE_INTEGER);
  seed.onchange = applySeed;
  seed.onblur = () => (seed.value = String(state.choices.seed)); // in place of one that was refused
  settings.onclick = () => showSettings(state);

  /** Choose the seed that has been typed. Returns false, and tells the user why, if it is not a seed. */
  function applySeed() {
    if (!seed.validity.valid) return document.activeElement === seed && seed.reportValidity();
    if (seed.valueAsNumber !== state.choices.seed) state.choose({ seed: seed.valueAsNumber });
    return true;
  }

  function show() {
    const { choices, files, catalogue } = state;
    const maps = {
      "In this folder": files.maps,
      Bundled: [...state.game.maps, ...catalogue.bundledMaps],
      Generated: catalogue.generatedMaps,
    };
    const listed = Object.values(maps).flat();
    const unlisted = state.maps.unsaved().filter((name) => !listed.includes(name));
    const changed = Object.keys(choices.settings).length;
    game.value = state.game.name;
    byId("label", "map-choice").hidden = choices.map === null;
    fillSelect(map, { ...maps, "Other unsaved": unlisted }, choices.map ?? "", state.maps.isUnsaved);
    if (document.activeElement !== seed) seed.value = String(choices.seed);
    settings.textContent = changed ? `Settings (${changed})` : "Settings";
    showTeams(state);
  }
  state.addEventListener("labels", show);
  show();
  return { applySeed };
}

function showTeams(/** @type {StudioState} */ state) {
  const { game, choices } = state;
  const groups = { "In this folder": state.ownBots(), Bundled: game.bots };
  const selects = choices.bots.map((name, team) => {
    const select = element("select", {
      id: `team-${team}`,
      ariaLabel: `Team ${team}`,
      title: `Team ${team}`,
    });
    fillSelect(select, groups, name, state.bots.isUnsaved);
    select.style.borderLeftColor = teamColour(team);
    select.onchange = () => {
      const bots = choices.bots.map((bot, place) => (place === team ? select.value : bot));
      state.choose(team === 0 ? { bots, editing: select.value } : { bots });
    };
    return select;
  });

  /** @type {(sign: string, title: string, bots: string[]) => HTMLElement[]} */
  const offer = (sign, title, bots) =>
    game.teams[0] <= bots.length && bots.length <= Math.min(game.teams[1], MAX_TEAMS)
      ? [element("button", { title, ariaLabel: title, onclick: () => state.choose({ bots }) }, sign)]
      : [];
  const focused = selects.find(({ id }) => id === document.activeElement?.id);
  byId("span", "teams").replaceChildren(
    ...selects.flatMap((select, team) => [element("span", "muted", team ? "v" : "Bots"), select]),
    ...offer("−", "Remove a team", choices.bots.slice(0, -1)),
    ...offer("+", "Add a team", [...choices.bots, game.baseline]),
  );
  focused?.focus();
}

function showSettings(/** @type {StudioState} */ state) {
  const rows = state.game.settings.map(({ name, default: usual, unit, limits, about }) => {
    const input = element("input", { name, placeholder: usual, value: state.choices.settings[name] ?? "" });
    const range = [limits, unit].filter(Boolean).join(" ");
    return {
      input,
      label: element(
        "label",
        {},
        element("code", {}, name),
        input,
        element("span", {}, range ? `${about} (${range})` : about),
      ),
    };
  });
  const list = element("div", "settings", ...rows.map(({ label }) => label));
  showDialog("Settings", [paragraph("An empty field keeps its default."), list], "Apply", async () => {
    const given = rows.map(({ input }) => [input.name, input.value.trim()]).filter(([, value]) => value);
    const settings = Object.fromEntries(given);
    await post("settings/check", { game: state.game.name, settings });
    state.choose({ settings });
  });
}
