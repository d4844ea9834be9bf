// Shows that the plugin's suite can fail: puts one fault at a time into a copy of the plugin, and runs the case that
// should catch it. `npm run mutate -- [--workers <n>] [text…]` takes only the faults whose name holds such a text.
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { execaNode } from "execa";
import { applyFault, faults } from "./mutate/faults.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const CELL = ["--host", "2.2.5", "--bd", "1.0.5"];
// A mutant that does not load, a host that breaks or a case that runs out of time fails for a reason other than the fault.
const NO_CATCH = /did not load|timed out in|^The host /;

const work = mkdtempSync(join(tmpdir(), "assay-mutate-"));
process.on("exit", () => rmSync(work, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));
try {
  process.exitCode = await main();
} catch (error) {
  console.error(`mutate: ${error.message}`);
  process.exitCode = 2;
}

async function main() {
  const options = { workers: { type: "string", default: String(Math.min(availableParallelism(), 4)) } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const chosen = faults.filter(
    ({ name }) => positionals.length === 0 || positionals.some((text) => name.includes(text)),
  );
  if (chosen.length === 0) throw new Error("No fault has that name. They are in scripts/mutate/faults.mjs.");
  // The copies find the plugin's build tools through this link.
  symlinkSync(join(root, "node_modules"), join(work, "node_modules"));
  const mutants = chosen.map((fault) => ({ ...fault, subject: copyPlugin(fault) }));
  await checkControl(chosen, values.workers);

  const waiting = mutants.values();
  let caught = 0;
  const lane = async () => {
    for (const mutant of waiting) if (await isCaught(mutant)) caught++;
  };
  await Promise.all(Array.from({ length: Number(values.workers) }, lane));
  console.log(`\n${caught} of ${mutants.length} faults were caught.`);
  return caught === mutants.length ? 0 : 1;
}

async function isCaught(mutant) {
  const { results, ledger } = await run(mutant.subject, [mutant]);
  const { outcome, reason } = resultFor(mutant, results);
  const caught = outcome === "failed" && !NO_CATCH.test(reason);
  console.log(`${caught ? "caught" : "MISSED"}  ${mutant.name}  (${ledger})`);
  console.log(`        ${outcome}: ${(reason ?? "").split("\n")[0].slice(0, 110)}`);
  return caught;
}

async function checkControl(chosen, workers) {
  const { results, ledger } = await run(copyPlugin(), chosen, workers);
  const bad = chosen.map((fault) => resultFor(fault, results)).find(({ outcome }) => outcome !== "passed");
  if (bad) throw new Error(`Without any fault, "${bad.case}" is ${bad.outcome}: ${bad.reason}\nSee ${ledger}.`);
  console.log(`control: ${results.length} cases pass without a fault  (${ledger})`);
}

function copyPlugin(fault) {
  const copy = mkdtempSync(join(work, "plugin-"));
  cpSync(join(root, "plugin"), copy, { recursive: true });
  if (fault) {
    const path = join(copy, "src", fault.file);
    writeFileSync(path, applyFault(readFileSync(path, "utf8"), fault));
  }
  return copy;
}

async function run(subject, aimed, workers = "1") {
  const files = new Set(aimed.map(({ caughtBy: [file] }) => `cases/plugin/${file}.case.ts`));
  const titles = aimed.map(({ caughtBy: [, title] }) => `^${title.replace(/[^\w ]/g, "\\$&")}`).join("|");
  const argv = [
    "run",
    ...files,
    "-t",
    titles,
    "--subject",
    subject,
    ...CELL,
    "--workers",
    workers,
    "--fresh",
    "--json",
  ];
  const { stdout, stderr } = await execaNode("bin/assay.js", argv, { cwd: root, reject: false });
  const report = JSON.parse(stdout || "{}");
  if (!report.results) throw new Error(`assay ran no case:\n${stderr}`);
  return report;
}

function resultFor({ name, caughtBy: [file, title] }, results) {
  const found = results.filter((result) => result.file.endsWith(`/${file}.case.ts`) && result.case.startsWith(title));
  if (found.length !== 1)
    throw new Error(
      `The fault "${name}" has ${found.length} results. Its title must match one case, and the run must end.`,
    );
  return found[0];
}
