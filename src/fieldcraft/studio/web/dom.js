/** Making and finding elements. Strings only ever become text, so a name with markup in it stays a name. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * An element of index.html.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 */
export function find(tag, id) {
  const element = document.querySelector(`${tag}#${id}`);
  if (!element) throw new Error(`The page has no ${tag}#${id}.`);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/**
 * Show a text, or hide its element if there is none.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function tell(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

/**
 * @param {HTMLDListElement} list
 * @param {[string, string][]} rows
 */
export function fillList(list, rows) {
  list.replaceChildren(
    ...rows.map(([term, text]) => make("div", {}, make("dt", {}, term), make("dd", {}, text))),
  );
}

/**
 * Offer names under headings, and mark those that have unsaved edits.
 * @param {HTMLSelectElement} select
 * @param {Record<string, string[]>} groups
 * @param {string} chosen
 * @param {(name: string) => boolean} isUnsaved
 */
export function fillSelect(select, groups, chosen, isUnsaved = () => false) {
  const isListed = Object.values(groups).some((names) => names.includes(chosen));
  const sections = Object.entries(isListed ? groups : { Chosen: [chosen], ...groups })
    .filter(([, names]) => names.length)
    .map(([label, names]) =>
      make(
        "optgroup",
        { label },
        ...names.map((name) => new Option(isUnsaved(name) ? `● ${name}` : name, name)),
      ),
    );
  select.replaceChildren(...sections);
  select.value = chosen;
}
