import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { drawn, folder, launch, open, x } from "./browser.js";

/** @import { Browser, Page } from "playwright-core" */

const NASTY = "</script><img src=x onerror=alert(1)> <!-- $& /* data */ -0.05 007 1.50 -12 12345678901234567890 é😀";
/** On a map of 320 by 160, a guard in the middle spots an intruder on frame 30, who is gone again on frame 100. */
const GAME = `
import "ludic.npcai"
import "ludic.shooter"
property Badge { motto: string = ${JSON.stringify(NASTY)}, age: int }
model Guard { TopDown, Collider, Faction, Vision, Brain, Badge }
function stand(e: entity) -> Status { return Status.Running }
@OnLoad handler Define {
  Map.size(20, 10); Map.border('#')
  Ai.action("<b>stand</b>", fn stand)
  Ai.tree("t", Bt.selector([Bt.guard("see_target", Bt.leaf("chase")), Bt.leaf("<b>stand</b>")]))
}
handler Begin phase Start {
  spawn Guard {
    Position { x: 155, y: 75 }, Collider { w: 10, h: 10 }, TopDown { move_speed: 1 }, Faction { id: 1 }
    Vision { range: 140 }, Brain { model: BrainModel.Tree, profile: "t" }
  }
  spawn { Director { faction: 1 } }
}
handler Script {
  Badge.of(0).age -= 1
  Director.of(1).tension = Time.frame() / 3
  if Time.frame() == 30 { spawn { Position { x: 290, y: 80 }, Faction { id: 2 } }; print(Badge.of(0).motto) }
  if Time.frame() == 100 { despawn 2 }
}`;

/** @type {Browser} */
let browser;

before(async () => {
  const other = GAME.replace("== 100 { despawn 2 }", "== 60 { Vision.of(0).range = 20 }");
  for (const [name, source] of [["a", GAME], ["b", other]]) {
    writeFileSync(join(folder, "game.ludic"), source);
    x("run", "game.ludic", "--frames", "150", "--record", `${name}.replay`);
  }
  x("view", "a.replay");
  browser = await launch();
});
after(() => browser.close());

/** Runs `use` on a page, and fails on any console message or request.
 * @param {string} name @param {string} hash @param {(page: Page) => Promise<void>} use
 */
async function onPage(name, hash, use) {
  const { page, problems } = await open(browser, name, hash);
  await use(page);
  assert.deepEqual(problems, []);
  await page.close();
}

/** @param {Page} page @param {string[]} keys */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await drawn(page);
}

/** @param {Page} page @param {string} selector */
async function texts(page, selector) {
  await drawn(page);
  return page.locator(selector).allTextContents();
}

/** @param {Page} page */
async function frameOf(page) {
  await drawn(page);
  return Number(await page.locator("#scrub").inputValue());
}

