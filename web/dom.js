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

/** A box that is drawn once its width is known, and again when that changes.
 * @param {string} className @param {(width: number) => Child} draw */
export function responsive(className, draw) {
  const box = html("div", { class: className });
  let drawnAt = 0;
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (box.clientWidth && box.clientWidth !== drawnAt) refill(box, draw((drawnAt = box.clientWidth)));
  })).observe(box);
  return box;
}

/** Makes the links in a chart one stop for the Tab key; the arrow keys move between them.
 * @template {Element} E @param {E} chart */
export function withArrowKeys(chart) {
  const links = [...chart.querySelectorAll("a")];
  links.forEach((link, index) => link.setAttribute("tabindex", index === links.length - 1 ? "0" : "-1"));
  chart.addEventListener("keydown", (event) => {
    const at = links.findIndex((link) => link === event.target);
    const moves = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: links.length - 1 };
    const next = links[moves[/** @type {keyof moves} */ (/** @type {KeyboardEvent} */ (event).key)]];
    if (at < 0 || !next) return;
    event.preventDefault();
    links[at].setAttribute("tabindex", "-1");
    next.setAttribute("tabindex", "0");
    next.focus();
  });
  return chart;
}
