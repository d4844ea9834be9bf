import { requireHead, requireSeal } from "../../gate/evidence.js";
import { readReviews } from "../../gate/reviews.js";
import { count } from "../../gate/words.js";
import { withLedger } from "../../ledger/read.js";
import { verifyLedger } from "../../ledger/verify.js";
import { oneLine } from "../../report/text.js";
import { printJson } from "../conclude.js";
import type { Register } from "../register.js";

export const register: Register = (program) => {
  program
    .command("verify")
    .description("Confirm that a ledger is complete and unchanged. That covers its chain, seal, blobs and reviews.")
    .argument("<ledger>", "a run's folder, its ledger.jsonl, or a .tgz of the folder")
    .option("--head <sha256>", "also demand this head, which shows that the chain was not written anew")
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay verify ledgers/run-0001")
    .action((path: string, options: { head?: string; json?: boolean }) =>
      withLedger(path, async (ledger) => {
        const chain = await verifyLedger(ledger);
        requireSeal(chain);
        requireHead(chain, options.head);
        const { head, records, blobs, shards } = chain;
        const reviews = readReviews(ledger.folder, head).map(({ file, key, statement }) => ({
          file,
          key,
          ...statement,
        }));
        if (options.json) {
          return printJson({
            verified: true,
            head,
            records,
            blobs: blobs.size,
            shards: shards.map((one) => one.head),
            reviews,
          });
        }
        const parts = [
          count(records, "record"),
          count(blobs.size, "blob"),
          shards.length > 0 && count(shards.length, "shard"),
        ];
        console.log(`verified  ${parts.filter(Boolean).join(", ")}, sealed\nhead      ${head}`);
        for (const { decision, key, signedAt, note } of reviews) {
          console.log(oneLine(`${decision}  by ${key} on ${signedAt.slice(0, 10)}${note && `: ${note}`}`));
        }
      }),
    );
};
