// What stands above every view: the tabs, the search box, the filter, the theme and the sign-out.
import { addressOf, currentAddress, currentFilter } from "./address.js";
import { NO_OWNER, context, ownerName } from "./context.js";
import { forgetToken, hasToken, isReport } from "./documents.js";
import { html, refill } from "./dom.js";
import { lapse, minuteOf } from "./format.js";
import { icon } from "./parts/signs.js";

const THEME_KEY = "flakecast-theme";

const tabBar = html("nav", { "aria-label": "Views" });
const scopeLine = html("span", { class: "scope" });
const accountLine = html("span", { class: "account" });
const searchField = html("input", { type: "search", "aria-label": "Search the whole history", placeholder: "Find a run, #PR, commit, test, job or runner" });
const repoChoice = html("select", { "aria-label": "Repository" });
const ownerChoice = html("select", { "aria-label": "Owner" });
const searchForm = html("form", { role: "search" }, searchField);
const toolRow = html("div", { class: "tools" }, searchForm, repoChoice, ownerChoice, scopeLine);

/** The view that a change of the filter leads to. */
let listToFilter = "overview";

/** A browser may refuse a file any storage. @param {string} [chosen] */
function storedTheme(chosen) {
  try {
    if (chosen) localStorage.setItem(THEME_KEY, chosen);
    return localStorage.getItem(THEME_KEY);
  } catch {
    return null;
  }
}

function themeButton() {
  const button = html("button", { class: "theme", "aria-label": "Switch between light and dark", title: "Light or dark" }, icon("theme"));
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => root.classList.toggle("dark", storedTheme() ? storedTheme() === "dark" : system.matches);
  apply();
  system.addEventListener("change", apply);
  button.addEventListener("click", () => storedTheme(root.classList.toggle("dark") ? "dark" : "light"));
  return button;
}

/** Leaves it alone if nothing has changed, since it may be open.
 * @param {HTMLSelectElement} select @param {string} all @param {string[]} values @param {(value: string) => string} nameOf */
function offerChoices(select, all, values, nameOf, chosen = "") {
  const offered = [...new Set(["", ...values, chosen])];
  if (String([...select.options].map((option) => option.value)) !== String(offered))
    refill(select, offered.map((value) => html("option", { value }, value ? nameOf(value) : all)));
  select.value = chosen;
  select.hidden = offered.length === 1;
  select.classList.toggle("chosen", Boolean(chosen));
}

/** In the repository of the filter, if it names one. @param {Summary} summary */
export function newestJobAt(summary) {
  const { repo } = currentFilter();
  return repo ? summary.newest_jobs.find((newest) => newest.repo === repo)?.at : summary.newest_job_at;
}

/** @param {Summary} summary */
function scopeWords(summary) {
  const [{ repos, as_of: asOf }, newest] = [summary, newestJobAt(summary)];
  return [html("b", {}, currentFilter().repo ?? (repos.length > 1 ? `${repos.length} repositories` : repos[0])),
    asOf && ` as of ${minuteOf(asOf)} UTC`,
    newest && ` · newest job ${isReport ? minuteOf(newest) : `${lapse(Date.now() - Date.parse(newest))} ago`}`];
}

function signOutButton() {
  const button = html("button", { class: "link" }, "Sign out");
  button.addEventListener("click", () => {
    forgetToken();
    location.reload();
  });
  return button;
}

/** @param {[string, string][]} tabs each view with its title @param {string} current */
export function updateTopBar(tabs, current) {
  const { summary, session } = context;
  const { repo, owner } = currentFilter();
  listToFilter = tabs.some(([name]) => name === current) || current === "search" ? current : "overview";
  if (!tabBar.children.length) refill(tabBar, tabs.map(([, title]) => html("a", {}, title)));
  tabs.forEach(([name], index) => {
    const tab = tabBar.children[index];
    tab.setAttribute("href", addressOf(name));
    tab.ariaCurrent = name === current ? "page" : null;
  });
  if (!session || !hasToken()) refill(accountLine, null);
  else if (!accountLine.children.length) refill(accountLine, [html("span", {}, session.name), signOutButton()]);
  toolRow.hidden = !summary;
  if (!summary) return;
  offerChoices(repoChoice, "All repositories", summary.repos.length > 1 ? summary.repos : [], String, repo);
  offerChoices(ownerChoice, "All owners", summary.owners.length ? [...summary.owners, NO_OWNER] : [], ownerName, owner);
  refill(scopeLine, scopeWords(summary));
}

/** Shows what the address searches for, or else nothing. */
export function resetSearchField() {
  const { view, query } = currentAddress();
  searchField.value = (view === "search" && query.q) || "";
}

export function topBar() {
  searchForm.addEventListener("submit", (event) => {
    event.preventDefault();
    if (searchField.value.trim()) location.hash = addressOf("search", { q: searchField.value.trim() });
  });
  for (const select of [repoChoice, ownerChoice]) {
    select.addEventListener("change", () => {
      const { view, query } = currentAddress();
      location.hash = addressOf(listToFilter, { ...(view === listToFilter && query), repo: repoChoice.value, owner: ownerChoice.value });
    });
  }
  toolRow.hidden = true;
  return html("header", { class: "top" },
    html("div", {}, html("a", { class: "brand", href: "#/overview" }, icon("logo"), "flakecast"), tabBar, accountLine, themeButton()), toolRow);
}
