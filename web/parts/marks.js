// Overruling a verdict, and who has.
import { html } from "../dom.js";
import { askingButton, choice, field, mayAct, whyNoButtons } from "./commands.js";
import { VERDICTS } from "./signs.js";

const MARKABLE = ["flaky", "infra", "inherited", "upload", "broken"];

/** @type {Record<string, string>} */
const MARK_EFFECTS = {
  run: "Your verdict replaces flakecast's, for everyone.",
  job: "Your verdict replaces flakecast's for this job's failures, past and to come, for everyone. It excuses none that names a failing test.",
  test: "Your verdict replaces flakecast's for this test's failures, past and to come, for everyone. Flaky also puts it in the quarantine.",
};

/** @param {string} kind "run", "job" or "test" @param {string} name @param {{repo?: string, job?: string, attempt?: string}} within */
export function markButton(kind, name, within) {
  const title = within.job ? `Mark ${within.job} in run ${name}` : `Mark ${kind} ${name}`;
  const fields = () => [
    field("As", choice("as", MARKABLE.filter((verdict) => kind !== "test" || verdict !== "upload").map((verdict) => [verdict, `${verdict}: ${VERDICTS[verdict].meaning}`]))),
    kind !== "run" && field("For", choice("until", [["14d", "14 days"], ["7d", "a week"], ["30d", "30 days"], ["90d", "90 days"]])),
    field("Why", html("input", { name: "note", autocomplete: "off" }))];
  return mayAct() && askingButton("Mark…", `${title} ${within.attempt ?? ""}`, { title, effect: MARK_EFFECTS[kind], verb: "Mark", fields },
    { command: "mark", query: { what: `${kind}:${name}`, ...within }, done: "Marked" });
}

export const whyNoMarking = () => !mayAct() && whyNoButtons("overrule a verdict");

/** @param {Mark[]} marks */
export function marksList(marks = []) {
  return marks.length > 0 && html("ul", { class: "advice marks" },
    marks.map(({ text, by }) => html("li", {}, html("b", {}, by ? `Marked by ${by}: ` : "Marked: "), text)));
}
