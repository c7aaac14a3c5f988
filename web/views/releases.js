import { addressOf, linkTo, runLink } from "../address.js";
import { repoNote } from "../context.js";
import { html, withArrowKeys } from "../dom.js";
import { counted, minuteOf, whole } from "../format.js";
import { incidentList } from "../parts/incident_list.js";
import { aside, card, code, emptyState, facts, heading } from "../parts/layout.js";
import { badge, icon } from "../parts/signs.js";
import { searchableTable } from "../parts/table.js";

/** @type {Record<string, [string, string]>} the tone and the words */
const RELEASE_STATES = {
  shipped: ["good", "Shipped"], failed: ["bad", "Did not ship"], stopped: ["idle", "Stopped"], pending: ["idle", "Not finished"],
};

/** @param {Artifact} artifact */
const artifactName = (artifact) => artifact.component ?? artifact.workflow ?? "Release";

/** @param {Shipping} shipping */
const latestRelease = ({ releases }) => releases[releases.length - 1];

/** @param {Artifact} artifact @param {Shipping} shipping */
function shippingCell({ repo }, shipping) {
  const latest = shipping.unshipped ?? latestRelease(shipping);
  const since = latestRelease(shipping).run_id !== latest.run_id && latestRelease(shipping);
  return html("div", { class: "shipping" },
    facts(badge(...RELEASE_STATES[latest.state]), runLink({ repo, run_id: latest.run_id }, latest.at ? minuteOf(latest.at) : latest.run_id)),
    shipping.releases.length > 1 && withArrowKeys(html("div", { class: "pips" }, shipping.releases.map((release) => {
      const [tone, words] = RELEASE_STATES[release.state];
      const label = `${words}, ${minuteOf(release.at)}`;
      return html("a", { class: tone, href: addressOf("run", { id: release.run_id, repo }), title: label, "aria-label": label }, icon(tone));
    }))),
    latest.state === "failed" && facts(
      latest.finding ? linkTo("incident", { id: latest.finding }, latest.step ?? "Incident") : latest.step,
      shipping.last_shipped && `last shipped ${minuteOf(shipping.last_shipped)}`,
      since && runLink({ repo, run_id: since.run_id }, since.state === "stopped" ? "a later try was stopped" : "a later try has not finished")));
}

/** @param {{total: number, artifacts: Artifact[], incidents: Brief[]}} releases @returns {Page} */
export function releasesView({ total, artifacts, incidents }) {
  const platforms = [...new Set(artifacts.flatMap((artifact) => artifact.platforms.map((each) => each.platform)))].sort();
  const failed = artifacts.filter((artifact) => artifact.platforms.some((each) => each.unshipped));
  /** @type {import("../parts/table.js").Column<Artifact>[]} */
  const columns = platforms.map((platform) => ({ title: platform || "No platform named", order: (artifact) => {
    const shipping = artifact.platforms.find((each) => each.platform === platform);
    return shipping ? Number(Boolean(shipping.unshipped)) : -1;
  }, cell: (artifact) => {
    const shipping = artifact.platforms.find((each) => each.platform === platform);
    return shipping ? shippingCell(artifact, shipping) : aside("–");
  } }));
  return { title: "Releases", content: [
    heading("Releases", total > 0 && [failed.length ? `${counted(failed.length, "artifact")} did not ship everywhere${total > 1 ? `, out of ${whole(total)}` : ""}.`
      : "No artifact is left with a failed release.", " Recent releases are shown with the newest on the right."]),
    total ? searchableTable([{ title: "Artifact", kind: "artifact", order: artifactName, cell: (artifact) => [
      html("b", {}, artifactName(artifact)), facts(repoNote(artifact.repo), artifact.component && artifact.workflow)] }, ...columns],
    artifacts, { total, wide: true, hint: "Narrow by artifact, platform or state", rest: `Only the first ${whole(artifacts.length)} are listed.`,
      words: (artifact) => [artifactName(artifact), artifact.repo, artifact.workflow,
        artifact.platforms.map((each) => `${each.platform} ${RELEASE_STATES[(each.unshipped ?? latestRelease(each)).state][1]}`)] })
      : emptyState("No run meant to ship", "Records with ", code("publishes"), " fill this view. A ", code("component"), " and a ", code("platform"), " label split it up."),
    incidents.length > 0 && card("Incidents", null, incidentList(incidents)),
  ] };
}