/** @param {Page} page @param {string} selector */
async function pixels(page, selector = "figure canvas") {
  await drawn(page);
  return page.locator(selector).evaluate((canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());
}

test("a click selects, and scrubbing moves the lit branch", () =>
  onPage("a.html", "", async (page) => {
    await page.locator("figure canvas").click();
    assert.deepEqual(await texts(page, "h2"), ["Guard 0<b>stand</b>"]);
    const first = await pixels(page);
    await page.locator("#scrub").fill("50");
    assert.deepEqual((await texts(page, ".note.active")).slice(0, 3), ["Selector: running", "Guard see_target: running", "chase: running"]);
    assert.notEqual(await pixels(page), first);
    await page.locator("#scrub").fill("0");
    assert.equal(await pixels(page), first);
  }));

test("its explanations are those of x why", () =>
  onPage("a.html", "#entity=0", async (page) => {
    for (const frame of [140, 3, 36, 101]) {
      await page.locator("#frame").fill(String(frame));
      /** @type {{ topics: { notes: { text: string }[] }[] }} */
      const answer = JSON.parse(x("why", "a.replay", "--entity", "0", "--frame", String(frame), "--json"));
      assert.deepEqual(await texts(page, ".note > :first-child"), answer.topics.flatMap((topic) => topic.notes.map((note) => note.text)));
    }
  }));

test("the keyboard steps, plays, jumps and selects", () =>
  onPage("a.html", "", async (page) => {
    await press(page, "Shift+ArrowRight", "ArrowLeft");
    assert.equal(await frameOf(page), 59);
    await press(page, "End", "ArrowRight");
    assert.equal(await frameOf(page), 149);
    await press(page, "Home", "]", ".");
    assert.deepEqual(await texts(page, "h2"), ["Guard 0chase"]);
    await press(page, "ArrowLeft");
    assert.deepEqual(await texts(page, "h2"), ["Guard 0<b>stand</b>"]);
    await press(page, " ");
    await page.locator("#clock", { hasText: "0:02.48 of" }).waitFor();
    await press(page, "Escape");
    assert.deepEqual(await texts(page, "h2"), []);
  }));

test("the map pans, zooms, hides layers and fits again", () =>
  onPage("a.html", "", async (page) => {
    const fitted = await pixels(page);
    const drag = () => page.locator("figure canvas").dragTo(page.locator("figure canvas"), { targetPosition: { x: 50, y: 50 } });
    for (const move of [() => press(page, "d"), () => press(page, "+"), drag, () => page.mouse.wheel(0, 200)]) {
      await move();
      assert.notEqual(await pixels(page), fitted);
      await press(page, "f");
      assert.equal(await pixels(page), fitted);
    }
    await page.getByLabel("vision").uncheck();
    assert.notEqual(await pixels(page), fitted);
  }));

test("the timeline charts tension, and a click on it seeks", () =>
  onPage("a.html", "", async (page) => {
    const box = await page.locator("#timeline").boundingBox();
    assert.ok(box && box.height > 60, "there is room for a chart above the states");
    await page.locator("#timeline").click();
    assert.ok(Math.abs((await frameOf(page)) - 74.5) < 1);
  }));

test("the game's text stays text, to the letter", () =>
  onPage("a.html", "#frame=40&entity=0", async (page) => {
    await press(page, "2");
    assert.deepEqual(await texts(page, "section:has(h3:has-text('Badge')) td"), ["motto", JSON.stringify(NASTY), "age", "-41"]);
    await press(page, "Escape", "/");
    await page.keyboard.type("SCRIPT print");
    assert.deepEqual(await texts(page, ".event"), [`30print: ${NASTY}`]);
    assert.equal(await page.locator("img, b").count(), 0);
  }));

test("a click on an event goes to it", () =>
  onPage("a.html", "", async (page) => {
    await press(page, "3");
    await page.locator("#search").fill("TargetLost");
    await page.locator(".event", { hasText: "TargetLost(e: 0, target: 2)" }).click();
    assert.ok((await frameOf(page)) > 100);
    assert.equal(await page.locator("#entity").inputValue(), "0");
  }));

test("an entity that is not there says so", () =>
  onPage("a.html", "#frame=9999&entity=2", async (page) => {
    assert.deepEqual(await texts(page, "#details"), ["entity 2 was despawned on frame 100."]);
    await press(page, "Home");
    assert.deepEqual(await texts(page, "#details"), ["entity 2 does not exist yet. It appears on frame 30."]);
  }));

test("two replays open side by side where they part", () => {
  x("view", "a.replay", "b.replay", "-o", "both.html");
  return onPage("both.html", "", async (page) => {
    assert.equal(await frameOf(page), 60);
    assert.deepEqual(await texts(page, "figcaption"), ["a.replay", "b.replay"]);
    assert.match((await texts(page, ".loud"))[0], /frame 60: .*Vision\.range is 140 against 20/);
    await press(page, "2");
    assert.deepEqual(await texts(page, "tr.changed"), ["range140", "range20"]);
    await press(page, "4");
    assert.equal((await texts(page, "td")).at(-1), "Script");
    await press(page, "1", "Shift+ArrowRight");
    assert.match((await texts(page, "#details > :last-child"))[0], /cannot see 2|no hostile within 40/);
  });
});

test("a narrowed page says what it leaves out", () => {
  x("view", "a.replay", "--from", "40", "--to", "80", "--entity", "0", "-o", "part.html");
  return onPage("part.html", "", async (page) => {
    const notices = (await texts(page, "#notices p")).join(" ");
    assert.match(notices, /frames 40 to 80 of 0 to 149.*only these entities: 0/);
    assert.deepEqual(await texts(page, "#entity option"), ["No entity", "Guard 0"]);
  });
});

test("a damaged page says so", async () => {
  const html = readFileSync(join(folder, "a.html"), "utf8");
  const page = await browser.newPage();
  await page.setContent(html.replace(/(octet-stream">.{40}).{40}/, "$1"));
  await page.getByText("This page is damaged").first().waitFor();
});
