// Keeps the reader's place across Back and across a redraw: the scroll, the focus, and what was unfolded or hidden.

/** @typedef {{scroll: number, sideways: number[], focus?: {name: string, nth: number, caret?: number[]}, values: Map<string, any>}} Place */

const FOCUSABLE = "a, button, input, select, summary, h1";
const SCROLLS_SIDEWAYS = ".from-the-end, .wide";

/** By the id of an entry in the browser's history. @type {Map<number, Place>} */
const places = new Map();

/** @returns {Place} */
function currentPlace() {
  if (!history.state) history.replaceState(Math.random(), "");
  const place = places.get(history.state) ?? { scroll: 0, sideways: [], values: new Map() };
  places.set(history.state, place);
  return place;
}

/** That of the page on the screen, which the address may have left already. @type {Place | undefined} */
let shownPlace;

/** An object that a view may change, and gets back when it is drawn again.
 * @template {object} T @param {string} key @param {T} initial @returns {T} */
export function remembered(key, initial) {
  const { values } = currentPlace();
  if (!values.has(key)) values.set(key, initial);
  return values.get(key);
}

/** @param {Element} element */
const focusName = (element) => element.tagName + (element.getAttribute("data-key") ?? element.getAttribute("href") ?? element.textContent);

/** @param {Element} area @param {string} name */
const namedAlike = (area, name) => [...area.querySelectorAll(FOCUSABLE)].filter((element) => focusName(element) === name);

/** Call it before the page is replaced. @param {Element} area */
export function notePlace(area) {
  if (!shownPlace) return;
  const active = document.activeElement;
  shownPlace.scroll = scrollY;
  shownPlace.sideways = [...area.querySelectorAll(SCROLLS_SIDEWAYS)].map((box) => box.scrollLeft);
  shownPlace.focus = active && area.contains(active) ? {
    name: focusName(active), nth: namedAlike(area, focusName(active)).indexOf(active),
    caret: active instanceof HTMLInputElement ? [active.selectionStart ?? 0, active.selectionEnd ?? 0] : undefined,
  } : undefined;
}

/** Call it once the new page is drawn. True if that gave something the focus. @param {Element} area */
export function returnToPlace(area) {
  const { scroll, sideways, focus } = (shownPlace = currentPlace());
  const element = focus && namedAlike(area, focus.name)[focus.nth];
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
  if (element instanceof HTMLInputElement && focus?.caret) element.setSelectionRange(focus.caret[0], focus.caret[1]);
  area.querySelectorAll(SCROLLS_SIDEWAYS).forEach((box, index) => box.scrollTo(sideways[index] ?? 0, 0));
  scrollTo(0, scroll);
  return Boolean(element);
}
