// Each view is used, and its figures are held to those of the command that it shows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { assertFigures, assertTables, commands, fill, pageTest, press, result, settled, shell } from "./rig.js";

/** @type {(rows: any[], value: (row: any) => any) => any[]} */
const each = (rows, value) => rows.map(value);

pageTest("side by side", "/?trials=2&universe=1000000", async (page) => {
  const panel = page.locator("#exposure");
  const { exposure } = await result(panel);
  await assertFigures(panel, {
    exposure: each(exposure, (row) => row.points.at(-1)?.exposure ?? row.exposure),
    bytes_a_day: each(exposure, (row) => row.bytes_a_day),
  });
  assert.match(await panel.locator(".scale tr", { hasText: "BIP158 (reuses" }).innerText(), /\([\d.]+-[\d.]+%\)/);
  assert((await panel.locator(".chart :is(circle, polygon)").count()) >= exposure.length);
});

pageTest("a Bloom filter by hand", "/bloom", async (page) => {
  const panel = page.locator("#by-hand");
  await page.getByLabel("Add a word").fill("it's");
  await page.keyboard.press("Enter");
  await fill(page, { m: "48", k: "4" });
  await press(page, "Find a false positive");
  const bloom = await result(panel);
  const { bits_set, fill: share, fp_from_fill, fp_measured } = bloom;
  await assertFigures(panel, { bits_set, fill: share, fp_from_fill, fp_measured, position: bloom.queries[0].positions });
  assert.deepEqual([bloom.items, bloom.queries[0].verdict], [7, "false_positive"]);
  const drawn = await panel.locator(".cells .cell").evaluateAll((cells) => cells.map((cell) => Number(cell.matches(".set"))));
  assert.equal(drawn.join(""), bloom.bit_array);
  assert.match(await panel.locator(".verdict").innerText(), /a false positive/);
  assert.equal(await panel.locator(".trail li", { hasText: /set by \w/ }).count(), 4);
});

pageTest("formula against measurement", "/formula?m=5000&n=700&k=2", async (page) => {
  const panel = page.locator("#formula");
  const { predicted_fp, fp_measured, fill: share } = (await result(panel)).points[1];
  // 5000 / 700 ln 2 = 4.95
  await assertFigures(panel, { predicted_fp, fp_measured, fill: share, best_k: 5 });
  await assertTables(panel);
});

pageTest("deletion", "/deletion?bits=6&tables=8", async (page) => {
  const [removal, lsm] = [page.locator("#removal"), page.locator("#lsm")];
  await press(page, "grape");
  await fill(page, { copies: "20" });
  const { structures, saturation, removals } = await result(removal);
  const [plain_lost, counting_lost] = each(structures, (one) => one.fn_measured.hits);
  assert(removals === 2 && plain_lost > 0);
  await assertFigures(removal, { plain_lost, counting_lost });
  const trace = await removal.locator("[data-figure=counter]").allTextContents();
  assert.deepEqual(trace.filter((_, at) => at % 5 === 0).map(Number), each(saturation.steps, (step) => step.value));
  const { lookups, predicted_fp, fp_measured } = await result(lsm);
  await assertFigures(lsm, { reads_avoided: lookups[0].reads_avoided, predicted_fp, fp_measured });
});

pageTest("a real block's logsBloom", "/logs-bloom?block=19807080&items=40000", async (page) => {
  const [panel, curve] = [page.locator("#block"), page.locator("#saturation")];
  await press(page, "Transfer");
  const { logs, distinct_items, bits_set, fp_from_fill, logs_hidden_by_bloom } = (await result(panel)).blocks[0];
  await assertFigures(panel, { logs, distinct_items, bits_set, fp_from_fill, logs_hidden_by_bloom });
  assert.equal((await result(panel, 1)).summary.maybe, 1);
  assert.match(await panel.locator(".verdict").first().innerText(), /^Maybe\. Bits 1443, 481 and 1060/);

  const { width = 0 } = (await panel.locator(".grid").boundingBox()) ?? {};
  await panel.locator(".grid").click({ position: { x: (33.5 * width) / 64, y: (7.5 * width) / 64 } });
  await settled(page);
  assert.match(await panel.locator(".whole").innerText(), /^Bit 481 was set by[^]*0xddf252ad/);

  await panel.getByRole("slider", { name: "Logs so far" }).press("Home");
  await settled(page);
  await assertFigures(panel, { logs: 0, bits_set: 0 });
  assert.match(await panel.locator(".figures").innerText(), /\(of 36\)/);

  const bip37 = await result(curve, 1);
  assert.equal(bip37.bits, 36_000 * 8);
  await assertFigures(curve, { logs_bloom: (await result(curve)).predicted_fp, bip37: bip37.predicted_fp, bip158: 1 / 784_931 });
});

