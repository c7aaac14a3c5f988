// Where documents come from: the bundles inside a report, or else the server.
import { pathOf, readPath } from "./address.js";
import { searchReport } from "./report_search.js";

const TOKEN_KEY = "flakecast-token";

/** Long enough for the first analysis of a large history. */
const LOAD_PATIENCE_MS = 120000;

/** The event that has the view loaded again, in place. */
export const REDRAW = "flakecast-redraw";

export const isReport = document.getElementById("bundle-index") !== null;

export class Unavailable extends Error {
  /** @param {number} status as in HTTP, or 0 for no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {Map<string, Promise<any>>} */
const unpackedBundles = new Map();

/** @param {string | number} name */
function unpackBundle(name) {
  const id = `bundle-${name}`;
  if (!unpackedBundles.has(id)) {
    const bytes = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ""), (byte) => byte.charCodeAt(0));
    unpackedBundles.set(id, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json());
  }
  return unpackedBundles.get(id);
}

/** The page of a test, a job or a run may be asked for without its repository.
 * @param {string} view @param {Query} query @returns {Promise<any>} */
async function embeddedDocument(view, query) {
  if (view === "search") return searchReport(query, await embeddedDocument("searchable", {}), (await embeddedDocument("incidents", { repo: query.repo, owner: query.owner })).incidents);
  /** @type {[string, number][]} */
  const index = await unpackBundle("index");
  const fitting = index.filter(([path]) => {
    const own = readPath(path);
    return own.view === view && Object.keys({ ...own.query, ...query }).every((key) => (key === "repo" && !query.repo) || own.query[key] === (query[key] || undefined));
  });
  const found = fitting.find(([path]) => !readPath(path).query.repo) ?? fitting[0];
  if (!found) throw new Unavailable(404, "This page is not in the report.");
  return (await unpackBundle(found[1]))[found[0]];
}

/** The text of the answer. @param {string} path @param {number} patience in milliseconds @param {string} method */
async function askServer(path, patience, method = "GET") {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const wait = new AbortController();
  const timer = setTimeout(() => wait.abort(), patience);
  try {
    const response = await fetch(path, { method, signal: wait.signal, headers: token ? { Authorization: `Bearer ${token}` } : {} });
    const text = await response.text();
    if (!response.ok) throw new Unavailable(response.status, text.trim());
    return text;
  } catch (error) {
    throw wait.signal.aborted ? new Unavailable(0, `The server has not answered for ${patience / 1000} seconds.`) : error;
  } finally {
    clearTimeout(timer);
  }
}

/** @param {string} view @param {Query} query @returns {Promise<any>} */
export async function loadDocument(view, query = {}) {
  return isReport ? embeddedDocument(view, query) : JSON.parse(await askServer(`api/${pathOf(view, query)}`, LOAD_PATIENCE_MS));
}

/** @returns {Promise<Session>} */
export const loadSession = async (patience = LOAD_PATIENCE_MS) => JSON.parse(await askServer("api/session", patience));

/** @param {string} command @param {Query} query */
export async function runCommand(command, query) {
  await askServer(`api/commands/${pathOf(command, query)}`, LOAD_PATIENCE_MS, "POST");
  dispatchEvent(new Event(REDRAW));
}

/** Rejects if the server is silent, or its last scan failed. @param {number} patience */
export async function checkHealth(patience) {
  await askServer("healthz", patience);
}

/** It lasts as long as the browser's tab. @param {string} token */
export const useToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

export const forgetToken = () => sessionStorage.removeItem(TOKEN_KEY);

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;
