// A real browser, and the real program to give it pages.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM = join(process.env.FLAKECAST_BUILD ?? join(ROOT, "build"), "flakecast");
const SCRATCH = mkdtempSync(join(tmpdir(), "flakecast-web-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true }));

export const DEMO = join(ROOT, "demo/history.jsonl.gz");

/** @typedef {import("playwright-core").Page} Tab */

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

/** @param {string[]} args */
export const flakecast = (...args) => execFileSync(PROGRAM, args, { encoding: "utf8", maxBuffer: 1 << 28 });

/** A new file with a line of JSON for each value. @param {string} name @param {unknown[]} values */
export function jsonFile(name, values) {
  const file = join(mkdtempSync(join(SCRATCH, "files-")), name);
  writeFileSync(file, values.map((value) => `${JSON.stringify(value)}\n`).join(""));
  return file;
}

/** The address of a new report. @param {string[]} args */
export function reportOf(...args) {
  const file = jsonFile("report.html", []);
  flakecast("report", ...args, "--html", file);
  return pathToFileURL(file).href;
}

/** Runs `serve` for as long as `use` takes. @param {string} config
 * @param {(url: string, server: import("node:child_process").ChildProcess) => Promise<void>} use @param {string[]} args */
export async function serving(config, use, ...args) {
  const server = spawn(PROGRAM, ["serve", ...args, "--config", config, "--listen", "127.0.0.1:0"]);
  const ended = once(server, "exit");
  try {
    const [line] = await once(createInterface({ input: server.stderr }), "line");
    await use(`${/http:\S+/.exec(line)?.[0] ?? assert.fail(line)}/`, server);
  } finally {
    server.kill();
    await ended;
  }
}

/** Waits until the view is there, with its charts. @param {Tab} tab */
export async function settled(tab) {
  await tab.evaluate(() => new Promise(requestAnimationFrame));
  await tab.waitForFunction(() => document.querySelector('main[aria-busy="false"]') && !document.querySelector(".chart:empty, .cells:empty"));
}

/** @param {Tab} tab @param {string} url */
export async function visit(tab, url) {
  await tab.goto(url);
  await settled(tab);
}

/** @param {Tab} tab @param {string} selector */
export async function follow(tab, selector) {
  await tab.locator(selector).first().click();
  await settled(tab);
}
