import { clean } from "../../upkeep/clean.js";
import { printJson } from "../conclude.js";
import type { Register } from "../register.js";

export const register: Register = (program) => {
  program
    .command("clean")
    .description("Remove the cache, and what killed runs left behind. Ledgers stay.")
    .option("--leftovers", "keep the cache")
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay clean --leftovers")
    .action(async ({ leftovers, json }: { leftovers?: boolean; json?: boolean }) => {
      const cleaned = await clean({ caches: !leftovers });
      if (json) return printJson(cleaned);
      console.log(
        `Removed ${cleaned.removed.length} sandboxes and cache entries, and ended ${cleaned.ended.length} processes.`,
      );
      if (cleaned.inUse.length > 0) console.log("Another run is going on, so its sandbox and the cache were kept.");
    });
};
