import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { outcome } from "../../harness/ledger/values.js";
import { assay, cell, gate, judged, known, oneResult, scratch, writeRun } from "../ledger/fixture.js";

const without = (type) => (drafts) => drafts.filter((draft) => draft.type !== type);
const withoutBd = (drafts) => drafts.filter(({ type, name }) => type !== "binary" || name !== "bd");
const changing = (type, change) => (drafts) =>
  drafts.map((draft) => (draft.type === type ? { ...draft, ...change(draft) } : draft));
const changeSuite = (change) => changing("run", ({ suites: [suite] }) => ({ suites: change(suite) }));
const requirement = (id, optional = false) => ({ id, text: "", optional });
const blocked = { outcome: "blocked", reason: "no binary" };
const withOptionalBd = (more = {}) => ({
  cells: [cell("2.2.5", "1.0.5"), cell("2.2.5", "1.3.1")],
  run: { optional: { hosts: [], bd: ["1.3.1"] } },
  result: ({ bd }) => (bd === "1.3.1" ? blocked : {}),
  ...more,
});

test("a whole run that passed qualifies", async () => {
  expect(await gate(writeRun())).toMatchObject({
    verdict: "qualified",
    exitCode: 0,
    reasons: [],
    unproven: [],
    notes: [],
  });
});

describe("neither run nor gate qualifies", () => {
  test.each([
    ["a failure", "not-qualified", "failed", { result: oneResult({ outcome: "failed" }) }],
    ["a flaky case", "not-qualified", "flaky", { result: oneResult({ outcome: "flaky" }) }],
    ["an unexpected pass", "not-qualified", "unexpected-pass", { result: oneResult({ outcome: "unexpected-pass" }) }],
    [
      "a failure on an optional cell",
      "not-qualified",
      "failed",
      withOptionalBd({ result: ({ bd }) => (bd === "1.3.1" ? { outcome: "failed" } : {}) }),
    ],
    [
      "a failure outside the matrix",
      "not-qualified",
      "failed",
      { cells: [cell("1.19.5")], ran: [cell("1.19.5"), cell("2.2.5")], result: oneResult({ outcome: "failed" }) },
    ],
    [
      "an expired known failure",
      "not-qualified",
      "expired on 2020-01-01",
      { result: oneResult({ outcome: "known-failure", knownFailures: [{ ...known, expires: "2020-01-01" }] }) },
    ],
    [
      "an expiry that is no date",
      "not-qualified",
      "expired on soon",
      { result: oneResult({ outcome: "known-failure", knownFailures: [{ ...known, expires: "soon" }] }) },
    ],
    [
      "a known failure with no entry",
      "not-qualified",
      "nobody accepted",
      { result: oneResult({ outcome: "known-failure" }) },
    ],
    ["a blocked case", "undecided", "no binary", { result: oneResult(blocked) }],
    ["an error", "undecided", "error", { result: oneResult({ outcome: "error" }) }],
    [
      "an error on an optional cell",
      "undecided",
      "error",
      withOptionalBd({ result: ({ bd }) => (bd === "1.3.1" ? { outcome: "error" } : {}) }),
    ],
    [
      "a planned case with no result",
      "undecided",
      'lacks 1 result: "opens", on opencode 2.2.5',
      { result: oneResult(null) },
    ],
    [
      "a file with no case",
      "undecided",
      "declares no case",
      {
        edit: (drafts) => [
          ...drafts,
          { type: "plan", suite: "plugin", file: "b.case.ts", ...cell("2.2.5"), cases: [] },
        ],
      },
    ],
    [
      "a result that came twice",
      "undecided",
      "has 2 results",
      { edit: (drafts) => [...drafts, { ...drafts.at(-2), id: "again" }] },
    ],
    [
      "a run in which nothing applied",
      "undecided",
      "Nothing passed or failed",
      { result: () => ({ outcome: "not-applicable" }) },
    ],
    ["an empty run", "undecided", "Nothing passed or failed", { ran: [] }],
    ["a run with no seal", "undecided", "no seal", { sealed: false }],
    [
      "an interrupted run",
      "undecided",
      "was interrupted",
      { edit: (drafts) => [...drafts, { type: "problem", cause: "interrupted", message: "SIGINT" }] },
    ],
    ["a run with no clean-up", "undecided", "processes ended", { edit: without("cleanup") }],
    [
      "a process that survived",
      "undecided",
      "sleep 99",
      { edit: changing("cleanup", () => ({ survivors: ["sleep 99"] })) },
    ],
  ])("%s", async (_name, verdict, reason, options) => {
    const folder = writeRun(options);
    for (const judgement of [await judged(folder), await gate(folder)]) {
      expect(judgement).toMatchObject({ verdict, exitCode: verdict === "undecided" ? 3 : 1 });
      expect(judgement.reasons.join("\n")).toContain(reason);
    }
  });
});

