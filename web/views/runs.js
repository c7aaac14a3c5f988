import { runLink } from "../address.js";
import { minuteOf, sum } from "../format.js";
import { code, emptyState, facts, heading } from "../parts/layout.js";
import { verdictSigns } from "../parts/signs.js";
import { searchableTable } from "../parts/table.js";

/** @param {RunFacts} run */
export const runTitle = (run) => `${run.workflow ?? "Run"} · ${run.run_id}`;

/** @param {RunFacts} run */
export const runFacts = (run) => [run.repo, run.pr && `#${run.pr}`, run.branch, run.commit && code(run.commit.slice(0, 7))].map((fact) => fact || null);

/** @param {{total: number, runs: (RunFacts & {verdicts: Tally})[]}} list @returns {Page} */
export function runsView({ total, runs }) {
  return { title: "Red runs", content: [
    heading("Red runs", "Runs with a failed or cancelled job, the newest first."),
    total ? searchableTable([
      { title: "Run", kind: "main", cell: (run) => [runLink(run, runTitle(run)), facts(...runFacts(run))] },
      { title: "Reds", cell: (run) => verdictSigns(run.verdicts), order: (run) => sum(Object.values(run.verdicts)) },
      { title: "Finished", kind: "number", cell: (run) => minuteOf(run.finished_at), order: (run) => Date.parse(run.finished_at ?? "") || 0 },
    ], runs, { total, hint: "Search by run, branch, #PR or verdict",
      words: (run) => [runTitle(run), run.repo, run.branch, run.commit, run.pr && `#${run.pr}`, Object.keys(run.verdicts)] })
      : emptyState("No run is red", "Records whose ", code("outcome"), " is fail or cancelled fill this view."),
  ] };
}
