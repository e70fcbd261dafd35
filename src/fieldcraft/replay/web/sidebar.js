// The panel beside the scene, which is about the match or about one bot.

/** @import { Panel } from "./scene.js" */
/** @import { Session } from "./session.js" */
import { button, element, fill } from "./dom.js";
import { inspector } from "./inspector.js";
import { overview } from "./overview.js";

export function sidebar(/** @type {Session} */ session) {
  const { choices, scene } = session;
  const extras = scene.panels?.((bot) => session.select(bot)) ?? {};
  const matchPanels = overview(session, extras.match ?? []);
  const tabs = {
    match: button("Match", "The whole match", () => session.set({ tab: "match" })),
    bot: button("Bot", "Why a bot does what it does", () => session.select(choices.selected ?? 0)),
  };
  const body = element("div", "panels");
  const aside = element("aside", "", element("nav", "", tabs.match, tabs.bot), body);

  /** @type {Panel[]} */
  let panels = [];
  let [subject, drawn] = [/** @type {number | null | undefined} */ (undefined), ""];
  const update = () => {
    const bot = session.tab === "bot" ? choices.selected : null;
    if (bot !== subject) {
      panels = bot === null ? matchPanels : inspector(session, bot, extras.bot ?? []);
      fill(body, ...panels.map((panel) => panel.element));
      tabs.match.ariaPressed = String(bot === null);
      tabs.bot.ariaPressed = String(bot !== null);
      subject = bot;
    }
    const wanted = `${bot} ${choices.selected} ${session.frame} ${aside.clientWidth}`;
    if (wanted !== drawn && aside.clientWidth > 0) for (const panel of panels) panel.update(session.frame);
    drawn = wanted;
  };
  return { element: aside, update };
}