describe("what ran qualifies, but the gate is undecided about", () => {
  test.each([
    ["one host of two", "cases/a.case.ts did not run on opencode 1.19.5", { ran: [cell("2.2.5")] }],
    [
      "a filter by name",
      'lacks 2 results: "closes"',
      { run: { selection: { name: "opens" } }, result: (one) => (one.case === "opens" ? {} : null) },
    ],
    [
      "a file left out",
      "b.case.ts did not run",
      { edit: changeSuite((suite) => [{ ...suite, files: [...suite.files, "b.case.ts"] }]) },
    ],
    [
      "a dialect left out",
      "did not run on opencode 2.2.5, messages",
      { cells: [cell("2.2.5"), { ...cell("2.2.5"), dialect: "messages" }], ran: [cell("2.2.5")] },
    ],
    [
      "an optional cell that was not even tried",
      "did not run on opencode 2.2.5, bd 1.3.1",
      withOptionalBd({ ran: [cell("2.2.5", "1.0.5")] }),
    ],
    [
      "a suite with no file",
      '"empty" has no case file',
      { edit: changeSuite((suite) => [suite, { ...suite, name: "empty", files: [] }]) },
    ],
    [
      "a requirement with no case",
      "no case in this ledger proves: R-3",
      { run: { requirements: ["R-1", "R-2", "R-3"].map((id) => requirement(id)) } },
    ],
    [
      "an optional requirement with no case",
      "no case in this ledger proves: R-3",
      { run: { requirements: [requirement("R-1"), requirement("R-2"), requirement("R-3", true)] } },
    ],
    [
      "a requirement that applies nowhere",
      "not-applicable everywhere: R-1",
      { result: (one) => (one.case === "opens" ? { outcome: "not-applicable" } : {}) },
    ],
    [
      "a requirement that only a blocked optional cell could prove",
      "no pass on a declared cell: R-1",
      withOptionalBd({
        result: (one) => (one.bd === "1.3.1" ? blocked : one.case === "opens" ? { outcome: "not-applicable" } : {}),
      }),
    ],
    [
      "a requirement that passed only outside the matrix",
      "no pass on a declared cell: R-1",
      { cells: [cell("2.2.5")], ran: [cell("2.2.5"), cell("9.0.0")], result: oneResult({ outcome: "not-applicable" }) },
    ],
    [
      "a requirement that the config does not list",
      "does not list: R-2",
      { run: { requirements: [requirement("R-1")] } },
    ],
    [
      "a result that no plan has",
      'No case file declares "stray"',
      { edit: (drafts) => [...drafts, { ...drafts.at(-2), id: "x", case: "stray" }] },
    ],
    ["a replay", "A replay covers one case", { run: { command: "replay" } }],
    ["a host with no digest", "no digest of opencode 1.19.5", { edit: without("binary") }],
    [
      "a bd with no digest beside a host that has one",
      "no digest of bd 1.0.5",
      { cells: [cell("2.2.5", "1.0.5")], edit: withoutBd },
    ],
    [
      "a digest of another bd",
      "no digest of bd 1.0.5",
      {
        cells: [cell("2.2.5", "1.0.5")],
        edit: changing("binary", ({ name }) => name === "bd" && { version: "1.0.4" }),
      },
    ],
  ])("%s", async (_name, reason, options) => {
    const folder = writeRun(options);
    expect((await judged(folder)).verdict).toBe("qualified");
    const { verdict, reasons } = await gate(folder);
    expect(verdict).toBe("undecided");
    expect(reasons.join("\n")).toContain(reason);
  });
});

