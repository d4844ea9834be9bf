import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import type { Dialect } from "../../../providers/types.js";
import type { ResultDraft } from "../../cases/runner/results.js";
import { type RunRequest, runCases } from "../../cases/runner/run.js";
import { loadConfig, parseConfig } from "../../config/load.js";
import type { Config } from "../../config/schema.js";
import { usageError } from "../../errors.js";
import { dialect } from "../../ledger/values.js";
import { resolveHostSpecs } from "../../provision/index.js";
import { hasOwnLine, resultLine } from "../../report/terminal.js";
import { conclude } from "../conclude.js";
import { COVERAGE_HELP, reportCoverage, startCoverage } from "../coverage.js";
import { jsonObject, repeated, shard, wholeNumber } from "../options.js";
import { createProgress } from "../progress.js";
import type { Register } from "../register.js";

interface Options {
  name?: string;
  suite?: string[];
  host?: string[];
  bd?: string[];
  dialect?: Dialect[];
  shard?: string;
  config?: string;
  subject?: string;
  options?: Record<string, never>;
  retries?: number;
  workers?: number;
  shuffle?: number;
  fresh?: boolean;
  freshHosts?: boolean;
  live?: boolean;
  keep?: boolean;
  watch?: boolean;
  coverage?: boolean;
  update?: boolean;
  verbose?: boolean;
  json?: boolean;
}

export const register: Register = (program, exit) => {
  program
    .command("run")
    .description("Run your cases on each OpenCode release in the config.")
    .argument("[files...]", "case files, folders or parts of paths")
    .option("-t, --name <text>", "only cases whose title holds this text or matches this expression")
    .option("--suite <name>", "only this suite; repeats", repeated)
    .option("--host <version>", "an OpenCode version, <version>=<path>, or latest; repeats", repeated)
    .option("--bd <version>", "a bd version, or <version>=<path>; repeats", repeated)
    .addOption(new Option("--dialect <name>", "chat, responses, messages or gemini; repeats").argParser(dialects))
    .option("--shard <i/n>", "only this share of the files and cells", shard)
    .option("--config <file>", "a config other than assay.config.ts")
    .option("--subject <spec>", "a plugin in place of the suites' own")
    .option("--options <json>", "options for the subject, over the suites' own", jsonObject)
    .option("--retries <n>", "run a failed case again; a pass then makes it flaky", wholeNumber(0))
    .option("--workers <n>", "how many files run at once (default: one for each core, up to 8)", wholeNumber(1))
    .option("--shuffle <seed>", "run files and cases in a random order", wholeNumber(0))
    .addOption(
      new Option("-w, --watch", "keep hosts warm, and rerun what each edit touches").conflicts([
        "keep",
        "shard",
        "live",
        "coverage",
      ]),
    )
    .option("--coverage", COVERAGE_HELP)
    .option("-u, --update", "write snapshots")
    .option("--fresh", "reuse no result")
    .option("--fresh-hosts", "give every case a new host")
    .option("--live", "let live suites reach the configured model")
    .option("--keep", "stop at a failure with its sandbox alive")
    .option("--verbose", "stream host and plugin logs")
    .option("--json", "print one JSON document")
    .addHelpText("after", '\nExample:\n  assay run cases/shell.case.ts -t "denied" --host 2.2.5')
    .action(async (files: string[], options: Options) => exit(await run(files, options)));
};

async function run(files: string[], options: Options): ReturnType<typeof conclude> {
  const {
    name,
    shard,
    bd,
    json = false,
    retries,
    workers,
    shuffle,
    fresh,
    freshHosts,
    live,
    keep,
    verbose,
    update,
  } = options;
  const hosts = options.host && (await resolveHostSpecs(options.host));
  const progress = createProgress();
  const print = (result: ResultDraft): void => {
    if (!hasOwnLine(result)) return;
    if (json || (process.stdout.isTTY && process.stderr.isTTY)) progress.note(resultLine(result));
    else console.log(resultLine(result));
  };
  const load = async (): Promise<RunRequest> => {
    const { root, config } = await loadConfig(process.cwd(), options.config);
    // With no config, the declared matrix is what the command line names.
    const declared = config ?? parseConfig({ suites: { cases: { hosts, bd, dialects: options.dialect } } });
    return {
      command: "run",
      root,
      config: withSubject(declared, options),
      selection: { files, name, shard, hosts, bd, suites: options.suite, dialects: options.dialect },
      progress,
      onResult: print,
      ...{ retries, workers, shuffle, fresh, freshHosts, live, keep, verbose, update },
    };
  };
  if (options.watch) return (await import("../watch.js")).watchCases({ load, progress, name, json });

  const request = await load();
  const hasSubject = Object.values(request.config.suites).some(({ subject }) => subject);
  if (options.coverage && !hasSubject) {
    throw usageError(
      "--coverage measures a plugin, and no suite has one.",
      "Name it with --subject, or in the config.",
    );
  }
  const coverage = await startCoverage(options.coverage);
  // A spinner would garble streamed logs, and the prompt of --keep.
  const step = keep || verbose ? undefined : progress.step("Running cases");
  let finished = 0;
  const onResult = (result: ResultDraft): void => {
    print(result);
    step?.update(`${++finished} finished`);
  };
  const folder = await runCases({ ...request, onResult, coverage }).finally(() => step?.done());
  if (!hasSubject) progress.note("No plugin was under test. To load yours, name it with --subject, or in the config.");
  return conclude(folder, { json, extra: await reportCoverage(coverage, json) });
}

/** Applies to the suites that have a subject or, where none has, to all. */
function withSubject(config: Config, { subject, options }: Options): Config {
  const noneHas = Object.values(config.suites).every((suite) => !suite.subject);
  const spec = subject && (existsSync(subject) ? resolve(subject) : subject);
  const suites = Object.entries(config.suites).map(([name, suite]) => {
    if (!suite.subject && !noneHas) return [name, suite];
    return [
      name,
      { ...suite, subject: spec ?? suite.subject, options: options ? { ...suite.options, ...options } : suite.options },
    ];
  });
  return { ...config, suites: Object.fromEntries(suites) };
}

function dialects(value: string, earlier: Dialect[] = []): Dialect[] {
  const parsed = dialect.safeParse(value);
  if (parsed.success) return [...earlier, parsed.data];
  throw new InvalidArgumentError(`The dialects are ${dialect.options.join(", ")}.`);
}
