// Every node is made here, and a string always becomes a text node.

/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/** @param {Element} element @param {Child} child */
function appendChildren(element, child) {
  if (Array.isArray(child)) child.forEach((each) => appendChildren(element, each));
  else if (child || child === 0) element.append(child instanceof Node ? child : String(child));
}

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child} children */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  appendChildren(element, children);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @template {keyof SVGElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} element @param {Child} children */
export function refill(element, children) {
  element.replaceChildren();
  appendChildren(element, children);
}

/** @type {WeakMap<Element, () => void>} */
const responsiveBoxes = new WeakMap();

/** A box that is drawn once its width is known, and again when that changes.
 * @param {string} className @param {(width: number) => Child} draw */
export function responsive(className, draw) {
  const box = html("div", { class: className, "data-responsive": "" });
  let drawnAt = 0;
  const fit = () => {
    if (box.clientWidth && box.clientWidth !== drawnAt) refill(box, draw((drawnAt = box.clientWidth)));
  };
  responsiveBoxes.set(box, fit);
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(box);
  return box;
}

/** Draws such boxes now, and not in the next frame. @param {Element} area */
export const drawResponsive = (area) => area.querySelectorAll("[data-responsive]").forEach((box) => responsiveBoxes.get(box)?.());

/** @type {Partial<Record<string, [number, number]>>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Sideways it keeps to the row. Up and down it keeps to the column within a row, and then takes the nearest in the next.
 * @param {HTMLAnchorElement[]} links @param {HTMLAnchorElement} from @param {[number, number]} direction */
function linkToward(links, from, [right, down]) {
  const start = from.getBoundingClientRect();
  const ahead = links.map((link) => {
    const { x, y } = link.getBoundingClientRect();
    return { link, rows: Math.abs(Number(link.dataset.row ?? 0) - Number(from.dataset.row ?? 0)), dx: Math.round(x - start.x), dy: Math.round(y - start.y) };
  }).filter(({ rows, dx, dy }) => (right ? !rows && dx * right > 0 : dy * down > 0 && (rows || !dx)));
  return ahead.sort((a, b) => a.rows - b.rows || Math.abs(a.dx) - Math.abs(b.dx) || Math.abs(a.dy) - Math.abs(b.dy))[0]?.link;
}

/** Makes the links in a chart one stop for the Tab key; the arrow keys move between them. Each may have a `data-row`.
 * @param {Element} chart */
export function withArrowKeys(chart) {
  const links = [...chart.querySelectorAll("a")];
  const stopAt = (/** @type {unknown} */ stop) => links.forEach((link) => link.setAttribute("tabindex", link === stop ? "0" : "-1"));
  stopAt(links.at(-1));
  // A listener for the focus on an SVG element would make that a stop of its own.
  const box = html("div", { class: "arrow-keys" }, chart);
  box.addEventListener("focusin", (event) => stopAt(event.target));
  box.addEventListener("keydown", (event) => {
    const from = links.find((link) => link === event.target);
    const direction = ARROWS[event.key];
    if (!from || event.altKey || !(direction || ["Home", "End"].includes(event.key))) return;
    event.preventDefault();
    (direction ? linkToward(links, from, direction) : links.at(event.key === "Home" ? 0 : -1))?.focus();
  });
  return box;
}
