import { code, emptyState, heading } from "../parts/layout.js";
import { RUN_COLUMNS, runTitle, stateWords } from "../parts/run_list.js";
import { searchableTable } from "../parts/table.js";

/** @param {{total: number, runs: RunRow[]}} list @returns {Page} */
export function runsView({ total, runs }) {
  return { title: "Red runs", content: [
    heading("Red runs", "Runs with a failed or cancelled job on any attempt, the newest first."),
    total ? searchableTable(RUN_COLUMNS, runs, { total, hint: "Narrow by run, branch, #PR, state or verdict",
      words: (run) => [runTitle(run), run.repo, run.branch, run.commit, run.pr && `#${run.pr} pr:${run.pr}`, Object.keys(run.verdicts), stateWords(run)] })
      : emptyState("No run is red", "Records whose ", code("outcome"), " is fail or cancelled fill this view."),
  ] };
}
