// What a reader must know before believing a view.
import { currentAddress, currentFilter, linkTo } from "../address.js";
import { NO_OWNER } from "../context.js";
import { html } from "../dom.js";
import { lapse, minuteOf } from "../format.js";
import { remembered } from "../place.js";

/** Longer than a weekend without work. */
const SILENCE_MS = 3 * 86400000;

/** @param {Summary} summary */
export function problemsNotice({ problems }) {
  const state = remembered("problems", { open: false });
  const notice = html("details", { class: "notice", open: state.open && "" },
    html("summary", {}, "Some of the history could not be read or analysed"), problems.map((problem) => html("pre", {}, problem)));
  notice.addEventListener("toggle", () => Object.assign(state, { open: notice.open }));
  return problems.length > 0 && notice;
}

/** A source that has stopped would otherwise look like a calm CI. @param {Summary} summary */
export function silenceNotice({ newest_jobs: newest, as_of: asOf = "" }) {
  const [{ repo: chosen }, most] = [currentFilter(), 3];
  const silent = newest.filter(({ repo, at }) => (!chosen || repo === chosen) && Date.parse(asOf) - Date.parse(at) > SILENCE_MS);
  return silent.length > 0 && html("p", { class: "notice silence" },
    silent.slice(0, most).map(({ repo, at }) => [html("b", {}, `No job${repo && ` of ${repo}`} for ${lapse(Date.parse(asOf) - Date.parse(at))}`), `, since ${minuteOf(at)}. `]),
    silent.length > most && `Nor of ${silent.length - most} more. `, "If CI has run since, its source is not being read, and these pages miss it.");
}

export function filterNotice() {
  const { repo, owner } = currentFilter();
  const { view, query } = currentAddress();
  return (repo || owner) && html("p", { class: "filtered" }, "Only ",
    owner && (owner === NO_OWNER ? "what has no owner" : ["the incidents of ", html("b", {}, owner), " and their reds"]),
    repo && [owner && ", in ", html("b", {}, repo)], ". ", linkTo(view, { q: query.q, repo: "", owner: "" }, "Show all"));
}
