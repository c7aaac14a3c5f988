import { linkTo } from "../address.js";
import { repoNote } from "../context.js";
import { html } from "../dom.js";
import { costLine, minuteOf } from "../format.js";
import { handlingChips } from "./incident_actions.js";
import { facts } from "./layout.js";
import { resultStrip, standing } from "./signs.js";

/** @param {{id: string, title: string}} brief */
export const incidentLink = (brief) => linkTo("incident", { id: brief.id }, brief.title);

/** The incidents that are folded under this one. @param {Brief} brief */
export function explainedList({ explains = [] }) {
  const most = 3;
  return explains.length > 0 && html("div", { class: "explains" },
    explains.slice(0, most).map((other) => html("div", {}, "↳ includes ", incidentLink(other))),
    explains.length > most && html("div", {}, `and ${explains.length - most} more`));
}

/** @param {Brief[]} briefs */
export function incidentList(briefs) {
  return html("ul", { class: "incidents" }, briefs.map((brief) => html("li", {},
    standing(brief),
    html("div", {},
      incidentLink(brief),
      facts(repoNote(brief.subject.repos), brief.first_seen && `${brief.status === "open" ? "since" : "began"} ${minuteOf(brief.first_seen)}`,
        brief.status === "open" && brief.last_seen && brief.last_seen !== brief.first_seen && `last seen ${minuteOf(brief.last_seen)}`, costLine(brief.cost), brief.owners?.join(", "), ...handlingChips(brief)),
      explainedList(brief)),
    brief.strip && resultStrip(brief.strip.slice(-20)))));
}
