import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { checkPlugin } from "../../check/check.js";
import { isRepository } from "../../check/repository/recognize.js";
import { type ExitCode, usageError } from "../../errors.js";
import { importSession, privacyNote } from "../../record/imported/history.js";
import { describeCheck, summarizeCheck } from "../../report/check.js";
import type { ManyOptions } from "../check-many.js";
import { conclude, concludeSuite, resultPrinter } from "../conclude.js";
import { COVERAGE_HELP, reportCoverage, startCoverage } from "../coverage.js";
import { jsonObject, repeated, shard, wholeNumber } from "../options.js";
import { createProgress } from "../progress.js";
import type { Register } from "../register.js";

interface Options extends ManyOptions {
  coverage?: boolean;
  against?: string;
  commit?: string;
  live?: boolean;
  session?: string;
}

export const register: Register = (program, exit) => {
  program
    .command("check")
    .description("Find what a plugin or a repository's agent files break. It needs no config and no cases.")
    .argument("[subjects...]", "a plugin's folder, its single file, a .tgz, an npm spec, or a repository (default: .)")
    .option("--setup [folder]", "the plugins of your own OpenCode config there, on your release and the newest")
    .option("--from <file>", "a list of plugins, one on each line")
    .option("--together", "also check the plugins as a set")
    .option("--shard <i/n>", "only this share of the plugins", shard)
    .option("--against <spec>", "say what changes since another release: a version, a tag, an npm spec or a path")
    .option("--explore <seconds>", "also try random sequences of user actions for this long", wholeNumber(1))
    .option("--seed <n>", "repeat the random sequences of an earlier --explore", wholeNumber(0))
    .option("--session <export>", "also play a user's session, from the file that `opencode export` wrote")
    .option("--fresh", "reuse nothing of an earlier check")
    .option("--workers <n>", "how many plugins and hosts are checked at once", wholeNumber(1))
    .option(
      "--host <version>",
      "an OpenCode release to check on (default: the newest pinned 1.x and 2.x); repeats",
      repeated,
    )
    .option("--options <json>", "the plugin's own options", jsonObject)
    .option("--project <folder>", "files for the project, for a plugin that does nothing without them")
    .option("--env <NAME=value>", "a variable for the host; NAME alone passes yours on; repeats", repeated)
    .option("--bin <path>", "a program, or a folder of them, for the host's PATH; repeats", repeated)
    .option("--allow <check>", "a check that it fails on purpose, kept as a known failure; repeats", repeated)
    .option(
      "--risk-files-and-network",
      "with no sandbox: run packages, builds and tools anyway, with your files and network",
    )
    .option("--coverage", COVERAGE_HELP)
    .option("--commit <sha>", "a repository must be exactly this clean commit")
    .option("--live", "let a real model take a repository's turns")
    .option("--verbose", "stream host and plugin logs")
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      '\nExample:\n  assay check . --bin "$(command -v bd)" --allow "keeps the cache"\n  assay check --setup',
    )
    .action(async (subjects: string[], given: Options) => {
      const { coverage, ...options } = given;
      const { from, setup, together, shard, commit, live } = options;
      const [subject = "."] = subjects;
      const isSeveral = subjects.length > 1 || [from, setup, together, shard].some((each) => each !== undefined);
      const meansRepository = commit !== undefined || live;
      if (isSeveral && meansRepository) {
        throw usageError("--commit and --live are for one repository, not for several plugins.", "Leave them out.");
      }
      const isConfig = existsSync(subject) && /^opencode\.jsonc?$/.test(basename(subject));
      if (coverage && (isSeveral || isConfig)) {
        throw usageError("--coverage measures the sources of one plugin.", "Check that plugin alone.");
      }
      if (options.against !== undefined && (isSeveral || isConfig || !options.against)) {
        throw usageError("--against compares two releases of one plugin.", "Name one plugin, and its other release.");
      }
      if (options.session && (isSeveral || isConfig)) {
        throw usageError("--session plays a user's session with one plugin.", "Check that plugin alone.");
      }
      if (isSeveral) return exit(await (await import("../check-many.js")).checkSeveral(subjects, options));
      if (isConfig) {
        return exit(await (await import("../check-many.js")).checkSeveral([], { ...options, setup: dirname(subject) }));
      }
      exit(await (meansRepository || isRepository(subject) ? checkFolder : check)(subject, given));
    });
};

async function checkFolder(folder: string, { host, commit, live, json, verbose, ...rest }: Options): Promise<ExitCode> {
  const misplaced = Object.keys(rest).map((name) => `--${name}`);
  if (misplaced.length > 0) {
    throw usageError(
      `${folder} is checked as a repository, and ${misplaced.join(" and ")} can be given for a plugin only.`,
      'Leave that out. If it is a plugin, drop --commit and --live, and add "opencode" to the keywords in package.json.',
    );
  }
  const { checkRepository } = await import("../../check/repository/check.js");
  const options = { hosts: host, commit, live, verbose, progress: createProgress(), onResult: resultPrinter(json) };
  return concludeSuite(await checkRepository(folder, options), json);
}

async function check(subject: string, { host, json = false, session, ...options }: Options): Promise<ExitCode> {
  const imported = session === undefined ? undefined : importSession(session);
  if (imported) console.error([...imported.notes, privacyNote("the ledger")].join("\n"));
  const coverage = await startCoverage(options.coverage);
  const folder = await checkPlugin({
    ...options,
    coverage,
    subject,
    history: imported?.history,
    hosts: host,
    cwd: process.cwd(),
    progress: createProgress(),
    onResult: json || options.verbose ? resultPrinter(json) : undefined,
  });
  const extra = await reportCoverage(coverage, json);
  return conclude(folder, { json, extra, summarize: summarizeCheck, describe: describeCheck });
}
