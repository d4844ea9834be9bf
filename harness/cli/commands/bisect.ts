import { Option } from "commander";
import { bisect, rangeOf } from "../../cases/bisect/bisect.js";
import { bisectionBlock, stepLine } from "../../cases/bisect/print.js";
import { type BisectOptions, withRequest } from "../../cases/bisect/requests.js";
import { ExitCode } from "../../errors.js";
import { publishedHosts, resolveHostSpecs } from "../../provision/index.js";
import { printJson } from "../conclude.js";
import { jsonObject, repeated } from "../options.js";
import { createProgress } from "../progress.js";
import type { Register } from "../register.js";

interface Options extends Omit<BisectOptions, "case"> {
  good: string;
  json?: boolean;
}

export const register: Register = (program, exit) => {
  program
    .command("bisect")
    .description("Find the first OpenCode release that fails a case or a check. Exits 0 when it is found.")
    .argument("[case]", "a case file, or a part of a case's title")
    .requiredOption("--good <version>", "a release on which it passes")
    .requiredOption("--bad <version>", "a release on which it fails, newer or older; or latest")
    .option("-t, --name <text>", "only the cases whose title holds this text; with --check, one check")
    .addOption(
      new Option("--check <subject>", "run the built-in checks on this plugin").conflicts([
        "ledger",
        "config",
        "subject",
        "bd",
      ]),
    )
    .addOption(new Option("--ledger <ledger>", "take the case and its subject from this ledger").conflicts("config"))
    .option("--config <file>", "a config other than assay.config.ts")
    .option("--subject <spec>", "a plugin in place of the case's own")
    .option("--bd <version>", "a bd version, or <version>=<path>; repeats", repeated)
    .option("--options <json>", "with --check: the plugin's own options", jsonObject)
    .option("--project <folder>", "with --check: files for the project")
    .option("--env <NAME=value>", "with --check: a variable for the host; repeats", repeated)
    .option("--bin <path>", "with --check: programs for the host's PATH; repeats", repeated)
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      "\nExample:\n  assay bisect 'a denied command never runs' --good 1.18.27 --bad 2.2.5\n  assay bisect --check . --good 2.1.2 --bad latest",
    )
    .action(async (named: string | undefined, options: Options) => exit(await run(named, options)));
};

async function run(named: string | undefined, { json = false, ...options }: Options): Promise<ExitCode> {
  const [good, bad] = [await release(options.good), await release(options.bad)];
  const range = rangeOf(await publishedHosts(), good, bad);
  const out = json ? process.stderr : process.stdout;
  const bisection = await withRequest({ ...options, case: named, bad }, createProgress(), (request) =>
    bisect(request, range, (step) => out.write(`${stepLine(step)}\n`)),
  );
  if (json) printJson(bisection);
  else console.log(`\n${bisectionBlock(bisection)}`);
  return bisection.found ? ExitCode.qualified : ExitCode.undecided;
}

const release = async (spec: string): Promise<string> =>
  (await resolveHostSpecs([spec.replace(/^v/, "")])).at(-1) as string;
