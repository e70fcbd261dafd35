// Creating, finding and filling DOM elements. Strings only ever become text, so no name is taken for markup.

/** @typedef {Node | string | null | false} Child */

/**
 * Create an element with properties and children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties A string sets only the CSS classes.
 * @param {...Child} children
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
  return setChildren(node, ...children);
}

/**
 * Replace an element's children, leaving out any that are null or false.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function setChildren(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
  return parent;
}

/** @param {Child} content @param {string} title @param {() => void} onclick */
export function button(content, title, onclick, className = "") {
  const node = element("button", { type: "button", title, onclick, className }, content);
  if (content instanceof SVGElement) node.ariaLabel = title;
  return node;
}

/**
 * A button for a list that is redrawn during play. A mouse acts on the press, as the button may be gone by
 * the release. A finger acts on the release, as it may have come to scroll the list.
 */
export function listButton(
  /** @type {() => void} */ action,
  /** @type {string} */ className,
  /** @type {Child[]} */ ...children
) {
  let hasActed = false;
  const onpointerdown = (/** @type {PointerEvent} */ event) => {
    hasActed = event.pointerType === "mouse";
    if (hasActed) action();
  };
  const onclick = (/** @type {MouseEvent} */ event) => (event.detail === 0 || !hasActed) && action();
  return element("button", { type: "button", className, onpointerdown, onclick }, ...children);
}

/** A 16 by 16 icon, from the data of an SVG path. */
export function icon(/** @type {string} */ outline) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 16 16");
  path.setAttribute("d", outline);
  return setChildren(svg, path);
}

export function section(
  /** @type {string} */ title,
  /** @type {string} */ className,
  /** @type {Child[]} */ ...children
) {
  return element("section", className, element("h2", "", title), ...children);
}

/** A bar that is filled to a share of its length. */
export function meter(/** @type {number} */ share) {
  const node = element("span", "meter");
  node.style.setProperty("--share", String(Math.max(0, Math.min(share, 1))));
  return node;
}

/**
 * The element of the page that has this tag and id.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 */
export function byId(tag, id) {
  const found = document.querySelector(`${tag}#${id}`);
  if (!found) throw new Error(`The page has no ${tag}#${id}.`);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (found);
}

/** Show a text, or hide its element if there is none. */
export function showText(/** @type {HTMLElement} */ node, /** @type {string} */ text) {
  node.textContent = text;
  node.hidden = !text;
}

/** Fill a description list with terms and their texts. */
export function fillList(/** @type {HTMLDListElement} */ list, /** @type {[string, string][]} */ rows) {
  list.replaceChildren(
    ...rows.map(([term, text]) => element("div", {}, element("dt", {}, term), element("dd", {}, text))),
  );
}

/**
 * Fill a drop-down list with names under headings, and mark those that have unsaved edits.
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
      element(
        "optgroup",
        { label },
        ...names.map((name) => new Option(isUnsaved(name) ? `● ${name}` : name, name)),
      ),
    );
  select.replaceChildren(...sections);
  select.value = chosen;
}
