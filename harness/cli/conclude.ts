import { isAbsolute, relative } from "node:path";
import type { SuiteRun } from "../check/repository/run.js";
import type { ExitCode } from "../errors.js";
import { type Evidence, scanIfUnsealed } from "../gate/evidence.js";
import { sortByHarm } from "../gate/harm.js";
import { type Judgement, judgeRun } from "../gate/verdict.js";
import { type Ledger, readEvents, withLedger } from "../ledger/read.js";
import { type Summary, summarize } from "../ledger/summary.js";
import { verdictDocument } from "../report/json.js";
import { adviseUpgrades } from "../report/plugins/advice.js";
import { hasPluginRows, pluginTable } from "../report/plugins/table.js";
import { pluginsReport } from "../report/plugins/text.js";
import { failureBlock, hasOwnLine, needsAttention, paragraphs, resultLine, verdictBlock } from "../report/terminal.js";
import { oneLine } from "../report/text.js";

export interface ConcludeOptions {
  json: boolean;
  /** More fields for the JSON document. */
  extra?: object;
  /** Those that come from the ledger. */
  summarize?(summary: Summary): object;
  /** Also print a line for each result, where they were not printed as they came. */
  listResults?: boolean;
  /** Gives the text in place of the usual one. */
  describe?(ledger: Ledger, summary: Summary, judgement: Judgement): string;
  /** The summary holds only some of the results, so a table of all plugins would mislead. */
  isFiltered?: boolean;
}

/** The common ending of the commands that run cases: judges what ran, and prints it. */
export function conclude(path: string, options: ConcludeOptions): Promise<ExitCode> {
  return withLedger(nearby(path), async (ledger) => {
    const summary = await summarize(ledger);
    const judgement = judgeRun(summary);
    printJudgement(ledger, summary, judgement, options);
    return judgement.exitCode;
  });
}

export function printJudgement(ledger: Ledger, summary: Summary, judgement: Judgement, options: ConcludeOptions): void {
  const table =
    hasPluginRows(summary) && judgement.scope === "run" && !options.isFiltered
      ? pluginTable({ ledger, summary })
      : undefined;
  if (options.json) {
    const advice = table?.setup && adviseUpgrades(table);
    printJson({
      ...verdictDocument(ledger, summary, judgement),
      advice,
      figures: table?.figures,
      ...options.summarize?.(summary),
      ...options.extra,
    });
    return;
  }
  if (table) {
    console.log(pluginsReport(table, { ledger, summary }, judgement));
    return;
  }
  if (options.describe) {
    console.log(`\n${options.describe(ledger, summary, judgement)}`);
    return;
  }
  const failures = sortByHarm(summary.results.filter(needsAttention));
  const events = readEvents(
    ledger,
    failures.map(({ id }) => id),
  );
  const text = paragraphs([
    options.listResults ? summary.results.filter(hasOwnLine).map(resultLine) : [],
    ...failures.map((result) => [failureBlock(ledger, result, events.get(result.id) ?? [])]),
    [verdictBlock(judgement, ledger.path, summary.head)],
  ]);
  console.log(options.listResults || judgement.scope === "gate" ? text : `\n${text}`);
}

/** Prints each result as it comes. With `--json` that goes to standard error. */
export const resultPrinter =
  (json?: boolean) =>
  (result: Parameters<typeof resultLine>[0]): void => {
    if (hasOwnLine(result)) (json ? process.stderr : process.stdout).write(`${resultLine(result)}\n`);
  };

/** The ending of the checks of a repository and of components. */
export function concludeSuite({ folder, commit, untried }: SuiteRun, json = false, extra = {}): Promise<ExitCode> {
  for (const { host, rule } of untried) console.error(`Not tried on ${host}: ${oneLine(rule)}`);
  return conclude(folder, { json, extra: { ...extra, commit, untried } });
}

/** Comes before any command writes a ledger's content elsewhere. */
export function checkBeforeSharing(evidence: Evidence): void {
  const warning = scanIfUnsealed(evidence);
  if (warning) console.error(oneLine(warning));
}

export const printJson = (document: object): void => console.log(JSON.stringify(document, null, 2));

/** A path as short as it can be pasted from the working directory. */
function nearby(path: string): string {
  const short = relative(process.cwd(), path);
  return isAbsolute(path) && short && !short.startsWith("..") ? short : path;
}
