// What people do on the live page, and how the page follows the server.
import assert from "node:assert/strict";
import { flakecast, follow, jsonFile, reportOf, settled, visit } from "./browser.js";
import { BANK, END, SHOP, organisation } from "./organisation.js";
import { browser, inTab, mainText, servingTo, texts } from "./tabs.js";

/** @typedef {import("./browser.js").Tab} Tab */

const [ANA, BOB] = ["ana-has-this-long-token", "bob-has-this-long-token"];
const history = organisation();

/** A config whose store has been scanned. @param {object} serve */
function scanned(serve = { tokens: { ana: { token: ANA, can: ["read", "act"] }, bob: { token: BOB, can: ["read"] } } }) {
  const config = jsonFile("flakecast.yaml", [{ store: "ci.db", window: "36500d", schedule: "every 1d", sources: [{ type: "records", path: history }], serve }]);
  flakecast("scan", "--config", config, "--now", END);
  return config;
}

/** @param {string} config @returns {Brief[]} */
const storedIncidents = (config) => JSON.parse(flakecast("incidents", "--all", "--config", config, "--now", END, "--format", "json"));

/** @param {Tab} tab @param {string} url @param {string} token */
async function visitAs(tab, url, token) {
  await tab.addInitScript((value) => location.protocol === "http:" && sessionStorage.setItem("flakecast-token", value), token);
  await visit(tab, url);
}

/** @param {Tab} tab @param {string} text */
const shows = (tab, text) => tab.locator("main").getByText(text).first().waitFor();

/** @param {Tab} tab @param {string} button */
const press = (tab, button) => tab.locator(`main button:text-is("${button}")`).first().click();

inTab("an incident is acknowledged, muted and resolved, and others see who did it", (tab) => {
  const config = scanned();
  return servingTo(tab, config, async (url) => {
    const other = await browser.newPage();
    await visitAs(other, `${url}#/incidents`, BOB);
    assert.match(await other.innerText(".no-actions"), /This token may only read/);
    assert.equal(await other.locator(".action").count(), 0);

    await visitAs(tab, `${url}#/incidents?q=ledger`, ANA);
    await press(tab, "Acknowledge");
    await shows(tab, "Acknowledged by ana");
    await other.locator('tr:has-text("test_ledger") .handled:text-is("Acknowledged by ana")').waitFor();
    await other.close();

    await follow(tab, "td.main > a");
    await press(tab, "Mute…");
    await tab.selectOption("dialog select", "7d");
    await tab.click("dialog .primary");
    await shows(tab, "Muted by ana until 20 Jan 2020 13:00");
    await press(tab, "Unmute");
    await shows(tab, "Unmuted by ana");
    assert.deepEqual(await texts(tab, ".handled"), ["Acknowledged by ana"]);
    await press(tab, "Resolve…");
    await tab.click('dialog button:text-is("Cancel")');
    await press(tab, "Resolve…");
    await tab.click("dialog .primary");
    await shows(tab, "Resolved by ana");
    assert.equal(await tab.locator("main .action").count(), 0);
    assert.deepEqual(storedIncidents(config).flatMap((each) => each.actions ?? []).map(({ action, by }) => `${action} ${by}`), ["ack ana", "mute ana", "unmute ana", "resolve ana"]);
  }, "--now", END);
});

inTab("a mark overrules a red or a test, and a refusal is shown", (tab, errors) => servingTo(tab, scanned(), async (url) => {
  await visitAs(tab, `${url}#/run?id=7001&repo=${SHOP}`, ANA);
  await press(tab, "Mark…");
  await tab.selectOption('dialog [name="as"]', "infra");
  await tab.fill('dialog [name="note"]', "<b>the mirror</b> was down");
  await tab.route("**/api/commands/**", (route) => route.fulfill({ status: 503, body: "the store is busy" }), { times: 1 });
  await tab.click("dialog .primary");
  assert.equal(await tab.innerText('dialog [role="alert"]'), "the store is busy");
  assert.match(errors.splice(0).join(), /503/);
  await tab.click("dialog .primary");
  assert.equal(await tab.innerText(".toast"), "Marked by ana.");
  await tab.waitForSelector(".lead .swatch.infra");
  assert.match(await tab.innerText(".reds"), /<b>the mirror<\/b> was down/);

  await visit(tab, `${url}#/test?name=test_ledger&repo=${BANK}`);
  await press(tab, "Mark…");
  await tab.selectOption('dialog [name="as"]', "broken");
  await tab.click("dialog .primary");
  await tab.waitForSelector(".try rect.broken");
  assert.equal(await tab.locator(".try rect.flaky").count(), 0);
}, "--now", END));

