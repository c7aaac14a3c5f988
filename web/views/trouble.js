// What is shown in place of a view whose document cannot be had.
import { Unavailable, hasToken, isReport, useToken } from "../documents.js";
import { html } from "../dom.js";
import { counted, dateOf, lapse } from "../format.js";
import { code, emptyState, heading } from "../parts/layout.js";

/** @param {() => void} retry @param {string} refusal @returns {Page} */
function signInView(retry, refusal) {
  const token = html("input", { type: "password", id: "token", autocomplete: "current-password", required: "", pattern: "\\s*[!-~]+\\s*" });
  const form = html("form", { class: "card sign-in" },
    heading("Sign in", ["This server asks for a token under ", code("serve"), " in its config. Only this tab keeps it."]),
    html("label", { for: "token" }, "Token"), token,
    hasToken() && html("p", { role: "alert" }, refusal),
    html("button", { class: "primary" }, "Open the dashboard"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    useToken(token.value.trim());
    retry();
  });
  return { title: "Sign in", content: form };
}

/** @param {Summary} summary @returns {Page} */
export function beyondWindowView({ window_start: start = "", as_of: end, older_records: older = 0 }) {
  const title = "No jobs in the window";
  const length = end ? `covers ${lapse(Date.parse(end) - Date.parse(start))}, and ` : "";
  return { title, content: [heading(title), emptyState(`The store has ${counted(older, "record")}, all older than the window`,
    `The window ${length}starts on ${dateOf(start)}. To see them, set a longer `, code("window"), " in flakecast.yaml.")] };
}

/** @param {unknown} error @param {() => void} retry @returns {Page} */
export function troubleView(error, retry) {
  const status = error instanceof Unavailable ? error.status : 0;
  if (status === 401) return signInView(retry, "The server did not accept that token.");
  if (status === 403 && hasToken() && error instanceof Error) return signInView(retry, `The server refuses: ${error.message}`);
  if (status === 404 && isReport) {
    return { title: "Not in this report", content: [heading("Not in this report"), emptyState("This page was left out, or the history has no such thing",
      "To stay small, a report holds only the gravest and latest pages. ", code("flakecast serve"), " has them all, and ", code("flakecast explain"), " tells of any one.")] };
  }
  const title = status === 404 ? "Not found" : "This page cannot be shown";
  return { title, content: [heading(title), emptyState(error instanceof Error ? error.message : String(error),
    status === 404 ? "It may be older than the window, or newer than the last scan." : "Reload the page to try again.")] };
}
