// A view's address is #/VIEW?QUERY, and its document is api/VIEW?QUERY.
import { html } from "./dom.js";

/** @param {string} view @param {Query} query */
export function pathOf(view, query = {}) {
  const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, value]] : []));
  return given.length ? `${view}?${new URLSearchParams(given)}` : view;
}

/** @param {string} path @returns {{view: string, query: Query}} */
export function readPath(path) {
  const [view, ...rest] = path.split("?");
  return { view, query: Object.fromEntries(new URLSearchParams(rest.join("?"))) };
}

export const currentAddress = () => readPath(location.hash.replace(/^#\/?/, "") || "overview");

/** The views that take a repository and an owner. */
const FILTERED_VIEWS = ["overview", "incidents", "flaky", "owners", "runners", "releases", "runs", "audit", "search"];

/** That of the latest such view, so that it outlasts a visit to a test or a run. @type {Query} */
let latestFilter = {};

/** @param {Query} query */
export function noteFilter({ repo, owner }) {
  latestFilter = { repo: repo || undefined, owner: owner || undefined };
}

export const currentFilter = () => latestFilter;

/** It keeps the filter, unless the query has its own. @param {string} view @param {Query} [query] */
export const addressOf = (view, query) => `#/${pathOf(view, { ...(FILTERED_VIEWS.includes(view) && latestFilter), ...query })}`;

/** Keeps a search or an order in the address, without a new entry in the browser's history. @param {Query} changes */
export function amendAddress(changes) {
  const { view, query } = currentAddress();
  history.replaceState(history.state, "", addressOf(view, { ...query, ...changes }));
}

/** @param {string} view @param {Query} query @param {Child[]} text */
export const linkTo = (view, query, ...text) => html("a", { href: addressOf(view, query) }, text);

/** @param {{repo?: string, run_id: string}} run @param {Child} text */
export const runLink = (run, text = run.run_id) => linkTo("run", { id: run.run_id, repo: run.repo }, text);

/** To something that a finding names, in its repository if it has just one.
 * @param {string} view @param {string} name @param {Brief} brief */
export function subjectLink(view, name, { subject }) {
  const repos = [subject.repos ?? []].flat();
  return linkTo(view, { name, repo: repos.length === 1 && ["test", "job"].includes(view) ? repos[0] : undefined }, name);
}

/** The one way for an address in the data to become a link. Nothing unless it is http or https.
 * @param {string | undefined} url @param {string} text */
export function outsideLink(url, text) {
  return /^https?:\/\//i.test(url ?? "") && html("a", { href: url, rel: "noopener noreferrer", class: "outside" }, text);
}
