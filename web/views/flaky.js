import { linkTo, subjectLink } from "../address.js";
import { repoNote } from "../context.js";
import { html, svg } from "../dom.js";
import { counted, dayOf, percent, runnerTime, sum, whole } from "../format.js";
import { sparkline } from "../parts/charts.js";
import { handlingChips } from "../parts/incident_actions.js";
import { aside, code, emptyState, facts, heading } from "../parts/layout.js";
import { badge } from "../parts/signs.js";
import { searchableTable } from "../parts/table.js";

/** @param {Flaky} flaky */
const flakyName = (flaky) => String(flaky.subject.test ?? flaky.subject.job ?? flaky.title);

/** One that has only gone quiet may not be fixed. @param {Flaky} flaky */
const flakyState = ({ status, resolution }) => (status === "open" ? "Open" : resolution === "fixed" ? "Fixed" : resolution === "by_hand" ? "Resolved" : "Quiet");

/** @param {Flaky} flaky */
function othersLink({ id, kind, subject }) {
  const others = [(kind === "flaky_test" ? subject.tests : null) ?? []].flat().length - 1;
  return others > 0 && linkTo("incident", { id }, `with ${counted(others, "other test")}`);
}

/** From the counts, since `rate` is rounded already. @param {Flaky} flaky */
const flakeRate = ({ figures }) => (figures?.flakes && figures.runs ? figures.flakes / figures.runs : figures?.rate ?? 0);

/** A dot for the rate, on a line for its interval. @param {Flaky} flaky @param {number} scale the rate at the right edge */
function rateCell(flaky, scale) {
  const [{ figures }, rate] = [flaky, flakeRate(flaky)];
  const [low, high] = [figures?.rate_low ?? rate, figures?.rate_high ?? rate];
  const x = (/** @type {number} */ value) => 4 + (72 * value) / scale;
  return html("span", { class: "rate" },
    html("span", {}, html("b", {}, percent(rate)), html("small", {}, `${percent(low)}–${percent(high)}`)),
    svg("svg", { width: 80, height: 12, "aria-hidden": "true" },
      svg("line", { class: "rule", x1: 4, x2: 76, y1: 6, y2: 6 }),
      svg("line", { class: "interval", x1: x(low), x2: x(high), y1: 6, y2: 6 }),
      svg("circle", { class: "ink", cx: x(rate), cy: 6, r: 3 })));
}

/** @param {{total: number, axis: Axis, flaky: Flaky[]}} list @returns {Page} */
export function flakyView({ total, axis, flaky }) {
  const scale = Math.max(0.01, ...flaky.map((each) => each.figures?.rate_high ?? 0));
  const open = flaky.filter((each) => each.status === "open");
  const reruns = sum(open.map((each) => each.cost?.reruns ?? 0));
  const fixed = flaky.filter((each) => flakyState(each) === "Fixed").length;
  const rest = flaky.length - open.length - fixed;
  return { title: "Flaky tests", content: [
    heading("Flaky tests", total > 0 && [`${whole(open.length)} still flaky`, reruns > 0 && `, at a cost of ${counted(reruns, "re-run")}`, `; ${whole(fixed)} fixed`,
      rest > 0 && `; ${whole(rest)} over with no proof of a fix`, ". A rate is the share of runs that failed by chance, with its 90% interval."]),
    total ? searchableTable([
      { title: "Name", kind: "main", order: flakyName, cell: (each) => [
        subjectLink(each.kind === "flaky_test" ? "test" : "job", flakyName(each), each),
        facts(each.status !== "open" && badge(flakyState(each) === "Fixed" ? "good" : "idle", flakyState(each)), othersLink(each), each.kind === "flaky_job" && "whole job",
          repoNote(each.subject.repos), [each.subject.platforms ?? []].flat().join(", "), ...handlingChips(each))] },
      { title: "Rate", kind: "tight", cell: (each) => rateCell(each, scale), order: flakeRate },
      { title: "Reds", kind: "number", cell: (each) => whole(each.cost?.reds ?? 0), order: (each) => each.cost?.reds ?? 0 },
      { title: "Re-runs", kind: "number", cell: (each) => whole(each.cost?.reruns ?? 0), order: (each) => each.cost?.reruns ?? 0 },
      { title: "Time lost", kind: "number", order: (each) => each.cost?.runner_minutes ?? 0,
        cell: (each) => (each.cost?.runner_minutes ? runnerTime(each.cost.runner_minutes) : "–") },
      { title: "Owner", kind: "tight", cell: (each) => each.owners?.join(", ") || aside("none"), order: (each) => String(each.owners) },
      { title: axis.start ? `Since ${dayOf(axis.start)}` : "Over time", kind: "tight",
        cell: (each) => sparkline(each.counts, `${counted(sum(each.counts), "flake")} over time`) },
    ], flaky, { total, hint: "Narrow by name, platform or owner",
      words: (each) => [flakyName(each), each.owners, each.subject.platforms, each.subject.repos, each.subject.tests, flakyState(each)] })
      : emptyState("Nothing is known to be flaky", "It takes repeated results of one test or job, best with re-runs. Add JUnit or other test reports with ",
        code("flakecast ingest"), "."),
    flaky.some((each) => each.kind === "flaky_job") && aside("A whole job's rate counts all its flakes. Its reds, re-runs and time leave out those that name a failing test."),
  ] };
}
