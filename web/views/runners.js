import { amendAddress, currentAddress } from "../address.js";
import { drawResponsive, html, refill } from "../dom.js";
import { counted, sum } from "../format.js";
import { heatCell, heatLegend, heatMap } from "../parts/heat_map.js";
import { incidentList } from "../parts/incident_list.js";
import { aside, card, code, emptyState, heading } from "../parts/layout.js";
import { narrowingField } from "../parts/table.js";

/** @type {Record<string, [string, (a: Workload, b: Workload) => number]>} */
const WORKLOAD_ORDERS = {
  "": ["Incidents first", () => 0],
  share: ["Greatest share lost", (a, b) => sum(b.faults) / sum(b.jobs) - sum(a.faults) / sum(a.jobs)],
  lost: ["Most jobs lost", (a, b) => sum(b.faults) - sum(a.faults)],
  jobs: ["Busiest", (a, b) => sum(b.jobs) - sum(a.jobs)],
  name: ["By name", (a, b) => a.name.localeCompare(b.name)],
};

/** @param {Runners} runners @returns {Page} */
export function runnersView({ axis, pools_total: total, incidents, ...all }) {
  const [pools, machines] = [all.pools, all.machines].map((rows) => rows.filter((row) => sum(row.jobs)));
  const search = narrowingField("Narrow by pool or runner", update);
  const order = html("select", { "aria-label": "Order" },
    Object.entries(WORKLOAD_ORDERS).map(([value, [words]]) => html("option", { value, selected: value === currentAddress().query.sort && "" }, words)));
  const cards = html("div", { class: "stack" });

  function update() {
    const [somePools, someMachines] = [pools, machines].map((rows) => rows.filter((row) => search.fits([row.name])).sort(WORKLOAD_ORDERS[order.value][1]));
    const someIncidents = incidents.filter((brief) => search.fits([brief.title, brief.subject.pools, brief.subject.runners]));
    refill(cards, [
      html("p", { class: "beyond" }, !somePools.length && !someMachines.length && pools.length > 0 && "No pool or bad machine matches. ", search.beyond(true)),
      somePools.length > 0 && card("Pools", `${somePools.length < total ? `${somePools.length} of ${total}; ` : ""}${heatCell(axis)}`,
        heatLegend([...pools, ...machines]), heatMap(axis, somePools, "pool"),
        aside("A row counts every job on the chart, cancelled ones too. An incident counts only its own period, and leaves out most cancelled jobs, so its figures can differ.")),
      pools.length > 0 && all.pools.length > pools.length && aside(`${counted(all.pools.length - pools.length, "more pool")} ran no job in this period.`),
      someMachines.length > 0 && card("Bad machines", heatCell(axis), heatMap(axis, someMachines, "runner")),
      someIncidents.length > 0 && card("Incidents", null, incidentList(someIncidents))]);
    drawResponsive(cards);
  }

  order.addEventListener("change", () => {
    amendAddress({ sort: order.value });
    update();
  });
  update();
  return { title: "Runners", content: [
    heading("Runners", "A job is lost when a runner, a pool or a service turns it red. Frames mark incidents."),
    pools.length + machines.length > 0 && html("div", { class: "narrowing" }, search.input, order),
    !pools.length && emptyState("No pool has a job with a time", "Records with a ", code("pool"), ", a ", code("runner"), " and a time fill this view. GitHub's API gives all three."),
    cards,
  ] };
}
