// A step of the composite action: runs assay, reports on its ledger whatever the verdict, and exits as it did.
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdtempSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { split } from "shlex";

const { ASSAY_ARGS, GITHUB_OUTPUT, RUNNER_TEMP } = process.env;
const assay = (...args) => spawnSync("assay", args, { stdio: "inherit" }).status ?? 3;
const runs = () => (existsSync("ledgers") ? readdirSync("ledgers") : []).filter((name) => /^run-\d+$/.test(name));

const earlier = runs();
const statuses = [assay(...split(ASSAY_ARGS))];
const run = runs().findLast((name) => !earlier.includes(name));
if (run) {
  const [ledger, evidence] = [join("ledgers", run), mkdtempSync(join(RUNNER_TEMP, "assay-evidence-"))];
  const archive = join(evidence, "ledger.tgz");
  statuses.push(assay("archive", ledger, "--out", archive));
  // A ledger that cannot be archived is damaged or holds a secret, so no later step gets it.
  if (existsSync(archive)) {
    appendFileSync(GITHUB_OUTPUT, `ledger=${resolve(ledger)}\nevidence=${evidence}\n`);
    statuses.push(
      assay("report", archive, "--out", join(evidence, "report.html")),
      assay("report", archive, "--out", join(evidence, "junit.xml")),
      assay("report", archive, "--format", "github"),
    );
  }
}
process.exitCode = statuses.find((status) => status !== 0) ?? 0;
