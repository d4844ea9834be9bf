import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, extname, join, resolve, sep } from "node:path";
import { Option } from "commander";
import { usageError } from "../../errors.js";
import { withEvidence } from "../../gate/evidence.js";
import { ACCEPTANCES, BLOBS, LEDGER_FILE } from "../../ledger/layout.js";
import type { Ledger } from "../../ledger/read.js";
import { githubAnnotations } from "../../report/github.js";
import { htmlReport } from "../../report/html.js";
import { junitReport } from "../../report/junit.js";
import { markdownReport } from "../../report/markdown.js";
import { overviewOf } from "../../report/overview.js";
import { oneLine } from "../../report/text.js";
import { checkBeforeSharing, printJson } from "../conclude.js";
import type { Register } from "../register.js";

const formats = { html: htmlReport, markdown: markdownReport, junit: junitReport, github: githubAnnotations };
type Format = keyof typeof formats;
const byExtension: Record<string, Format> = { ".html": "html", ".htm": "html", ".md": "markdown", ".xml": "junit" };

export const register: Register = (program) => {
  program
    .command("report")
    .description("Write a ledger as HTML, Markdown or a format for CI. Exits 0 whatever the verdict.")
    .argument("<ledger>", "a run's folder, its ledger.jsonl, or a .tgz of the folder")
    .addOption(
      new Option(
        "--format <format>",
        "by default, what the name of --out says; github prints annotations and writes the job summary",
      ).choices(Object.keys(formats)),
    )
    .option("--out <file>", "the file to write, in place of standard output")
    .option("--json", "with --out, print one JSON document")
    .addHelpText("after", "\nExample:\n  assay report ledgers/run-0001 --format html --out reports/run-0001.html")
    .action((path: string, { out, json, ...options }: { format?: Format; out?: string; json?: boolean }) => {
      const format = options.format ?? (out ? byExtension[extname(out).toLowerCase()] : "markdown");
      if (!format) throw usageError(`The name ${out} does not say which format to write.`, "Add --format.");
      if (json && !out) throw usageError("--json and the report cannot both go to standard output.", "Add --out.");
      return withEvidence(path, (evidence) => {
        if (out) checkTarget(out, evidence.ledger);
        checkBeforeSharing(evidence);
        const overview = overviewOf(evidence);
        const report = formats[format](overview);
        const jobSummary = format === "github" && process.env.GITHUB_STEP_SUMMARY;
        if (jobSummary) appendFileSync(jobSummary, markdownReport(overview));
        if (!out) return console.log(report.trimEnd());
        mkdirSync(dirname(out), { recursive: true });
        writeFileSync(out, report);
        const { verdict, meaning } = overview.gate;
        const { head, sealed } = evidence.summary;
        if (json) printJson({ report: resolve(out), format, verdict, meaning, head, sealed });
        else console.log(`report   ${oneLine(out)}\nverdict  ${verdict}\n         ${oneLine(meaning)}`);
      });
    });
};

function checkTarget(out: string, { path, folder }: Ledger): void {
  const inside = [LEDGER_FILE, BLOBS, ACCEPTANCES].map((name) => join(folder, name));
  const target = resolve(out);
  if (statSync(out, { throwIfNoEntry: false })?.isDirectory())
    throw usageError(`${out} is a folder.`, "Name a file with --out.");
  if (target === resolve(path) || inside.some((part) => (target + sep).startsWith(part + sep))) {
    throw usageError(`${out} is part of the ledger.`, "Name another file with --out.");
  }
}
