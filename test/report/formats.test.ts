import { execFileSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { describe, expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { findCase, replayCommand } from "../../harness/report/commands.js";
import { githubAnnotations } from "../../harness/report/github.js";
import { junitReport } from "../../harness/report/junit.js";
import { markdownReport } from "../../harness/report/markdown.js";
import { overviewOf } from "../../harness/report/overview.js";
import { oneLine } from "../../harness/report/text.js";
import {
  assay,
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

const render = (format, folder) => withEvidence(folder, (evidence) => format(overviewOf(evidence)));
const CONTROL = /[^\P{Cc}\t\n]|\p{Cs}|\u202e/u;
const COMMAND = /^\s*::|##\[/m;

async function junit(folder) {
  const xml = await render(junitReport, folder);
  expect(XMLValidator.validate(xml)).toBe(true);
  const isArray = (name) => name === "testsuite" || name === "testcase";
  const { testsuites } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "", isArray }).parse(xml);
  return { xml, ...testsuites, cases: testsuites.testsuite.flatMap(({ testcase }) => testcase) };
}

const failure = { message: "The output differs.", expected: "E42", observed: "[trimmed]", at: "cases/a.case.ts:10" };
const failing = () =>
  writeRun({
    result: oneResult({ outcome: "failed", reason: "expected E42, saw [trimmed]", failure }),
    events: () => [
      { kind: "action", title: "open a project" },
      request(1, `${lines(300)}user: lint it\n`),
      { kind: "host-event", name: "session.idle", data: "{}" },
      {
        kind: "call",
        session: null,
        tool: "shell",
        input: '{"command":"lint"}',
        output: "E42\nfailed",
        status: "completed",
        exit: 1,
      },
      request(2, `${lines(300)}user: lint it\ntool: [trimmed]\n`),
      { kind: "assertion", matcher: "toContain", held: false },
    ],
  });

describe("show", () => {
  const show = async (...args) => (await assay(["show", "run-0001", ...args], { cwd: join(failing(), "..") })).stdout;

  test("prints each result, and a failure in full", async () => {
    expect((await show()).replace(/[0-9a-f]{64}/, "<head>")).toMatchInlineSnapshot(`
      "passed          opens  (opencode 1.19.5, 0.25 s)
      passed          closes  (opencode 1.19.5, 0.25 s)
      failed          opens  (opencode 2.2.5, 0.25 s)
      passed          closes  (opencode 2.2.5, 0.25 s)

      FAILED  opens   (opencode 2.2.5)
        why       The output differs.
        expected  E42
        observed  [trimmed]
        at        cases/a.case.ts:10

            0.00 s  open a project
            0.00 s  request 1 to model scripted
            0.00 s  shell {"command":"lint"}: completed, exit 1
            0.00 s  request 2 to model scripted
        >>  0.01 s  assertion failed: toContain

        evidence  assay show run-0001 opens --host 2.2.5
        replay    assay replay run-0001 opens --host 2.2.5

      Failures
        - "opens" (opencode 2.2.5): failed.

      subject  demo 1.0.0
      hosts    opencode 1.19.5, 2.2.5
      results  3 passed, 1 failed
      verdict  not-qualified
               Of 4 results on OpenCode 1.19.5 and 2.2.5, 1 failed and 3 passed.
      ledger   run-0001
      head     <head>"
    `);
  });

  test("prints a timeline, with each request as a diff from the one before", async () => {
    expect(await show("open", "--host", "2.2.5")).toMatchInlineSnapshot(`
      "FAILED  opens   (opencode 2.2.5)
        why       The output differs.
        expected  E42
        observed  [trimmed]
        at        cases/a.case.ts:10

            0.00 s  open a project
            0.00 s  request 1 to model scripted
            0.00 s  shell {"command":"lint"}: completed, exit 1
                      input: {"command":"lint"}
                      output:
                      │ E42
                      │ failed
            0.00 s  request 2 to model scripted
                      changed since request 1:
                      │  line 299 of a long text
                      │  user: lint it
                      │ +tool: [trimmed]
        >>  0.01 s  assertion failed: toContain

        replay    assay replay run-0001 opens --host 2.2.5"
    `);
  });

  test("prints the end of a long value, and how two long ones differ", async () => {
    const long = { ...failure, expected: `${lines(50)}a\n${lines(50)}end`, observed: `${lines(50)}b\n${lines(50)}end` };
    const { stdout } = await assay(["show", writeRun({ result: oneResult({ outcome: "failed", failure: long }) })]);
    expect(stdout).toMatch(/│ … 86 lines ….*│ end\n {2}diff .*│ -a\n *│ \+b\n/s);
  });

  test("gives whole texts as JSON, and refuses a case that is not there", async () => {
    const [found, absent] = await Promise.all([show("opens", "--json"), assay(["show", failing(), "nothing like it"])]);
    expect(JSON.parse(found).results[1].events[1].text).toBe(`${lines(300)}user: lint it\n`);
    expect(absent.exitCode).toBe(2);
  });
});

test("the replay command reaches the shell as its words, and names its case", () => {
  const titles = [
    HOSTILE,
    "-t",
    "it's $HOME; `x` \\ !",
    ...fc.sample(fc.string({ unit: "binary", minLength: 1 }), { seed: 7, numRuns: 50 }),
  ];
  const results = titles.map((title) => ({ case: title, host: "2.2.5", bd: null }));
  const script = [
    'assay() { printf "%s\\0" "$@"; echo; }',
    ...results.map((result) => replayCommand("my ledgers/run-0001", result)),
  ];
  const calls = execFileSync("sh", ["-c", script.join("\n")], { encoding: "utf8" })
    .trimEnd()
    .split("\n");
  for (const [index, result] of results.entries()) {
    const words = calls[index].split("\0").slice(0, -1);
    const [title] = words.includes("--") ? words.splice(-2).slice(1) : words.splice(2, 1);
    expect(words).toEqual(["replay", "my ledgers/run-0001", "--host", "2.2.5"]);
    expect(findCase(results, title)).toContain(result);
  }
});

describe("hostile text stays text", () => {
  test("on a terminal and in a CI log", async () => {
    const folder = hostileRun();
    for (const { stdout } of await Promise.all(
      [
        ["show", folder],
        ["show", folder, "img", "--full"],
        ["gate", folder],
        ["diff", writeRun(), folder],
      ].map((args) => assay(args)),
    )) {
      expect(stdout).toContain("<img src=x");
      expect(stdout).not.toMatch(CONTROL);
      expect(stdout).not.toMatch(COMMAND);
    }
  });

  test("in JUnit", async () => {
    const { xml, cases } = await junit(hostileRun());
    expect(xml).not.toMatch(CONTROL);
    expect(xml).not.toMatch(/]]>|<img/);
    expect(cases.map(({ name }) => name)).toEqual(
      ["1.19.5", "2.2.5"].map((host) => `${oneLine(HOSTILE)} [opencode ${host}]`),
    );
    expect(cases[1].failure["#text"]).toContain("</script> ]]> a|b");
  });

  test("in Markdown", async () => {
    const markdown = await render(markdownReport, hostileRun());
    expect(markdown).not.toMatch(CONTROL);
    expect(markdown).not.toMatch(COMMAND);
    const [before, fenced, after, ...more] = markdown.split(/^````(?:text)?$/m);
    expect([fenced.includes("<img src=x"), more]).toEqual([true, []]);
    const prose = (before + after).replace(/\\./g, "");
    expect(prose).toContain("&lt;img src=x");
    expect(prose).not.toMatch(/[<>`[\]]|\*c\*/);
    const rows = prose.slice(prose.indexOf("## Requirements")).match(/^\|.*/gm);
    expect(new Set(rows.map((row) => row.split("|").length))).toEqual(new Set([5]));
  });

  test("in annotations", async () => {
    const annotations = (await render(githubAnnotations, hostileRun())).trimEnd().split("\n");
    expect(annotations).toHaveLength(3);
    for (const line of annotations) {
      expect(line).toMatch(/^::(error|warning) (\w+=[^,:]+,?)+::(?:[^%]|%25|%0A)+$/);
      expect(line).not.toMatch(/##\[|\p{Cc}/u);
    }
  });
});

describe("JUnit", () => {
  test.each([
    ["passed", undefined],
    ["failed", "failure"],
    ["flaky", "failure"],
    ["unexpected-pass", "failure"],
    ["known-failure", "skipped"],
    ["not-applicable", "skipped"],
    ["blocked", "error"],
    ["error", "error"],
  ])("has %s as %s", async (outcome, element) => {
    const { cases, tests } = await junit(writeRun({ result: oneResult({ outcome, knownFailures: [known] }) }));
    expect(tests).toBe("4");
    expect(cases[2]).toMatchObject({ classname: "plugin.cases/a", name: "opens [opencode 2.2.5]", time: "0.250" });
    expect(["failure", "error", "skipped"].find((name) => name in cases[2])).toBe(element);
  });

  test.each([
    ["a run with no seal", "errors", { sealed: false }],
    ["a run with no result", "errors", { ran: [] }],
    [
      "an expired known failure",
      "failures",
      { result: oneResult({ outcome: "known-failure", knownFailures: [{ ...known, expires: "2020-01-01" }] }) },
    ],
  ])("is not green for %s", async (_name, total, options) => {
    expect((await junit(writeRun(options)))[total]).toBe("1");
  });
});

test("Markdown puts a known failure first and apart from the passes", async () => {
  const result = (one) =>
    one.case === "closes" && one.host === "2.2.5"
      ? { outcome: "known-failure", knownFailures: [{ ...known, case: "closes" }] }
      : {};
  const markdown = await render(markdownReport, writeRun({ result }));
  expect(markdown.replace(/## Inputs[^#]*|## Cases.*/gs, "").replaceAll("\u00a0", " ")).toMatchInlineSnapshot(`
    "# demo 1.0.0: qualified

    All that ran holds on OpenCode 1.19.5 and 2.2.5, apart from 1 known failure.

    - **Hosts:** opencode 1.19.5, 2.2.5; scripted model
    - **Ran:** 2 requirements: 1 proven, 1 known to fail
    - **Results:** 3 passed, 1 known-failure

    ## Limits of this verdict

    - 1 known failure of demo. 1 case fails, and that was accepted in advance.

    ## Known failures of demo

    - "closes" (opencode 2.2.5): The host lacks it. Accepted by the maintainers.

    ## Requirements

    ▲ known-failure · ✓ passed

    | Requirement | 1.19.5 | 2.2.5 |
    | --- | --- | --- |
    | **R-2** Says R-2. **(known to fail)** | ✓ 1 | ▲ 1 |
    | **R-1** Says R-1. | ✓ 1 | ✓ 1 |

    "
  `);
});

test("simulated and reused results are marked in every list and grid, and blocked ones fold into their cause", async () => {
  const folder = weakRun();
  const [markdown, { xml }, { stdout }] = await Promise.all([
    render(markdownReport, folder),
    junit(folder),
    assay(["show", folder]),
  ]);

  expect(markdown.replaceAll("\u00a0", " ")).toContain(
    "| **R-1** Says R-1. | ✓ 1 | ✓ 1↻ |\n| **R-2** Says R-2. **(proven only by simulation)** | ✓ 1◇ | ✓ 1◇ |",
  );
  expect(markdown).toContain("◇ simulated · ↻ reused");
  expect(xml).toMatch(/simulated: a bd that hangs.*reused from the ledger 3{64}/s);
  expect(stdout).toMatch(/closes {2}\(opencode 1.19.5, 0.25 s, simulated\).*opens {2}\(opencode 2.2.5, reused\)/s);
  expect(stdout).not.toMatch(/^blocked/m);
  expect(stdout).toContain('The suite "live": 1 result blocked. No real model was used.');
});

test.each([
  ["..", (project) => `${basename(project)}/cases/a.case.ts`],
  [".", () => "cases/a.case.ts"],
])("an annotation's path starts at the checkout, which is %s from the project", async (up, expected) => {
  const cwd = realpathSync(scratch());

  const { stdout } = await assay(["report", failing(), "--format", "github"], {
    cwd,
    env: { GITHUB_WORKSPACE: join(cwd, up) },
  });

  expect(stdout).toContain(`::error file=${expected(cwd)},line=10,`);
});

test("Markdown stays within GitHub's limit on a job summary", async () => {
  const long = `${"雪".repeat(600)}\n`.repeat(30);
  const result = () => ({ outcome: "failed", failure: { message: long, expected: long, observed: long } });
  const markdown = await render(
    markdownReport,
    writeRun({ cells: [1, 2, 3, 4, 5, 6, 7, 8, 9].map((minor) => cell(`2.${minor}.0`)), result }),
  );
  expect(Buffer.byteLength(markdown)).toBeLessThan(1024 * 1024);
  expect(markdown).toContain("The rest is left out");
});

test("the command writes a report whatever the verdict, annotates a failure's line, and spares the ledger", async () => {
  const [folder, out] = [failing(), scratch()];
  const [xml, github, harmful] = await Promise.all([
    assay(["report", folder, "--out", join(out, "new/results.xml")]),
    assay(["report", folder, "--format", "github"], {
      env: { GITHUB_STEP_SUMMARY: join(out, "summary"), GITHUB_WORKSPACE: undefined },
    }),
    assay(["report", folder, "--format", "html", "--out", join(folder, "ledger.jsonl")]),
  ]);
  expect([xml, github, harmful].map(({ exitCode }) => exitCode)).toEqual([0, 0, 2]);
  expect(readFileSync(join(out, "new/results.xml"), "utf8")).toContain('failures="1"');
  expect(readFileSync(join(out, "summary"), "utf8")).toMatch(/^# demo 1.0.0: not-qualified/);
  expect(github.stdout).toContain(
    "\n::error file=cases/a.case.ts,line=10,title=opens::failed on opencode 2.2.5%0Aexpected E42",
  );
});
