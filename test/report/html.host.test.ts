import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { quote } from "../../harness/record/words.js";
import { htmlReport } from "../../harness/report/html.js";
import { overviewOf } from "../../harness/report/overview.js";
import { oneLine } from "../../harness/report/text.js";
import { launchBrowser } from "../../scripts/browser.mjs";
import {
  cell,
  HOSTILE,
  hostileRun,
  known,
  lines,
  oneResult,
  request,
  scratch,
  weakRun,
  writeRun,
} from "../ledger/fixture.js";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);
const hosts = ["1.18.27", "1.19.5", "2.1.2", "2.2.5"];
const LONG_TEXT = `${"The plugin keeps its word. ".repeat(20)}Even at midnight.`;
const PHONE = { viewport: { width: 390, height: 664 } };
let browser: Browser;
let large: string;
let weak: string;
const complaints = [];

async function write(folder) {
  const file = join(scratch(), "report.html");
  writeFileSync(file, await withEvidence(folder, (evidence) => htmlReport(overviewOf(evidence))));
  return pathToFileURL(file).href;
}

async function open(address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, offline: true, ...options });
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
    edit: ([run, ...drafts], writer) => [
      { ...run, requirements: run.requirements.with(1, { id: "R-1", text: LONG_TEXT, optional: false }) },
      ...drafts,
      {
        type: "source",
        path: "cases/a.case.ts",
        content: writer.putBytes(
          Buffer.from("\r\n  expect(sent, ')').toEqual([\r\n    1 as number,\r\n  ]);\r\nafter();\r\n"),
        ),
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
            { kind: "action", title: "with the plugin", heading: true },
            { kind: "log", source: "host", text: lines(200, "logged") },
            request(2, `${lines(30)}user: ${one.case}\ntool: [trimmed]\n`),
            { kind: "screenshot", title: "the prompt", image: writer.putBytes(PIXEL) },
            { kind: "assertion", matcher: "toContain", held: false, at: "cases/a.case.ts:2" },
          ]),
    ],
  });
  [browser, large, weak] = await Promise.all([launchBrowser(), write(folder), write(weakRun())]);
});
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  expect(complaints.splice(0)).toEqual([]);
});
afterAll(() => browser?.close());

const visibleResults = (page) => page.locator("#cases a:not([hidden])").count();

const inSight = (locator) =>
  locator.evaluateAll((nodes) =>
    nodes.map((node) => {
      const { left, right, top, bottom } = node.getBoundingClientRect();
      const isOnTop = node.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
      return isOnTop && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
    }),
  );
const place = (page) => page.evaluate(() => ({ hash: location.hash, y: scrollY, q: document.forms[0].q.value }));
const closed = (page) =>
  page.waitForFunction(() => !document.querySelector("dialog[open]") && !/case=/.test(location.hash));

test("of 2,000 results, the first screen has the verdict, the whole cause and the limits, with no script", async () => {
  const page = await open(large, { javaScriptEnabled: false });
  expect(await page.locator("h1").innerText()).toBe("Not qualified demo 1.0.0");
  expect(await page.locator("#causes").innerText()).toMatch(
    /^Failures 1\s+case 499.*The output differs.*E42.*\[trimmed\]/s,
  );
  expect(await page.locator("#limits b").allInnerTexts()).toEqual(["1 known failure of demo"]);
  expect(await inSight(page.locator("#causes, #limits"))).toEqual([true, true]);
  expect(await page.locator("thead th").allInnerTexts()).toEqual(["Requirement, by OpenCode version", ...hosts]);
  expect((await page.locator("tbody code").allInnerTexts()).slice(0, 3)).toEqual(["R-99", "R-98", "R-0"]);
  const limited = page.locator("tbody tr").nth(1).locator("td").nth(2).locator("a");
  expect(await limited.evaluateAll((marks) => marks.map((mark) => mark.ariaLabel))).toEqual([
    "1 known-failure",
    "4 passed",
  ]);
  expect(await visibleResults(page)).toBe(2000);
});

test.each([
  ["a laptop", {}],
  ["a phone", PHONE],
])("on %s the first screen has the hosts, how much ran and every limit", async (_name, options) => {
  const page = await open(weak, options);

  expect(await page.locator("header").innerText()).toMatch(/1\.19\.5.*2\.2\.5.*tools 1\/1 · hooks 1\/2/s);
  expect(await inSight(page.locator("h1, .facts, #limits li"))).toEqual(Array(10).fill(true));
});

