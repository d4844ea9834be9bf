import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { RunRequest } from "../../cases/runner/request.js";
import { runCases } from "../../cases/runner/run.js";
import { parseConfig } from "../../config/load.js";
import { readEvents, withLedger } from "../../ledger/read.js";
import { summarize } from "../../ledger/summary.js";
import { resolveHostSpecs } from "../../provision/index.js";
import { withScratchFolder } from "../../scratch.js";
import type { Inventory } from "./item.js";
import { UNTRIED } from "./probe-calls.js";
import { packCopy } from "./subject.js";

export interface SuiteOptions extends Pick<RunRequest, "progress" | "onResult" | "live" | "verbose"> {
  /** As given to `--host`. The default is the newest pin of each line. */
  hosts?: string[];
  commit?: string;
}

export interface SuiteRun {
  /** Of the sealed ledger. */
  folder: string;
  commit?: string;
  /** The rules that no harmless call could try. */
  untried: { host: string | null; rule: string }[];
}

/** Runs `<suite>.case.js` on the files that `fill` puts into a folder. */
export async function runSuite(
  suite: "components" | "repository",
  fill: (tree: string) => Inventory,
  { hosts: specs, commit, ...request }: SuiteOptions,
): Promise<SuiteRun> {
  const hosts = specs?.length ? await resolveHostSpecs(specs) : undefined;
  const { live = false } = request;
  const params = { live, commit: commit ?? null };
  const folder = await withScratchFolder("copy", async (scratch) =>
    runCases({
      ...request,
      command: "check",
      root: dirname(fileURLToPath(import.meta.url)),
      config: parseConfig({ suites: { [suite]: { files: `${suite}.case.js`, subject: suite, hosts, live, params } } }),
      subjects: new Map([[suite, await packCopy(scratch, suite, fill)]]),
    }),
  );
  return { folder, commit, untried: await findUntried(folder) };
}

const findUntried = (folder: string) =>
  withLedger(folder, async (ledger) => {
    const { results } = await summarize(ledger);
    const ids = results.map(({ id }) => id);
    const events = readEvents(ledger, ids);
    return results.flatMap(({ id, host }) =>
      (events.get(id) ?? []).flatMap(({ event }) =>
        event.kind === "figure" && event.name === UNTRIED ? [{ host, rule: String(event.value) }] : [],
      ),
    );
  });
