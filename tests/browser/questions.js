// The page never shows an answer to another question than the one in its fields, and loses no input.
// These hold on any Ethereum blocks, so they also run on a long recording.

import assert from "node:assert/strict";
import { add, assertFigures, assertTables, chips, fill, pageTest, press, result, serve, settled, shell } from "./rig.js";

/** @import { Page } from "playwright-core" */

const FRUIT = ["apple", "banana", "cherry", "damson", "elder", "fig"];
const ADDRESS = "0xd8da6bf26964af9d7eed9e03e53415d37aa96045";

/**
 * The heights in the list of blocks, from the fewest logs to the most.
 * @param {Page} page
 */
async function byLogs(page) {
  const blocks = await page.locator("[name=block] option").allTextContents();
  const numbers = blocks.map((text) => text.replaceAll(",", "").match(/\d+/g)?.map(Number) ?? []);
  return numbers.map(([height, logs = 0]) => ({ block: String(height), logs })).toSorted((a, b) => a.logs - b.logs);
}

pageTest("a padded address is tested, and a key is replaced with nothing", "/logs-bloom", async (page) => {
  const [panel, topic] = [page.locator("#block"), `0x${"0".repeat(24)}${ADDRESS.slice(2)}`];
  const card = panel.locator(".cards section").first();
  const { block = "" } = (await byLogs(page)).find(({ logs }) => logs > 0) ?? {};
  await fill(page, { block, test: topic });
  assert.equal(await page.locator("[name=test]").inputValue(), topic);
  assert.equal(await card.locator(".tested").innerText(), topic);
  assert.match(await card.locator(".verdict").innerText(), /^No\./);
  assert.equal((await result(panel, 1)).summary.maybe, 0);

  await fill(page, { test: `0x${"1f".repeat(32)}` });
  assert.equal(await page.locator("[name=test]").inputValue(), "");
  assert.match(await page.locator("[data-field=test] .fault").innerText(), /a private key/);
  assert.equal(await card.locator(".verdict").count(), 0);
});

pageTest("more traffic is measured on whole runs, as the command does", "/successors", async (page) => {
  const panel = page.locator("#what-if");
  const { rows } = await result(panel);
  assert(rows.some((/** @type {any} */ row) => row.traffic > 1 && !row.projected));
  await assertFigures(panel, { fp_today: rows[0].fp_today.mean, fp_other: rows[0].fp_other.mean });
  await assertTables(panel);
  assert.equal(await panel.locator(".chart").count(), 1);
  assert.match(await page.locator("#indexes .origin").innerText(), /indexed as if consecutive/);
  assert.equal(await page.locator(".document table:visible").count(), 0);
});

pageTest("no word is lost", "/bloom", async (page) => {
  await fill(page, { m: "300" });
  await add(page, "kiwi", ADDRESS);
  await press(page, "Rebuild without banana");
  await fill(page, { m: "64" });
  const words = [...FRUIT.toSpliced(1, 1), "kiwi", ADDRESS];
  assert.deepEqual(await chips(page), words);
  assert.equal((await result(page.locator("#by-hand"))).items, words.length);

  await page.route("**/answer/**", (route) => route.abort());
  await add(page, "offline", "x".repeat(101));
  assert.match(await page.locator(".no-answer").innerText(), /does not answer/);
  await page.unrouteAll();
  await page.getByText("word 9: over the limit of 100 characters", { exact: true }).waitFor();
  await press(page, `Rebuild without ${"x".repeat(101)}`);
  await fill(page, { k: "5" });

  await page.getByRole("link", { name: "Formula" }).click();
  await settled(page);
  await page.getByRole("link", { name: "By hand" }).click();
  await settled(page);
  assert.deepEqual(await chips(page), [...words, "offline"]);
  assert.equal(await page.locator("[name=k]").inputValue(), "5");

  await page.getByRole("button", { name: "Rebuild without apple" }).dblclick({ delay: 50 });
  assert.deepEqual(await chips(page), [...words.slice(1), "offline"]);
  await press(page, "Empty the filter");
  assert.equal(await page.locator(":focus").innerText(), "Empty the filter");
});

pageTest("typed words reach a URL only in a link that is asked for", "/bloom", async (page) => {
  /** @type {string[]} */
  const visited = [];
  const note = () => visited.push(page.url());
  page.on("framenavigated", note);
  const query = "a look-up of more than twenty characters";
  await add(page, "abandon", "ability");
  await page.getByLabel("Look up").clear();
  await page.getByLabel("Look up").pressSequentially(query);
  await fill(page, { m: "48" });
  await page.waitForURL(/bloom\?m=48$/);
  await page.reload();
  await settled(page);
  page.off("framenavigated", note);
  assert.deepEqual(visited.filter((url) => /abandon|ability|look/.test(url)), []);
  assert.equal(await page.locator(".verdict q").innerText(), query);

  await press(page, "Make a link");
  const link = await page.locator("#link").inputValue();
  await press(page, "Reset this view");
  assert.deepEqual(await chips(page), FRUIT);
  await page.goto("/icon.svg");
  await page.goto(link);
  await settled(page);
  assert.deepEqual(await chips(page), [...FRUIT, "abandon", "ability"]);
  assert.equal(await page.locator(".verdict q").innerText(), query);
  assert.match(page.url(), /bloom\?m=48$/);
});

