import assert from "node:assert/strict";
import { DEMO, flakecast, follow, jsonFile, reportOf, serving, settled, visit } from "./browser.js";
import { inTab, jobAt, mainText, servingTo, texts } from "./tabs.js";

/** @typedef {import("./browser.js").Tab} Tab */

const FLAKY_TEST = "tests/test_sync.py::test_resumes_download";
const TOKEN = "a-token-for-the-browser-test";
const demo = reportOf(DEMO);
/** @type {{summary: {verdicts: Tally, as_of: string}, findings: Incident[]}} */
const scan = JSON.parse(flakecast("scan", DEMO, "--format", "json"));

/** @param {Incident[]} findings @param {string} kind */
const findingOf = (findings, kind) => findings.find((finding) => finding.kind === kind) ?? assert.fail(kind);

/** Each view's address, something that it says, and something that it draws.
 * @param {Incident[]} findings @returns {[string, RegExp, string][]} */
const demoViews = (findings) => [
  ["overview", /critical incidents are open/, ".bar rect.flaky"],
  ["incidents", /Breakage on main/, ".badge.good"],
  ["flaky", /test_resumes_download[^]*6\.9%\s+5\.3%–8\.8%/, ".sparkline path"],
  ["owners", /No owner[^]*Nothing has an owner yet/, "td.number"],
  ["pool?name=linux-x64", /the pool lost/, "rect.heat-4"],
  ["search?q=resumes", /test_resumes_download is flaky/, ".matches a"],
  ["runners", /linux-x64/, "rect.heat-4"],
  ["releases", /Did not ship[^]*Upload wheel/, ".pips .good"],
  ["runs", /Runs with a failed/, ".swatch.infra"],
  ["audit", /Calibration/, "circle.band"],
  [`incident?id=${findingOf(findings, "upload_regression").id}`, /uploader changed from 4\.2\.1 to 5\.0\.0/, ".timeline li"],
  [`test?name=${encodeURIComponent(FLAKY_TEST)}`, /Failure signatures/, ".try rect.flaky"],
  ["test?name=tests/test_routing.py::test_avoids_ferries", /Last good: commit e67a796/, ".grid line.onset"],
  ["job?name=publish+(macos)", /publish \(linux\)/, ".try rect.upload"],
  [`run?id=${findingOf(findings, "runner_outage").evidence[0].run_id}`, /linux-x64/, ".reds .swatch.infra"],
];

