import { addressOf, currentAddress, currentFilter, linkTo } from "../address.js";
import { repoNote } from "../context.js";
import { isReport } from "../documents.js";
import { html } from "../dom.js";
import { counted, whole } from "../format.js";
import { incidentList } from "../parts/incident_list.js";
import { aside, card, code, emptyState, facts, heading } from "../parts/layout.js";
import { RUN_COLUMNS } from "../parts/run_list.js";
import { plainTable } from "../parts/table.js";

/** @param {string} view @param {Named[]} matches */
function namedList(view, matches) {
  return html("ul", { class: "matches" }, matches.map(({ name, repo, runs, failed = 0, jobs }) => html("li", {}, linkTo(view, { name, repo }, name),
    facts(repoNote(repo), runs !== undefined && `failed ${whole(failed)} of ${counted(runs, "run")}`, jobs !== undefined && counted(jobs, "job")))));
}

/** @param {Matches} matches @returns {Page} */
export function searchView({ runs, tests, jobs, runners, pools, incidents, more }) {
  const title = `Search for “${currentAddress().query.q}”`;
  /** @type {[string, string, Named[]][]} */
  const named = [["Tests", "test", tests], ["Jobs", "job", jobs], ["Pools", "pool", pools], ["Runners", "runner", runners]];
  const addresses = [...runs.map((run) => addressOf("run", { id: run.run_id, repo: run.repo })), ...incidents.map(({ id }) => addressOf("incident", { id })),
    ...named.flatMap(([, view, matches]) => matches.map(({ name, repo }) => addressOf(view, { name, repo })))];
  const section = (/** @type {string} */ kind, /** @type {number} */ count, /** @type {Child} */ content) =>
    count > 0 && card(kind, more.includes(kind.toLowerCase()) ? `the first ${count}; more words narrow it` : whole(count), content);
  return { title, leadsTo: addresses.length === 1 ? addresses[0] : undefined, content: [
    heading(title),
    !addresses.length && emptyState(isReport ? "Nothing in this report matches" : "Nothing in the history matches",
      "It takes a run's id or address, a pull request as ", code("#563"), ", seven or more letters of a commit, a branch, or a part of the name of a test, a job, a runner, a pool or an incident."),
    section("Runs", runs.length, plainTable(RUN_COLUMNS, runs)),
    named.map(([kind, view, matches]) => section(kind, matches.length, namedList(view, matches))),
    section("Incidents", incidents.length, incidentList(incidents)),
    isReport && aside("A report finds only the pages that it holds", currentFilter().owner && ", and knows the owners only of incidents", ". ", code("flakecast serve"), " searches the whole history."),
  ] };
}