test("each limit leads to its results, which are marked and can be searched for", async () => {
  const page = await open(weak);
  const shown = () => page.locator("#cases a:visible").evaluateAll((links) => links.map((link) => link.ariaLabel));
  const simulated = ["passed, simulated: opencode 1.19.5", "passed, simulated: opencode 2.2.5"];

  await page.getByRole("link", { name: "1 result reused" }).click();
  expect(await shown()).toEqual(["passed, reused: opencode 2.2.5"]);
  expect(await inSight(page.locator("#cases a:visible"))).toEqual([true]);
  await page.getByRole("link", { name: "1 requirement proven only by simulation" }).click();
  expect(await page.locator("tbody tr:visible").innerText()).toMatch(/^R-2 proven only by simulation.*◇.*◇/s);
  await page.getByRole("button", { name: "Clear" }).click();
  await page.getByLabel("Search").fill("simulated");
  expect(await shown()).toEqual(simulated);
});

test.each([
  ["undecided", "Undecided", "Not judged", { outcome: "blocked" }],
  ["error", "Undecided", "Not judged", { outcome: "error" }],
  ["flaky", "Not qualified", "Failures", { outcome: "flaky" }],
])("the %s page leads with its whole cause", async (_name, verdict, heading, result) => {
  const reason = `${"The host said a great deal. ".repeat(30)}\nAt last: Missing key "name".`;
  const page = await open(await write(writeRun({ result: oneResult({ ...result, reason }) })));

  expect(await page.locator("h1 strong").innerText()).toBe(verdict);
  expect(await page.locator("#causes h2").innerText()).toContain(heading);
  expect(await page.locator("#causes").innerText()).toContain(reason);
  expect(await inSight(page.locator("#causes"))).toEqual([true]);
  expect(await page.locator("header a[href^='#host=']").allInnerTexts()).toEqual([
    expect.stringContaining("✓"),
    expect.not.stringContaining("✓"),
  ]);
  await page.locator("#causes a").click();
  expect(await page.locator("dialog h2").innerText()).toBe(`${result.outcome} opens`);
});

test.each([
  ["a run with no seal", { sealed: false }],
  ["a plugin that registered nothing", { events: () => [{ kind: "coverage", parts: [] }] }],
])("no host has a tick on the page of %s", async (_name, options) => {
  const page = await open(await write(writeRun(options)));

  expect(await page.locator("header").innerText()).toMatch(/Undecided.*OpenCode[^✓]*2\.2\.5/s);
});

test("a failed check has one count and one duration", async () => {
  const late = (draft) => (draft.type === "event" ? { ...draft, ms: 17_900 } : draft);
  const result = (one) => (one.case === "opens" ? { outcome: "failed", reason: "It breaks.", durationMs: 10 } : {});
  const page = await open(await write(writeRun({ result, edit: (drafts) => drafts.map(late) })));

  expect(await page.locator(".verdict p, header .facts dd:last-child .failed, #causes h2").allInnerTexts()).toEqual([
    expect.stringMatching(/^Of 4 results .*, 2 failed and 2 passed/),
    expect.stringMatching(/2 failed$/),
    "Failures 2",
  ]);
  await page.locator("#causes a").first().click();
  expect(await page.locator("dialog small").innerText()).toContain("17.9 s");
});

