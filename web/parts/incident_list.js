import { linkTo } from "../address.js";
import { html } from "../dom.js";
import { costLine, minuteOf } from "../format.js";
import { facts } from "./layout.js";
import { resultStrip, standing } from "./signs.js";

/** @param {Brief} brief */
export const incidentLink = (brief) => linkTo("incident", { id: brief.id }, brief.title);

/** @param {Brief[]} briefs */
export function incidentList(briefs) {
  return html("ul", { class: "incidents" }, briefs.map((brief) => html("li", {},
    standing(brief),
    html("div", {},
      incidentLink(brief),
      facts(brief.first_seen && `${brief.status === "open" ? "since" : "began"} ${minuteOf(brief.first_seen)}`,
        costLine(brief.cost), brief.owners?.join(", "), brief.acknowledged && "acknowledged", brief.muted_until && "muted")),
    brief.strip && resultStrip(brief.strip.slice(-20)))));
}
