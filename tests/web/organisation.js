// A small history of two repositories, whose green jobs list no tests. It ends on 13 January 2020.
import { jsonFile } from "./browser.js";
import { jobAt } from "./tabs.js";

export const [SHOP, BANK] = ["acme/shop", "acme/bank"];
export const PLATFORMS = ["macos-latest", "windows-latest"];
export const END = "2020-01-13T13:00:00Z";

/** @param {string} repo @param {number} hour */
export const commitAt = (repo, hour) => `${repo === SHOP ? "a" : "b"}${String(hour).padStart(4, "0")}fe0123456789`;

/** @param {string} repo @param {number} hour @param {string} platform @param {string[]} failing tests, which pass on a re-run */
function trunkJob(repo, hour, platform, failing) {
  const job = { repo, run_id: `${1000 + hour}`, workflow: "ci", event: "push", branch: "main", commit: commitAt(repo, hour),
    job: `build-and-test (${platform}, 3.12)`, labels: { platform }, pool: `${platform}-pool`, runner: `${platform}-box-${hour % 2}`,
    started_at: jobAt(hour - 0.5, {}).finished_at };
  const tests = failing.map((name) => ({ name, outcome: "fail", message: `${name} timed out` }));
  return failing.length ? [jobAt(hour, { ...job, outcome: "fail", tests }), jobAt(hour + 0.6, { ...job, attempt: 2 })] : [jobAt(hour, job)];
}

/** Two tests of the shop flake together from hour 150 on, and one of the bank throughout. Pull request 563 is red, then green. */
export function organisation() {
  const records = Array.from({ length: 300 }, (_, hour) => [
    trunkJob(SHOP, hour, PLATFORMS[0], []),
    trunkJob(SHOP, hour, PLATFORMS[1], hour >= 150 && hour % 7 === 3 ? ["test_cart", "test_basket"] : []),
    trunkJob(BANK, hour, PLATFORMS[0], hour % 5 === 1 ? ["test_ledger"] : [])]).flat(2);
  const change = { repo: SHOP, workflow: "lint", job: "lint", event: "pull_request", branch: "topic", pr: 563 };
  return jsonFile("history.jsonl", [...records,
    jobAt(20, { ...change, run_id: "7001", commit: "c000001", outcome: "fail" }), jobAt(21, { ...change, run_id: "7002", commit: "c000002" })]);
}

export const OWNERS = [{ match: { repo: SHOP }, owner: "@shop" }];