test("one click leads to a timeline: diff, screenshot, failing assertion and replay command", async () => {
  const page = await open(large);
  await page.locator("tbody a.failed").click();
  const dialog = page.getByRole("dialog");
  expect(await dialog.locator("h2").innerText()).toBe("failed case 499");
  expect(await dialog.locator("ins").allInnerTexts()).toEqual(["+tool: [trimmed]"]);
  expect(await dialog.locator(".marked").innerText()).toMatch(
    /failed: toContain\s*2: expect\(sent.*\n3: {3}1 as number,\n4: \]\);$/,
  );
  expect(await dialog.getByRole("heading", { name: "with the plugin" }).count()).toBe(1);
  expect(await dialog.locator(".replay code").innerText()).toBe("npx assay replay run-0001 'case 499' --host 2.2.5");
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

test.each([
  ["Back", (page) => page.goBack()],
  ["Close", (page) => page.getByRole("button", { name: "Close" }).click()],
])("after a case, %s leads to the same filter, address and place", async (_name, leave) => {
  const page = await open(large);
  for (const [filter, nth] of [
    ["#q=case+4&host=2.1.2", 60],
    ["#host=2.2.5&outcome=failed", 0],
  ]) {
    await page.goto(large + filter);
    const link = page.locator("#cases a:not([hidden])").nth(nth);
    await link.scrollIntoViewIfNeeded();
    const before = await place(page);

    await link.click();
    await page.locator("dialog h2").waitFor();
    expect(page.url()).toContain(`${filter}&case=`);
    await leave(page);

    await closed(page);
    await expect.poll(() => place(page)).toEqual(before);
    expect([before.hash, before.y > 0]).toEqual([filter, true]);
  }
});

test("a link to a case that is not there says so", async () => {
  const page = await open(`${weak}#case=gone`);

  expect(await page.getByRole("alert").innerText()).toContain('no result "gone"');
});

test("a requirement's whole text is shown and searched, its id is matched whole, and the first match is in sight", async () => {
  const page = await open(large);
  const rows = page.locator("tbody tr:not([hidden])");

  for (const query of ["at midnight", "r-1"]) {
    await page.getByRole("button", { name: "Clear" }).click();
    await page.evaluate(() => scrollTo(0, 9000));
    await page.getByLabel("Search").fill(query);

    expect(await rows.locator("th").allInnerTexts()).toEqual([`R-1 ${LONG_TEXT}`]);
    expect(await rows.locator("th").evaluate((cell) => cell.scrollHeight - cell.clientHeight)).toBe(0);
    expect(await inSight(rows.locator("th"))).toEqual([true]);
    expect(await visibleResults(page)).toBe(20);
  }
  await page.getByLabel("Search").fill("case");
  await page.evaluate(() => scrollTo(0, 9000));
  await page.getByLabel("Search").fill("case 4");
  expect(await inSight(page.locator("#cases > li:not([hidden])").first())).toEqual([true]);
});

test.each([
  ["a laptop", {}, 24],
  ["a phone", PHONE, 36],
])("on %s a row of the grid shows its name and every column", async (_name, options, least) => {
  const page = await open(large, options);
  const row = page.locator("tbody tr").nth(40);
  await row.evaluate((node) => node.scrollIntoView({ block: "center" }));

  expect(await inSight(row.locator("th, a.mark"))).toEqual(Array(5).fill(true));
  expect(await inSight(page.locator("thead th:not(:first-child)"))).toEqual(Array(4).fill(true));
  const { width, height } = await row.locator("a.mark").last().boundingBox();
  expect(Math.min(width, height)).toBeGreaterThanOrEqual(least);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
});

test("the keyboard alone searches, opens a result and moves on, and the focus follows", async () => {
  const page = await open(large);
  await page.keyboard.type("/case 499");
  expect(await page.locator("#shown").innerText()).toBe("4 of 2000");
  for (let stop = 0; stop < 6; stop++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.locator("dialog small", { hasText: "1.18.27" }).waitFor();
  await page.keyboard.press("j");
  await page.locator("dialog small", { hasText: "1.19.5" }).waitFor();
  await page.keyboard.press("Escape");
  await closed(page);
  await expect.poll(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe("passed: opencode 1.19.5");
});

test("a selection that ends outside a case leaves it open, and a click outside closes it", async () => {
  const page = await open(`${weak}#case=c0`);
  await page.locator("dialog h2").hover();

  await page.mouse.down();
  await page.mouse.move(20, 30, { steps: 3 });
  await page.mouse.up();

  expect(await page.getByRole("dialog").isVisible()).toBe(true);
  await page.mouse.click(20, 30);
  await closed(page);
});

test("it follows the system's light or dark, and keeps the reader's choice over a reload", async () => {
  const page = await open(weak, { colorScheme: "dark" });
  const brightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await brightness()).toBeLessThan(50);
  await page.getByRole("button", { name: "Light or dark" }).click();
  await page.getByRole("link", { name: "1 result reused" }).click();
  await page.reload();
  expect(await brightness()).toBeGreaterThan(200);
});

test("an open case is printed whole, with its folded steps", async () => {
  const page = await open(`${large}#case=c1999`);
  await page.locator("dialog h2").waitFor();

  const pages = (await page.pdf()).toString("latin1").match(/\/Type \/Page\b/g).length;

  // Its log alone has 200 lines, and the page behind it would fill dozens of sheets.
  expect(pages).toBeGreaterThanOrEqual(4);
  expect(pages).toBeLessThan(10);
  expect(await page.locator("dialog .is-log details").getAttribute("open")).toBe(null);
});

test("hostile text stays text, even without the page's content policy", async () => {
  const page = await open(await write(hostileRun()), { bypassCSP: true });
  expect(await page.locator("#cases b").textContent()).toContain(
    "<img src=x onerror=\"document.title='ran'\"></script> ]]> a|b",
  );
  await page.locator("#causes a.failed").click();
  await page.locator("dialog .is-call summary").click();
  expect(await page.locator("dialog h2").textContent()).toBe(`failed ${oneLine(HOSTILE)}`);
  expect(await page.locator("dialog .is-call pre").last().textContent()).toMatch(
    /^<img src=x.*&amp; 100%\n::error::x\n##\[error\]y ␀␇/,
  );
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.title()).toMatch(/: not-qualified$/);
});

test("a screen of the TUI is shown in its colours, as text that keeps its columns", async () => {
  const rows = [
    [{ text: "雪", wide: true }, { text: "|", fg: "#ff8000", bg: "#000010" }, { text: "<img src=x>\x1b[2J" }],
    [{ text: "ab" }, { text: "|" }],
  ];
  const screen = (json) => ({ kind: "screen", title: "at the end", text: "plain", rows: json });
  const hostileColor = [[{ text: "x", bg: "url(x)" }]];
  const events = () => [rows, hostileColor].map((each) => screen(JSON.stringify(each)));
  const page = await open(await write(writeRun({ events })));

  await page.locator("#cases a").first().click();
  const screens = page.locator("terminal-screen");
  const bars = screens.first().getByText("|");
  await bars.first().waitFor();

  expect(await screens.allTextContents()).toEqual(["雪|<img src=x>\nab|\n", "plain\n"]);
  expect(await bars.first().evaluate((node) => getComputedStyle(node).color)).toBe("rgb(255, 128, 0)");
  expect((await bars.first().boundingBox()).x).toBeCloseTo((await bars.last().boundingBox()).x, 0);
});

const focused = (page) => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);

