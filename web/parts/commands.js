// Buttons that change something on the server, and what is said when they have.
import { context } from "../context.js";
import { hasToken, isReport, runCommand } from "../documents.js";
import { html, refill } from "../dom.js";
import { aside, code } from "./layout.js";

const TOAST_MS = 8000;

export const mayAct = () => context.session?.can.includes("act") ?? false;

/** Stands where the buttons would be. A report says nothing. @param {string} what */
export function whyNoButtons(what) {
  if (isReport) return null;
  return html("p", { class: "aside no-actions" }, hasToken() ? `This token may only read. To ${what}, sign in with one that may act.`
    : [`This server has no token, so it only lets people read. To ${what} here, give it one under `, code("serve"), " in its config."]);
}

/** @param {string} text @param {boolean} failed */
function toast(text, failed = false) {
  const box = html("p", { class: `toast ${failed ? "bad" : ""}`, role: failed ? "alert" : "status" }, text);
  document.querySelector(".toast")?.remove();
  document.body.append(box);
  setTimeout(() => box.remove(), TOAST_MS);
}

/** @param {unknown} error */
const refusalText = (error) => (error instanceof TypeError ? "The server cannot be reached." : error instanceof Error ? error.message : String(error));

/** @typedef {{command: string, query: Query, done: string}} Command `done` is said afterwards */

/** @param {Command} command @param {Query} more */
async function carryOut({ command, query, done }, more = {}) {
  await runCommand(command, { ...query, ...more });
  toast(`${done}${context.session?.name ? ` by ${context.session.name}` : ""}.`);
}

/** @param {string} label @param {string} key keeps the focus on it across a redraw @param {() => unknown} press */
function actionButton(label, key, press) {
  const button = html("button", { class: "action", "data-key": key }, label);
  button.addEventListener("click", async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await press();
    button.ariaDisabled = null;
  });
  return button;
}

/** @param {string} label @param {string} key @param {Command} command */
export const commandButton = (label, key, command) => actionButton(label, key, () => carryOut(command).catch((error) => toast(refusalText(error), true)));

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => html("label", {}, label, control);

/** @param {string} name @param {[string, string][]} options each value with its words */
export const choice = (name, options) => html("select", { name }, options.map(([value, words]) => html("option", { value }, words)));

/** @typedef {{title: string, effect: string, verb: string, fields?: () => Child}} Question its fields are named as the parameters */

/** It lies outside the view, so that a redraw leaves it alone. @param {Question} question @param {Command} command @param {string} key */
function askFirst({ title, effect, verb, fields }, command, key) {
  const [refusal, cancel, submit] = [html("div"), html("button", { type: "button", class: "action" }, "Cancel"), html("button", { class: "primary" }, verb)];
  const form = html("form", {}, html("h2", {}, title), aside(effect), fields?.(), refusal, html("div", { class: "actions" }, submit, cancel));
  const dialog = html("dialog", { "aria-label": title }, form);
  cancel.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => {
    dialog.remove();
    [...document.querySelectorAll("button")].find((button) => button.dataset.key === key)?.focus({ preventScroll: true });
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      await carryOut(command, Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()])));
      dialog.close();
    } catch (error) {
      refill(refusal, html("p", { role: "alert" }, refusalText(error)));
      submit.disabled = false;
    }
  });
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {string} label @param {string} key @param {Question} question @param {Command} command */
export const askingButton = (label, key, question, command) => actionButton(label, key, () => askFirst(question, command, key));
