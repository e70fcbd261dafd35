/** The edited bot against its last saved version or, just after a save, against the version before. */

import { converse } from "../api.js";
import { paragraph } from "../dialogs.js";
import { find, make, tell } from "../dom.js";
import { drawDifference } from "./difference.js";
import { drawFindings } from "./findings.js";

/**
 * @param {import("../session.js").Session} session
 * @returns {import("../types.js").View}
 */
export function mountCompare(session) {
  const [button, pairs, bar] = [
    find("button", "compare"),
    find("input", "pairs"),
    find("progress", "progress"),
  ];
  const [findings, difference] = [find("div", "findings"), find("div", "difference")];
  const [title, fault] = [find("strong", "compare-title"), find("p", "compare-fault")];
  /** @type {ReturnType<typeof converse> | undefined} */
  let talk;
  let answered = ""; // the trial whose findings are shown

  function start() {
    stop();
    const { editing: name, bots } = session.choices;
    const draft = session.bots.get(name);
    const isUnsaved = session.bots.isUnsaved(name);
    const before = isUnsaved ? draft?.saved : draft?.earlier;
    tell(fault, "");
    title.textContent = name;
    if (!draft || before === undefined) {
      const help = `Change a line of ${name} and press Compare, to play it against its last saved version.`;
      findings.replaceChildren(make("h1", {}, "Did that edit help?"), paragraph(help));
      difference.replaceChildren();
      answered = "";
      return;
    }
    title.textContent = `${name} against ${isUnsaved ? "its last saved version" : "the version before its last save"}`;
    const opponent = bots.find((bot) => bot !== name) ?? session.game.baseline;
    const trial = { setup: session.setup(), name, before, opponent, pairs: pairs.valueAsNumber };
    const terms = JSON.stringify([trial, draft.text]);
    if (terms === answered || !pairs.reportValidity()) return;

    answered = "";
    findings.replaceChildren(make("h1", { className: "muted" }, "Playing…"));
    difference.replaceChildren(drawDifference(before, draft.text, ["Old", "New"]));
    [bar.hidden, bar.value, button.textContent] = [false, 0, "Stop"];
    talk = converse("compare", trial, ({ progress, meetings, error }) => {
      if (progress === undefined) stop();
      else bar.value = progress;
      tell(fault, error ?? "");
      if (meetings) {
        findings.replaceChildren(...drawFindings(meetings));
        answered = terms;
      }
    });
  }

  function stop() {
    if (talk) findings.replaceChildren();
    talk?.close();
    [talk, bar.hidden, button.textContent] = [undefined, true, "Compare"];
  }

  button.onclick = () => {
    if (!talk) return start();
    stop();
    findings.replaceChildren(make("h1", { className: "muted" }, "Stopped"));
  };
  pairs.onkeydown = ({ key }) => {
    if (key === "Enter") start();
  };
  return { show: start, hide: stop };
}
