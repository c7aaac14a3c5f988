import { linkTo } from "../address.js";
import { html } from "../dom.js";
import { counted, percent, runnerTime, sum, whole } from "../format.js";
import { verdictBars } from "../parts/charts.js";
import { incidentLink, incidentList } from "../parts/incident_list.js";
import { aside, card, code, emptyState, heading, meter, sideBySide, tile, tiles } from "../parts/layout.js";
import { verdictSign } from "../parts/signs.js";
import { plainTable } from "../parts/table.js";

/** @type {Record<string, [string, string, string]>} the word, the tone and the sentence */
const DIRECTIONS = {
  better: ["↘ Better", "good", "Noise is falling."],
  worse: ["↗ Worse", "critical", "Noise is rising."],
  steady: ["→ Steady", "", "Noise is steady."],
  unknown: ["Too early", "", ""],
};

/** @param {Overview} overview */
function overviewHeadline({ open, trend }) {
  const fire = open.critical ? `${counted(open.critical, "critical incident")} ${open.critical === 1 ? "is" : "are"} open.`
    : open.warning ? `Nothing is critical; ${counted(open.warning, "warning")} ${open.warning === 1 ? "is" : "are"} open.`
      : "Nothing is on fire.";
  return `${fire} ${DIRECTIONS[trend.direction][2]}`.trim();
}

/** @param {Overview} overview */
function overviewTiles({ open, trend: { days, direction, recent, before } }) {
  const share = (/** @type {Period} */ period) => percent(period.noise.reds / (period.jobs || 1));
  const span = days === 1 ? "day" : `${days} days`;
  const earlier = (/** @type {string} */ value) => (before.jobs ? `${value} in the ${span} before` : "nothing earlier to compare with");
  const [word, tone] = DIRECTIONS[direction];
  return tiles(
    tile("Open incidents", whole(sum(Object.values(open))),
      ["critical", "warning", "info"].flatMap((name) => (open[name] ? `${open[name]} ${name}` : [])).join(" · ") || "all clear",
      open.critical ? "critical" : open.warning ? "warning" : "good"),
    tile(`Noise, last ${span}`, word, direction === "unknown" ? "too few jobs to tell a trend" : `${share(recent)} of jobs, from ${share(before)}`, tone),
    recent.noise.reds && !recent.noise.runner_minutes ? tile("Runner time lost to it", "–", "none is recorded")
      : tile("Runner time lost to it", runnerTime(recent.noise.runner_minutes), earlier(runnerTime(before.noise.runner_minutes))),
    tile("Re-runs spent on it", whole(recent.noise.reruns), earlier(whole(before.noise.reruns))));
}

/** Runner time, or else the number of reds where most durations are unknown. @param {(Cost | undefined)[]} costs */
function costMeasure(costs) {
  const timed = costs.filter((cost) => cost?.runner_minutes).length * 2 >= costs.length;
  const of = (/** @type {Cost | undefined} */ cost) => (timed ? cost?.runner_minutes : cost?.reds) ?? 0;
  return { of, most: Math.max(...costs.map(of)), words: timed ? runnerTime : (/** @type {number} */ reds) => counted(reds, "red") };
}

/** @param {Brief[]} briefs */
function costliestList(briefs) {
  const { of, most, words } = costMeasure(briefs.map((brief) => brief.cost));
  return html("ol", { class: "ranking" }, briefs.filter((brief) => of(brief.cost)).map((brief) => html("li", {},
    html("span", { title: brief.title }, incidentLink(brief)),
    html("span", {}, brief.status !== "open" && aside("resolved "), html("b", {}, words(of(brief.cost)))),
    meter(of(brief.cost) / most, brief.status === "open" ? "accent" : "superseded"))));
}

/** @param {Overview["causes"]} causes */
function causesTable(causes) {
  const { of, most } = costMeasure(causes.map((cause) => cause.cost));
  return plainTable([
    { title: "Cause", kind: "tight", cell: (cause) => verdictSign(cause.verdict) },
    { title: "", kind: "share", cell: (cause) => meter(of(cause.cost) / most, cause.verdict) },
    { title: "Time", kind: "number", cell: (cause) => (cause.cost.runner_minutes ? runnerTime(cause.cost.runner_minutes) : "–") },
    { title: "Re-runs", kind: "number", cell: (cause) => whole(cause.cost.reruns) },
    { title: "Reds", kind: "number", cell: (cause) => whole(cause.cost.reds) },
  ], [...causes].sort((a, b) => of(b.cost) - of(a.cost)));
}

/** @param {Overview} overview @param {Summary} summary @returns {Page} */
export function overviewView(overview, summary) {
  if (!summary.jobs) {
    return { title: "Overview", content: [heading("Overview"), emptyState("There are no jobs yet",
      "List ", code("sources"), " in flakecast.yaml, or add records and test reports with ", code("flakecast ingest"), ".")] };
  }
  const allGreen = emptyState("No job is red", "Failed and cancelled jobs appear here.");
  const open = sum(Object.values(overview.open));
  return { title: "Overview", content: [
    heading(overviewHeadline(overview), "Noise is every failure that the change did not cause: flaky, infra, inherited and upload."),
    overviewTiles(overview),
    sideBySide(
      card("Needs attention", linkTo("incidents", {}, open > overview.gravest.length ? `All ${whole(open)} open` : "All incidents"),
        open ? incidentList(overview.gravest) : emptyState("No incident is open", "Outages, breakages, flaky tests and failed releases appear here.")),
      card("Costing the most", "whole history",
        overview.costliest.length ? costliestList(overview.costliest) : emptyState("Nothing yet", "Incidents that turn jobs red are ranked here."))),
    sideBySide(
      card("Reds a day", `${whole(sum(overview.causes.flatMap((cause) => cause.counts)))} of ${counted(sum(overview.jobs), "job")} in this period`,
        !overview.causes.length ? allGreen
          : overview.axis.steps ? verdictBars(overview.axis, overview.causes, { label: "Red jobs a day, stacked by verdict", height: 250 })
            : emptyState("No record has a time", "Records with ", code("finished_at"), " fill this chart.")),
      card("Lost to each cause", "whole history", overview.causes.length ? html("div", { class: "compact" }, causesTable(overview.causes)) : allGreen)),
  ] };
}
