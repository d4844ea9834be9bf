// fixtures/format-1 and format-2 were written by earlier releases on real hosts, and are never made anew.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { readEvents } from "../../harness/ledger/read.js";
import { readPins, serialize } from "../../harness/provision/binaries/lock.js";
import { htmlReport } from "../../harness/report/html.js";
import { junitReport } from "../../harness/report/junit.js";
import { markdownReport } from "../../harness/report/markdown.js";
import { overviewOf } from "../../harness/report/overview.js";
import { timelineBlock } from "../../harness/report/timeline.js";
import { assay, gate, judged, newKey, scratch } from "../ledger/fixture.js";
import { repository } from "../support/assay.js";

const fixture = (name) => join(repository, "fixtures/format-1", name);
const reviewers = [readFileSync(fixture("reviewers"), "utf8")];

test.each([
  ["accepted.tgz", "3ed57e95170e03ab10293d2a0fb15fa0d1c531401922aabbe53b5d8e310209d5", "qualified", 1],
  ["failed-check.tgz", "d8c311225996f0b3c35dc0548fb3f19cc30858481a88c2f651858af44e2fecd9", "not-qualified", 14],
  ["hidden-host.tgz", "7a5d9ff0a66f7e4e90d02ac274b540e10a4e7f7eea52c66e1bda827ded21fd1f", "undecided", 3],
])("%s opens with its head, and every field of every record is still read", (name, head, verdict, results) =>
  withEvidence(fixture(name), async (evidence) => {
    const stored = readFileSync(join(evidence.ledger.folder, "ledger.jsonl"), "utf8").trimEnd().split("\n");
    const read = [];
    for await (const record of evidence.ledger.records()) read.push(record);

    expect(evidence.summary).toMatchObject({ head, sealed: true, run: { format: 1 }, results: { length: results } });
    expect(read).toMatchObject(stored.map((line) => JSON.parse(line)));
    for (const report of [htmlReport, markdownReport, junitReport])
      expect(report(overviewOf(evidence))).toContain(verdict);
  }),
);

test("a review still counts, and a new one can follow it", async () => {
  const [copy, second] = [join(scratch(), "run.tgz"), newKey("bo@example.com")];
  cpSync(fixture("accepted.tgz"), copy);

  await assay(["accept", copy, "--key", second.key]);

  expect(await gate(copy, { policy: { reviewers } })).toMatchObject({
    verdict: "qualified",
    notes: [
      expect.stringMatching(/^ada@example.com .* Read the timeline\.$/),
      expect.stringContaining(second.fingerprint),
    ],
  });
});

test('results labelled "no host" that used one prove nothing, whether or not they sent a prompt', async () => {
  const { verdict, reasons } = await gate(fixture("hidden-host.tgz"));

  expect(verdict).toBe("undecided");
  expect(reasons).toEqual([
    expect.stringMatching(/^"a nested pattern comes before open".*"a project is only opened".* used one host/),
    "Requirements with no pass on a declared cell: TURN-1; OPEN-1.",
  ]);
  expect((await judged(fixture("hidden-host.tgz"))).verdict).toBe("undecided");
});

test("a check's timeline has its two sides as headings, and none of assay's own declarations", () =>
  withEvidence(fixture("failed-check.tgz"), (evidence) => {
    const { results } = evidence.summary;
    const events = readEvents(
      evidence.ledger,
      results.map(({ id }) => id),
    );
    const text = results.map((result) => timelineBlock(evidence, result, events.get(result.id), false)).join("\n");

    expect([...events.values()].flat().some(({ event }) => event.kind === "declared")).toBe(true);
    expect(text).toMatch(/^ {2}without the plugin:$.*^ {2}with the plugin:$.*assertion failed: "keeps the cache"$/ms);
    expect(text).not.toMatch(/the case declares|may stay unreached/);
  }));

test("a lock is read whole", async () => {
  const pins = await readPins(fixture("."));

  expect(Object.keys(pins.opencode)).toEqual(["2.2.5"]);
  expect(JSON.parse(serialize(pins))).toMatchObject(JSON.parse(readFileSync(fixture("assay.lock.json"), "utf8")));
});

test("what was built from a manifest has not drifted", async () => {
  const copy = scratch();
  cpSync(fixture("components"), copy, { recursive: true });

  expect(await assay(["components", "check", copy])).toMatchObject({ exitCode: 0 });
});

// A check on 2.2.5. One of the plugin's tools works, one only refuses, and one crashes.
const secondFormat = join(repository, "fixtures/format-2/failed-check.tgz");

test("a check in format 2 verifies, and is reported in every format", () =>
  withEvidence(secondFormat, (evidence) => {
    const head = "e111ac5704bf18bb907b6a8b4f780db908dc19553da09084a0a482494e76e39b";

    expect(evidence.summary).toMatchObject({ head, sealed: true, run: { format: 2 } });
    for (const report of [htmlReport, markdownReport, junitReport])
      expect(report(overviewOf(evidence))).toMatch(/not.qualified.*input\.missing\.name/is);
  }));
