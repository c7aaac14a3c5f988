// Where documents come from: the bundles inside a report, or else the server.
import { pathOf, readPath } from "./address.js";

const TOKEN_KEY = "flakecast-token";

export const isReport = document.getElementById("bundle-index") !== null;

export class Unavailable extends Error {
  /** @param {number} status as in HTTP @param {string} message */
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

/** @param {string} view @param {Query} query */
async function embeddedDocument(view, query) {
  /** @type {[string, number][]} */
  const index = await unpackBundle("index");
  const fitting = index.filter(([path]) => {
    const own = readPath(path);
    return own.view === view && Object.entries(query).every(([key, value]) => (key === "repo" && !value) || own.query[key] === value);
  });
  const found = fitting.find(([path]) => !readPath(path).query.repo) ?? fitting[0];
  if (!found) throw new Unavailable(404, "This page is not in the report.");
  return (await unpackBundle(found[1]))[found[0]];
}

/** @param {string} view @param {Query} query */
async function servedDocument(view, query) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(`api/${pathOf(view, query)}`, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (!response.ok) throw new Unavailable(response.status, await response.text());
  return response.json();
}

/** @param {string} view @param {Query} query @returns {Promise<any>} */
export const loadDocument = (view, query = {}) => (isReport ? embeddedDocument : servedDocument)(view, query);

/** Rejects if the server is silent, or its last scan failed. */
export async function checkHealth() {
  const response = await fetch("healthz", { signal: AbortSignal.timeout(20000) });
  if (!response.ok) throw new Unavailable(response.status, await response.text());
}

/** It lasts as long as the browser's tab. @param {string} token */
export const useToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;
