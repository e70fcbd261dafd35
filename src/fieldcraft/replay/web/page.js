// The script of a replay's own page. Its address may end in a place to open at, such as #t=12.5&bot=3.

/** @import { Viewer } from "./scene.js" */
import { element, fill } from "./dom.js";
import { mountPlayer } from "./player.js";

export async function openPage(/** @type {Viewer} */ viewer) {
  const wishes = new URLSearchParams(location.hash.slice(1));
  const [seconds, bot] = ["t", "bot"].map((name) => Number.parseFloat(wishes.get(name) ?? ""));
  const state = { seconds: seconds || 0, selected: Number.isInteger(bot) && bot >= 0 ? bot : undefined };
  const autoplay = !wishes.has("t") && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  try {
    const player = await mountPlayer(document.body, payload(), { viewer, state, autoplay });
    player.element.focus();
    Object.assign(window, { player });
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const message = `This replay cannot be played. It may have been cut short, or the browser may be too old. ${cause}`;
    fill(document.body, element("p", { className: "replay-failure", role: "alert" }, message));
  }
}

function payload() {
  const text = atob(document.getElementById("fieldcraft-replay")?.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
