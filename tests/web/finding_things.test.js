// The search box, the filter and the view by owner, on a server and in a report.
import assert from "node:assert/strict";
import { follow, jsonFile, reportOf, settled, visit } from "./browser.js";
import { BANK, OWNERS, SHOP, commitAt, organisation } from "./organisation.js";
import { inTab, jobAt, mainText, servingTo, texts } from "./tabs.js";

/** @typedef {import("./browser.js").Tab} Tab */

const history = organisation();
const config = jsonFile("flakecast.yaml", [{ owners: OWNERS }]);
const report = reportOf(history, "--config", config);

/** @param {string} name @param {(tab: Tab, url: string) => Promise<void>} body */
function inBothForms(name, body) {
  inTab(`${name}, in a report`, (tab) => body(tab, report), { offline: true });
  inTab(`${name}, on a server`, (tab) => servingTo(tab, config, (url) => body(tab, url), history));
}

/** @param {Tab} tab @param {string} words */
async function find(tab, words) {
  await tab.fill('[role="search"] input', words);
  await tab.keyboard.press("Enter");
  await settled(tab);
}

/** @param {Tab} tab @param {string} label @param {string} value */
async function choose(tab, label, value) {
  await tab.selectOption(`select[aria-label="${label}"]`, value);
  await settled(tab);
}

inBothForms("one box finds every kind of thing", async (tab, url) => {
  await visit(tab, url);
  for (const words of ["563", "#563", "pr:563", `https://github.com/${SHOP}/pull/563/files`]) {
    await find(tab, words);
    assert.deepEqual(await texts(tab, "td.main > a"), ["lint · 7002", "lint · 7001"], words);
  }
  const single = { 7001: "run?id=7001", [`https://github.com/${BANK}/actions/runs/1003`]: "run?id=1003&repo=acme%2Fbank",
    [commitAt(SHOP, 4).slice(0, 7)]: "run?id=1004&repo=acme%2Fshop", "test:BASKET": "test?name=test_basket", "job:lint": "job?name=lint", "windows pool": "pool?name=windows-latest-pool" };
  for (const [words, address] of Object.entries(single)) {
    await find(tab, words);
    assert.ok(tab.url().includes(`#/${address}`), `${words}: ${tab.url()}`);
  }
  await tab.goBack();
  await settled(tab);
  assert.deepEqual(await texts(tab, "h1"), ["lint"]);
  await find(tab, `${BANK}#563`);
  assert.match(await mainText(tab), /Nothing in (the history|this report) matches/);
});

inBothForms("the filter narrows every view, and outlasts a visit to a test", async (tab, url) => {
  await visit(tab, url);
  await choose(tab, "Repository", BANK);
  const expected = { Incidents: /test_ledger/, "Flaky tests": /test_ledger/, Owners: /No owner/, Runners: /macos-latest-pool/, Runs: /60 of 60/, Audit: /of 60 failed jobs/, Overview: /Each of the 60 reds/ };
  for (const [name, says] of Object.entries(expected)) {
    await follow(tab, `nav a:text-is("${name}")`);
    assert.match(await mainText(tab), says);
    assert.doesNotMatch(await mainText(tab), /shop|windows|test_cart|test_basket/, name);
  }
  await follow(tab, ".filtered a");
  await choose(tab, "Owner", "@shop");
  assert.match(await mainText(tab), /Each of the 22 reds/);
  await follow(tab, 'nav a:text-is("Flaky tests")');
  await follow(tab, "td.main > a");
  await follow(tab, 'nav a:text-is("Audit")');
  assert.match(await mainText(tab), /of 22 failed jobs/);
  await choose(tab, "Repository", BANK);
  assert.match(await mainText(tab), /of 0 failed jobs/);
});

inTab("each owner has their open flakes, with their age and their cost", async (tab) => {
  await visit(tab, `${report}#/owners`);
  assert.deepEqual((await texts(tab, 'tr:has-text("@shop") td')).slice(0, 7), ["@shop", "1", "6 days", "6 days", "0", "–", "11 h"]);
  await follow(tab, 'a:text-is("No owner")');
  assert.deepEqual(await texts(tab, "td.main > a"), ["test_ledger"]);
});

inTab("a run id that two repositories have is a choice", async (tab) => {
  await visit(tab, `${report}#/run?id=1001`);
  assert.deepEqual([await texts(tab, "h1"), await texts(tab, "td.main > a")], [["Run 1001 is in 2 repositories"], [BANK, SHOP]]);
  await follow(tab, `a:text-is("${BANK}")`);
  assert.match(await mainText(tab), /Green after a re-run/);
  await visit(tab, `${report}#/incidents?q=ledger`);
  assert.match(await tab.innerText("td.main .facts"), /acme\/bank/);
});

inTab("a list finds each test of a group, and the lists of runners narrow and sort", async (tab) => {
  for (const name of ["test_cart", "test_basket"]) {
    await visit(tab, `${report}#/flaky?q=${name}`);
    assert.match(await tab.innerText("tbody"), /with 1 other test/);
  }
  await visit(tab, `${report}#/runners?sort=name`);
  assert.deepEqual(await texts(tab, ".heat .name a"), ["macos-latest-pool", "windows-latest-pool"]);
  await tab.fill("main input", "win");
  await follow(tab, ".heat .name a");
  assert.deepEqual(await texts(tab, ".matches a"), ["windows-latest-box-0", "windows-latest-box-1"]);
});

inTab("a server finds a run that its list lacks, and any runner", (tab) => servingTo(tab, config, async (url) => {
  await visit(tab, `${url}#/runs?q=r3x`);
  assert.deepEqual(await texts(tab, '[role="status"]'), ["Nothing matches"]);
  await follow(tab, ".beyond a");
  assert.match(tab.url(), /#\/run\?id=r3x$/);
  await find(tab, "runner:box-3");
  assert.deepEqual(await texts(tab, "h1"), ["box-3"]);
}, jsonFile("history.jsonl", Array.from({ length: 510 }, (_, hour) => jobAt(hour, { run_id: `r${hour}x`, outcome: "fail", runner: `box-${hour % 4}` })))));
