// Modal dialogs.

import { element, showText } from "../../web/dom.js";
import { userMessage } from "./api.js";

/**
 * Show a modal dialog. If its action is refused, the dialog stays open and shows the reason.
 * @param {string} title
 * @param {(Node | string)[]} body
 * @param {string} verb The text of the main button.
 * @param {() => unknown} action
 */
export function showDialog(title, body, verb, action) {
  const errorText = element("p", { className: "error-text", role: "alert", hidden: true });
  const cancel = element("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const accept = element("button", "primary", verb);
  const buttons = element("div", "buttons", cancel, accept);
  const form = element("form", {}, element("h1", {}, title), ...body, errorText, buttons);
  const dialog = element("dialog", { className: "ui", onclose: () => dialog.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    accept.disabled = true;
    try {
      await action();
      dialog.close();
    } catch (error) {
      showText(errorText, userMessage(error));
    } finally {
      accept.disabled = false;
    }
  };
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.focus();
}

/**
 * Ask for the name of a new file.
 * @param {object} question
 * @param {string} question.title
 * @param {(Node | string)[]} question.body
 * @param {string} question.basedOn The name to suggest. A number is added if it is taken.
 * @param {string} question.suffix It is added to a name that has none.
 * @param {string[]} question.taken
 * @param {(name: string) => Promise<void>} write
 */
export function askFileName({ title, body, basedOn, suffix, taken }, write) {
  const stem = basedOn.replace(/(-\d+)?\.\w+$/, "").replace(":", "-");
  let suggestion = stem + suffix;
  for (let number = 2; taken.includes(suggestion); number++) suggestion = `${stem}-${number}${suffix}`;
  const input = element("input", { value: suggestion, required: true, spellcheck: false });
  showDialog(title, [...body, element("label", {}, "File name", input)], "Save", () => {
    const name = input.value.trim();
    return write(/\.\w+$/.test(name) ? name : name + suffix);
  });
  input.setSelectionRange(0, suggestion.length - suffix.length);
}

export function confirmDiscard(
  /** @type {string} */ name,
  /** @type {() => unknown} */ discard,
  warning = "They cannot be brought back.",
) {
  showDialog(`Discard your edits to ${name}?`, [paragraph(warning)], "Discard", discard);
}

export function isDialogOpen() {
  return document.querySelector("dialog[open]") !== null;
}

export function paragraph(/** @type {string} */ text) {
  return element("p", "muted", text);
}
