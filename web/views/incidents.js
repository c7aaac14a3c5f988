import { repoNote } from "../context.js";
import { asWords, counted, minuteOf, runnerTime, whole } from "../format.js";
import { handling, handlingChips, incidentActions, whyNoIncidentActions } from "../parts/incident_actions.js";
import { incidentLink } from "../parts/incident_list.js";
import { emptyState, facts, heading } from "../parts/layout.js";
import { standing } from "../parts/signs.js";
import { searchableTable } from "../parts/table.js";

/** @param {{total: number, incidents: Brief[]}} list @returns {Page} */
export function incidentsView({ total, incidents }) {
  const open = incidents.filter((brief) => brief.status === "open").length;
  return { title: "Incidents", content: [
    heading("Incidents", `One for each cause. ${counted(total, "incident")}, of which ${whole(open)} open.`),
    open > 0 && whyNoIncidentActions(),
    total ? searchableTable([
      { title: "Status", kind: "tight", cell: standing, order: (brief) => -incidents.indexOf(brief) },
      { title: "Incident", kind: "main", order: (brief) => brief.title,
        cell: (brief) => [incidentLink(brief),
          facts(asWords(brief.kind), repoNote(brief.subject.repos), brief.owners?.join(", "), ...handlingChips(brief)), incidentActions(brief)] },
      { title: "First seen", kind: "number", cell: (brief) => minuteOf(brief.first_seen), order: (brief) => Date.parse(brief.first_seen ?? "") || 0 },
      { title: "Last seen", kind: "number", cell: (brief) => minuteOf(brief.last_seen), order: (brief) => Date.parse(brief.last_seen ?? "") || 0 },
      { title: "Reds", kind: "number", cell: (brief) => whole(brief.cost?.reds ?? 0), order: (brief) => brief.cost?.reds ?? 0 },
      { title: "Time lost", kind: "number", order: (brief) => brief.cost?.runner_minutes ?? 0,
        cell: (brief) => (brief.cost?.runner_minutes ? runnerTime(brief.cost.runner_minutes) : "–") },
    ], incidents, { total, hint: "Narrow by title, kind, status or owner",
      words: (brief) => [brief.title, brief.id, asWords(brief.kind), brief.status, brief.severity, brief.owners, brief.subject.repos, brief.subject.tests, handling(brief)] })
      : emptyState("No incidents", "One opens when several reds have a cause in common. A few weeks of jobs with their commits and runners show most."),
  ] };
}
