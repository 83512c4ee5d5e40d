// What every view promises, tried on one or two.

import assert from "node:assert/strict";
import { add, assertFigures, chips, commands, fill, pageTest, settled } from "./rig.js";

/** The private key 1. */
const WIF = "KwDiBf89QgGbjEhKnhXJuH7LrciVrZi3qYjgd9M7rFU73sVHnoWn";

pageTest("settings survive reload and back, and the keyboard works", "/formula", async (page) => {
  const command = async () => (await settled(page).then(() => commands(page.locator("main")))).join();
  await page.getByRole("slider", { name: "Hashes (k)" }).press("ArrowRight");
  await page.waitForURL(/\?k=4$/);
  await page.getByRole("slider", { name: "Bits (m)" }).press("ArrowRight");
  await page.waitForURL(/\?m=10000&k=4$/);
  await page.goBack();
  assert.match(await command(), /-m 8000 -n 1000 -k 4/);
  await page.reload();
  assert.match(await command(), /-m 8000 -n 1000 -k 4/);
  assert.equal(await page.getByRole("slider", { name: "Hashes (k)" }).inputValue(), "4");
});

pageTest("one slow drag is one step back, and a slider follows its text", "/formula", async (page) => {
  const slider = page.getByRole("slider", { name: "Hashes (k)" });
  const { x = 0, y = 0, width = 0, height = 0 } = (await slider.boundingBox()) ?? {};
  await page.mouse.move(x + 0.3 * width, y + height / 2);
  await page.mouse.down();
  for (const share of [0.4, 0.5, 0.6]) {
    await page.mouse.move(x + share * width, y + height / 2);
    await page.waitForURL(`/formula?k=${await slider.inputValue()}`);
  }
  await page.mouse.up();
  await page.goBack();
  assert.match(page.url(), /formula$/);
  await fill(page, { m: "100k" });
  assert.equal(await page.getByRole("slider", { name: "Bits (m)" }).getAttribute("aria-valuetext"), "100000");
});

pageTest("on a phone, an answer's gist stands by its field and a row keeps its name", "/logs-bloom", async (page) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await fill(page, { block: "19807080", test: "MadeUp(uint256)" });
  assert.match(await page.locator("[data-field=test] .echo:visible").innerText(), /^No\./);
  await page.goto("/successors");
  await page.locator("#indexes summary").click();
  const table = page.locator("#indexes .scroll", { hasText: "Index read" });
  const names = table.locator("tbody tr").first().locator("> :nth-child(-n + 2)");
  const places = () => names.evaluateAll((cells) => cells.map((cell) => Math.round(cell.getBoundingClientRect().x)));
  const before = await places();
  assert((await table.evaluate((box) => (box.scrollTo(1000, 0), box.scrollLeft))) > 100);
  assert.deepEqual(await places(), before);
});

pageTest("a refusal stands beside its field, in place of the answer", "/formula?k=6", async (page) => {
  await fill(page, { n: "1e12" });
  assert.match(await page.locator("[data-field=n] .fault").innerText(), /10 to 100,000/);
  assert.match(await page.locator(".answer").innerText(), /^No answer\. “Items \(n\)”: [^\n]*100,000$/);
  await fill(page, { k: "5", n: "500" });
  assert.equal(await page.locator(".fault:visible").count(), 0);
  await page.waitForURL(/\?n=500&k=5$/);
});

pageTest("text stays text, and a private key goes nowhere", "/bloom", async (page) => {
  const markup = '"><img src=x>';
  await add(page, markup, WIF);
  assert.deepEqual((await chips(page)).slice(-2), ["fig", markup]);
  assert.match(await page.locator("[data-field=words] .fault").innerText(), /a private key/);
  await fill(page, { query: WIF });
  assert.equal(await page.getByLabel("Look up").inputValue(), "");
  await fill(page, { query: markup });
  assert.equal(await page.locator(".verdict q").innerText(), markup);
  assert.equal(await page.locator("main img").count(), 0);
  assert(![page.url(), await page.content()].some((text) => text.includes(WIF)));
});

pageTest("a key that is typed, or comes in a link, leaves no part behind", `/bloom?words=fig%0A${WIF}&query=${WIF}&m=${WIF}`, async (page) => {
  await page.waitForURL(/bloom$/);
  assert.deepEqual(await chips(page), ["fig"]);
  await fill(page, { m: "64", query: WIF.slice(0, 40) });
  await page.keyboard.insertText(WIF.slice(40));
  await settled(page);
  assert.match(await page.locator("[data-field=query] .fault").innerText(), /a private key/);
  const stored = await page.evaluate(() => JSON.stringify(sessionStorage));
  assert(![await page.content(), stored].some((text) => text.includes(WIF.slice(0, 8))));
});

pageTest("a late answer does not replace a newer one", "/bloom", async (page) => {
  const isHeld = new Promise((resolve) => void page.route("**/answer/**", resolve, { times: 1 }));
  await page.locator("[name=m]").fill("16");
  const held = /** @type {import("playwright-core").Route} */ (await isHeld);
  await page.locator("[name=m]").fill("200");
  await held.continue();
  await settled(page);
  assert.equal(await page.locator(".cells .cell").count(), 200);
});

pageTest("long work shows progress, and gives way", "/bip37?universe=1000000&profile=bitcoinj-0.11&rate=1%25", async (page) => {
  await page.locator("[name=universe]").selectOption("1400000000");
  await page.locator(".progress", { hasText: "Testing candidates" }).locator("progress[value]").waitFor();
  await fill(page, { universe: "1000000" });
  await assertFigures(page.locator("#attack"), { candidates: 1_000_000 });
  assert.equal(await page.locator(".progress:visible").count(), 0);
});
