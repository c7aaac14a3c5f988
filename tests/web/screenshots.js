// usage: node tests/web/screenshots.js FOLDER INPUT...
// Saves every view of the inputs' report in light, in dark and at a phone's width, and says how long it took to open.
import { statSync } from "node:fs";
import { launch, reportOf, visit } from "./browser.js";

const [folder, ...inputs] = process.argv.slice(2);
const report = reportOf(...inputs);
const browser = await launch();
/** @type {[string, "light" | "dark", number][]} */
const looks = [["light", "light", 1280], ["dark", "dark", 1280], ["phone", "light", 390]];
for (const [look, colorScheme, width] of looks) {
  const tab = await browser.newPage({ colorScheme, viewport: { width, height: 720 } });
  tab.on("pageerror", console.error);
  const began = performance.now();
  await visit(tab, report);
  console.log(`${look}: ${statSync(new URL(report)).size} bytes, drawn in ${Math.round(performance.now() - began)} ms`);
  const addresses = new Map([["overview", "#/overview"]]);
  for (const [view, address] of addresses) {
    await visit(tab, report + address);
    const height = Math.min(1500, await tab.evaluate(() => document.documentElement.scrollHeight));
    await tab.screenshot({ path: `${folder}/${view}-${look}.png`, fullPage: true, clip: { x: 0, y: 0, width, height } });
    for (const link of await tab.$$eval('a[href^="#/"]:not(.shipping a)', (links) => links.map((each) => each.getAttribute("href") ?? ""))) {
      const linked = link.slice(2).split("?")[0];
      if (!addresses.has(linked)) addresses.set(linked, link);
    }
  }
}
await browser.close();
