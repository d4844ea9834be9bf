import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { cleaner } from "../../harness/ledger/private.js";
import { readRecords } from "../../harness/ledger/read.js";
import { secretsInSettings } from "../../harness/ledger/secrets.js";
import { createRunFolder, LedgerWriter } from "../../harness/ledger/writer.js";
import { assay, folderWith, recordsOf } from "../support/assay.js";
import { cell, lines, request, runRecord, scratch } from "./fixture.js";

const everything = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), "utf8") : []))
    .join("\n");

/** A failed check that has `said` wherever a plugin's words or a user's files can go. */
function writeCheck(writerOptions, said, options = {}) {
  const writer = new LedgerWriter(createRunFolder(scratch()), writerOptions);
  const place = { suite: "demo", file: "checks.case.js", ...cell("2.2.5") };
  const plugins = [{ host: "2.2.5", subject: "demo", name: "demo", options }];
  const suite = { name: "demo", files: [place.file], cells: [cell("2.2.5")], optional: false, live: false };
  const file = () => writer.putBytes(Buffer.from(said));
  const events = [
    request(1, lines(100) + said),
    { kind: "log", source: "host", text: said },
    { kind: "figure", name: "hosts contacted", value: said },
    { kind: "figure", name: "start-up", value: 12 },
    { kind: "warning", text: said },
    { kind: "coverage", parts: [{ kind: "tool", name: said, runs: 1, hint: said }], lookedFor: [said] },
  ];
  const failure = { message: said, expected: said, observed: lines(200) + said, pluginError: said };
  for (const draft of [
    runRecord({ command: "check", suites: [{ ...suite, options, params: { env: options }, plugins }] }),
    { type: "subject", suites: ["demo"], name: "demo", version: "1.0.0", archive: file(), dependencies: null },
    { type: "source", path: place.file, content: file(), usedBy: [place.file] },
    { type: "plan", ...place, cases: [{ case: "loads", proves: [], needsHost: true }] },
    ...events.map((event) => ({ type: "event", id: "a", attempt: 1, ms: 0, event })),
    {
      type: "result",
      id: "a",
      ...place,
      case: "loads",
      outcome: "failed",
      reason: said,
      failure,
      findings: [{ level: "failure", message: said, remedy: said, history: [said], story: [said], example: said }],
      proves: [],
      durationMs: 1,
    },
    { type: "problem", cause: "error", message: said },
    { type: "cleanup", hostsStarted: 1, stragglers: [said], survivors: [said] },
  ])
    writer.append(draft);
  writer.seal();
  return writer.folder;
}

