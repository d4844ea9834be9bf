import { usageError } from "../../errors.js";
import { type Evidence, withEvidence } from "../../gate/evidence.js";
import { judgeRun } from "../../gate/verdict.js";
import { some } from "../../gate/words.js";
import { cellName } from "../../ledger/cells.js";
import { caseEvent } from "../../ledger/events.js";
import { mapFields } from "../../ledger/fields.js";
import { readEvents } from "../../ledger/read.js";
import type { Result } from "../../ledger/records.js";
import { findCase, ofSuite } from "../../report/commands.js";
import { verdictDocument } from "../../report/json.js";
import { oneLine } from "../../report/text.js";
import { timelineBlock } from "../../report/timeline.js";
import { printJson, printJudgement } from "../conclude.js";
import type { Register } from "../register.js";

interface Options {
  host?: string;
  bd?: string;
  suite?: string;
  full?: boolean;
  json?: boolean;
}

export const register: Register = (program) => {
  program
    .command("show")
    .description("Print a ledger's results, or one case's timeline. Exits 0 whatever the verdict.")
    .argument("<ledger>", "a run's folder, its ledger.jsonl, or a .tgz of the folder")
    .argument("[case]", "a case's title, or a part of it")
    .option("--host <version>", "only the results on this host")
    .option("--bd <version>", "only the results with this bd")
    .option("--suite <name>", "only the results of this suite, which in a check of many is one plugin")
    .option("--full", "leave nothing out of a timeline: whole outputs, raw bodies and host events")
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay show ledgers/run-0001 'a denied command never runs' --host 2.2.5")
    .action((path: string, name: string | undefined, options: Options) =>
      withEvidence(path, (evidence) => {
        const { ledger, summary } = evidence;
        if (name !== undefined) return showCase(evidence, select(summary.results, name, options), options);
        const results =
          options.host || options.bd || options.suite ? select(summary.results, "", options) : summary.results;
        printJudgement(ledger, { ...summary, results }, judgeRun(summary), {
          json: !!options.json,
          listResults: true,
          isFiltered: results !== summary.results,
        });
      }),
    );
};

function select(results: Result[], name: string, { host, bd, suite }: Options): Result[] {
  const named = findCase(ofSuite(results, suite), name);
  if (named.length === 0) {
    throw usageError(`The ledger has no case "${oneLine(name)}".`, "Run `assay show` without a case to list them.");
  }
  const chosen = named.filter((one) => (!host || one.host === host) && (!bd || one.bd === bd));
  if (chosen.length > 0) return chosen;
  throw usageError(
    "The ledger has that case, but not for those versions.",
    `Choose from: ${some(named.map(cellName), 12)}.`,
  );
}

function showCase(evidence: Evidence, results: Result[], { json, full = false }: Options): void {
  const { ledger, summary } = evidence;
  const events = readEvents(
    ledger,
    results.map(({ id }) => id),
  );
  if (!json) {
    console.log(
      results.map((result) => timelineBlock(evidence, result, events.get(result.id) ?? [], full)).join("\n\n"),
    );
    return;
  }
  const document = verdictDocument(ledger, { ...summary, results }, judgeRun(summary));
  const timeline = (id: string) =>
    events
      .get(id)
      ?.map(({ attempt, ms, event }) => ({ attempt, ms, ...mapFields(caseEvent, event, { text: ledger.text }) }));
  printJson({ ...document, results: document.results.map((result) => ({ ...result, events: timeline(result.id) })) });
}
