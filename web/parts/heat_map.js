// The share of jobs that pools or runners lost over time, with a frame for each incident.
import { addressOf, linkTo } from "../address.js";
import { html, responsive, svg } from "../dom.js";
import { counted, lapse, percent, stepAt, stepName, sum, whole } from "../format.js";
import { timeLabels } from "./charts.js";
import { aside } from "./layout.js";

const HEAT_ROW = 42;

/** The upper ends of the shares of jobs lost, from low and light to tall and dark. */
const HEAT_LEVELS = [0, 0.05, 0.2, 0.5, 1];
const HEAT_HEIGHTS = [3, 8, 12, 16, 20];

/** @type {Partial<Record<string, [string, string]>>} the word and the letter */
const MARK_NAMES = {
  runner_outage: ["outage", "O"], bad_runner: ["bad machine", "M"], queue_backlog: ["backlog", "B"],
  unreliable_pool: ["unreliable", "U"], stuck_runner: ["stuck", "S"],
};

/** @param {string} kind */
const markNames = (kind) => MARK_NAMES[kind] ?? [kind.replaceAll("_", " "), kind.charAt(0).toUpperCase()];

/** A frame around each finding's stretch. All have a word, or a letter if any word would reach another frame.
 * @param {Axis} axis @param {Workload} row @param {number} pitch */
function heatMarks(axis, row, pitch) {
  const frames = row.marks.flatMap(({ from, to, ...mark }) => {
    if (!from || !to || stepAt(axis, to) < 0) return [];
    const [word, letter] = markNames(mark.kind);
    const [left, right] = [Math.max(0, stepAt(axis, from)) * pitch, (stepAt(axis, to) + 1) * pitch];
    const wordLeft = Math.min(left, axis.steps * pitch - word.length * 6);
    return [{ ...mark, word, letter, left, right, wordLeft, reach: Math.max(right, wordLeft + word.length * 6 + 6) }];
  }).sort((a, b) => a.left - b.left);
  const wordsFit = frames.every((frame, index) => !index || frame.wordLeft >= frames[index - 1].reach);
  let freeFrom = 0;
  return frames.map(({ id, title, word, letter, left, right, wordLeft }) => {
    const x = wordsFit ? wordLeft : Math.max(freeFrom, Math.min(left, axis.steps * pitch - 9));
    freeFrom = x + 11;
    return svg("a", { href: addressOf("incident", { id }) }, svg("title", {}, title),
      svg("rect", { class: "mark", x: left, y: 15, width: right - left, height: 24, rx: 3 }),
      svg("text", { class: "strong", x, y: 11 }, wordsFit ? word : letter));
  });
}

/** @param {number} level @param {number} x @param {number} bottom @param {number} width */
const heatBar = (level, x, bottom, width) =>
  svg("rect", { class: `heat-${level}`, x, y: bottom - HEAT_HEIGHTS[level], width, height: HEAT_HEIGHTS[level], rx: 1.5 });

/** @param {Axis} axis @param {Workload} row @param {string} view */
function heatRow(axis, row, view) {
  const [jobs, faults] = [sum(row.jobs), sum(row.faults)];
  const cells = responsive("cells", (width) => {
    const pitch = width / axis.steps;
    return svg("svg", { width, height: HEAT_ROW, role: "group", "aria-label": `${row.name} over time` },
      row.jobs.map((count, step) => svg("g", {},
        svg("title", {}, `${stepName(axis, step)}: ${whole(row.faults[step])} of ${counted(count, "job")} lost`),
        svg("rect", { class: "target", x: step * pitch, y: 17, width: pitch, height: 20 }),
        count > 0 && heatBar(HEAT_LEVELS.findIndex((level) => row.faults[step] / count <= level),
          step * pitch + Math.min(1, pitch / 10), 37, pitch - Math.min(2, pitch / 5)))),
      heatMarks(axis, row, pitch));
  });
  return [html("div", { class: "name", title: row.name }, linkTo(view, { name: row.name }, row.name),
    html("small", {}, `${whole(faults)} of ${whole(jobs)} lost`, faults > 0 && ` · ${percent(faults / jobs)}`)), cells];
}

/** @param {Axis} axis @param {Workload[]} rows @param {string} view to which their names lead */
export function heatMap(axis, rows, view) {
  const times = () => [html("div"),
    responsive("times", (width) => svg("svg", { width, height: 20, "aria-hidden": "true" }, timeLabels(axis, 0, width / axis.steps, 15)))];
  return html("div", { class: "heat" }, rows.length > 8 && times(), rows.map((row) => heatRow(axis, row, view)), times());
}

/** @param {Workload[]} rows */
export function heatLegend(rows) {
  const kinds = [...new Set(rows.flatMap((row) => row.marks.map((mark) => mark.kind)))];
  return [
    html("div", { class: "legend" }, aside("Jobs lost"),
      HEAT_LEVELS.map((level, index) => html("span", { class: "verdict" },
        svg("svg", { width: 10, height: 20, "aria-hidden": "true" }, heatBar(index, 0, 20, 10)), level ? `up to ${level * 100}%` : "none"))),
    kinds.length > 0 && html("div", { class: "legend" }, aside("Frames"),
      kinds.map(markNames).map(([word, letter]) => html("span", { class: "verdict" }, html("b", {}, letter), word)))];
}

/** @param {Axis} axis */
export const heatCell = (axis) => `a cell is ${lapse(axis.step_s * 1000)}`;
