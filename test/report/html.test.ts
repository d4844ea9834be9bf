import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { htmlReport } from "../../harness/report/html.js";
import { overviewOf } from "../../harness/report/overview.js";
import { oneLine } from "../../harness/report/text.js";
import { launchBrowser } from "../../scripts/browser.mjs";
import { cell, HOSTILE, hostileRun, known, lines, request, scratch, writeRun } from "../ledger/fixture.js";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);
const hosts = ["1.18.27", "1.19.5", "2.1.2", "2.2.5"];
let browser: Browser;
let large: string;
const complaints = [];

async function write(folder) {
  const file = join(scratch(), "report.html");
  writeFileSync(file, await withEvidence(folder, (evidence) => htmlReport(overviewOf(evidence))));
  return pathToFileURL(file).href;
}

async function open(address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (asked) => /^(file|data):/.test(asked.url()) || complaints.push(asked.url()));
  await page.goto(address);
  return page;
}

beforeAll(async () => {
  const failure = { message: "The output differs.", expected: "E42", observed: "[trimmed]" };
  const special = {
    "case 499 on 2.2.5": { outcome: "failed", reason: "expected E42", failure },
    "case 298 on 2.1.2": { outcome: "known-failure", knownFailures: [{ ...known, case: "case 298" }] },
  };
  const folder = writeRun({
    cells: hosts.map((host) => cell(host)),
    cases: Array.from({ length: 500 }, (_, at) => ({ case: `case ${at}`, proves: [`R-${at % 100}`] })),
    edit: (drafts, writer) => [
      ...drafts,
      {
        type: "source",
        path: "cases/a.case.ts",
        content: writer.putBytes(Buffer.from("\r\n  expect(sent).toContain(1);\r\n")),
        usedBy: [],
      },
    ],
    result: (one) => special[`${one.case} on ${one.host}`] ?? {},
    events: (one, writer) => [
      request(1, `${lines(30)}user: ${one.case}\n`),
      ...(one.case !== "case 499"
        ? []
        : [
            { kind: "host-event", name: "session.idle", data: "{}" },
            request(2, `${lines(30)}user: ${one.case}\ntool: [trimmed]\n`),
            { kind: "screenshot", title: "the prompt", image: writer.putBytes(PIXEL) },
            { kind: "assertion", matcher: "toContain", held: false, at: "cases/a.case.ts:2" },
          ]),
    ],
  });
  [browser, large] = await Promise.all([launchBrowser(), write(folder)]);
});
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(complaints.splice(0)).toEqual([]);
});
afterAll(() => browser?.close());

const visibleResults = (page) => page.locator("#cases a:not([hidden])").count();

test("of 2,000 results, the first screen has the verdict, the subject, and failures and limitations first, with no script", async () => {
  const page = await open(large, { javaScriptEnabled: false });
  expect(await page.locator("h1").innerText()).toBe("Not qualified demo 1.0.0");
  expect(await page.locator("aside li b").allInnerTexts()).toEqual(["case 499", "case 298"]);
  expect(await page.locator("thead th").allInnerTexts()).toEqual(["Requirement, by OpenCode version", ...hosts]);
  expect((await page.locator("tbody code").allInnerTexts()).slice(0, 3)).toEqual(["R-99", "R-98", "R-0"]);
  const limited = page.locator("tbody tr").nth(1).locator("td").nth(2).locator("a");
  expect(await limited.evaluateAll((marks) => marks.map((mark) => mark.ariaLabel))).toEqual([
    "1 known-failure",
    "4 passed",
  ]);
  for (const part of [limited.first(), page.locator("aside li").last()])
    expect((await part.boundingBox()).y).toBeLessThan(700);
  expect(await visibleResults(page)).toBe(2000);
});

test("one click leads to a timeline: diff, screenshot, failing assertion and replay command", async () => {
  const page = await open(large);
  await page.locator("tbody a.failed").click();
  const dialog = page.getByRole("dialog");
  expect(await dialog.locator("h2").innerText()).toBe("failed case 499");
  expect(await dialog.locator("ins").allInnerTexts()).toEqual(["+tool: [trimmed]"]);
  expect(await dialog.locator(".marked").innerText()).toMatch(/toContain did not hold\s*2: expect\(sent\)/);
  expect(await dialog.locator(".replay code").innerText()).toMatch(/^assay replay .* 'case 499' --host 2\.2\.5$/);
  expect(
    await dialog.getByAltText("the prompt").evaluate((image) => image.decode().then(() => image.naturalWidth)),
  ).toBe(1);
  expect(await dialog.getByText("session.idle").isVisible()).toBe(false);
  await dialog.getByRole("checkbox").check();
  expect(await dialog.getByText("session.idle").isVisible()).toBe(true);
  await dialog.getByText("whole request").click();
  expect(await dialog.locator("details details pre").innerText()).toContain(lines(30));

  const linked = await open(page.url());
  expect(await linked.getByRole("dialog").locator("h2").innerText()).toBe("failed case 499");
});

test("filters narrow the list, and are kept in the address", async () => {
  const page = await open(large);
  await page.getByLabel("Requirement", { exact: true }).selectOption("R-98");
  expect(await visibleResults(page)).toBe(20);
  await page.getByLabel("Host", { exact: true }).selectOption("2.1.2");
  expect(await visibleResults(page)).toBe(5);
  expect(await visibleResults(await open(page.url()))).toBe(5);
  await page.getByLabel("Outcome", { exact: true }).selectOption("failed");
  expect(await page.getByText("No result matches.").isVisible()).toBe(true);
  await page.getByRole("button", { name: "Clear" }).click();
  expect(await visibleResults(page)).toBe(2000);
});

test("the keyboard alone searches, opens a result, moves on and comes back", async () => {
  const page = await open(large);
  await page.keyboard.type("/case 499");
  expect(await page.locator("#shown").innerText()).toBe("4 of 2000");
  for (let stop = 0; stop < 5; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.locator("dialog small", { hasText: "1.18.27" }).waitFor();
  await page.keyboard.press("j");
  await page.locator("dialog small", { hasText: "1.19.5" }).waitFor();
  await page.keyboard.press("Escape");
  await page.waitForURL((url) => !url.hash.includes("case="));
  expect(await page.evaluate(() => document.activeElement.ariaLabel)).toBe("passed: opencode 1.18.27");
});

test("it follows the system's light or dark, has a switch, and fits a phone", async () => {
  const page = await open(await write(writeRun()), { colorScheme: "dark", viewport: { width: 390, height: 800 } });
  const brightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await brightness()).toBeLessThan(50);
  await page.getByRole("button", { name: "Light or dark" }).click();
  expect(await brightness()).toBeGreaterThan(200);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("hostile text stays text, even without the page's content policy", async () => {
  const page = await open(await write(hostileRun()), { bypassCSP: true });
  expect(await page.locator("#cases b").textContent()).toContain(
    "<img src=x onerror=\"document.title='ran'\"></script> ]]> a|b",
  );
  await page.locator("aside a.failed").click();
  await page.locator("dialog .is-call summary").click();
  expect(await page.locator("dialog h2").textContent()).toBe(`failed ${oneLine(HOSTILE)}`);
  expect(await page.locator("dialog .is-call pre").last().textContent()).toMatch(
    /^<img src=x.*&amp; 100%\n::error::x\n##\[error\]y ␀␇/,
  );
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.title()).toMatch(/: not-qualified$/);
});
