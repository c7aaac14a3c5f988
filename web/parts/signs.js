// Verdicts, severities and results. Each has a word or a shape as well as its colour.
import { html, svg } from "../dom.js";
import { asWords } from "../format.js";

/** In the order in which they are stacked, with the letter that stands for each in a grid.
 * @type {Record<string, {letter: string, meaning: string}>} */
export const VERDICTS = {
  flaky: { letter: "F", meaning: "fails by chance" },
  infra: { letter: "I", meaning: "a runner, a pool or a service" },
  inherited: { letter: "H", meaning: "its base was already broken" },
  upload: { letter: "U", meaning: "publishing failed" },
  broken: { letter: "B", meaning: "the code under test" },
  unknown: { letter: "?", meaning: "too little evidence" },
  collateral: { letter: "L", meaning: "another job failed" },
  cancelled: { letter: "C", meaning: "someone stopped it" },
  superseded: { letter: "S", meaning: "a newer run replaced it" },
};

/** @template {{verdict: string}} T @param {T[]} items */
export const inVerdictOrder = (items) => Object.keys(VERDICTS).flatMap((name) => items.filter((item) => item.verdict === name));

/** @param {string} verdict @param {number} [count] */
export function verdictSign(verdict, count) {
  return html("span", { class: "verdict", title: VERDICTS[verdict].meaning },
    html("span", { class: `swatch ${verdict}`, "aria-hidden": "true" }, VERDICTS[verdict].letter),
    count === undefined ? verdict : `${count} ${verdict}`);
}

/** @param {Tally} tally */
export function verdictSigns(tally) {
  return html("span", { class: "legend" }, Object.keys(VERDICTS).map((name) => name in tally && verdictSign(name, tally[name])));
}

/** @type {Record<string, string>} */
const ICONS = {
  critical: "M5.5 2h5L14 5.5v5L10.5 14h-5L2 10.5v-5zM8 5v3.5M8 11v.01",
  warning: "M8 2l6.5 11.5h-13zM8 6.5V9M8 11.3v.01",
  info: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 7.5V11M8 5v.01",
  good: "M3 8.5l3.5 3.5L13 4.5",
  bad: "M4 4l8 8M12 4l-8 8",
  idle: "M4 8h8",
  logo: "M8 1.5v13M2.4 4.75l11.2 6.5M2.4 11.25l11.2-6.5",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5.5l3-2.5M8 9l5-4M8 12.5l6-5",
};

/** @param {string} name */
export const icon = (name) => svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** @param {string} tone an icon's name @param {string} text */
export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, icon(tone), text);

/** @param {Brief} brief */
export const standing = (brief) => (brief.status === "open" ? badge(brief.severity, asWords(brief.severity)) : badge("good", "Resolved"));

/** Results as ticks, oldest first. A failure is taller than a pass. @param {string} letters */
export function resultStrip(letters) {
  const failures = letters.split("F").length - 1;
  return html("span", { class: "strip", role: "img", "aria-label": `${failures} of these ${letters.length} results failed` },
    [...letters].map((letter) => html("i", { class: letter === "P" ? "passed" : letter === "F" ? "failed" : "stopped" })));
}
