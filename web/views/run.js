import { currentAddress, linkTo, outsideLink, runLink } from "../address.js";
import { html } from "../dom.js";
import { counted, minuteOf, odds, whole } from "../format.js";
import { aside, card, facts, heading, inWords, tile, tiles } from "../parts/layout.js";
import { markButton, marksList, whyNoMarking } from "../parts/marks.js";
import { newerRunLink, runFacts, runTitle, stateBadge } from "../parts/run_list.js";
import { resultStrip, verdictSign } from "../parts/signs.js";
import { plainTable } from "../parts/table.js";

/** @param {string} title @param {string[]} sentences */
function evidenceList(title, sentences) {
  return sentences.length > 0 && html("div", {}, html("h3", {}, title), html("ul", { class: "sentences" }, sentences.map((text) => html("li", {}, text))));
}

/** @param {Red} red */
function redEntry(red) {
  const mostTests = 10;
  return html("li", {},
    html("div", { class: "facts lead" }, verdictSign(red.verdict),
      red.job ? linkTo("job", { name: red.job, repo: red.repo }, red.job) : html("b", {}, "The whole run"), red.component && aside(red.component),
      markButton("run", red.run_id, { repo: red.repo, job: red.job, attempt: String(red.attempt) })),
    html("p", {}, red.reason),
    (red.log_excerpt ?? red.line) && html("pre", {}, red.log_excerpt ?? red.line),
    red.tests.slice(0, mostTests).map((test) => facts(verdictSign(test.verdict), linkTo("test", { name: test.name, repo: red.repo }, test.name), test.variant)),
    red.tests.length > mostTests && aside(`and ${counted(red.tests.length - mostTests, "more test")}`),
    html("div", { class: "weighing" }, evidenceList("For", red.evidence_for.filter((text) => text.toLowerCase() !== `${red.reason.toLowerCase()}.`)), evidenceList("Against", red.evidence_against)),
    facts(`confidence ${odds(red.confidence)}`, `a re-run passes ${odds(red.p_retry_pass)}`, red.tries.length > 1 && ["tries ", resultStrip(red.tries)],
      red.pool && linkTo("pool", { name: red.pool }, red.pool), red.finding && linkTo("incident", { id: red.finding }, "Incident"), outsideLink(red.log_url ?? red.url, "Log")));
}

/** @param {RunState[]} runs that share an id @returns {Page} */
function runChoice(runs, /** @type {number} */ more) {
  const title = `Run ${runs[0].run_id} is in ${runs.length + more} repositories`;
  return { title, content: [heading(title, "Which do you mean?"), card("Runs", null, plainTable([
    { title: "Now", kind: "tight", cell: stateBadge },
    { title: "Repository", kind: "main", cell: (run) => [runLink(run, run.repo), facts(run.workflow, ...runFacts(run).slice(1))] },
    { title: "Finished", kind: "number", cell: (run) => minuteOf(run.finished_at) },
  ], runs))] };
}

/** @param {RunStory} explanation @returns {Page} */
export function runView(explanation) {
  const [run] = explanation.runs;
  const { namesakes = [], more_namesakes: more = 0, newer, state } = explanation;
  if (namesakes.length && run.repo && !currentAddress().query.repo) return runChoice([{ ...run, state }, ...namesakes], more);
  const list = (/** @type {string} */ title, /** @type {Red[]} */ reds) => reds.length > 0 && card(title, null, html("ul", { class: "reds" }, reds.map(redEntry)));
  return { title: runTitle(run), content: [
    heading(explanation.headline, null, [html("b", {}, runTitle(run)), runFacts(run).map((fact) => fact && aside(fact))]),
    newer && html("p", { class: "advice newer" }, newerRunLink(newer), newer.finished_at && `, as of ${minuteOf(newer.finished_at)}`, ". This page is about an older one."),
    namesakes.some((other) => other.repo) && html("div", { class: "facts other-repos" }, "Another run has this id in", namesakes.map((other) => other.repo && runLink(other, other.repo)), more > 0 && `and ${more} more`),
    marksList(explanation.marks),
    tiles(
      tile("Red jobs", whole(explanation.reds.length), `of ${counted(explanation.jobs, "job")}`, explanation.reds.length ? "critical" : "good"),
      tile("A re-run passes", explanation.p_retry_pass === undefined ? "–" : odds(explanation.p_retry_pass), explanation.reds.length > 1 && "all of them"),
      tile("Attempts", whole(run.attempt), explanation.mended.length > 0 && `${counted(explanation.mended.length, "red")} tried again`),
      tile("Finished", inWords(minuteOf(run.finished_at)), run.event)),
    list("Red now", explanation.reds), list("Red in an earlier attempt", explanation.mended),
    explanation.reds.length + explanation.mended.length > 0 && whyNoMarking(),
  ] };
}
