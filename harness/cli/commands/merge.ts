import { readdirSync, statSync } from "node:fs";
import { usageError } from "../../errors.js";
import { withEach, withEvidence } from "../../gate/evidence.js";
import { judgeWhole } from "../../gate/verdict.js";
import { count } from "../../gate/words.js";
import { mergeShards } from "../../ledger/merge.js";
import { verdictDocument } from "../../report/json.js";
import { hasPluginRows, pluginTable } from "../../report/plugins/table.js";
import { pluginsReport } from "../../report/plugins/text.js";
import { verdictBlock } from "../../report/terminal.js";
import { checkBeforeSharing, printJson } from "../conclude.js";
import type { Register } from "../register.js";

export const register: Register = (program) => {
  program
    .command("merge")
    .description("Join the shards of one run into one ledger. Exits 0 whatever the verdict.")
    .argument("<ledgers...>", "the shards: folders or .tgz archives")
    .requiredOption("--out <folder>", "a new folder for the merged ledger")
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay merge shards/*/run-* --out ledgers/merged")
    .action(async (paths: string[], { out, json }: { out: string; json?: boolean }) => {
      const found = statSync(out, { throwIfNoEntry: false });
      if (found && (!found.isDirectory() || readdirSync(out).length > 0)) {
        throw usageError(`${out} exists, and is not an empty folder.`, "Name a new folder with --out.");
      }
      await withEach(paths, (shards) => {
        shards.forEach(checkBeforeSharing);
        mergeShards(shards, out);
      });
      await withEvidence(out, ({ ledger, summary }) => {
        const judgement = judgeWhole(summary);
        if (json) printJson(verdictDocument(ledger, summary, judgement));
        else if (hasPluginRows(summary))
          console.log(pluginsReport(pluginTable({ ledger, summary }), { ledger, summary }, judgement));
        else console.log(`Merged ${count(paths.length, "shard")}.\n\n${verdictBlock(judgement, out, summary.head)}`);
      });
    });
};
