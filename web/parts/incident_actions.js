// Acknowledging, muting and resolving an incident, and who has.
import { context } from "../context.js";
import { html } from "../dom.js";
import { minuteOf } from "../format.js";
import { askingButton, choice, commandButton, field, mayAct, whyNoButtons } from "./commands.js";

/** @type {Record<string, string>} */
const ACTION_WORDS = { ack: "Acknowledged", mute: "Muted", unmute: "Unmuted", resolve: "Resolved" };

/** @param {{action: string, by?: string}} action */
export const actionWords = ({ action, by }) => `${ACTION_WORDS[action] ?? action}${by ? ` by ${by}` : ""}`;

/** What people have done to it that still holds. @param {Brief} brief */
export function handling({ actions = [], acknowledged, muted_until: until, resolution, status }) {
  const latest = (/** @type {string} */ action) => actionWords(actions.filter((each) => each.action === action).at(-1) ?? { action });
  return [status === "open" && acknowledged && latest("ack"), until && `${latest("mute")} until ${minuteOf(until)}`,
    resolution === "by_hand" && latest("resolve")].flatMap((words) => words || []);
}

/** @param {Brief} brief */
export const handlingChips = (brief) => handling(brief).map((words) => html("span", { class: "chip handled" }, words));

/** Why no incident has buttons, if none has. */
export function whyNoIncidentActions() {
  if (context.session && !context.session.has_store)
    return html("p", { class: "aside no-actions" }, "This server shows files. It takes a store to acknowledge, mute or resolve.");
  return !mayAct() && whyNoButtons("acknowledge, mute or resolve");
}

/** @param {Brief} brief */
export function incidentActions({ id, title, status, acknowledged, muted_until: muted, opened_at: opened }) {
  if (!mayAct() || !context.session?.has_store || status !== "open") return null;
  if (!opened) {
    return html("p", { class: "aside no-actions" }, context.session.repos
      ? "It is not stored yet, or it reaches beyond this token's repositories, so this token cannot act on it."
      : "It can be acted on after the next scan.");
  }
  const command = (/** @type {string} */ name) => ({ command: name, query: { id }, done: ACTION_WORDS[name] });
  return html("div", { class: "actions" },
    !acknowledged && commandButton("Acknowledge", `ack ${id}`, command("ack")),
    muted ? commandButton("Unmute", `mute ${id}`, command("unmute"))
      : askingButton("Mute…", `mute ${id}`, { title: `Mute “${title}”`, effect: "Nobody gets an alert about it meanwhile. It stays on these pages.", verb: "Mute",
        fields: () => field("For", choice("for", [["1d", "a day"], ["4h", "4 hours"], ["7d", "a week"], ["30d", "30 days"]])) }, command("mute")),
    askingButton("Resolve…", `resolve ${id}`, { title: `Resolve “${title}”`, effect: "It counts as over until it fails another job.", verb: "Resolve" }, command("resolve")));
}
