// Which view an address shows, and when it is drawn.
import { currentAddress, currentFilter, noteFilter } from "./address.js";
import { context } from "./context.js";
import { REDRAW, Unavailable, isReport, loadDocument, loadSession } from "./documents.js";
import { drawResponsive, html, refill } from "./dom.js";
import { counted, dateOf } from "./format.js";
import { followServer, staleBanner } from "./live.js";
import { filterNotice, problemsNotice, silenceNotice } from "./parts/notices.js";
import { notePlace, returnToPlace } from "./place.js";
import { resetSearchField, topBar, updateTopBar } from "./top_bar.js";
import { auditView } from "./views/audit.js";
import { flakyView } from "./views/flaky.js";
import { incidentView } from "./views/incident.js";
import { incidentsView } from "./views/incidents.js";
import { machineView } from "./views/machine.js";
import { overviewView } from "./views/overview.js";
import { ownersView } from "./views/owners.js";
import { releasesView } from "./views/releases.js";
import { runView } from "./views/run.js";
import { runnersView } from "./views/runners.js";
import { runsView } from "./views/runs.js";
import { searchView } from "./views/search.js";
import { testOrJobView } from "./views/test_or_job.js";
import { beyondWindowView, troubleView } from "./views/trouble.js";

/** `keys` are the parameters that name its document. One `under` another's tab is about one thing, and takes no filter.
 * @type {Map<string, {show: (data: any, summary: Summary) => Page, tab?: string, under?: string, keys?: string[]}>} */
const VIEWS = new Map(Object.entries({
  overview: { show: overviewView, tab: "Overview" },
  incidents: { show: incidentsView, tab: "Incidents" },
  flaky: { show: flakyView, tab: "Flaky tests" },
  owners: { show: ownersView, tab: "Owners" },
  runners: { show: runnersView, tab: "Runners" },
  releases: { show: releasesView, tab: "Releases" },
  runs: { show: runsView, tab: "Runs" },
  audit: { show: auditView, tab: "Audit" },
  search: { show: searchView, keys: ["q"] },
  incident: { show: incidentView, under: "incidents", keys: ["id", "evidence"] },
  test: { show: testOrJobView("Test"), under: "flaky", keys: ["name", "repo"] },
  job: { show: testOrJobView("Job"), under: "runs", keys: ["name", "repo"] },
  run: { show: runView, under: "runs", keys: ["id", "repo"] },
  runner: { show: machineView, under: "runners", keys: ["name"] },
  pool: { show: machineView, under: "runners", keys: ["name"] },
}));

/** @type {[string, string][]} */
const TABS = [...VIEWS].flatMap(([name, { tab }]) => (tab ? [[name, tab]] : []));

const mainArea = html("main");
const footerLine = html("footer");
let latestVisit = 0;
/** All that the page on the screen was made from. */
let shownSource = "";

/** @returns {Promise<{session?: Session, summary: Summary, source: string, draw: () => Page}>} */
async function loadCurrentPage() {
  const { view, query } = currentAddress();
  const known = VIEWS.get(view);
  // The session comes first, so that its version is never newer than the documents.
  const session = isReport ? undefined : await loadSession();
  /** @type {Summary} */
  const summary = await loadDocument("summary");
  const keys = Object.fromEntries((known?.keys ?? []).map((key) => [key, query[key]]));
  // Incidents are kept apart from the records, and may outlast them.
  if (summary.older_records && !view.startsWith("incident")) return { session, summary, source: "", draw: () => beyondWindowView(summary) };
  try {
    if (!known) throw new Unavailable(404, "There is no such view.");
    const data = await loadDocument(view, known.under ? keys : { ...keys, ...currentFilter() });
    const notices = () => [problemsNotice(summary), !known.under && [silenceNotice(summary), filterNotice()]];
    return { session, summary, source: JSON.stringify([data, summary.problems, summary.newest_jobs, summary.as_of?.slice(0, 13)]), draw() {
      const page = known.show(data, summary);
      return { ...page, content: [notices(), page.content] };
    } };
  } catch (error) {
    if (!(error instanceof Unavailable) || ![400, 404].includes(error.status)) throw error;
    return { session, summary, source: "", draw: () => troubleView(error, navigate) };
  }
}

function updateFrame() {
  const { view } = currentAddress();
  const { summary } = context;
  updateTopBar(TABS, VIEWS.get(view)?.under ?? view);
  refill(footerLine, summary && [`The history has ${counted(summary.jobs, "job")} in ${counted(summary.runs, "run")}`,
    summary.since && ` since ${dateOf(summary.since)}`, ". Times are UTC."]);
}

/** @param {Page} page @param {boolean} takesFocus */
function showPage(page, takesFocus) {
  if (page.leadsTo) {
    location.replace(page.leadsTo);
    return;
  }
  document.title = `${page.title} · flakecast`;
  notePlace(mainArea);
  refill(mainArea, page.content);
  drawResponsive(mainArea);
  mainArea.setAttribute("aria-busy", "false");
  const hasFocus = returnToPlace(mainArea);
  const first = mainArea.querySelector("#token") ?? (takesFocus && !hasFocus && mainArea.querySelector("h1"));
  if (first instanceof HTMLElement) first.focus({ preventScroll: true });
}

/** A redraw that fails leaves the page as it is, and rejects. @param {"first" | "move" | "redraw"} why */
async function showCurrentPage(why) {
  const visit = ++latestVisit;
  let page;
  try {
    const { session, summary, source, draw } = await loadCurrentPage();
    if (visit !== latestVisit) return;
    Object.assign(context, { session, summary });
    if (why !== "redraw" || !source || source !== shownSource) page = draw();
    shownSource = source;
  } catch (error) {
    if (visit !== latestVisit) return;
    const isRefused = error instanceof Unavailable && [401, 403].includes(error.status);
    if (why === "redraw" && !isRefused) throw error;
    // With no version, the next answer of the server brings a redraw.
    Object.assign(context, isRefused ? { session: undefined, summary: undefined } : !isReport && { session: { can: [], ...context.session, version: undefined } });
    page = troubleView(error, navigate);
    shownSource = "";
  }
  updateFrame();
  if (page) showPage(page, why === "move" && !(document.activeElement instanceof HTMLSelectElement));
}

/** @param {"first" | "move"} why */
async function arrive(why) {
  const { view, query } = currentAddress();
  if (!VIEWS.get(view)?.under) noteFilter(query);
  mainArea.setAttribute("aria-busy", "true");
  resetSearchField();
  updateFrame();
  await showCurrentPage(why);
}

const navigate = () => arrive("move");

/** A page that is on its way is new enough. */
const redrawPage = async () => mainArea.ariaBusy !== "true" && showCurrentPage("redraw");

history.scrollRestoration = "manual";
document.body.append(topBar(), staleBanner, mainArea, footerLine);
addEventListener("hashchange", navigate);
// If that fails, the next check of the server says so.
addEventListener(REDRAW, () => redrawPage().catch(() => {}));
arrive("first").then(() => isReport || followServer(redrawPage));
