import { comparisonsBlock, replay } from "../../cases/replay/replay.js";
import { chooseTargets } from "../../cases/replay/targets.js";
import type { ExitCode } from "../../errors.js";
import { type Evidence, requireHead, requireSeal, withEvidence } from "../../gate/evidence.js";
import { resolveHostSpecs } from "../../provision/index.js";
import { ofSuite } from "../../report/commands.js";
import { conclude, resultPrinter } from "../conclude.js";
import { repeated } from "../options.js";
import { createProgress } from "../progress.js";
import type { Register } from "../register.js";

interface Options {
  host?: string[];
  bd?: string[];
  suite?: string;
  subject?: string;
  head?: string;
  keep?: boolean;
  verbose?: boolean;
  json?: boolean;
}

export const register: Register = (program, exit) => {
  program
    .command("replay")
    .description("Run a recorded case again, from its ledger alone. Says what differs, and exits as `run` would.")
    .argument("<ledger>", "a run's folder, its ledger.jsonl, or a .tgz of the folder")
    .argument("<case>", "a case's title, or a part of it")
    .option("--host <version>", "only this recorded host, or another in its place; repeats", repeated)
    .option("--bd <version>", "only this recorded bd, or another in its place; repeats", repeated)
    .option("--suite <name>", "only this suite, which in a check of many is one plugin")
    .option("--subject <spec>", "a plugin in place of the recorded one")
    .option("--head <sha256>", "run nothing unless the ledger has this head")
    .option("--keep", "stop at a failure with its sandbox alive")
    .option("--verbose", "stream host and plugin logs")
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay replay run-0142.tgz 'a denied command never runs' --subject ./plugin")
    .action(async (path: string, name: string, options: Options) =>
      exit(await withEvidence(path, (evidence) => run(evidence, name, options))),
    );
};

async function run(evidence: Evidence, name: string, options: Options): Promise<ExitCode> {
  const { summary } = evidence;
  const { bd, subject, keep, verbose, json = false } = options;
  requireSeal(summary);
  requireHead(summary, options.head);
  const host = options.host && (await resolveHostSpecs(options.host));
  const { folder, notes, comparisons } = await replay(
    evidence,
    chooseTargets(ofSuite(summary.results, options.suite), name, { host, bd }),
    {
      progress: createProgress(),
      onResult: resultPrinter(json),
      ...{ subject, keep, verbose },
    },
  );
  const reproduced = comparisons.every(({ same }) => same);
  const extra = { replay: { of: summary.head, reproduced, notes, comparisons } };
  const exitCode = await conclude(folder, { json, extra });
  if (!json) console.log(`\n${comparisonsBlock(comparisons)}`);
  return exitCode;
}
