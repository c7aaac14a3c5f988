// What a stranger must not misread, and must not lose, on a page.
import assert from "node:assert/strict";
import { DEMO, flakecast, follow, jsonFile, reportOf, settled, visit } from "./browser.js";
import { BANK, PLATFORMS, SHOP, commitAt, organisation } from "./organisation.js";
import { inTab, jobAt, mainText, texts } from "./tabs.js";

const history = organisation();
const report = reportOf(history);

inTab("a test whose passes are not listed has the list's rate, and shows those passes", async (tab) => {
  await visit(tab, `${report}#/flaky?q=cart`);
  const [rate, interval] = await texts(tab, ".rate :is(b, small)");
  await follow(tab, "td.main > a");
  assert.match(await tab.innerText(".tiles"), new RegExp(`^Flake rate\\s+${rate}\\s+90% interval ${interval}[^]*Flakes on\\s+${PLATFORMS[1]}`));
  assert.ok(await tab.locator(".try rect.inferred").count() > 30);
  assert.match(await mainText(tab), /taken to have passed/);
});

inTab("the grid marks the range of the onset, and none where there is none", async (tab) => {
  await visit(tab, `${report}#/test?name=test_cart`);
  const [after, by] = [...(await tab.innerText(".onset-words")).matchAll(/commit (\w+)/g)].map((match) => match[1]);
  assert.equal(by, commitAt(SHOP, 150).slice(0, 7));
  const box = async (/** @type {string} */ selector) => await tab.locator(selector).boundingBox() ?? assert.fail(selector);
  const [band, first, last] = [await box(".grid .onset-range"), await box(`text.commit:text-is("${after}")`), await box(`text.commit:text-is("${by}")`)];
  assert.ok(first.x < band.x && band.x < last.x && last.x < band.x + band.width && band.x + band.width < last.x + 20);
  await visit(tab, `${report}#/test?name=test_ledger`);
  assert.equal(await tab.locator(".onset, .onset-range").count(), 0);
});

inTab("a date has its year unless it is this one, and the chart reaches old failures", async (tab) => {
  await tab.clock.setFixedTime("2021-06-01");
  await visit(tab, `${reportOf(history, "--now", "2021-05-01T00:00:00Z")}#/test?name=test_cart`);
  assert.match(await tab.innerText(".signatures"), /first 7 Jan 2020 06:00/);
  assert.match(await tab.innerText(".scope"), /as of 1 May 00:00 UTC · newest job 13 Jan 2020/);
  assert.match(await mainText(tab), /Failures a week/);
  assert.equal((await texts(tab, ".bar title")).reduce((total, title) => total + Number(/(\d+) flaky/.exec(title)?.[1]), 0), 22);
  assert.ok(Number(await tab.getAttribute(".chart .onset-range", "x")) > 36);
});

inTab("a test that passes on a retry inside its job shows its message", async (tab) => {
  const file = jsonFile("history.jsonl", Array.from({ length: 40 }, (_, hour) => jobAt(hour, { commit: `c${hour}`,
    tests: [...(hour % 8 ? [] : [{ name: "pays", outcome: "fail", message: `no answer in ${hour} ms\nat pay.py` }]), { name: "pays", outcome: "pass" }] })));
  await visit(tab, `${reportOf(file)}#/test?name=pays`);
  assert.deepEqual(await texts(tab, ".signatures pre"), ["no answer in 32 ms"]);
  assert.deepEqual(JSON.parse(flakecast("explain", "pays", file, "--format", "json")).messages, [{ line: "no answer in 32 ms", count: 5 }]);
});

inTab("a failed release stays unshipped after a cancelled one, and links to what is open", async (tab) => {
  const release = (/** @type {string} */ component, /** @type {string} */ outcome, /** @type {number} */ hour) => jobAt(hour, { job: "publish", publishes: true,
    component, outcome, labels: { platform: "mac" }, ...(outcome === "fail" && { step: "Upload wheel", message: "upload failed: 403 Forbidden" }) });
  const releases = [["a", "pass"], ["a", "fail"], ["b", "fail"], ["c", "fail"], ["c", "pass"], ["a", "cancelled"]];
  await visit(tab, `${reportOf(jsonFile("history.jsonl", releases.map(([component, outcome], hour) => release(component, outcome, hour))))}#/releases`);
  assert.match(await mainText(tab), /2 artifacts did not ship[^]*Resolved\s+Upload regression/);
  await tab.click('th button:text-is("Artifact")');
  await tab.click('th button:text-is("Artifact")');
  assert.deepEqual(await texts(tab, "td.artifact b"), ["c", "b", "a"]);
  await tab.fill("main input", "did not ship");
  assert.deepEqual(await texts(tab, "td.artifact b"), ["b", "a"]);
  assert.match(await tab.locator(".shipping").last().innerText(), /^Did not ship[^]*a later try was stopped/);
  await follow(tab, '.shipping a[href^="#/incident"]');
  assert.match(await tab.innerText(".heading"), /^Warning[^]*did not ship/);
});

