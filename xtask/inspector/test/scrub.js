// Times scrubbing in a page, with software rendering: `node test/scrub.js PAGE.html`.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { folder, launch, open } from "./browser.js";

copyFileSync(process.argv[2], join(folder, "page.html"));
const browser = await launch();
const { page } = await open(browser, "page.html");
await page.keyboard.press("]");
const times = await page.locator("#scrub").evaluate(async (/** @type {HTMLInputElement} */ scrub) => {
  const times = [];
  for (let step = 0; step < 300; step++) {
    const start = performance.now();
    scrub.valueAsNumber = Number(scrub.min) + ((step * 1237) % (Number(scrub.max) - Number(scrub.min)));
    scrub.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b);
});
console.log(`from one far jump to the next: median ${times[150].toFixed(1)} ms, 95th percentile ${times[285].toFixed(1)} ms`);
await browser.close();
