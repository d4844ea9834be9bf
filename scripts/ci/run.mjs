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
  appendFileSync(GITHUB_OUTPUT, `ledger=${resolve(ledger)}\nevidence=${evidence}\n`);
  statuses.push(
    assay("archive", ledger, "--out", join(evidence, "ledger.tgz")),
    assay("report", ledger, "--out", join(evidence, "report.html")),
    assay("report", ledger, "--out", join(evidence, "junit.xml")),
    assay("report", ledger, "--format", "github"),
  );
}
process.exitCode = statuses.find((status) => status !== 0) ?? 0;
