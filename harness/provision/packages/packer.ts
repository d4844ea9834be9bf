// A program that runs in a sandbox: it builds and packs its working folder as `publish` would. It prints a PackFailure if it fails.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { findProgram } from "../../sandbox/processes.js";
import { type Packer, packAsNpm } from "./package-manager.js";

export interface PackJob {
  name: string;
  manager: Packer;
  /** The root of its npm workspace, as a relative path. */
  prefix: string;
  ignoreScripts: boolean;
  scriptShell: string | undefined;
  /** The folder that gets the archive. */
  destination: string;
}

export interface PackFailure {
  step: string;
  output: string;
}

const PACK_COMMANDS = { pnpm: ["pack", "--pack-destination"], bun: ["pm", "pack", "--destination"] };

const { name, manager, prefix, ignoreScripts, scriptShell, destination }: PackJob = JSON.parse(process.argv[2] ?? "");
const folder = process.cwd();

Object.assign(process.env, {
  ASSAY_PACKING: name,
  INIT_CWD: folder,
  npm_command: "publish",
  npm_execpath: findProgram(manager) ?? manager,
  npm_node_execpath: process.execPath,
  npm_config_ignore_scripts: String(ignoreScripts),
  pnpm_config_ignore_scripts: String(ignoreScripts),
  npm_config_dry_run: "false",
  // There is no network: a package manager must fail at once, and not try to fetch another version of itself.
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
  npm_config_manage_package_manager_versions: "false",
});

// A script may itself publish, as those of packages with native parts do. In a dry run, npm does not.
await runScript("prepublishOnly", { npm_config_dry_run: "true" });
if (manager === "pnpm") await runScript("prepublish", { npm_config_dry_run: "true" });
if (manager === "npm") {
  await runScript("prepack");
  await runScript("prepare");
  await packAsNpm(folder, join(folder, prefix), join(destination, "package.tgz")).catch((error) =>
    fail({ step: "`npm pack`", output: error.message }),
  );
  await runScript("postpack");
} else {
  const command = PACK_COMMANDS[manager];
  const flags = ignoreScripts && manager === "bun" ? ["--ignore-scripts"] : [];
  const { status, output } = spawnSync(manager, [...command, destination, ...flags], { maxBuffer: 2 ** 28 });
  if (status !== 0) await fail({ step: `\`${manager} ${command.slice(0, -1).join(" ")}\``, output: output.join("\n") });
}

async function runScript(event: string, env: Record<string, string> = {}): Promise<void> {
  if (ignoreScripts) return;
  const run = createRequire(import.meta.url)("@npmcli/run-script") as (options: object) => Promise<unknown>;
  await run({ event, path: folder, scriptShell, env }).catch(({ stdout, stderr, message }) =>
    fail({ step: `its "${event}" script`, output: [stdout, stderr].join("\n").trim() || message }),
  );
}

function fail({ step, output }: PackFailure): Promise<never> {
  const text = JSON.stringify({ step, output: output.slice(-8_000) });
  return new Promise(() => process.stdout.write(text, () => process.exit(1)));
}
