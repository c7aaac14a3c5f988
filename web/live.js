// Follows the server: asks for a redraw when it has news, and says so when it has stopped answering.
import { context } from "./context.js";
import { Unavailable, checkHealth, loadSession } from "./documents.js";
import { html, refill } from "./dom.js";
import { minuteOf } from "./format.js";
import { icon } from "./parts/signs.js";

const ASK_EVERY_MS = 3000;
const ASK_PATIENCE_MS = 10000;

export const staleBanner = html("div", { class: "stale" });

/** @param {unknown} failure */
function whyStale(failure) {
  if (!(failure instanceof Unavailable)) return "The server cannot be reached.";
  return failure.status ? `The server answers ${failure.status}${failure.message.length < 200 ? `: ${failure.message}` : "."}` : failure.message;
}

/** Shows the banner if a check fails, and takes it away if all pass. @param {Promise<void>[]} checks */
async function reportStaleness(...checks) {
  const failure = (await Promise.allSettled(checks)).find((check) => check.status === "rejected");
  const asOf = context.summary?.as_of;
  const words = failure ? [asOf ? `Stale since ${minuteOf(asOf)} UTC.` : "Stale.", whyStale(failure.reason)] : [];
  // A screen reader says an alert again each time that it is made.
  if (staleBanner.textContent === words.join(" ")) return;
  refill(staleBanner, failure && html("p", { role: "alert" }, icon("warning"), html("span", {}, html("b", {}, words[0]), " ", words[1])));
}

/** @param {() => Promise<unknown>} redraw */
export function followServer(redraw) {
  let isAsking = false;
  async function catchUp() {
    const session = await loadSession(ASK_PATIENCE_MS).catch((error) => {
      if (error instanceof Unavailable && error.status === 401) return undefined;
      throw error;
    });
    if (!session || session.version !== context.session?.version) await redraw();
  }
  async function ask() {
    if (document.hidden || isAsking || !context.session) return;
    isAsking = true;
    await reportStaleness(checkHealth(ASK_PATIENCE_MS), catchUp());
    isAsking = false;
  }
  setInterval(ask, ASK_EVERY_MS);
  document.addEventListener("visibilitychange", ask);
  reportStaleness(checkHealth(ASK_PATIENCE_MS));
}
