import { amendAddress, linkTo, subjectLink } from "../address.js";
import { context } from "../context.js";
import { REDRAW } from "../documents.js";
import { html, refill } from "../dom.js";
import { asWords, lapse, minuteOf, perStep, runnerTime, whole } from "../format.js";
import { stackedBars } from "../parts/charts.js";
import { actionWords, handlingChips, incidentActions, whyNoIncidentActions } from "../parts/incident_actions.js";
import { aside, card, code, emptyState, facts, heading, sideBySide, tile, tiles } from "../parts/layout.js";
import { redTable } from "../parts/red_list.js";
import { badge, standing } from "../parts/signs.js";
import { plainTable } from "../parts/table.js";
import { remembered } from "../place.js";

/** The views that the values of a subject's keys lead to. @type {Partial<Record<string, string>>} */
const SUBJECT_VIEWS = { test: "test", tests: "test", job: "job", jobs: "job", pool: "pool", pools: "pool", runner: "runner", runners: "runner" };

/** @type {Record<string, string>} */
const ALERT_TONES = { sent: "good", waiting: "idle", refused: "bad" };

/** @param {Incident} incident */
function subjectList(incident) {
  const { subject, owners } = incident;
  const most = 8;
  return html("dl", {}, Object.entries({ ...subject, owners }).map(([key, value]) => {
    const [values, view] = [[value ?? []].flat().filter(Boolean), SUBJECT_VIEWS[key]];
    const isRepeated = [subject[`${key}s`] ?? []].flat().includes(String(value));
    const state = remembered(`subject ${key}`, { limit: most });
    const [list, more] = [html("dd"), html("button", { class: "link" }, `and ${values.length - most} more`)];
    const draw = () => refill(list, [values.slice(0, state.limit).map((name) => html("span", { class: "chip" }, view ? subjectLink(view, name, incident) : name)),
      values.length > state.limit && more]);
    more.addEventListener("click", () => {
      state.limit = Infinity;
      draw();
    });
    draw();
    return values.length > 0 && !isRepeated && [html("dt", {}, asWords(key)), list];
  }));
}

/** @param {Incident} incident */
function allEvidenceButton({ evidence, evidence_total: total = 0 }) {
  const button = html("button", { class: "link" }, `Load all ${whole(total)}`);
  button.addEventListener("click", () => {
    amendAddress({ evidence: "all" });
    dispatchEvent(new Event(REDRAW));
  });
  return [`These are the latest ${evidence.length}. `, button];
}

/** @param {Incident} incident */
function incidentTimeline(incident) {
  /** @type {[string | undefined, string][]} */
  const events = [
    [incident.first_seen, "First seen"], [incident.last_seen, "Last seen"], [incident.opened_at, "Incident opened"],
    [incident.fading_since, "Seems to be over"], [incident.resolved_at, `Resolved (${asWords(incident.resolution ?? "quiet")}). ${incident.ending ?? ""}`],
    [incident.muted_until, "Muted until then"]];
  for (const action of incident.actions ?? []) events.push([action.at, actionWords(action)]);
  for (const alert of incident.alerts ?? []) {
    if (alert.status === "sent") events.push([alert.queued_at, `Alert to ${alert.sink}`]);
  }
  return html("ol", { class: "timeline" }, events.filter(([time]) => time)
    .sort(([a], [b]) => Date.parse(a ?? "") - Date.parse(b ?? ""))
    .map(([time, what]) => html("li", {}, html("time", { datetime: time }, minuteOf(time)), what)));
}

/** @param {Incident} incident */
function alertsTable({ alerts, alerts_unavailable: unavailable }) {
  if (unavailable) return emptyState("The alerts cannot be listed", context.session?.repos ? "An alert may tell of other repositories than this token is for."
    : "The store cannot be read just now. The rest of this page is from the last scan.");
  if (!alerts) return emptyState("Nothing was sent", "Alerts need a config with a ", code("store"), " and ", code("sinks"), ".");
  if (!alerts.length) return emptyState("Nothing was sent", "No route matched, or it was over, muted or part of a graver incident.");
  return plainTable([
    { title: "Status", kind: "tight", cell: (alert) => badge(ALERT_TONES[alert.status], asWords(alert.status)) },
    { title: "Alert", kind: "main", cell: (alert) => [alert.summary, facts(alert.reason)] },
    { title: "Sink", kind: "tight", cell: (alert) => alert.sink },
    { title: "Queued", kind: "number", cell: (alert) => minuteOf(alert.queued_at) },
  ], alerts);
}

/** @param {Incident} incident @param {Summary} summary @returns {Page} */
export function incidentView(incident, summary) {
  const { axis, counts, cost, evidence, first_seen: first } = incident;
  const isOpen = incident.status === "open";
  const end = (isOpen ? summary.as_of : incident.last_seen) ?? "";
  const other = incident.merged_into ?? incident.explained_by;
  const [alerts, wasAlerted] = [card("Alerts", null, alertsTable(incident)), Boolean(incident.alerts?.length)];
  return { title: incident.title, content: [
    heading(incident.title, other && ["Its reds belong to ", linkTo("incident", { id: other }, "another incident"), "."],
      [standing(incident), aside(asWords(incident.kind)), code(incident.id), handlingChips(incident)]),
    isOpen && (whyNoIncidentActions() || incidentActions(incident)),
    tiles(
      tile(isOpen ? "Going on for" : "Lasted", first ? lapse(Date.parse(end) - Date.parse(first)) : "–", first && `from ${minuteOf(first)}`),
      tile("Red jobs", whole(cost?.reds ?? 0), incident.last_seen && `last seen ${minuteOf(incident.last_seen)}`),
      tile("Runner time lost", cost?.runner_minutes ? runnerTime(cost.runner_minutes) : "–"),
      tile("Re-runs", whole(cost?.reruns ?? 0))),
    sideBySide(
      card("What is known", null,
        html("ul", { class: "sentences" }, incident.details.map((detail) => html("li", {}, detail))),
        isOpen && incident.advice && html("p", { class: "advice" }, html("b", {}, "Next: "), incident.advice),
        subjectList(incident)),
      card("Timeline", axis && axis.steps > 0 && `jobs ${perStep(axis)}`,
        axis && counts && axis.steps > 0 && stackedBars(axis, [{ name: "jobs", counts }], { label: "Its jobs over time", height: 130 }),
        incidentTimeline(incident))),
    wasAlerted && alerts,
    evidence.length > 0 && redTable("Evidence", evidence, incident.evidence_total ?? evidence.length, incident.axis && allEvidenceButton(incident)),
    !wasAlerted && alerts,
  ] };
}
