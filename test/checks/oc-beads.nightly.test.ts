import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CHECK_NAMES } from "../../harness/check/registry.js";
import { createProgress } from "../../harness/cli/progress.js";
import { readEvents, withLedger } from "../../harness/ledger/read.js";
import { summarize } from "../../harness/ledger/summary.js";
import { loadLock, provideBd } from "../../harness/provision/index.js";
import { assayJson, folderWith, HOSTS, repository } from "../support/assay.js";
import { casesWith } from "./support.js";

test("oc-beads passes every check awake, with prime's text in the request", { timeout: 1_200_000 }, async ({
  skip,
}) => {
  const bd = await provideBd("1.0.5", await loadLock(repository), createProgress());
  skip("unavailable" in bd, bd.unavailable);
  const project = folderWith();
  const env = {
    HOME: folderWith({ ".gitconfig": "[user]\nname = a\nemail = a@example.invalid\n" }),
    PATH: process.env.PATH,
  };
  const inProject = execa({ cwd: project, extendEnv: false, env: { ...env, DO_NOT_TRACK: "1" } });
  await inProject`git init --quiet`;
  await inProject`${bd.path} init --prefix p --non-interactive --skip-hooks --skip-agents --sandbox`;
  await inProject`${bd.path} remember only-prime-knows-this --key fact`;
  const folder = folderWith();
  const awake = ["--project", project, "--bin", bd.path, "--options", '{"minimumBd":"1.0.5"}'];

  const run = await assayJson(folder, ["check", join(repository, "plugin"), ...awake]);

  for (const host of HOSTS) {
    const compared = host.startsWith("2.") ? ["same on both lines"] : [];
    expect(casesWith(run, host, "passed", "not-applicable")).toEqual([...CHECK_NAMES, ...compared]);
    expect(run.coverage.find((each) => each.host === host).parts.filter(({ runs }) => runs === 0)).toEqual([]);
    expect(await requestsOf(run.ledger, "survives compaction", host)).toContain("only-prime-knows-this");
  }
  expect(run.exitCode).toBe(0);
});

const requestsOf = (path, check, host) =>
  withLedger(path, async (ledger) => {
    const { id } = (await summarize(ledger)).results.find((result) => result.case === check && result.host === host);
    const events = readEvents(ledger, [id]).get(id);
    const requests = events.filter(({ event }) => event.kind === "request");
    return (await Promise.all(requests.map(({ event }) => ledger.text(event.text)))).join();
  });
