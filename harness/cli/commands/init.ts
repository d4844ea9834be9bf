import { type Started, startSuite } from "../../cases/init/init.js";
import { nameEffect } from "../../report/effects.js";
import { oneLine } from "../../report/text.js";
import { printJson } from "../conclude.js";
import { jsonObject, repeated } from "../options.js";
import { createProgress } from "../progress.js";
import type { Register } from "../register.js";

interface Options {
  host?: string[];
  options?: Record<string, unknown>;
  project?: string;
  riskFilesAndNetwork?: boolean;
  json?: boolean;
}

export const register: Register = (program) => {
  program
    .command("init")
    .description("Write a config, first cases and a CI workflow for a plugin.")
    .argument("[subject]", "a plugin's folder, its single file, a .tgz or an npm spec", ".")
    .option(
      "--host <version>",
      "an OpenCode release for the suite (default: the newest pinned 1.x and 2.x); repeats",
      repeated,
    )
    .option("--options <json>", "the plugin's own options", jsonObject)
    .option("--project <folder>", "files for the project, for a plugin that sleeps until it finds them")
    .option(
      "--risk-files-and-network",
      "with no sandbox: run packages, builds and tools anyway, with your files and network",
    )
    .option("--json", "print one JSON document")
    .addHelpText("after", "\nExample:\n  assay init . --host 2.2.5")
    .action(async (subject: string, { host, json, ...options }: Options) => {
      const started = await startSuite({
        ...options,
        subject,
        hosts: host,
        cwd: process.cwd(),
        progress: createProgress(),
      });
      if (json) printJson(started);
      else console.log(describe(started));
    });
};

function describe({ files, cases, skipped, hosts, ledger, failed, add, outside }: Started): string {
  return [
    ...files.map((file) => `wrote  ${oneLine(file)}`),
    "",
    `These cases pass on opencode ${hosts.join(" and ")}. Run them with \`assay run\`.`,
    ...cases.map((title) => `  ${oneLine(title)}`),
    ...skipped.map((each) => oneLine(`No case for ${nameEffect(each)}. ${each.why}`)),
    ...(failed.length > 0
      ? [`The plugin fails these checks: ${failed.join(", ")}. See \`assay show ${ledger}\`.`]
      : []),
    ...outside.map(
      (path) =>
        `CI will not find ${oneLine(path)}, which is outside this repository. Move it inside, and change its path in the files above.`,
    ),
    `The workflow takes assay from your devDependencies; if it is not there: \`${add}\`.`,
  ].join("\n");
}
