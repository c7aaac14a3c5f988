import { addressOf } from "../address.js";
import { html, responsive, svg } from "../dom.js";
import { counted, lapse, percent, stepAt, stepName, sum, whole } from "../format.js";
import { timeLabels } from "../parts/charts.js";
import { incidentList } from "../parts/incident_list.js";
import { card, code, emptyState, heading } from "../parts/layout.js";

const HEAT_ROW = 42;

/** The upper ends of the shares of jobs lost, from light to dark. */
const HEAT_LEVELS = [0, 0.05, 0.2, 0.5, 1];

/** @type {Partial<Record<string, string>>} */
const MARK_WORDS = { runner_outage: "outage", bad_runner: "bad machine", queue_backlog: "backlog", unreliable_pool: "unreliable", stuck_runner: "stuck" };

/** A frame around each finding's stretch, named where there is room. @param {Axis} axis @param {Workload} row @param {number} pitch */
function heatMarks(axis, row, pitch) {
  let freeFrom = 0;
  const dated = row.marks.flatMap(({ from, to, ...mark }) => (from && to && stepAt(axis, to) >= 0
    ? [{ ...mark, first: Math.max(0, stepAt(axis, from)), last: stepAt(axis, to) }] : []));
  return dated.sort((a, b) => a.first - b.first).map((mark) => {
    const word = MARK_WORDS[mark.kind] ?? mark.kind.replaceAll("_", " ");
    const x = Math.min(mark.first * pitch, axis.steps * pitch - word.length * 6);
    const hasRoom = x >= freeFrom;
    if (hasRoom) freeFrom = x + word.length * 6 + 6;
    return svg("a", { href: addressOf("incident", { id: mark.id }) }, svg("title", {}, mark.title),
      svg("rect", { class: "mark", x: mark.first * pitch, y: 15, width: (mark.last - mark.first + 1) * pitch, height: 24, rx: 3 }),
      hasRoom && svg("text", { class: "strong", x, y: 11 }, word));
  });
}

/** @param {Axis} axis @param {Workload} row */
function heatRow(axis, row) {
  const [jobs, faults] = [sum(row.jobs), sum(row.faults)];
  const cells = responsive("cells", (width) => {
    const pitch = width / axis.steps;
    return svg("svg", { width, height: HEAT_ROW, role: "group", "aria-label": `${row.name} over time` },
      row.jobs.map((count, step) => svg("rect", {
        class: count ? `heat-${HEAT_LEVELS.findIndex((level) => row.faults[step] / count <= level)}` : "heat-none",
        x: step * pitch + Math.min(1, pitch / 10), y: count ? 17 : 26, width: pitch - Math.min(2, pitch / 5), height: count ? 20 : 2, rx: 2 },
      svg("title", {}, `${stepName(axis, step)}: ${whole(row.faults[step])} of ${counted(count, "job")} lost`))),
      heatMarks(axis, row, pitch));
  });
  return [html("div", { class: "name", title: row.name }, html("span", {}, row.name),
    html("small", {}, `${whole(faults)} of ${whole(jobs)} lost`, faults > 0 && ` · ${percent(faults / jobs)}`)), cells];
}

/** @param {Axis} axis @param {Workload[]} rows */
function heatMap(axis, rows) {
  const times = () => [html("div"),
    responsive("times", (width) => svg("svg", { width, height: 20, "aria-hidden": "true" }, timeLabels(axis, 0, width / axis.steps, 15)))];
  return html("div", { class: "heat" }, rows.length > 8 && times(), rows.map((row) => heatRow(axis, row)), times());
}

function heatLegend() {
  return html("div", { class: "legend" }, html("span", { class: "aside" }, "Jobs lost"),
    HEAT_LEVELS.map((level, index) => html("span", { class: "verdict" }, html("span", { class: `swatch heat-${index}` }),
      level ? `up to ${level * 100}%` : "none")));
}

/** @param {Runners} runners @returns {Page} */
export function runnersView({ axis, pools_total: total, incidents, ...all }) {
  const [pools, machines] = [all.pools, all.machines].map((rows) => rows.filter((row) => sum(row.jobs)));
  const cell = `a cell is ${lapse(axis.step_s * 1000)}`;
  return { title: "Runners", content: [
    heading("Runners", "A job is lost when a runner, a pool or a service turns it red. Frames mark incidents."),
    pools.length ? card("Pools", pools.length < total ? `${pools.length} of ${total}; ${cell}` : cell, heatLegend(), heatMap(axis, pools))
      : emptyState("No pool has a job with a time", "Records with a ", code("pool"), ", a ", code("runner"), " and a time fill this view. GitHub's API gives all three."),
    machines.length > 0 && card("Bad machines", cell, heatMap(axis, machines)),
    incidents.length > 0 && card("Incidents", null, incidentList(incidents)),
  ] };
}
