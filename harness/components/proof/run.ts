import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
// biome-ignore lint/style/noRestrictedImports: prints the verdict
import { conclude } from "../../cli/conclude.js";
// biome-ignore lint/style/noRestrictedImports: prints the progress
import { createProgress } from "../../cli/progress.js";
import { parseConfig } from "../../config/load.js";
import type { ExitCode } from "../../errors.js";
import { readEvents, withLedger } from "../../ledger/read.js";
import { summarize } from "../../ledger/summary.js";
import { resolveHostSpecs } from "../../provision/index.js";
import { resultLine } from "../../report/terminal.js";
import { runCases } from "../../runner/run.js";
import { printable } from "../problems.js";
import type { Inventory } from "./inventory.js";
import { UNTRIED } from "./probes.js";
import { packSample } from "./subject.js";

export interface ProofOptions {
  /** As given to `--host`. The default is the newest pin of each line. */
  hosts?: string[];
  live?: boolean;
  json?: boolean;
  keep?: boolean;
  verbose?: boolean;
  workers?: number;
}

export interface Proof {
  /** Names the case file too. */
  suite: "components" | "repository";
  /** Puts the files under test into a folder, and says what they hold. */
  fill(tree: string): Inventory;
  commit?: string;
  /** More fields for the JSON document. */
  extra?: object;
}

/** Runs a suite of built-in cases on some files, seals its ledger and prints the verdict. */
export async function prove({ suite, fill, commit, extra }: Proof, options: ProofOptions): Promise<ExitCode> {
  const { json = false, live = false, keep, verbose, workers } = options;
  const hosts = options.hosts?.length ? await resolveHostSpecs(options.hosts) : undefined;
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "assay-copy-")));
  const clean = () => rmSync(scratch, { recursive: true, force: true });
  process.once("exit", clean);
  try {
    const subject = await packSample(scratch, suite, fill);
    const params = { live, commit: commit ?? null };
    const progress = createProgress();
    const folder = await runCases({
      command: "check",
      root: fileURLToPath(new URL("../cases", import.meta.url)),
      config: parseConfig({ suites: { [suite]: { files: `${suite}.case.js`, subject: suite, hosts, live, params } } }),
      subjects: new Map([[suite, subject]]),
      onResult: (result) => (json ? process.stderr : process.stdout).write(`${resultLine(result)}\n`),
      ...{ progress, live, keep, verbose, workers },
    });
    const untried = await findUntried(folder);
    for (const { host, rule } of untried) progress.note(`Not tried on ${host}: ${printable(rule)}`);
    return await conclude(folder, { json, extra: { ...extra, commit, untried } });
  } finally {
    process.off("exit", clean);
    clean();
  }
}

/** The rules that no harmless call could try. A pass says nothing of them, so they are always shown. */
const findUntried = (folder: string) =>
  withLedger(folder, async (ledger) => {
    const { results } = await summarize(ledger);
    const events = readEvents(
      ledger,
      results.map(({ id }) => id),
    );
    return results.flatMap(({ id, host }) =>
      (events.get(id) ?? []).flatMap(({ event }) =>
        event.kind === "figure" && event.name === UNTRIED ? [{ host, rule: String(event.value) }] : [],
      ),
    );
  });
