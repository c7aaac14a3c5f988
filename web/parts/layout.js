import { html } from "../dom.js";

/** @param {Child} title @param {Child} [subtitle] @param {Child} [above] */
export function heading(title, subtitle, above) {
  return html("header", { class: "heading" },
    above && html("div", { class: "facts" }, above),
    html("h1", { tabindex: -1 }, title),
    subtitle && html("p", {}, subtitle));
}

/** @param {string} title @param {Child} aside @param {Child[]} content */
export function card(title, aside, ...content) {
  return html("section", { class: "card" },
    html("header", {}, html("h2", {}, title), aside && html("span", { class: "aside" }, aside)), content);
}

/** @param {Child[]} cards */
export const sideBySide = (...cards) => html("div", { class: "columns" }, cards);

/** @param {Child[]} content */
export const tiles = (...content) => html("div", { class: "tiles" }, content);

/** @param {string} label @param {Child} value @param {Child} [note] @param {string} tone */
export function tile(label, value, note, tone = "") {
  return html("div", { class: `tile ${tone}` },
    html("span", { class: "label" }, label), html("strong", {}, value), html("span", { class: "note" }, note));
}

/** A tile's value that is too long for large type. @param {string} text */
export const inWords = (text) => html("small", { class: "words" }, text);

/** @param {string} title @param {Child[]} remedy which data would fill the view */
export const emptyState = (title, ...remedy) => html("div", { class: "empty" }, html("strong", {}, title), html("p", {}, remedy));

/** @param {string} text */
export const code = (text) => html("code", {}, text);

/** @param {Child[]} text */
export const aside = (...text) => html("span", { class: "aside" }, text);

/** @param {Child[]} items */
export const facts = (...items) => html("div", { class: "facts" }, items.map((item) => item && html("span", {}, item)));

/** @param {number} share @param {string} className */
export function meter(share, className) {
  const bar = html("span", { class: className });
  bar.style.width = `${Math.max(share * 100, 1)}%`;
  return html("span", { class: "meter", "aria-hidden": "true" }, bar);
}
