/** The choice of game, bots, map, seed and settings. */

import { teamColour } from "../../replay/web/palette.js";
import { ask } from "./api.js";
import { paragraph, propose } from "./dialogs.js";
import { fillSelect, find, make } from "./dom.js";

/** @import { Session } from "./session.js" */

const MOST_TEAMS = 8; // more would not fit in the bar

/** @param {Session} session */
export function mountToolbar(session) {
  const [game, map, seed] = [find("select", "game"), find("select", "map"), find("input", "seed")];
  const settings = find("button", "settings");
  game.append(
    ...session.offerings.games.map(({ name, summary }) => make("option", { title: summary }, name)),
  );
  game.onchange = () => session.chooseGame(game.value);
  map.onchange = () => session.choose({ map: map.value });
  seed.onchange = () => seed.reportValidity() && session.choose({ seed: seed.valueAsNumber });
  settings.onclick = () => proposeSettings(session);

  function show() {
    const { choices, files, offerings } = session;
    const maps = {
      "In this folder": files.maps,
      Bundled: offerings.bundledMaps,
      Generated: offerings.generatedMaps,
    };
    const listed = Object.values(maps).flat();
    const strays = session.maps.unsaved().filter((name) => !listed.includes(name));
    const changed = Object.keys(choices.settings).length;
    game.value = session.game.name;
    find("label", "map-choice").hidden = choices.map === null;
    fillSelect(map, { ...maps, "Other unsaved": strays }, choices.map ?? "", session.maps.isUnsaved);
    if (document.activeElement !== seed) seed.value = String(choices.seed);
    settings.textContent = changed ? `Settings (${changed})` : "Settings";
    showTeams(session);
  }
  session.addEventListener("labels", show);
  show();
}

/** @param {Session} session */
function showTeams(session) {
  const { game, choices } = session;
  const groups = { "In this folder": session.ownBots(), Bundled: game.bots.map(({ name }) => name) };
  const selects = choices.bots.map((name, team) => {
    const select = make("select", { id: `team-${team}`, ariaLabel: `Team ${team}`, title: `Team ${team}` });
    fillSelect(select, groups, name, session.bots.isUnsaved);
    select.style.borderLeftColor = teamColour(team);
    select.onchange = () => {
      const bots = choices.bots.map((bot, place) => (place === team ? select.value : bot));
      session.choose(team === 0 ? { bots, editing: select.value } : { bots });
    };
    return select;
  });

  /** @type {(sign: string, title: string, bots: string[]) => HTMLElement[]} */
  const offer = (sign, title, bots) =>
    game.teams[0] <= bots.length && bots.length <= Math.min(game.teams[1], MOST_TEAMS)
      ? [make("button", { title, ariaLabel: title, onclick: () => session.choose({ bots }) }, sign)]
      : [];
  const focused = selects.find(({ id }) => id === document.activeElement?.id);
  find("span", "teams").replaceChildren(
    ...selects.flatMap((select, team) => [make("span", { className: "muted" }, team ? "v" : "Bots"), select]),
    ...offer("−", "Remove a team", choices.bots.slice(0, -1)),
    ...offer("+", "Add a team", [...choices.bots, game.baseline]),
  );
  focused?.focus();
}

/** @param {Session} session */
function proposeSettings(session) {
  const rows = session.game.settings.map(({ name, default: usual, unit, limits, about }) => {
    const input = make("input", { name, placeholder: usual, value: session.choices.settings[name] ?? "" });
    const terms = [limits, unit].filter(Boolean).join(" ");
    return {
      input,
      label: make("label", {}, make("code", {}, name), input, terms ? `${about} (${terms})` : about),
    };
  });
  const list = make("div", { className: "settings" }, ...rows.map(({ label }) => label));
  propose("Settings", [paragraph("An empty field keeps its default."), list], "Apply", async () => {
    const given = rows.map(({ input }) => [input.name, input.value.trim()]).filter(([, value]) => value);
    const settings = Object.fromEntries(given);
    await ask("settings/check", { game: session.game.name, settings });
    session.choose({ settings });
  });
}
