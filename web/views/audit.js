import { runLink } from "../address.js";
import { repoNote } from "../context.js";
import { html, svg } from "../dom.js";
import { counted, minuteOf, percent, whole } from "../format.js";
import { card, code, emptyState, facts, heading, sideBySide, tile, tiles } from "../parts/layout.js";
import { verdictSign } from "../parts/signs.js";
import { plainTable, searchableTable } from "../parts/table.js";

/** @param {Band[]} bands */
function calibrationPlot(bands) {
  const [left, top, side] = [56, 16, 320];
  const x = (/** @type {number} */ share) => left + share * side;
  const y = (/** @type {number} */ share) => top + (1 - share) * side;
  const most = Math.max(...bands.map((band) => band.reruns));
  return svg("svg", { class: "calibration", viewBox: "0 0 400 380", role: "img", "aria-label": "The share of re-runs that passed, against the forecast" },
    [0, 0.25, 0.5, 0.75, 1].map((share) => [
      svg("path", { class: "rule", d: `M${x(0)} ${y(share)}H${x(1)}M${x(share)} ${y(0)}V${y(1)}` }),
      svg("text", { x: left - 10, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
      svg("text", { x: x(share), y: y(0) + 22, "text-anchor": "middle" }, percent(share))]),
    svg("line", { class: "gap", x1: x(0), y1: y(0), x2: x(1), y2: y(1) }),
    svg("text", { x: x(0.5), y: 377, "text-anchor": "middle" }, "Forecast that a re-run passes"),
    svg("text", { transform: `translate(10 ${y(0.5)}) rotate(-90)`, "text-anchor": "middle" }, "Re-runs that passed"),
    bands.map((band) => svg("circle", { class: "band", cx: x(band.forecast), cy: y(band.passed), r: 3 + 10 * Math.sqrt(band.reruns / most) },
      svg("title", {}, `Forecast ${percent(band.forecast)}: ${percent(band.passed)} of ${counted(band.reruns, "re-run")} passed`))));
}

/** An excuse that was never tested may hide a real failure too. @param {string} label @param {Excuses} score */
function excusesTile(label, { excused, proved_real: real, borne_out: borneOut, untested }) {
  return tile(label, excused && !real && untested ? "None known" : excused ? [untested > 0 && html("small", {}, "at least "), percent(real / excused)] : "–",
    excused ? `Of ${whole(excused)}: ${whole(real)} proved real, ${whole(borneOut)} proved harmless, ${whole(untested)} never tested` : "there were none");
}

function auditTerms() {
  return card("What the words mean", null, html("dl", { class: "terms" }, [
    ["Settled", "A job's first failure on a commit of a change, once later results show its cause; or a failure that a person marked. The answer above rests on these, so failures on the trunk add little to it."],
    ["Excused", "flakecast called the failure flaky, infra or inherited, and so not the fault of the change."],
    ["Gate", [code("flakecast gate"), " lets a failed job pass if it can excuse every failure in it, by stricter rules. This is what it would have let through."]],
    ["Proved real", "The same code never passed and the change's next commit did, or a person marked it as broken."],
    ["Proved harmless", "The same code passed later, or a person agreed."],
    ["Never tested", "Nothing that came later tells either way, so some of these may be real too."],
  ].map(([term, meaning]) => [html("dt", {}, term), html("dd", {}, html("span", {}, meaning))])));
}

/** @param {Audit} audit @returns {Page} */
export function auditView({ answer, missing, forecasts, verdicts, gate, failed_jobs: failed }) {
  const bands = forecasts.calibration;
  return { title: "Audit", content: [
    heading("Can flakecast be trusted here?", `What it would have said of ${counted(failed, "failed job")} as each finished, against what happened next.`),
    card("In short", false, html("p", {}, answer), missing.map((kind) => html("p", {}, `${kind.advice} It is missing for ${counted(kind.failed_jobs, "failed job")}.`))),
    tiles(
      tile("Forecast ranking (AUC)", forecasts.auc?.toFixed(2) ?? "–", "0.50 is a guess, 1 is perfect"),
      tile("Forecast error (Brier)", forecasts.brier?.toFixed(3) ?? "–", forecasts.baseline && `${forecasts.baseline.brier.toFixed(3)} for a constant forecast`),
      excusesTile("Excused, but real", verdicts), excusesTile("Through the gate, but real", gate)),
    auditTerms(),
    bands ? sideBySide(
      card("Calibration", "on the diagonal is right; a larger dot has more re-runs", calibrationPlot(bands)),
      card("By forecast", counted(forecasts.reruns, "re-run"), html("div", { class: "compact" }, plainTable([
        { title: "Forecast", cell: (band) => `${Math.round(band.low * 100)}–${Math.round(band.high * 100)}%` },
        { title: "Mean", kind: "number", cell: (band) => percent(band.forecast) },
        { title: "Passed", kind: "number", cell: (band) => percent(band.passed) },
        { title: "Re-runs", kind: "number", cell: (band) => whole(band.reruns) },
      ], bands))))
      : emptyState("Too few re-runs to score the forecasts", `There are ${whole(forecasts.reruns)}, of which ${whole(forecasts.passed)} passed. Records of failed jobs with their next `,
        code("attempt"), ", some passing and some not, fill the plot."),
    verdicts.real.length > 0 && searchableTable([
      { title: "It said", kind: "tight", cell: (red) => verdictSign(red.said), order: (red) => red.said },
      { title: "Job", kind: "main", order: (red) => red.job ?? "", cell: (red) => [runLink(red, red.job ?? red.run_id), facts(repoNote(red.repo), `run ${red.run_id}`)] },
      { title: "Finished", kind: "number", cell: (red) => minuteOf(red.finished_at), order: (red) => Date.parse(red.finished_at ?? "") || 0 },
    ], [...verdicts.real].reverse(), { title: "Real failures that it excused", total: verdicts.proved_real, hint: "Narrow by job, run or verdict",
      rest: `Only the latest ${whole(verdicts.real.length)} are listed.`, words: (red) => [red.job, red.run_id, red.repo, red.said] }),
  ] };
}
