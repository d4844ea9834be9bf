import { InvalidArgumentError, Option } from "commander";
import { type BuildOptions, buildComponents } from "../../components/build.js";
import { findDrift } from "../../components/drift.js";
import { findProject, planBuild } from "../../components/plan.js";
import { type Printout, printBuild, printDrift } from "../../components/print.js";
import { ExitCode } from "../../errors.js";
import { createProgress } from "../progress.js";
import type { Register } from "../register.js";

const FOLDER = "the project, which holds content/";
const STRICT = "fail on a dead reference";
const JSON_OUTPUT = "print one JSON document";

export const register: Register = (program, exit) => {
  const components = program
    .command("components")
    .description("Build agents, commands and skills from one source each.")
    .addHelpText("after", "\nExample:\n  assay components build && assay components check");

  components
    .command("build")
    .description("Build content/ into .opencode/, plugins/claude-code/ and registry.json.")
    .argument("[folder]", FOLDER, ".")
    .option("--dry-run", "print the diff and its digest, and write nothing")
    .addOption(
      new Option("--approve <digest>", "apply exactly that dry run").argParser(parseDigest).conflicts("dryRun"),
    )
    .option("--strict", STRICT)
    .option("--json", JSON_OUTPUT)
    .addHelpText("after", "\nExample:\n  assay components build --dry-run")
    .action(async (folder: string, options: BuildOptions & { json?: boolean }) => {
      exit(print(printBuild(await buildComponents(folder, options), options), options));
    });

  components
    .command("check")
    .description("Fail if an output, the registry or the manifest is edited, missing or stale.")
    .argument("[folder]", FOLDER, ".")
    .option(
      "--host [version]",
      "also load the output on this host (default: the newest pin of each line); repeats",
      hosts,
    )
    .option("--strict", STRICT)
    .option("--json", JSON_OUTPUT)
    .addHelpText("after", "\nExample:\n  assay components check --strict --host 2.2.5")
    .action(async (folder: string, options: CheckOptions) => exit(await check(folder, options)));
};

interface CheckOptions {
  host?: string[] | true;
  strict?: boolean;
  json?: boolean;
}

async function check(folder: string, { host, strict, json }: CheckOptions): Promise<ExitCode> {
  const plan = planBuild(findProject(folder), { strict });
  const printout = printDrift(plan, findDrift(plan));
  if (!host || !printout.ok) return print(printout, { json });
  process.stderr.write(printout.notes);
  if (!json) process.stdout.write(printout.text);
  const { checkComponents } = await import("../../check/repository/components.js");
  const { concludeSuite, resultPrinter } = await import("../conclude.js");
  const options = {
    hosts: host === true ? undefined : host,
    progress: createProgress(),
    onResult: resultPrinter(json),
  };
  // The verdict of the hosts takes the place of `ok`.
  return concludeSuite(await checkComponents(plan, options), json, { ...printout.json, ok: undefined });
}

const hosts = (value: string, earlier?: string[] | true) => [...(Array.isArray(earlier) ? earlier : []), value];

function print({ ok, notes, text, json }: Printout, options: { json?: boolean }): ExitCode {
  process.stderr.write(notes);
  process.stdout.write(options.json ? `${JSON.stringify(json)}\n` : text);
  return ok ? ExitCode.qualified : ExitCode.notQualified;
}

function parseDigest(value: string): string {
  if (/^[0-9a-f]{64}$/i.test(value)) return value.toLowerCase();
  throw new InvalidArgumentError("Give the 64 hex digits that `--dry-run` printed.");
}
