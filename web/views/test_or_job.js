import { linkTo, runLink } from "../address.js";
import { html } from "../dom.js";
import { counted, minuteOf, perStep, percent, whole } from "../format.js";
import { verdictBars } from "../parts/charts.js";
import { incidentList } from "../parts/incident_list.js";
import { aside, card, code, emptyState, facts, heading, inWords, sideBySide, tile, tiles } from "../parts/layout.js";
import { markButton, marksList, whyNoMarking } from "../parts/marks.js";
import { gridUnit, resultGrid } from "../parts/result_grid.js";
import { verdictSigns } from "../parts/signs.js";

/** @param {TestOrJob["signatures"]} signatures */
function signatureList(signatures) {
  if (!signatures.length) return emptyState("No failure says why", "Records and test results with a ", code("message"), " fill this list.");
  return html("ul", { class: "signatures" }, signatures.map((signature) => html("li", {},
    html("pre", {}, signature.line),
    facts(verdictSigns(signature.verdicts), `first ${minuteOf(signature.first_seen)}`,
      runLink(signature.latest, `latest ${minuteOf(signature.latest.finished_at)}`)))));
}

/** @param {TestOrJob} subject */
function rateTiles({ runs, failed, flakes, interval: { low, high }, inferred, platforms }) {
  return tiles(
    tile("Flake rate", runs ? percent(flakes / runs) : "–", runs > 0 && `90% interval ${flakes ? `${percent(low)}–` : "up to "}${percent(high)}`),
    tile("Failures", whole(failed), `${whole(flakes)} by chance`),
    tile("Runs", whole(runs), inferred > 0 && `${whole(inferred)} of them green jobs that list no tests`),
    tile("Flakes on", platforms.length ? inWords(platforms.join(", ")) : "–", flakes > 0 && (platforms.length ? counted(platforms.length, "platform") : "no platform is named")));
}

/** @param {string} view @param {TestOrJob} subject */
function otherRepos(view, { name, repo: shown = "", repos }) {
  return repos.length > 1 && html("div", { class: "facts other-repos" }, "Also in",
    repos.map((repo) => repo !== shown && linkTo(view, { name, repo }, repo || "no repository")));
}

/** @param {string} noun @returns {(subject: TestOrJob) => Page} */
export function testOrJobView(noun) {
  return (subject) => ({ title: subject.name, content: [
    heading(subject.name, subject.headline,
      [aside(noun), subject.repo && html("b", {}, subject.repo), markButton(noun.toLowerCase(), subject.name, { repo: subject.repo })]),
    otherRepos(noun.toLowerCase(), subject),
    marksList(subject.marks),
    rateTiles(subject),
    card(`Results by ${gridUnit(subject.columns)}`, subject.rows.length < subject.rows_total ? `${subject.rows.length} of ${subject.rows_total} rows, newest on the right` : "newest on the right",
      subject.onset_range && html("p", { class: "onset-words" }, subject.onset_range.text), resultGrid(subject)),
    subject.failed > 0 && sideBySide(
      card("Failure signatures", null, signatureList(subject.signatures)),
      subject.axis.steps > 0 && card(`Failures ${perStep(subject.axis)}`, null,
        verdictBars(subject.axis, subject.causes, { label: "Failures over time, stacked by verdict", height: 170, onset: subject.onset_range }))),
    subject.incidents.length > 0 && card("Incidents", null, incidentList(subject.incidents)),
    whyNoMarking(),
  ] });
}