inTab("red runs say which are green by now, and an old red names its newer green", async (tab) => {
  await visit(tab, `${report}#/runs?q=1001`);
  assert.deepEqual(await texts(tab, ".badge"), ["Green on re-run"]);
  await tab.fill("main input", "#563");
  assert.match(await tab.innerText("tbody"), /^Red[^]*The newest run of #563 is green/);
  await follow(tab, "td.main > a");
  await follow(tab, ".newer a");
  assert.match(await mainText(tab), /7002[^]*Green: 1 job/);
});

inTab("Back returns to the rows, the scroll and the link that were left", async (tab) => {
  await visit(tab, `${reportOf(jsonFile("history.jsonl", Array.from({ length: 130 }, (_, hour) => jobAt(hour, { outcome: "fail" }))))}#/runs`);
  await tab.click(".more");
  const link = tab.locator("td.main > a").nth(110);
  await link.scrollIntoViewIfNeeded();
  const [scrolled, title] = [await tab.evaluate(() => scrollY), await link.innerText()];
  await link.click();
  await settled(tab);
  assert.equal(await tab.evaluate(() => scrollY), 0);
  await tab.goBack();
  await settled(tab);
  assert.deepEqual([await tab.evaluate(() => scrollY), await texts(tab, "a:focus")], [scrolled, [title]]);
});

inTab("all the evidence can be had", async (tab) => {
  await visit(tab, `${report}#/incidents?q=ledger`);
  await follow(tab, "td.main > a");
  assert.equal(await tab.locator(".sortable tbody tr").count(), 50);
  await tab.click('button:text-is("Load all 60")');
  await tab.locator(".sortable tbody tr").nth(59).waitFor();
});

inTab("a cell inside a frame keeps its tooltip", async (tab) => {
  await visit(tab, `${reportOf(DEMO)}#/runners`);
  const tooltip = await tab.$$eval(".mark", (frames) => {
    const { x, y, width, height } = frames[0].getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2)?.parentElement?.querySelector("title")?.textContent;
  });
  assert.match(tooltip ?? "", /\d+ of \d+ jobs? lost$/);
});

inTab("the audit counts what proved real, and its list narrows and sorts", async (tab) => {
  const config = jsonFile("flakecast.yaml", [{}]);
  for (const run of ["1281", "1291"]) flakecast("mark", `run:${run}`, "--as", "broken", "--repo", BANK, "--config", config);
  await visit(tab, `${reportOf(history, "--config", config)}#/audit?sort=finished&order=asc`);
  assert.match(await tab.innerText('.tile:has-text("Excused, but real")'), /Of \d+: 2 proved real, \d+ proved harmless, 0 never tested/);
  assert.deepEqual(await texts(tab, "td.main .facts > :last-child"), ["run 1281", "run 1291"]);
  await tab.fill("main input", "1291");
  assert.deepEqual(await texts(tab, "td.main .facts > *"), [BANK, "run 1291"]);
});

const JOB = `${report}#/job?name=${encodeURIComponent(`build-and-test (${PLATFORMS[1]}, 3.12)`)}&repo=${SHOP}`;

inTab("each arrow key goes its own way in a grid", async (tab) => {
  await visit(tab, JOB);
  await tab.focus('.try[tabindex="0"]');
  const where = async () => await tab.locator(".try:focus").boundingBox() ?? assert.fail();
  for (const [key, ...direction] of [["ArrowLeft", -1, 0], ["ArrowUp", 0, -1], ["ArrowUp", 0, 0], ["ArrowRight", 1, 0], ["ArrowDown", 0, 1]]) {
    const from = await where();
    await tab.keyboard.press(String(key));
    const to = await where();
    assert.deepEqual([Math.sign(to.x - from.x), Math.sign(to.y - from.y)], direction, String(key));
  }
});

inTab("on a phone the rows of a grid can be told apart", async (tab) => {
  await visit(tab, JOB);
  assert.deepEqual(await tab.$$eval(".grid .label > :last-child", (ends) => ends.map((end) => end.scrollWidth <= end.clientWidth && end.textContent)),
    PLATFORMS.map((platform) => `${platform}, 3.12)`));
}, { viewport: { width: 390, height: 700 } });
