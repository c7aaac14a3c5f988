// Tests that each have a tab of one browser.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, serving } from "./browser.js";

/** @typedef {import("./browser.js").Tab} Tab */

export const browser = await launch();
after(() => browser.close());

/** A test with a tab of its own, which fails on any error in the console and on any request to elsewhere.
 * @param {string} name @param {(tab: Tab, errors: string[]) => Promise<void>} body
 * @param {import("playwright-core").BrowserContextOptions} [options] */
export function inTab(name, body, options) {
  test(name, async () => {
    const tab = await browser.newPage(options);
    tab.setDefaultTimeout(20000);
    /** @type {string[]} */
    const errors = [];
    tab.on("console", (message) => ["error", "warning"].includes(message.type()) && errors.push(message.text()));
    tab.on("pageerror", (error) => errors.push(String(error)));
    tab.on("request", (request) => /^(file:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || errors.push(request.url()));
    await body(tab, errors);
    assert.deepEqual(errors, []);
    await tab.close();
  });
}

/** @param {Tab} tab @param {string} selector */
export const texts = (tab, selector) => tab.locator(selector).allTextContents();
/** @param {Tab} tab */
export const mainText = (tab) => tab.locator("main").innerText();

/** As `serving`, but leaves the page first, so that it asks nothing of a server that is gone.
 * @param {Tab} tab @param {string} config @param {Parameters<serving>[1]} use @param {string[]} args */
export function servingTo(tab, config, use, ...args) {
  return serving(config, async (url, server) => {
    await use(url, server);
    await tab.goto("about:blank");
  }, ...args);
}

/** @param {number} hour since the start of 2020 @param {object} more */
export const jobAt = (hour, more) => ({ run_id: `${hour}`, job: "build", outcome: "pass", finished_at: new Date(Date.UTC(2020, 0, 1) + hour * 3600000).toISOString(), ...more });