pageTest("the formula's verdict is that of the interval beside it", "/formula", async (page) => {
  const { points } = await result(page.locator("#formula"));
  const verdicts = new Set();
  for (const { hashes, predicted_fp, fp_measured } of points.slice(0, 8)) {
    await fill(page, { k: String(hashes) });
    const isInside = fp_measured.low <= predicted_fp && predicted_fp <= fp_measured.high;
    assert.equal(await page.locator(".verdict strong").innerText(), isInside ? "They agree." : "They differ.");
    verdicts.add(isInside);
  }
  assert.equal(verdicts.size, 2);
});

pageTest("what is built is what is sized", "/calculator?n=500&build=yes", async (page) => {
  const [sized, built] = [page.locator(".answer").first(), page.locator(".answer").last()];
  await fill(page, { structure: "binary-fuse" });
  const { slots, fingerprint_bits } = await result(sized);
  assert.match(await built.innerText(), new RegExp(`${slots} slots of ${fingerprint_bits} bits .*, holding 500 generated items`));

  await fill(page, { n: "1e9" });
  assert.equal(await built.locator(".content").innerText(), "");
  assert.match(await built.innerText(), /builds a binary fuse filter of up to/);

  await fill(page, { n: "500", structure: "bloom" });
  await page.route("**/answer/calculator/1*", () => {});
  await page.locator("[name=n]").fill("600");
  await sized.locator(".command", { hasText: "-n 600" }).waitFor();
  await built.locator(".content:empty").waitFor({ state: "attached" });
});

pageTest("a server that is suspended, or started again on other files", "/bloom", async (page, running) => {
  const first = await serve(running, "0");
  await page.goto(`${first.url}logs-bloom`);
  await settled(page);
  assert.match(await page.locator(".source").innerText(), /^Built in/);

  first.server.kill("SIGSTOP");
  await page.locator("[name=items]").fill("300");
  await page.locator("#saturation :is(.progress, .no-answer):visible", { hasText: "filterlab" }).waitFor();
  assert.equal(await page.locator("#saturation .content").innerText(), "");

  await first.stop();
  await serve(running, new URL(first.url).port, new URL("../../fixtures/ethereum-mainnet.jsonl.zst", import.meta.url).pathname);
  await page.locator(".source", { hasText: "From your files" }).waitFor();
  await settled(page);
  assert.equal(await page.locator("[name=items]").inputValue(), "300");
  const { predicted_fp } = JSON.parse(shell("filterlab size bloom -n 300 -m 2048 -k 3 --format json"));
  await assertFigures(page.locator("#saturation"), { logs_bloom: predicted_fp });

  await page.getByRole("link", { name: "BIP158" }).click();
  assert.match(await page.locator("#golomb").innerText(), /needs Bitcoin blocks/);
  assert.equal(await page.locator("#golomb :is(input, select)").count(), 0);
});

pageTest("the end of a block's logs is the end of the next block's too", "/logs-bloom", async (page) => {
  const panel = page.locator("#block");
  const blocks = (await byLogs(page)).filter(({ logs }) => logs > 1);
  const [quiet, busy] = [blocks[0], blocks.at(-1)];
  assert(quiet && busy && quiet.logs < busy.logs);
  await fill(page, { block: quiet.block });
  for (const key of ["Home", "End"]) await panel.getByRole("slider", { name: "Logs so far" }).press(key);
  await fill(page, { block: busy.block });
  await assertFigures(panel, { logs: busy.logs });

  await fill(page, { drop: "9999" });
  const card = panel.locator(".cards section").nth(1);
  assert.match(await card.innerText(), /There is no log 9,999/);
  assert.match(await page.locator("[data-field=drop] .fault").innerText(), new RegExp(`which is ${busy.logs}$`));
  assert.equal(await card.locator(".verdict").count(), 0);
});

pageTest("a link to a choice that the list lacks is refused", "/logs-bloom?block=7", async (page) => {
  assert.match(await page.locator("[data-field=block] .fault").innerText(), /from the list/);
  assert.equal(await page.locator("#block .content").innerText(), "");
  await page.locator("[name=block]").selectOption({ index: 0 });
  await page.locator("#block .grid").waitFor();
});
