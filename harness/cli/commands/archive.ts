import { statSync } from "node:fs";
import { basename, resolve, sep } from "node:path";
import { usageError } from "../../errors.js";
import { withEvidence } from "../../gate/evidence.js";
import { packFolder } from "../../ledger/archive.js";
import { oneLine } from "../../report/text.js";
import { checkBeforeSharing, printJson } from "../conclude.js";
import type { Register } from "../register.js";

export const register: Register = (program) => {
  program
    .command("archive")
    .description("Pack a ledger and its reviews into a small .tgz. The head stays the same.")
    .argument("<ledger>", "a run's folder, or its ledger.jsonl")
    .requiredOption("--out <tgz>", "the archive to write")
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay archive ledgers/run-0001 --out my-plugin-1.0.0-evidence.tgz")
    .action((path: string, { out, json }: { out: string; json?: boolean }) =>
      withEvidence(path, (evidence) => {
        const { ledger, summary } = evidence;
        const { head, sealed } = summary;
        if (resolve(out).startsWith(ledger.folder + sep) || !/\.(tgz|tar\.gz)$/.test(out)) {
          throw usageError(`The archive cannot be written to ${out}.`, "Name a .tgz outside the run's folder.");
        }
        checkBeforeSharing(evidence);
        packFolder(ledger.folder, out, basename(out).replace(/\.(tgz|tar\.gz)$/, ""));
        const bytes = statSync(out).size;
        if (json) printJson({ archive: resolve(out), head, sealed, bytes });
        else
          console.log(
            `archive  ${oneLine(out)} (${(bytes / 1e6).toFixed(2)} MB)\nhead     ${head}${sealed ? "" : " (no seal)"}`,
          );
      }),
    );
};
