// The browser, and ways to hold what it shows against what the command line prints.

import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { Locator, Page } from "playwright-core" */

const { EXPLORE_URL, FILTERLAB, CHROMIUM, PATH } = process.env;
assert(EXPLORE_URL && FILTERLAB, "set EXPLORE_URL to a running server, and FILTERLAB to its program");
const program = FILTERLAB;
const environment = { PATH: `${dirname(FILTERLAB)}:${PATH}` };

const executablePath = CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
const context = await browser.newContext({ baseURL: EXPLORE_URL });
context.setDefaultTimeout(120_000);
after(() => browser.close());

// One tab for all the tests, as each new one costs a process.
const tab = await context.newPage();
/** @type {string[]} */
const problems = [];
tab.on("pageerror", (error) => problems.push(String(error)));
tab.on("console", (line) => line.text().includes("Content Security Policy") && problems.push(line.text()));
const servers = [`${EXPLORE_URL}/`];
tab.on("request", (request) => servers.some((url) => request.url().startsWith(url)) || problems.push(request.url()));

/**
 * A test on one page. It also fails on a script's error, a request to another origin, or anything
 * that is too wide for a phone at the end.
 * @param {string} name
 * @param {string} url
 * @param {(page: Page, running: TestContext) => Promise<void>} body
 */
export function pageTest(name, url, body) {
  test(name, { timeout: 180_000 }, async (running) => {
    await tab.unrouteAll();
    await tab.goto("/icon.svg");
    await tab.evaluate(() => sessionStorage.clear());
    await tab.setViewportSize({ width: 1280, height: 720 });
    await tab.goto(url);
    await settled(tab);
    await body(tab, running);
    await tab.setViewportSize({ width: 360, height: 740 });
    assert.equal(await tab.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.deepEqual(problems.splice(0), []);
  });
}

/**
 * Starts a server of the test's own, which ends with it.
 * @param {TestContext} running
 * @param {string} port
 * @param {string[]} paths
 */
export async function serve(running, port, ...paths) {
  const server = spawn(program, ["explore", "--no-open", "--port", port, ...paths], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(server, "exit");
  const stop = async () => void (server.kill("SIGKILL"), await ended);
  running.after(stop);
  const url = String(await once(server.stdout, "data")).trim();
  servers.push(url);
  return { server, url, stop };
}

/** @param {Page} page */
export async function settled(page) {
  await page.waitForLoadState();
  // A locator would look only twice a second.
  await page.evaluate(async () => {
    while (document.querySelector("[aria-busy=true]")) await new Promise((resume) => setTimeout(resume, 10));
  });
}

/**
 * @param {Page} page
 * @param {Record<string, string>} settings
 */
export async function fill(page, settings) {
  for (const [name, value] of Object.entries(settings)) {
    const control = page.locator(`[name="${name}"]`);
    const isChoice = await control.evaluate((element) => element.tagName === "SELECT");
    await (isChoice ? control.selectOption(value) : control.fill(value));
  }
  await settled(page);
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  await settled(page);
}

/**
 * @param {Page} page
 * @param {string[]} words
 */
export async function add(page, ...words) {
  for (const word of words) {
    await page.getByLabel("Add a word").fill(word);
    await page.keyboard.press("Enter");
    await settled(page);
  }
}

/** @param {Page} page */
export function chips(page) {
  return page.locator(".chips button:first-child").allTextContents();
}

/** @param {string} command */
export function shell(command) {
  return execSync(command, { env: environment, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** @param {Locator} scope */
export async function commands(scope) {
  return (await scope.locator(".command pre").allTextContents()).flatMap((text) => text.trim().split("\n"));
}

/**
 * The result of one of the commands that the page shows.
 * @param {Locator} scope
 * @returns {Promise<any>}
 */
export async function result(scope, line = 0) {
  const command = (await commands(scope))[line] ?? "false";
  return JSON.parse(shell(`${command.replace(/ --table \w+/, "")} --format json`));
}

/** @type {Record<string, number>} */
const UNITS = { "": 1, "%": 0.01, B: 1, kB: 1e3, MB: 1e6, GB: 1e9, KiB: 2 ** 10, MiB: 2 ** 20 };

/** @typedef {number | {rate: number, hits: number, high: number}} Figure */

/**
 * Holds each named figure to its exact values, as far as its last digit goes.
 * @param {Locator} scope
 * @param {Record<string, Figure | Figure[]>} expected
 */
export async function assertFigures(scope, expected) {
  for (const [name, figures] of Object.entries(expected)) {
    const shown = await scope.locator(`[data-figure="${name}"]`).allTextContents();
    assert.equal(shown.length, [figures].flat().length, name);
    for (const [at, figure] of [figures].flat().entries()) {
      const text = shown[at]?.replaceAll(",", "") ?? "";
      const [, bound, digits, places = "", power = "0", unit = ""] =
        /^(< )?(\d+(?:\.(\d+))?)(?:e(-?\d+))? ?(.*)$/.exec(text) ?? [];
      const scale = (UNITS[unit] ?? NaN) * 10 ** Number(power);
      const exact = typeof figure === "number" ? figure : figure.hits === 0 ? figure.high : figure.rate;
      assert.equal(bound !== undefined, typeof figure !== "number" && figure.hits === 0, `${name}: ${text}`);
      assert(Math.abs(exact / scale - Number(digits)) <= 0.5001 * 10 ** -places.length, `${name}: ${text}, not ${exact}`);
    }
  }
}

/**
 * Holds every table row on the page to a line of what its command prints.
 * @param {Locator} scope
 * @param {string} [command] in place of the first that the page shows
 */
export async function assertTables(scope, command) {
  const printed = shell(`${command ?? (await commands(scope))[0]} --format markdown`);
  const lines = new Set(printed.split("\n").map(withoutLayout));
  const rows = await scope.locator(".document tbody tr").allTextContents();
  assert(rows.length > 0);
  assert.deepEqual(rows.filter((row) => !lines.has(withoutLayout(row))), []);
}

/** @param {string} row */
function withoutLayout(row) {
  return row.replaceAll(/[ |\\]/g, "");
}
