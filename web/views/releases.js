import { addressOf, linkTo, runLink } from "../address.js";
import { html, withArrowKeys } from "../dom.js";
import { counted, minuteOf, whole } from "../format.js";
import { incidentList } from "../parts/incident_list.js";
import { aside, card, code, emptyState, facts, heading } from "../parts/layout.js";
import { badge, icon } from "../parts/signs.js";
import { plainTable } from "../parts/table.js";

/** @type {Record<string, [string, string]>} the tone and the words */
const RELEASE_STATES = {
  shipped: ["good", "Shipped"], failed: ["bad", "Did not ship"], stopped: ["idle", "Stopped"], pending: ["idle", "Not finished"],
};

/** @param {Shipping} shipping */
const latestRelease = ({ releases }) => releases[releases.length - 1];

/** @param {Artifact} artifact @param {Shipping} shipping */
function shippingCell({ repo }, shipping) {
  const latest = latestRelease(shipping);
  return html("div", { class: "shipping" },
    facts(badge(...RELEASE_STATES[latest.state]), runLink({ repo, run_id: latest.run_id }, latest.at ? minuteOf(latest.at) : latest.run_id)),
    shipping.releases.length > 1 && withArrowKeys(html("div", { class: "pips" }, shipping.releases.map((release) => {
      const [tone, words] = RELEASE_STATES[release.state];
      const label = `${words}, ${minuteOf(release.at)}`;
      return html("a", { class: tone, href: addressOf("run", { id: release.run_id, repo }), title: label, "aria-label": label }, icon(tone));
    }))),
    latest.state === "failed" && facts(
      latest.finding ? linkTo("incident", { id: latest.finding }, latest.step ?? "Incident") : latest.step,
      shipping.last_shipped && `last shipped ${minuteOf(shipping.last_shipped)}`));
}

/** @param {{total: number, artifacts: Artifact[], incidents: Brief[]}} releases @param {Summary} summary @returns {Page} */
export function releasesView({ total, artifacts, incidents }, summary) {
  const platforms = [...new Set(artifacts.flatMap((artifact) => artifact.platforms.map((each) => each.platform)))].sort();
  const failed = artifacts.filter((artifact) => artifact.platforms.some((each) => latestRelease(each).state === "failed"));
  /** @type {import("../parts/table.js").Column<Artifact>[]} */
  const columns = platforms.map((platform) => ({ title: platform || "No platform named", cell: (artifact) => {
    const shipping = artifact.platforms.find((each) => each.platform === platform);
    return shipping ? shippingCell(artifact, shipping) : aside("–");
  } }));
  return { title: "Releases", content: [
    heading("Releases", total > 0 && (failed.length ? `${counted(failed.length, "artifact")} did not ship everywhere${total > 1 ? `, out of ${whole(total)}` : ""}.`
      : "No artifact's latest release has failed.")),
    total ? card("Artifacts", artifacts.length < total ? `the first ${artifacts.length} of ${whole(total)}` : "recent releases, newest on the right",
      html("div", { class: "wide" }, plainTable([{ title: "Artifact", kind: "artifact", cell: (artifact) => [
        html("b", {}, artifact.component ?? artifact.workflow ?? "Release"),
        facts(summary.repos.length > 1 && artifact.repo, artifact.component && artifact.workflow)] }, ...columns], artifacts)))
      : emptyState("No run meant to ship", "Records with ", code("publishes"), " fill this view. A ", code("component"), " and a ", code("platform"), " label split it up."),
    incidents.length > 0 && card("Incidents", null, incidentList(incidents)),
  ] };
}
