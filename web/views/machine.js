// One runner, or one pool.
import { linkTo } from "../address.js";
import { html } from "../dom.js";
import { asWords, counted, minuteOf, percent, sum, whole } from "../format.js";
import { heatCell, heatLegend, heatMap } from "../parts/heat_map.js";
import { incidentList } from "../parts/incident_list.js";
import { aside, card, facts, heading, inWords, tile, tiles } from "../parts/layout.js";
import { redTable } from "../parts/red_list.js";
import { remembered } from "../place.js";

/** @param {Machine} machine */
function relatedCard({ about, related, related_total: total }) {
  const [view, atFirst, state] = [about === "pool" ? "runner" : "pool", 8, remembered("related", { open: false })];
  const list = (/** @type {Machine["related"]} */ rows) => html("ul", { class: "matches" }, rows.map(({ name, jobs, faults }) =>
    html("li", {}, linkTo(view, { name }, name), facts(`${whole(faults)} of ${counted(jobs, "job")} lost`))));
  const rest = html("details", { open: state.open && "" }, html("summary", {}, `${related.length - atFirst} more`), list(related.slice(atFirst)));
  rest.addEventListener("toggle", () => Object.assign(state, { open: rest.open }));
  return related.length > 0 && card(`Its ${view}s`, related.length < total ? `${related.length} of ${whole(total)}` : whole(total),
    list(related.slice(0, atFirst)), related.length > atFirst && rest);
}

/** @param {Machine} machine @returns {Page} */
export function machineView(machine) {
  const { about, name, axis, workload, jobs, faults, peers, findings, lost } = machine;
  return { title: name, content: [
    heading(name, machine.headline, aside(asWords(about))),
    tiles(
      tile("Jobs", whole(jobs), "whole history"),
      tile("Lost", percent(faults / jobs), `${whole(faults)} to a runner, a pool or a service`),
      tile(`Other ${about}s lost`, peers.jobs ? percent(peers.faults / peers.jobs) : "–", peers.jobs ? `of ${whole(peers.jobs)} runs of the same jobs` : "none runs the same jobs"),
      tile("Last job", inWords(minuteOf(machine.last_job_at)))),
    sum(workload.jobs) > 0 && card("Over time", heatCell(axis), heatLegend([workload]), heatMap(axis, [workload], about)),
    findings.length > 0 && card("Incidents", null, incidentList(findings)),
    relatedCard(machine),
    lost.length > 0 && redTable("Jobs lost", lost, faults, `These are the latest ${lost.length}.`),
  ] };
}
