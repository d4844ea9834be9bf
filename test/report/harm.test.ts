import { expect, test } from "vitest";
import { CHECK_NAMES } from "../../harness/check/registry.js";
import { withEvidence } from "../../harness/gate/evidence.js";
import { CHECKS_BY_HARM } from "../../harness/gate/harm.js";
import { judgeRun } from "../../harness/gate/verdict.js";
import { packageRoot } from "../../harness/package.js";
import { describeCheck } from "../../harness/report/check.js";
import { githubAnnotations } from "../../harness/report/github.js";
import { findings } from "../../harness/report/html-findings.js";
import { markdownReport } from "../../harness/report/markdown.js";
import { overviewOf } from "../../harness/report/overview.js";
import { writeRun } from "../ledger/fixture.js";

const RAN = ["keeps quiet", "keeps the cache", "keeps the user's config"];

function report(fields) {
  const folder = writeRun({
    cases: RAN.map((name) => ({ case: name, proves: [] })),
    run: { command: "check" },
    result: () => ({ outcome: "failed", reason: "a cause", ...fields }),
  });
  return withEvidence(folder, (evidence) => {
    const overview = overviewOf(evidence);
    return {
      terminal: describeCheck(evidence.ledger, evidence.summary, judgeRun(evidence.summary)),
      markdown: markdownReport(overview),
      github: githubAnnotations(overview),
      page: findings(overview).source,
    };
  });
}

const orderIn = (text) => [...new Set(text.match(/keeps (quiet|the cache|the user)/g))];
const CHECK = { check: { why: "It matters." } };

test("every check has a place in the order of harm", () => {
  expect(CHECKS_BY_HARM).toEqual(expect.arrayContaining(CHECK_NAMES));
});

test.each(["terminal", "markdown", "github", "page"])("the %s gives the worst failure first", async (format) => {
  expect(orderIn((await report(CHECK))[format])).toEqual(["keeps the user", "keeps the cache", "keeps quiet"]);
});

test("a failure says where to read about its check, and only the terminal names this machine's folder", async () => {
  const { terminal, markdown, page } = await report(CHECK);

  expect(terminal).toContain(`${packageRoot}/docs/checks.md#keeps-the-users-config\n`);
  for (const shared of [markdown, page]) {
    expect(shared).toContain("node_modules/opencode-assay/docs/checks.md#keeps-the-users-config");
    expect(shared).not.toContain(packageRoot);
  }
});

test("a user's case with the title of a check keeps its place, and gets no link", async () => {
  const { markdown } = await report({});

  expect(orderIn(markdown)[0]).toBe("keeps quiet");
  expect(markdown).not.toContain("checks.md");
});
