// Making elements. Strings only ever become text, so no name can be taken for markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties Or just its classes.
 * @param {...Child} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  return fill(made, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
  return parent;
}

/** @param {Child} content @param {string} title @param {() => void} onclick */
export function button(content, title, onclick, className = "") {
  const made = element("button", { type: "button", title, onclick, className }, content);
  if (content instanceof SVGElement) made.ariaLabel = title;
  return made;
}

/** A button in a list that is redrawn during play, perhaps between the press and the release. */
export function fleetingButton(
  /** @type {() => void} */ act,
  /** @type {string} */ className,
  /** @type {Child[]} */ ...children
) {
  const onclick = (/** @type {MouseEvent} */ event) => event.detail === 0 && act(); // by the keyboard
  return element("button", { type: "button", className, onpointerdown: act, onclick }, ...children);
}

export function icon(/** @type {string} */ outline) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 16 16");
  path.setAttribute("d", outline);
  return fill(svg, path);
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
  const made = element("span", "meter");
  made.style.setProperty("--share", String(Math.max(0, Math.min(share, 1))));
  return made;
}

/** Size a canvas to its box and the screen's pixels, clear it, and draw on it in CSS pixels. */
export function freshContext(
  /** @type {HTMLCanvasElement} */ canvas,
  width = canvas.clientWidth,
  height = canvas.clientHeight,
) {
  const [columns, rows] = [width, height].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
  if (canvas.width !== columns || canvas.height !== rows)
    Object.assign(canvas, { width: columns, height: rows });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = context.lineCap = "round";
  return { context, width, height };
}
