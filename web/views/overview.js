import { linkTo } from "../address.js";
import { html } from "../dom.js";
import { counted, percent, runnerTime, sum, whole } from "../format.js";
import { verdictBars } from "../parts/charts.js";
import { explainedList, incidentLink, incidentList } from "../parts/incident_list.js";
import { aside, card, code, emptyState, heading, meter, sideBySide, tile, tiles } from "../parts/layout.js";
import { verdictSign } from "../parts/signs.js";
import { plainTable } from "../parts/table.js";

/** @type {Record<string, [string, string, string]>} the word, the tone and the sentence */
const DIRECTIONS = {
  better: ["↘ Better", "good", "Noise hits a smaller share of jobs."],
  worse: ["↗ Worse", "critical", "Noise hits a greater share of jobs."],
  steady: ["→ Steady", "", "The share of noisy jobs is steady."],
  unknown: ["Too early", "", ""],
};

/** The verdicts of jobs that did not fail of themselves. They can outnumber all the rest. */
const BYSTANDERS = ["superseded", "cancelled", "collateral"];

/** @param {CauseCounts} cause */
const isBystander = (cause) => BYSTANDERS.includes(cause.verdict);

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
    meter(of(brief.cost) / most, brief.status === "open" ? "accent" : "superseded"),
    explainedList(brief))));
}

/** @param {Overview["causes"]} causes @param {string} title */
function causesTable(causes, title) {
  const { of, most } = costMeasure(causes.map((cause) => cause.cost));
  return plainTable([
    { title, kind: "tight", cell: (cause) => verdictSign(cause.verdict) },
    { title: "", kind: "share", cell: (cause) => !isBystander(cause) && meter(of(cause.cost) / most, cause.verdict) },
    { title: "Time", kind: "number", cell: (cause) => (cause.cost.runner_minutes ? runnerTime(cause.cost.runner_minutes) : "–") },
    { title: "Re-runs", kind: "number", cell: (cause) => whole(cause.cost.reruns) },
    { title: "Reds", kind: "number", cell: (cause) => whole(cause.cost.reds) },
  ], [...causes].sort((a, b) => of(b.cost) - of(a.cost)));
}

/** @param {Overview["causes"]} causes */
function causesTables(causes) {
  const [failures, bystanders] = [causes.filter((cause) => !isBystander(cause)), causes.filter(isBystander)];
  return [
    failures.length > 0 && html("div", { class: "compact" }, causesTable(failures, "Cause")),
    bystanders.length > 0 && html("div", { class: "compact apart" }, causesTable(bystanders, "Stopped or knock-on")),
    aside(`Each of the ${counted(sum(causes.map((cause) => cause.cost.reds)), "red")} counts once here, under its verdict.`)];
}

/** @param {Overview} overview */
function redsChart({ axis, causes }) {
  const off = causes.every(isBystander) ? [] : causes.filter(isBystander);
  const left = sum(off.flatMap((cause) => cause.counts));
  return [verdictBars(axis, causes, { label: "Red jobs a day, stacked by verdict", height: 250 }, off),
    left > 0 && aside(`Stopped and knock-on jobs, ${whole(left)} of these reds, start out hidden. The legend switches them on.`)];
}

/** @param {Overview} overview @param {Summary} summary @returns {Page} */
export function overviewView(overview, summary) {
  if (!summary.jobs) {
    return { title: "Overview", content: [heading("Overview"), emptyState("There are no jobs yet",
      "List ", code("sources"), " in flakecast.yaml, or add records and test reports with ", code("flakecast ingest"), ".")] };
  }
  const allGreen = emptyState("No job is red", "Failed and cancelled jobs appear here.");
  const open = sum(Object.values(overview.open));
  const listed = sum(overview.gravest.map((brief) => 1 + (brief.explains?.length ?? 0)));
  return { title: "Overview", content: [
    heading(overviewHeadline(overview), "Noise is the reds judged flaky, infra, inherited or upload. Superseded, cancelled and collateral jobs are not noise."),
    overviewTiles(overview),
    sideBySide(
      card("Needs attention", linkTo("incidents", {}, open > listed ? `All ${whole(open)} open` : "All incidents"),
        open ? incidentList(overview.gravest) : emptyState("No incident is open", "Outages, breakages, flaky tests and failed releases appear here.")),
      card("Costing the most", "whole history",
        overview.costliest.length ? [costliestList(overview.costliest),
          aside("These do not add up to the causes below: a red can be in several incidents, or have a graver verdict than its incident.")]
          : emptyState("Nothing yet", "Incidents that turn jobs red are ranked here."))),
    sideBySide(
      card("Reds a day", `${whole(sum(overview.causes.flatMap((cause) => cause.counts)))} of ${counted(sum(overview.jobs), "job")} in this period`,
        !overview.causes.length ? allGreen
          : overview.axis.steps ? redsChart(overview)
            : emptyState("No record has a time", "Records with ", code("finished_at"), " fill this chart.")),
      card("Lost to each cause", "whole history", overview.causes.length ? causesTables(overview.causes) : allGreen)),
  ] };
}