inTab("a test's page says who marked it", (tab) => {
  const config = jsonFile("flakecast.yaml", [{ marks: jsonFile("marks.yaml", [{ marks: [{ test: "test_ledger", as: "flaky", by: "ana", note: "slow disk" }] }]) }]);
  return servingTo(tab, config, async (url) => {
    await visit(tab, `${url}#/test?name=test_ledger`);
    assert.deepEqual(await texts(tab, ".marks li"), ["Marked by ana: test_ledger is marked as flaky: slow disk"]);
  }, history);
});

inTab("news keeps the legend, the focus and the words in a field", (tab) => {
  const config = scanned();
  return servingTo(tab, config, async (url) => {
    const [first, second] = storedIncidents(config);
    const acknowledge = async (/** @type {Brief} */ { id }, /** @type {number} */ count) => {
      await tab.request.post(`${url}api/commands/ack?id=${id}`, { headers: { Authorization: `Bearer ${ANA}` } });
      await tab.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
      await tab.locator(".handled").nth(count - 1).waitFor();
    };
    await visitAs(tab, url, BOB);
    await follow(tab, '.legend button:has-text("flaky")');
    const scrolled = await tab.evaluate(() => scrollY);
    await acknowledge(first, 1);
    assert.equal(await tab.locator(".bar rect.flaky").count(), 0);
    assert.match(await tab.innerText('button:focus[aria-pressed="false"]'), /flaky/);
    assert.ok(scrolled > 0 && await tab.evaluate(() => scrollY) === scrolled);

    await visit(tab, `${url}#/incidents`);
    await tab.fill("main input", "fla");
    await acknowledge(second, 2);
    await tab.keyboard.type("ky");
    assert.equal(await tab.inputValue("main input"), "flaky");
  }, "--now", END);
}, { viewport: { width: 1280, height: 400 } });

inTab("the token field has the focus, and signing out forgets the token", (tab, errors) => servingTo(tab, jsonFile("flakecast.yaml", [{ serve: { token: ANA } }]), async (url) => {
  await visit(tab, `${url}#/incidents`);
  await tab.keyboard.type(ANA);
  await tab.keyboard.press("Enter");
  await shows(tab, "This server shows files");
  await tab.click('button:text-is("Sign out")');
  await tab.waitForSelector("#token:focus");
  assert.equal(await tab.evaluate(() => sessionStorage.length), 0);
  assert.doesNotMatch(await tab.innerText("body"), /acme|test_/);
  assert.deepEqual(errors.splice(0).map((error) => /401/.test(error)), [true, true]);
}, history));

inTab("without a token nothing can be done, and a silent source or server is named", (tab) => servingTo(tab, scanned({}), async (url, server) => {
  await tab.clock.install();
  await visit(tab, `${url}#/run?id=7001`);
  assert.match(await tab.innerText(".no-actions"), /This server has no token, so it only lets people read/);
  await visit(tab, url);
  assert.match(await tab.innerText(".silence"), /No job of acme\/bank for 18 days, since 13 Jan 2020/);
  assert.match(await tab.innerText(".scope"), /newest job [\d,]+ days ago/);
  server.kill("SIGSTOP");
  try {
    await tab.clock.runFor(14000);
    assert.match(await tab.innerText('.stale [role="alert"]'), /^Stale since .* has not answered for 10 seconds/);
  } finally {
    server.kill("SIGCONT");
  }
  await tab.waitForSelector('.stale [role="alert"]', { state: "detached" });
}, "--now", "2020-01-31T12:00:00Z"));

inTab("a report has no buttons, and remembers its theme", async (tab) => {
  await visit(tab, `${reportOf(history)}#/incidents`);
  assert.match(await mainText(tab), /test_ledger is flaky/);
  assert.equal(await tab.locator(".action, .no-actions, .account *").count(), 0);
  await tab.click(".theme");
  await tab.reload();
  await settled(tab);
  assert.equal(await tab.getAttribute("html", "class"), "dark");
}, { offline: true });