describe("a private ledger", () => {
  // Each value starts with what no ledger has by itself, so any part that is left can be found.
  const value = fc.stringMatching(/^Qz[!-~ é]{1,40}Qz$/);
  const quotations = [
    (text) => text,
    (text) => JSON.stringify({ text }),
    (text) => JSON.stringify(JSON.stringify(`\n${text}`)),
    (text) => encodeURIComponent(` ${text}`),
    (text) => text.toUpperCase(),
    (text) => `${text.slice(0, 12)}…`,
  ];

  test("holds no value that was supplied, under any name and however it is quoted", async () => {
    const named = fc.dictionary(fc.stringMatching(/^[a-p]{1,9}$/), value, { minKeys: 1, maxKeys: 3 });
    const property = fc.asyncProperty(named, named, value, async (options, inFile, line) => {
      const values = [...Object.values(options), ...Object.values(inFile), line];
      const said = values.flatMap((each) => quotations.map((quote) => quote(each))).join(" and ");
      const supplied = [{ deep: [options] }, JSON.stringify(inFile), `# notes\nNAME=${line}\n`];

      const folder = writeCheck({ supplied }, said, options);

      expect(everything(folder).match(/.{0,20}qz.{0,20}/i)?.[0]).toBeUndefined();
      expect(await withEvidence(folder, ({ summary }) => summary.results.length)).toBe(1);
    });
    await fc.assert(property, { seed: 24, numRuns: 40 });
  });

  test("keeps findings, figures and digests, and no evidence", () => {
    const records = [...readRecords(writeCheck({ supplied: [] }, "it broke"))];

    expect(records.map(({ type, event }) => event?.kind ?? type).join(" ")).toBe(
      "run subject plan figure warning coverage result problem cleanup end seal",
    );
    expect(records[1].archive).toEqual({ blob: expect.any(String), bytes: 8, withheld: true });
    expect(records[6]).toMatchObject({ reason: "it broke", findings: [{ level: "failure", message: "it broke" }] });
  });

  test.each([
    [{ pin: 4829137755 }, "bad pin 4829137755.", "bad pin <yours>."],
    [{ db: "Server=db;Password=hunter;" }, 'refused "hunter"', 'refused "<yours>"'],
    [{ header: "Bearer abc" }, "no abc", "no <yours>"],
    [{ a: "hunter-22" }, btoa("me:hunter-22"), "bWU6<yours>"],
    [{}, "GET https://a.test/b?c=d failed", "GET <yours> failed"],
    [{ on: true, level: 5, mode: "in" }, "true: the plugin fails on 2.2.5", "true: the plugin fails on 2.2.5"],
    [{ prompt: "Ask the plugin first" }, "then the plugin threw", "then the plugin threw"],
  ])("with %j, a finding %j reads %j", (options, text, kept) => {
    expect(cleaner([options])(text)).toBe(kept);
  });

  test("verifies and reports, and replay says what to run", async () => {
    const folder = writeCheck({ supplied: [] }, "it broke");

    const [verified, reported, replayed] = await Promise.all(
      [["verify"], ["report", "--out", "a.html"], ["replay", "loads"]].map(([command, ...rest]) =>
        assay(scratch(), [command, folder, ...rest]),
      ),
    );

    expect([verified.exitCode, reported.exitCode, replayed.exitCode]).toEqual([0, 0, 2]);
    expect(replayed.stderr).toContain("assay check --setup");
  });
});

describe("a short secret", () => {
  test.each(["Qz7k", "Qz-15-character"])("%s is in no record and no file, and the ledger is sealed", async (secret) => {
    const folder = writeCheck({ secrets: [secret] }, `a "${secret}" b\\n${secret} ${btoa(secret)}`, { secret });

    expect(everything(folder)).not.toMatch(new RegExp(`Qz|${btoa(secret)}`));
    const { sealed, sources } = await withEvidence(folder, ({ summary }) => summary);
    expect([sealed, sources[0].content.withheld]).toEqual([true, true]);
  });

  test.each([
    ["x", "x, next", "<secret>, next"],
    ["19", "19 on 1.19.5 at 07:19:00", "<secret> on 1.19.5 at 07:19:00"],
    ["root", "root in <root>/a", "<secret> in <root>/a"],
    ["secret", "a secret", "a <secret>"],
    ["true", "it is true", "it is true"],
  ])("%s in %j leaves %j, and is hidden as a setting", (secret, said, kept) => {
    const options = { given: Number(secret) || secret, other: true };
    const records = recordsOf(".", writeCheck({ secrets: [secret] }, said, options));

    expect(records.find(({ type }) => type === "result").reason).toBe(kept);
    expect(records[0].suites[0].options).toEqual({ given: "<secret>", other: true });
  });
});

test("the secrets in options are found at any depth and length, and ordinary options are none", () => {
  const secrets = { a: [{ token: "1st" }], credentials: { pin: 2 }, smtpPass: "3rd", url: "pg://me:4th@db/x" };
  const ordinary = { minimumBd: "1.0.5", maxTokens: 4096, useKey: true, author: "me", bypass: "all" };

  expect(secretsInSettings({ ...secrets, ...ordinary })).toEqual(["1st", "2", "3rd", "4th"]);
});

test("git add . picks up no run", () => {
  const cwd = folderWith({ "ledgers/release.tgz": "" });
  new LedgerWriter(createRunFolder(join(cwd, "ledgers"))).append(runRecord());

  const added = execFileSync("sh", ["-c", "git init -q && git add . && git ls-files"], { cwd, encoding: "utf8" });

  expect(added).toBe("ledgers/release.tgz\n");
});
