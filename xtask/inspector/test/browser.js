// Runs `x`, and opens the pages that it writes in headless Chromium.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "inspector-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** Runs `x` in the temporary folder, and gives its stdout. `LUDIC_X` names another build of it. @param {string[]} words */
export function x(...words) {
  const command = process.env.LUDIC_X ?? join(REPOSITORY, "target/debug/x");
  return execFileSync(command, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function launch() {
  const places = (process.env.PATH ?? "").split(delimiter);
  const executablePath = places.map((place) => join(place, "chromium")).find((path) => existsSync(path));
  if (!executablePath) throw new Error("these checks need `chromium` on the PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** The page, and a list that gathers its console errors and its requests for anything else.
 * @param {import("playwright-core").Browser} browser @param {string} name
 */
export async function open(browser, name, hash = "", viewport = { width: 1360, height: 800 }) {
  const page = await browser.newPage({ viewport });
  const address = pathToFileURL(join(folder, name)).href;
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
  await page.goto(address + hash);
  await page.locator("#details > *").first().waitFor();
  return { page, problems };
}

/** Waits until what was just done has been drawn. @param {import("playwright-core").Page} page */
export function drawn(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}