/** @param {Tab} tab @param {string} url */
async function checkEveryView(tab, url, findings = scan.findings) {
  for (const [address, says, draws] of demoViews(findings)) {
    await visit(tab, `${url}#/${address}`);
    assert.match(await mainText(tab), says);
    assert.doesNotMatch(await tab.innerHTML("main"), /undefined|NaN|\[object/);
    assert.ok(await tab.locator(draws).count(), `${address} has no ${draws}`);
    assert.ok(await tab.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${address} is too wide`);
  }
}

inTab("a report shows every view offline", (tab) => checkEveryView(tab, demo), { offline: true });

inTab("every view fits a phone, in the dark", async (tab) => {
  await checkEveryView(tab, demo);
  const background = () => tab.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), "rgb(14, 17, 22)");
  await tab.click(".theme");
  assert.equal(await background(), "rgb(245, 246, 248)");
}, { colorScheme: "dark", viewport: { width: 360, height: 700 } });

inTab("the overview agrees with scan", async (tab) => {
  await visit(tab, demo);
  const [upload, unshipped] = ["upload_regression", "unshipped_release"].map((kind) => findingOf(scan.findings, kind).title);
  const open = scan.findings.filter((each) => each.status === "open").map((each) => each.title);
  assert.deepEqual(await texts(tab, ".incidents a"), open.flatMap((title) => (title === upload ? [upload, unshipped] : title === unshipped ? [] : title)));
  assert.deepEqual(await texts(tab, `.ranking li:has-text("${unshipped}") a`), [upload, unshipped]);
  assert.match(await mainText(tab), new RegExp(`Each of the ${Object.values(scan.summary.verdicts).reduce((a, b) => a + b)} reds counts once`));
  const days = (await texts(tab, ".bar title")).join();
  for (const [verdict, reds] of Object.entries(scan.summary.verdicts)) {
    const drawn = [...days.matchAll(new RegExp(`(\\d+) ${verdict}`, "g"))].reduce((total, match) => total + Number(match[1]), 0);
    assert.equal(drawn, reds, verdict);
  }
  await follow(tab, '.legend button:has-text("broken")');
  assert.equal(await tab.locator(".bar rect.broken").count(), 0);
  assert.ok(await tab.locator(".bar rect.flaky").count());
});

inTab("stopped jobs are kept apart from failures", async (tab) => {
  await visit(tab, reportOf(jsonFile("history.jsonl", ["pass", "fail", "cancelled"].map((outcome, hour) => jobAt(hour, { outcome })))));
  const stopped = tab.locator(".bar rect:is(.cancelled, .superseded)");
  assert.deepEqual([await tab.locator(".bar rect").count(), await stopped.count()], [1, 0]);
  assert.match((await texts(tab, ".apart td .verdict")).join(), /^.(cancelled|superseded)$/);
  await follow(tab, '.legend [aria-pressed="false"]');
  assert.equal(await stopped.count(), 1);
});

inTab("the audit does not take an untested excuse for a right one", async (tab) => {
  /** @type {Audit} */
  const { verdicts } = JSON.parse(flakecast("audit", DEMO, "--format", "json"));
  await visit(tab, `${demo}#/audit`);
  assert.match(await tab.innerText('.tile:has-text("Excused, but real")'),
    new RegExp(`None known\\s+Of ${verdicts.excused}: ${verdicts.proved_real} proved real, ${verdicts.borne_out} proved harmless, ${verdicts.untested} never tested`));
  assert.match(await tab.innerText(".terms"), /Excused\s+flakecast called[^]*Gate\s+flakecast gate lets/);
});

inTab("a job leads with its own figures", async (tab) => {
  await visit(tab, `${demo}#/job?name=publish+(macos)`);
  assert.match(await tab.innerText(".heading p"), /^Not known to be flaky: it failed 5 of 28 runs, never by chance\.$/);
});

inTab("links keep to a repository, and a grid without commits is by run", async (tab) => {
  const records = ["a/one", "b/two"].flatMap((repo, index) => [0, 1, 2].slice(index).map((hour) =>
    jobAt(hour, { repo, run_id: `900000000${hour}`, outcome: "fail", tests: [{ name: "pays", outcome: "fail" }] })));
  const report = reportOf(jsonFile("history.jsonl", records));
  for (const view of ["job", "test"]) {
    await visit(tab, `${report}#/run?id=9000000002&repo=b/two`);
    await follow(tab, `.reds a[href^="#/${view}"]`);
    assert.match(await mainText(tab), /failed 2 of 2 runs[^]*Results by run/);
    assert.deepEqual(await texts(tab, "text.commit"), ["run …00001", "run …00002"]);
    await follow(tab, ".other-repos a");
    assert.match(await mainText(tab), /a\/one[^]*failed 3 of 3 runs/);
  }
});

inTab("on a phone every frame on a pool has a name, and a greater loss is taller", async (tab) => {
  const lost = { outcome: "fail", message: "The self-hosted runner: a lost communication with the server." };
  const records = Array.from({ length: 1200 }, (_, hour) => Array.from({ length: hour === 500 || hour === 560 ? 8 : 1 }, (__, nth) =>
    jobAt(hour, { run_id: `${hour}-${nth}`, commit: `c${hour}-${nth}`, pool: "linux", runner: `r${nth}`, ...(nth > 0 && lost) }))).flat();
  await visit(tab, `${reportOf(jsonFile("history.jsonl", records))}#/runners`);
  assert.deepEqual(await texts(tab, ".cells a:has(.mark) text"), ["O", "O"]);
  assert.match(await mainText(tab), /Frames\s+O\s+outage/);
  const height = async (/** @type {number} */ level) => Number(await tab.locator(`.cells .heat-${level}`).first().getAttribute("height"));
  assert.ok(await height(3) > 2 * await height(0));
}, { viewport: { width: 360, height: 700 } });

inTab("a search and an order survive a reload", async (tab) => {
  await visit(tab, `${demo}#/incidents`);
  const reds = async () => (await texts(tab, 'td[data-title="Reds"]')).map(Number);
  const ascending = scan.findings.map((each) => each.cost?.reds ?? 0).sort((a, b) => a - b);
  await tab.click('th button:text-is("Reds")');
  assert.deepEqual(await reds(), [...ascending].reverse());
  await tab.click('th button:text-is("Reds")');
  assert.deepEqual(await reds(), ascending);
  await tab.fill("main input", "FLAKY test");
  const found = await texts(tab, "td.main > a");
  assert.deepEqual(found, scan.findings.filter((each) => each.kind === "flaky_test").map((each) => each.title).reverse());
  await tab.reload();
  await settled(tab);
  assert.deepEqual(await texts(tab, "td.main > a"), found);
});

inTab("flaky tests can be searched and sorted", async (tab) => {
  await visit(tab, `${demo}#/flaky?sort=rate&order=asc`);
  const rates = (await texts(tab, ".rate b")).map(parseFloat);
  assert.ok(rates.length > 1 && rates[0] < rates[1]);
  await tab.fill("main input", "resumes");
  assert.deepEqual(await texts(tab, "td.main > a"), [FLAKY_TEST]);
  await tab.fill("main input", "no such test");
  assert.deepEqual(await texts(tab, '[role="status"]'), ["Nothing matches"]);
});

inTab("the keyboard leads from a flaky test to a run, which says what explain does", async (tab) => {
  await visit(tab, `${demo}#/flaky?q=resumes`);
  await tab.locator("td.main > a").press("Enter");
  await settled(tab);
  for (let stops = 0; !(await tab.locator(".try:focus").count()); ++stops) {
    assert.ok(stops < 3, "the grid is not among the first stops");
    await tab.keyboard.press("Tab");
  }
  await tab.keyboard.press("Home");
  await tab.keyboard.press("ArrowRight");
  const address = await tab.locator('.try[data-row="0"]').nth(1).getAttribute("href") ?? "";
  await tab.keyboard.press("Enter");
  await settled(tab);
  assert.equal(new URL(tab.url()).hash, address);
  const explained = JSON.parse(flakecast("explain", `run:${/id=(\w+)/.exec(address)?.[1]}`, DEMO, "--format", "json"));
  assert.deepEqual(await texts(tab, "h1:focus"), [explained.headline]);
  await tab.goBack();
  await settled(tab);
  assert.deepEqual(await texts(tab, "h1"), [FLAKY_TEST]);
});

inTab("markup stays text, and only http and https become links", async (tab) => {
  const name = '</script><img src=x onerror="document.title=1"><b>&amp; #?%';
  const records = Array.from({ length: 60 }, (_, run) => [run % 6 ? "pass" : "fail", "pass"].slice(0, run % 6 ? 1 : 2).map((outcome, earlier) => ({
    repo: name, run_id: `${run}`, attempt: earlier + 1, job: name, pool: name, commit: `c${run}`, outcome,
    url: run ? "javascript:document.title=1" : "https://ci.example.com/0",
    finished_at: new Date(Date.UTC(2026, 0, 1, run, earlier)).toISOString(), tests: [{ name, outcome, message: name }] }))).flat();
  await visit(tab, `${reportOf(jsonFile("history.jsonl", records))}#/flaky`);
  for (const next of ["td.main > a", ".signatures a", ".lead a", ".incidents a", 'nav a:text-is("Runners")', ".brand", ".incidents a"]) {
    await follow(tab, next);
    assert.ok((await mainText(tab)).includes(name), next);
    assert.equal(await tab.locator('img, a[href^="javascript"]').count(), 0);
  }
  assert.deepEqual(await tab.$$eval(".outside", (links) => links.map((link) => link.getAttribute("href"))), ["https://ci.example.com/0"]);
});

inTab("an empty view says what would fill it, and a missing page how to get it", async (tab) => {
  const report = reportOf(jsonFile("history.jsonl", [{ run_id: "1", job: "build", outcome: "pass" }]));
  const remedies = { overview: /Nothing is on fire/, flaky: /test reports/, runners: /pool, a runner/, releases: /publishes/,
    runs: /fail or cancelled/, audit: /next attempt/, incidents: /cause in common/, "test?name=gone": /flakecast serve/, constructor: /no such/ };
  for (const [address, remedy] of Object.entries(remedies)) {
    await visit(tab, `${report}#/${address}`);
    assert.match(await mainText(tab), remedy);
  }
});

inTab("serve asks for its token, keeps it out of the address, and shows every view", async (tab, errors) => {
  // A server judges by the clock, so the demo is moved to end an hour ago.
  const shift = Date.now() - 3600000 - Date.parse(scan.summary.as_of);
  const records = flakecast("export", DEMO).trim().split("\n").map((line) =>
    JSON.parse(line, (key, value) => (key.endsWith("_at") ? new Date(Date.parse(value) + shift).toISOString() : value)));
  const config = jsonFile("flakecast.yaml", [{ sources: [{ type: "records", path: jsonFile("history.jsonl", records) }],
    sinks: { log: { type: "file", path: "log.jsonl" } }, serve: { token: TOKEN } }]);
  /** @type {Incident[]} */
  const findings = JSON.parse(flakecast("scan", "--config", config, "--format", "json")).findings;
  await servingTo(tab, config, async (url) => {
    await visit(tab, `${url}#/runners`);
    for (const token of ["not-the-token", TOKEN]) {
      await tab.fill("#token", token);
      await follow(tab, ".primary");
      assert.equal(await tab.locator('[role="alert"]').count(), token === TOKEN ? 0 : 1);
    }
    assert.equal(tab.url(), `${url}#/runners`);
    assert.deepEqual(errors.splice(0).map((error) => /401/.test(error)), [true, true]);
    await checkEveryView(tab, url, findings);
    await visit(tab, `${url}#/incident?id=${findings[0].id}`);
    assert.match(await mainText(tab), /Sent\s+backlog digest/);
  });
});

inTab("a store with only old records names its window", async (tab) => {
  const config = jsonFile("flakecast.yaml", [{ store: "old.db", window: "30d" }]);
  flakecast("ingest", jsonFile("history.jsonl", [jobAt(0, {}), jobAt(1, {})]), "--config", config);
  await servingTo(tab, config, async (url) => {
    await visit(tab, url);
    assert.match(await mainText(tab), /2 records, all older than the window\s+The window covers 30 days, and starts on \d+ \w+ \d{4}/);
  });
});

inTab("a page says that it is stale while the server is unwell or gone", async (tab, errors) => {
  const banner = tab.locator('.stale [role="alert"]');
  const minutePasses = () => tab.clock.fastForward(60000);
  await tab.clock.install();
  await serving(jsonFile("flakecast.yaml", [{ store: "new.db" }]), async (url) => {
    await tab.route("**/healthz", (route) => route.fulfill({ status: 503, body: "the last scan failed" }));
    await visit(tab, url);
    assert.match(await banner.innerText(), /^Stale since \d+ \w+ \d\d:\d\d UTC\..*the last scan failed/);
    await tab.unroute("**/healthz");
    await minutePasses();
    await banner.waitFor({ state: "detached" });
  });
  await minutePasses();
  assert.match(await banner.innerText(), /^Stale since .*cannot be reached/);
  assert.deepEqual(errors.splice(0).filter((error) => !/503|ERR_CONNECTION_REFUSED/.test(error)), []);
});

inTab("a new server with an empty store shows every list", (tab) => servingTo(tab, jsonFile("flakecast.yaml", [{ store: "new.db" }]), async (url) => {
  for (const view of ["overview", "incidents", "flaky", "owners", "runners", "releases", "runs", "audit"]) {
    await visit(tab, `${url}#/${view}`);
    assert.equal(await tab.locator("main > .empty").count(), 1, view);
    assert.doesNotMatch(await mainText(tab), /cannot be shown|NaN/);
  }
}));
