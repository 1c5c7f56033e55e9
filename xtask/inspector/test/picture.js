// Makes the README's picture of the inspector: `npm run picture`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY, drawn, folder, launch, open, x } from "./browser.js";

writeFileSync(join(folder, "keys.txt"), "0 press D\n55 press S\n72 release S\n185 release D");
x("run", join(REPOSITORY, "examples/npcai_demo/npcai_demo.ludic"), "--frames", "720", "--input", "keys.txt", "--record", "yard.replay");
x("view", "yard.replay");
const browser = await launch();
const { page } = await open(browser, "yard.html", "#entity=4&frame=300", { width: 1280, height: 820 });
await drawn(page);
await page.screenshot({ path: join(REPOSITORY, "docs/inspector.png") });
await browser.close();
