import { linkTo } from "../address.js";
import { NO_OWNER, ownerName } from "../context.js";
import { html } from "../dom.js";
import { lapse, runnerTime, whole } from "../format.js";
import { aside, code, emptyState, heading } from "../parts/layout.js";
import { searchableTable } from "../parts/table.js";

/** @param {string} title @param {"median_age_s" | "oldest_age_s" | "median_fix_s"} key @returns {import("../parts/table.js").Column<Owner>} */
const lapseColumn = (title, key) => ({ title, kind: "number", order: (row) => row[key] ?? -1, cell: (row) => (row[key] === undefined ? "–" : lapse(row[key] * 1000)) });

/** @param {{owners: Owner[]}} list @param {Summary} summary @returns {Page} */
export function ownersView({ owners }, summary) {
  const howToOwn = ["Name a ", code("codeowners"), " file or list ", code("owners"), " in flakecast.yaml, and each team gets a row."];
  /** Without owners there is nothing to narrow. @param {Owner} row */
  const only = (row) => (summary.owners.length || row.owner !== NO_OWNER ? { owner: row.owner } : {});
  return { title: "Owners", content: [
    heading("Owners", "Who has which flaky tests and jobs. One with several owners counts for each."),
    owners.length ? [searchableTable([
      { title: "Name", kind: "main", order: (row) => row.owner, cell: (row) => linkTo("flaky", only(row), ownerName(row.owner)) },
      { title: "Open flakes", kind: "number", order: (row) => row.open_flakes, cell: (row) => whole(row.open_flakes) },
      lapseColumn("Median age", "median_age_s"), lapseColumn("Oldest", "oldest_age_s"),
      { title: "Fixed", kind: "number", order: (row) => row.fixed_flakes, cell: (row) => whole(row.fixed_flakes) },
      lapseColumn("Time to fix", "median_fix_s"),
      { title: "Time lost", kind: "number", order: (row) => row.cost.runner_minutes, cell: (row) => (row.cost.runner_minutes ? runnerTime(row.cost.runner_minutes) : "–") },
      { title: "Other incidents", kind: "number", order: (row) => row.other_open, cell: (row) => (row.other_open ? linkTo("incidents", only(row), `${whole(row.other_open)} open`) : "0") },
    ], owners, { total: owners.length, hint: "Narrow by owner", words: (row) => [ownerName(row.owner)] }),
    aside("Age runs from the first flake. Time to fix is the median from the first flake to the last, of those that later passes show to be fixed. Time lost is the runner time of the jobs that their flakes turned red, over the whole history."),
    !summary.owners.length && html("p", { class: "advice" }, "Nothing has an owner yet. ", howToOwn)]
      : emptyState("There is nothing to own", "Flaky tests and other incidents are counted here. ", !summary.owners.length && howToOwn),
  ] };
}