pageTest("be the BIP37 server", "/bip37?universe=1000000&profile=bitcoinj-0.11&rate=1%25", async (page) => {
  const [panel, audit] = [page.locator("#attack"), page.locator("#audit")];
  const leak = await result(panel);
  const steps = ["scan", "pair_test", "confirmed", "intersection", "likely"].map((name) =>
    leak.attacks.find((/** @type {any} */ score) => score.attack === name),
  );
  await assertFigures(panel, {
    candidates: 1_000_000,
    fp_measured: leak.filter.fp_measured,
    returned: each(steps, (step) => step.returned.mean),
    own: each(steps, (step) => step.precision?.hits ?? 0),
  });
  assert.equal(await panel.locator(".truth:visible").count(), 0);
  await page.getByLabel("Reveal the truth").check();
  assert((await panel.locator(".truth:visible").count()) > steps.length);

  const file = new URL("../node-output/knots/p2p-filterload.hex", import.meta.url).pathname;
  await fill(page, { filter: readFileSync(file, "utf8"), addresses: "5" });
  await assertTables(audit, (await commands(audit)).join().replace("filterload.hex", `'${file}'`));
  await page.waitForURL(/addresses=5/);
  assert(!page.url().includes("filter="));
});

pageTest("BIP158", "/bip158?blocks=144&trials=1", async (page) => {
  const [panel, fetches] = [page.locator("#golomb"), page.locator("#fetches")];
  const { filter, n } = JSON.parse(shell("filterlab bip158 build --builtin --blocks 277647 --format json")).blocks[0];
  // The first three bytes are N.
  const bits = BigInt(`0x1${filter.slice(6)}`).toString(2).slice(1);
  const codes = await panel.locator("[data-figure=code]").allTextContents();
  assert(codes.length === 5 && bits.startsWith(codes.join("")));

  await fill(page, { P: "10", M: "5000", scripts: "200" });
  const { filter_bytes, bits_per_element, predicted_fp, fp_measured, total_bytes } = (await result(panel)).costs[0];
  await assertFigures(panel, { elements: n, filter_bytes, bits_per_element, predicted_fp, fp_measured, total_bytes });

  const { rows } = (await result(fetches)).fetches;
  await assertFigures(fetches, {
    exposure: each(rows, (row) => row.exposure.at(-1).exposure),
    bytes_a_day: each(rows, (row) => row.bytes_a_day.mean),
  });
});

pageTest("BIP158's users", "/bip158?blocks=144&trials=1&transactions=2&wallets=5&compare=yes", async (page) => {
  await assertTables(page.locator("#users"));
});

pageTest("successors", "/successors?one-in=4096&subject=typical&m=16384&k=4&scripts=100", async (page) => {
  const [indexes, filters] = [page.locator("#indexes"), page.locator("#filters")];
  for (const panel of [indexes, page.locator("#what-if"), filters]) await assertTables(panel);
  const searches = (await result(indexes)).searches.filter((/** @type {any} */ row) => row.subject === "typical_contract");
  await assertFigures(indexes, { bar: each(searches, (row) => row.bytes_a_day_with_proofs) });
  await assertFigures(filters, { bar: each((await result(filters)).costs, (row) => row.bytes_a_day) });
  assert.match(await filters.locator(".origin").innerText(), /^Built in: 6 Bitcoin blocks/);
});

pageTest("the calculator", "/calculator", async (page) => {
  const [sized, built] = [page.locator(".answer").first(), page.locator(".answer").last()];
  const headlines = { bloom: "bits", counting: "counters", cuckoo: "buckets", "binary-fuse": "slots", "count-min": "width", hll: "registers" };
  for (const [structure, headline] of Object.entries(headlines)) {
    await fill(page, { structure });
    const size = await result(sized);
    await assertFigures(sized, { [headline]: size[headline], packed_bytes: size.memory.packed_bytes });
  }
  for (const [settings, parameter, value] of [
    ["n=500&p=&m=4000", "bits", 4000],
    ["structure=counting&n=500", "bits", 4793],
    ["structure=cuckoo&n=10&p=&buckets=64&f=5", "buckets", 64],
    ["structure=count-min&n=100&epsilon=&width=77", "width", 77],
    ["structure=hll&n=100&error=&precision=7", "precision", 7],
  ]) {
    await page.goto(`/calculator?${settings}`);
    await page.getByLabel("Build it and count").check();
    await settled(page);
    await assertTables(sized);
    assert.equal((await result(built))[String(parameter)], value);
  }
  await assertTables(built);
});