describe("it qualifies, and says so of", () => {
  test.each([
    ["a blocked optional bd", "unproven", "bd 1.3.1: 2 results blocked", withOptionalBd()],
    [
      "a blocked optional host",
      "unproven",
      "opencode 2.2.5: 1 result blocked",
      { run: { optional: { hosts: ["2.2.5"], bd: [] } }, result: oneResult(blocked) },
    ],
    [
      "a blocked optional suite",
      "unproven",
      'suite "plugin"',
      { edit: changeSuite((suite) => [{ ...suite, optional: true }]), result: oneResult(blocked) },
    ],
    [
      "a blocked optional requirement",
      "unproven",
      "no proof: R-1",
      {
        run: { requirements: [requirement("R-1", true), requirement("R-2")] },
        result: (one) => (one.case === "opens" ? blocked : {}),
      },
    ],
    [
      "a known failure",
      "limitations",
      "The host lacks it.",
      { result: oneResult({ outcome: "known-failure", knownFailures: [known] }) },
    ],
    [
      "a simulated pass",
      "details",
      "only by simulation: R-1",
      { result: (one) => (one.case === "opens" ? { simulated: ["no sync"] } : {}) },
    ],
    ["one layer of namespaces", "details", "without the outer layer", { run: { isolation: "inner-layer" } }],
    ["process isolation", "details", "Process isolation", { run: { isolation: "process" } }],
    ["a reused result", "details", "Reused: 1 result", { result: oneResult({ reusedFrom: "3".repeat(64) }) }],
    [
      "a host outside the matrix",
      "details",
      "proves nothing: opencode 9.0.0",
      { cells: [cell("2.2.5")], ran: [cell("2.2.5"), cell("9.0.0")] },
    ],
  ])("%s", async (_name, list, sentence, options) => {
    const judgement = await gate(writeRun(options));
    expect(judgement.verdict).toBe("qualified");
    expect(JSON.stringify(judgement[list])).toContain(JSON.stringify(sentence).slice(1, -1));
  });
});

test("a case that needs no host runs once for all hosts", async () => {
  const cases = [{ case: "opens", proves: ["R-1"], needsHost: false }];
  expect(
    (
      await gate(
        writeRun({ cases, events: () => [], result: ({ host }) => (host === "2.2.5" ? { host: null } : null) }),
      )
    ).verdict,
  ).toBe("qualified");
  expect((await gate(writeRun({ cases, result: () => null }))).reasons.join()).toContain("lacks 1 result");
});

test("a known failure is accepted through its last day", async () => {
  const folder = writeRun({
    result: oneResult({ outcome: "known-failure", knownFailures: [{ ...known, expires: "2030-06-30" }] }),
  });
  expect((await gate(folder, { today: "2030-06-30" })).verdict).toBe("qualified");
  expect((await gate(folder, { today: "2030-07-01" })).verdict).toBe("not-qualified");
});

