// Red jobs in a table.
import { linkTo, outsideLink, runLink } from "../address.js";
import { repoNote } from "../context.js";
import { minuteOf } from "../format.js";
import { aside, facts } from "./layout.js";
import { verdictSign } from "./signs.js";
import { searchableTable } from "./table.js";

/** @param {string} title @param {Evidence[]} reds oldest first @param {number} total @param {Child} [rest] says where the others are */
export function redTable(title, reds, total, rest) {
  return searchableTable([
    { title: "Verdict", kind: "tight", cell: (red) => (red.verdict ? verdictSign(red.verdict) : red.outcome), order: (red) => red.verdict ?? red.outcome },
    { title: "Job", kind: "main", order: (red) => red.job ?? "", cell: (red) => [
      runLink(red, [red.job ?? red.workflow ?? "The run", red.component && ` · ${red.component}`]),
      facts(repoNote(red.repo), red.reason, red.runner && linkTo("runner", { name: red.runner }, red.runner))] },
    { title: "Run", kind: "number", cell: (red) => [outsideLink(red.url, red.run_id) || red.run_id, red.attempt > 1 && aside(` try ${red.attempt}`)] },
    { title: "Finished", kind: "number", cell: (red) => minuteOf(red.finished_at), order: (red) => Date.parse(red.finished_at ?? "") || 0 },
  ], [...reds].reverse(), { title, total, rest, hint: "Narrow by job, run, runner or verdict",
    words: (red) => [red.job, red.run_id, red.repo, red.runner, red.verdict, red.reason] });
}