test("after a requirement, a timeline, Esc and Back, Tab leads to the next requirement", async () => {
  const page = await open(large);
  await page.locator("tbody th a", { hasText: "R-40" }).focus();
  const before = await place(page);

  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await page.locator("dialog h2").waitFor();
  await page.keyboard.press("Escape");
  await closed(page);
  await page.goBack();
  await expect.poll(() => focused(page)).toBe("R-40");
  await page.keyboard.press("Tab");

  expect([await focused(page), await place(page)]).toEqual(["R-41", before]);
});

test("the links to the sections take the focus along", async () => {
  const page = await open(weak);
  for (const [name, id] of Object.entries({ Grid: "browse", Results: "results", Inputs: "provenance" })) {
    await page.getByRole("link", { name, exact: true }).press("Enter");
    expect(await focused(page)).toBe(id);
  }
});

test("closing a timeline after moving inside it leaves the page where it was", async () => {
  const page = await open(large);
  await page.locator("#causes a").click();
  await page.locator("dialog .marks a").first().click();
  await page.locator("dialog small", { hasText: "1.18.27" }).waitFor();

  await page.keyboard.press("Escape");
  await closed(page);

  await expect
    .poll(() => page.evaluate(() => [scrollY, !!document.activeElement.closest("#causes")]))
    .toEqual([0, true]);
});

