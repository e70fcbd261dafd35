/** Questions to the user. A dialog stays open, with the reason, for as long as its deed is refused. */

import { reasonFor } from "./api.js";
import { make, tell } from "./dom.js";

/**
 * @param {string} title
 * @param {(Node | string)[]} body
 * @param {string} verb What its main button says.
 * @param {() => unknown} deed
 */
export function propose(title, body, verb, deed) {
  const fault = make("p", { className: "fault", role: "alert", hidden: true });
  const cancel = make("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const accept = make("button", { className: "primary" }, verb);
  const buttons = make("div", { className: "buttons" }, cancel, accept);
  const form = make("form", {}, make("h1", {}, title), ...body, fault, buttons);
  const dialog = make("dialog", { className: "ui", onclose: () => dialog.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    accept.disabled = true;
    try {
      await deed();
      dialog.close();
    } catch (error) {
      tell(fault, reasonFor(error));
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
 * @param {string} question.like The suggestion is this name, with a number if it is taken.
 * @param {string} question.suffix It is added to a name that has none.
 * @param {string[]} question.taken
 * @param {(name: string) => Promise<void>} write
 */
export function proposeFile({ title, body, like, suffix, taken }, write) {
  const stem = like.replace(/(-\d+)?\.\w+$/, "").replace(":", "-");
  let suggestion = stem + suffix;
  for (let number = 2; taken.includes(suggestion); number++) suggestion = `${stem}-${number}${suffix}`;
  const input = make("input", { value: suggestion, required: true, spellcheck: false });
  propose(title, [...body, make("label", {}, "File name", input)], "Save", () => {
    const name = input.value.trim();
    return write(/\.\w+$/.test(name) ? name : name + suffix);
  });
  input.setSelectionRange(0, suggestion.length - suffix.length);
}

/**
 * @param {string} name
 * @param {() => unknown} discard
 */
export function proposeDiscarding(name, discard) {
  propose(`Discard your edits to ${name}?`, [paragraph("They cannot be brought back.")], "Discard", discard);
}

export function isAsking() {
  return document.querySelector("dialog[open]") !== null;
}

/** @param {string} text */
export function paragraph(text) {
  return make("p", { className: "muted" }, text);
}