test("of any outcomes, the gate qualifies exactly those that hold everywhere and prove each requirement", async () => {
  const likely = fc.oneof(
    { weight: 3, arbitrary: fc.constantFrom("passed", "known-failure", "not-applicable") },
    fc.constantFrom(...outcome.options, null),
  );
  const property = fc.asyncProperty(fc.tuple(likely, likely, likely, likely), async (outcomes) => {
    const queue = [...outcomes];
    const result = () => ((next) => next && { outcome: next, knownFailures: [known] })(queue.shift());
    const held = outcomes.map((one) => one === "passed" || one === "known-failure");
    const sound =
      outcomes.every((one, at) => held[at] || one === "not-applicable") && (held[0] || held[2]) && (held[1] || held[3]);
    expect((await gate(writeRun({ result, events: () => [] }))).verdict === "qualified").toBe(sound);
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
});

describe("a policy", () => {
  const lax = () =>
    withOptionalBd({
      run: {
        optional: { hosts: [], bd: ["1.3.1"] },
        isolation: "process",
        project: { commit: "c".repeat(40), clean: false },
      },
      result: ({ bd }) => (bd === "1.3.1" ? blocked : { reusedFrom: "3".repeat(64) }),
      edit: changing("binary", () => ({ pinned: false })),
    });
  const strict = () => withOptionalBd({ result: () => ({}) });
  const demands = [
    { cleanCommit: true },
    { optionalCells: true },
    { requiredBd: ["1.3.1"] },
    { requiredSuites: ["plugin"] },
    { pinnedBinaries: true },
    { sandboxed: true },
    { namespaceIsolation: true },
    { noReuse: true },
  ];

  test.each(demands)("that demands %j leaves only a run that falls short undecided", async (policy) => {
    const { run, ...options } = lax();
    const loosened = Object.fromEntries(
      Object.keys(policy).map((name) => [name, name.startsWith("required") ? [] : false]),
    );
    const unmet = { verdict: "undecided", reasons: [expect.stringContaining("The policy demands")] };
    expect(await gate(writeRun(lax()), { policy })).toMatchObject(unmet);
    expect(await gate(writeRun({ ...options, run: { ...run, policy } }), { policy: loosened })).toMatchObject(unmet);
    expect((await gate(writeRun(strict()), { policy })).verdict).toBe("qualified");
  });

  test("that demands a sandbox accepts Seatbelt, and one that demands namespaces does not", async () => {
    const folder = writeRun({ run: { isolation: "seatbelt" } });
    expect((await gate(folder, { policy: { sandboxed: true } })).verdict).toBe("qualified");
    expect((await gate(folder, { policy: { namespaceIsolation: true } })).verdict).toBe("undecided");
  });

  test("has a flag for each demand", async () => {
    const flags = [
      "--clean-commit",
      "--optional-cells",
      "--require-bd=1.3.1",
      "--pinned-binaries",
      "--sandboxed",
      "--namespace-isolation",
      "--no-reuse",
      "--require-suite=plugin",
    ];
    const folder = writeRun(lax());
    const [plain, tight] = await Promise.all([assay(["gate", folder]), assay(["gate", folder, "--json", ...flags])]);
    expect([plain.exitCode, tight.exitCode]).toEqual([0, 3]);
    expect(plain.stdout).toContain("bd 1.3.1: 2 results blocked");
    expect(JSON.parse(tight.stdout)).toMatchObject({
      verdict: "undecided",
      ledger: folder,
      reasons: { length: 8 },
      results: { length: 4 },
    });
  });
});

describe("--require-bd", () => {
  const policy = { requiredBd: ["1.3.1"] };
  const optionalSuite = changeSuite((suite) => [{ ...suite, optional: true }]);
  const blockedIf = (holds) => (one) => (holds(one) ? blocked : {});

  test.each([
    ["blocked in an optional suite", { edit: optionalSuite }],
    ["blocked in an optional suite, and not optional itself", { edit: optionalSuite, run: {} }],
    [
      "blocked for some cases of an optional suite",
      { edit: optionalSuite, result: blockedIf((one) => one.bd === "1.3.1" && one.case === "opens") },
    ],
    ["not applicable to any case", { result: ({ bd }) => (bd === "1.3.1" ? { outcome: "not-applicable" } : {}) }],
  ])("is not met by a bd that was %s", async (_name, options) => {
    const folder = writeRun(withOptionalBd(options));

    expect((await gate(folder)).verdict).toBe("qualified");
    expect(await gate(folder, { policy })).toMatchObject({
      verdict: "undecided",
      reasons: [expect.stringContaining("The policy demands bd 1.3.1")],
    });
  });

  test("lets a case stay blocked that is blocked with every bd", async () => {
    const cases = [
      { case: "opens", proves: [] },
      { case: "closes", proves: [] },
    ];
    const options = { cases, edit: optionalSuite, result: blockedIf((one) => one.case === "opens") };

    expect((await gate(writeRun(withOptionalBd(options)), { policy })).verdict).toBe("qualified");
  });
});

test("only the archive that was tested is the subject", async () => {
  const [folder, subject] = [writeRun(), join(scratch(), "demo.tgz")];
  writeFileSync(subject, "the archive");
  expect((await gate(folder, { subject })).verdict).toBe("qualified");
  expect(
    (await gate(writeRun({ edit: changing("subject", () => ({ suites: ["other"] })) }), { subject })).verdict,
  ).toBe("undecided");
  writeFileSync(subject, "the archivE");
  await expect(gate(folder, { subject })).rejects.toMatchObject({ exitCode: 4 });
});

test("a named commit is demanded, with no changes", async () => {
  const changed = writeRun({ run: { project: { commit: "c".repeat(40), clean: false } } });
  const exitOf = async (folder, commit) => (await assay(["gate", folder, "--commit", commit])).exitCode;

  const exits = [
    exitOf(writeRun(), "ccccccc"),
    exitOf(writeRun(), "ccccccd"),
    exitOf(changed, "ccccccc"),
    exitOf(changed, ""),
  ];

  expect(await Promise.all(exits)).toEqual([0, 4, 4, 2]);
});