test.each([
  ["requirements", ["R-1"]],
  ["cases", []],
])("in a grid of %s, each number opens a list of that many results", async (_name, proves) => {
  const folder = writeRun({
    cells: ["1", "2", "3", "4"].map((bd) => cell("2.2.5", bd)),
    cases: ["loads", "loads under Node"].map((title) => ({ case: title, proves })),
    result: ({ bd }) => (bd > "2" ? { simulated: ["a stand-in"] } : {}),
  });
  const page = await open(await write(folder));
  const marks = await page
    .locator("#grid td a")
    .evaluateAll((all) => all.map((a) => [a.href, Number.parseInt(a.ariaLabel, 10)]));

  expect(marks.length).toBeGreaterThan(1);
  for (const [address, number] of marks) {
    await page.goto(address);
    await expect.poll(() => visibleResults(page)).toBe(number);
  }
});

test("a plugin is found by the name that it was given, and what was not judged names it", async () => {
  const blocked = { outcome: "blocked", reason: "It did not load." };
  const result = ({ host }) => ({ subject: "its-package", ...(host === "2.2.5" && blocked) });
  const renamed = (drafts) => JSON.parse(JSON.stringify(drafts).replaceAll('"plugin"', '"my-folder"'));
  const page = await open(await write(writeRun({ result, edit: renamed })));

  expect(await page.locator("#causes").innerText()).toMatch(/its-package, opencode 2\.2\.5.*2 blocked/s);
  await page.getByLabel("Search").fill("my-folder");
  expect(await visibleResults(page)).toBe(4);
  await page.locator("#causes a").click();
  expect(await visibleResults(page)).toBe(2);
});

test("a requirement with no proof is named with its text", async () => {
  const page = await open(await write(writeRun({ result: (one) => (one.case === "opens" ? null : {}) })));

  expect(await page.locator("#causes").innerText()).toContain("R-1 Says R-1.");
});

test("a finding has its crash, its history and its story above the case that repeats it", async () => {
  const message = `it threw ${quote(String.raw`no match for /\w+/`)}`;
  const finding = {
    level: "failure",
    message,
    history: ["prompt", "restart"],
    story: ["1. ask", "2. restart"],
    example: "test()",
  };
  const failure = { message, observed: message, pluginError: "TypeError: at index.js:3" };
  const page = await open(
    await write(writeRun({ result: oneResult({ outcome: "failed", failure, findings: [finding] }) })),
  );

  expect(await page.locator("#causes").innerText()).toMatch(
    /for \/\\w\+\/.*TypeError.*prompt → restart.*2\. restart.*test\(\)/s,
  );
});

test("on a phone no label of the filter is cut", async () => {
  const page = await open(weak, PHONE);
  const ARROW = 24;

  const spare = await page.locator("select").evaluateAll((lists) =>
    lists.map((list) => {
      const pen = Object.assign(document.createElement("canvas").getContext("2d"), {
        font: getComputedStyle(list).font,
      });
      return list.clientWidth - pen.measureText(list.ariaLabel).width;
    }),
  );

  expect(Math.min(...spare)).toBeGreaterThan(ARROW);
});

test("a link with an unknown filter says so", async () => {
  const page = await open(`${weak}#host=9.9.9&colour=red&outcome=passed`);

  expect(await page.getByRole("alert").innerText()).toContain("no filter host=9.9.9 and colour=red,");
  expect(await inSight(page.getByRole("alert"))).toEqual([true]);
});

const heading = (title) => ({ kind: "action", title, heading: true });
const visit = (title) => [
  { kind: "screen", title, text: lines(24), rows: "" },
  { kind: "asciicast", text: "" },
];
const judged = { kind: "assertion", matcher: "check", name: "keeps the screen", held: false };

test.each([
  ["apart", [...visit("spoilt"), judged, heading("without the plugin"), ...visit("clean")]],
  ["as one", [...visit("spoilt"), ...visit("clean"), judged]],
])(
  "two visits to the TUI that were recorded %s each have their heading, and the failure its screen",
  async (_name, rest) => {
    const folder = writeRun({
      cases: [{ case: "keeps the screen", proves: [] }],
      result: () => ({ outcome: "failed" }),
      events: () => [heading("with the plugin"), ...rest],
    });
    const page = await open(`${await write(folder)}#case=c0`);

    await page.getByRole("button", { name: "Go to the failure" }).click();

    expect(await page.locator(".timeline").innerText()).toMatch(
      /with the plugin.*spoilt.*failed.*without the plugin.*clean/is,
    );
    expect(await inSight(page.locator("terminal-screen"))).toEqual([true, false]);
  },
);
