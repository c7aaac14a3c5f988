// The frame around the views, and which view an address shows.
import { addressOf, currentAddress } from "./address.js";
import { Unavailable, checkHealth, isReport, loadDocument } from "./documents.js";
import { html, refill } from "./dom.js";
import { counted, dateOf, minuteOf } from "./format.js";
import { icon } from "./parts/signs.js";
import { auditView } from "./views/audit.js";
import { flakyView } from "./views/flaky.js";
import { incidentView } from "./views/incident.js";
import { incidentsView } from "./views/incidents.js";
import { overviewView } from "./views/overview.js";
import { releasesView } from "./views/releases.js";
import { runView } from "./views/run.js";
import { runnersView } from "./views/runners.js";
import { runsView } from "./views/runs.js";
import { testOrJobView } from "./views/test_or_job.js";
import { beyondWindowView, troubleView } from "./views/trouble.js";

/** `keys` are the parameters that name its document; `under` is the tab that stands for it.
 * @type {Map<string, {show: (data: any, summary: Summary) => Page, tab?: string, under?: string, keys?: string[]}>} */
const VIEWS = new Map(Object.entries({
  overview: { show: overviewView, tab: "Overview" },
  incidents: { show: incidentsView, tab: "Incidents" },
  flaky: { show: flakyView, tab: "Flaky tests" },
  runners: { show: runnersView, tab: "Runners" },
  releases: { show: releasesView, tab: "Releases" },
  runs: { show: runsView, tab: "Runs" },
  audit: { show: auditView, tab: "Audit" },
  incident: { show: incidentView, under: "incidents", keys: ["id"] },
  test: { show: testOrJobView("Test"), under: "flaky", keys: ["name", "repo"] },
  job: { show: testOrJobView("Job"), under: "runs", keys: ["name", "repo"] },
  run: { show: runView, under: "runs", keys: ["id", "repo"] },
}));

const REFRESH_EVERY_MS = 60000;

const tabBar = html("nav", { "aria-label": "Views" });
const scopeLine = html("span", { class: "scope" });
const staleBanner = html("div", { class: "stale" });
const mainArea = html("main");
const footerLine = html("footer");
let latestVisit = 0;
/** @type {string | undefined} */
let shownAsOf;

function themeButton() {
  const button = html("button", { class: "theme", "aria-label": "Switch between light and dark", title: "Light or dark" }, icon("theme"));
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  root.classList.toggle("dark", system.matches);
  system.addEventListener("change", () => root.classList.toggle("dark", system.matches));
  button.addEventListener("click", () => root.classList.toggle("dark"));
  return button;
}

/** @param {Summary} summary */
function showSummary({ repos, runs, jobs, since, as_of: asOf }) {
  shownAsOf = asOf;
  refill(scopeLine, [html("b", {}, repos.length > 1 ? `${repos.length} repositories` : repos[0]), asOf && ` as of ${minuteOf(asOf)} UTC`]);
  refill(footerLine, [`${counted(jobs, "job")} in ${counted(runs, "run")}`, since && ` since ${dateOf(since)}`, ". Times are UTC."]);
}

/** @param {Summary} summary */
function problemsNotice({ problems }) {
  return problems.length > 0 && html("details", { class: "notice" },
    html("summary", {}, "Some of the history could not be read or analysed"), problems.map((problem) => html("pre", {}, problem)));
}

/** @returns {Promise<Page>} */
async function currentPage() {
  const { view, query } = currentAddress();
  const known = VIEWS.get(view);
  refill(tabBar, [...VIEWS].map(([name, { tab }]) => tab && html("a", { href: addressOf(name), "aria-current": name === (known?.under ?? view) && "page" }, tab)));
  try {
    if (!known) throw new Unavailable(404, "There is no such view.");
    const summary = await loadDocument("summary");
    showSummary(summary);
    // Incidents are kept apart from the records, and may outlast them.
    const page = summary.older_records && !view.startsWith("incident") ? beyondWindowView(summary)
      : known.show(await loadDocument(view, Object.fromEntries((known.keys ?? []).map((key) => [key, query[key]]))), summary);
    return { ...page, content: [problemsNotice(summary), page.content] };
  } catch (error) {
    return troubleView(error, navigate);
  }
}

/** False if the reader has moved on meanwhile. */
async function showCurrentPage() {
  const visit = ++latestVisit;
  mainArea.setAttribute("aria-busy", "true");
  const page = await currentPage();
  if (visit !== latestVisit) return false;
  document.title = `${page.title} · flakecast`;
  refill(mainArea, page.content);
  mainArea.setAttribute("aria-busy", "false");
  return true;
}

async function navigate() {
  if (!(await showCurrentPage())) return;
  scrollTo(0, 0);
  mainArea.querySelector("h1")?.focus({ preventScroll: true });
}

/** The overview follows the scans, as on a wall screen. The other views hold still while they are read. */
async function refreshOverview() {
  const summary = await loadDocument("summary");
  if (currentAddress().view === "overview" && summary.as_of !== shownAsOf) await showCurrentPage();
}

/** Shows the banner if a check fails, and takes it away if all pass. @param {Promise<void>[]} checks */
async function reportStaleness(...checks) {
  const failure = (await Promise.allSettled(checks)).find((check) => check.status === "rejected");
  const why = failure?.reason instanceof Unavailable
    ? `The server answers ${failure.reason.status}${failure.reason.message.length < 200 ? `: ${failure.reason.message}` : "."}`
    : "The server cannot be reached.";
  refill(staleBanner, failure && shownAsOf && html("p", { role: "alert" },
    icon("warning"), html("span", {}, html("b", {}, `Stale since ${minuteOf(shownAsOf)} UTC.`), " ", why)));
}

function refresh() {
  if (!document.hidden) reportStaleness(checkHealth(), refreshOverview());
}

document.body.append(
  html("header", { class: "top" }, html("div", {},
    html("a", { class: "brand", href: addressOf("overview") }, icon("logo"), "flakecast"), tabBar, scopeLine, themeButton())),
  staleBanner, mainArea, footerLine);
addEventListener("hashchange", navigate);
if (!isReport) {
  setInterval(refresh, REFRESH_EVERY_MS);
  document.addEventListener("visibilitychange", refresh);
}
showCurrentPage().then(() => {
  if (!isReport) reportStaleness(checkHealth());
});
