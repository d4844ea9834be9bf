import { readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import pMap from "p-map";
import { globSync } from "tinyglobby";
import { AssayError, ExitCode, messageOf } from "../../errors.js";
import { groupBy } from "../../ledger/cells.js";
import type { SuitePlugin } from "../../ledger/values.js";
import { type Progress, prepareSubject, type Subject, SubjectError } from "../../provision/index.js";
import { fileNameOf, preparePlugin } from "../plugin/check.js";
import type { Entry } from "./entries.js";
import { archiveLocal } from "./local.js";

/** An entry with its installed package, or with the error that kept it from being installed. */
export interface Plugin extends Entry {
  /** What results call it: the package's or the file's name, or the label where two have one name. */
  name: string;
  installed?: Subject;
  error?: AssayError;
}

const INSTALLS_AT_ONCE = 4;

export async function installAll(
  entries: Entry[],
  scratch: string,
  progress: Progress,
  riskFilesAndNetwork = false,
): Promise<Plugin[]> {
  const plugins = await pMap(entries, (entry) => install(entry, scratch, progress, riskFilesAndNetwork), {
    concurrency: INSTALLS_AT_ONCE,
  });
  const sharing = groupBy(plugins, ({ name }) => name);
  return plugins.map((plugin) => (sharing.get(plugin.name)?.length === 1 ? plugin : { ...plugin, name: plugin.label }));
}

async function install(entry: Entry, cwd: string, progress: Progress, riskFilesAndNetwork: boolean): Promise<Plugin> {
  const { spec, label, configured } = entry;
  const isLocal = isAbsolute(spec);
  try {
    // What a set-up names is loaded as it is, so a host gets to refuse it.
    const installed = configured
      ? await prepareSubject(isLocal ? await archiveLocal(spec, cwd) : spec, {
          cwd,
          progress,
          label,
          within: isLocal ? cwd : undefined,
        })
      : await preparePlugin(spec, { cwd, progress, riskFilesAndNetwork });
    const file = isLocal ? fileNameOf(spec) : undefined;
    return { ...entry, name: file ?? installed.name, installed: { ...installed, file } };
  } catch (cause) {
    // Whatever is wrong with one package must not end the check of the others.
    const remedy = "Check that plugin by itself to see more.";
    const error =
      cause instanceof AssayError ? cause : new AssayError(messageOf(cause), { exitCode: ExitCode.undecided, remedy });
    return { ...entry, name: isLocal ? label : label.replace(/(?<=.)@.*/, ""), error };
  }
}

/** What a set-up gives a plugin: its options, and the texts of the files that lie beside its code on the user's disk. */
export function listSupplied({ spec, configured, installed }: Plugin): unknown[] {
  const options = [...(configured?.hosts.values() ?? [])].map((onHost) => onHost.options);
  if (!configured || !installed || !isAbsolute(spec)) return options;
  const ignore = ["node_modules", "package{,-lock}.json", "tsconfig*.json"];
  const cwd = join(installed.modules, installed.name);
  const files = globSync("**/*.{json,jsonc,yaml,yml,toml,ini,txt}", { cwd, absolute: true, ignore });
  return [...options, ...files.map((path) => readFileSync(path, "utf8"))];
}

/** Whether the hosts' own installer would refuse it too. A dependency that this registry lacks says nothing of others. */
export const isRefusedByHosts = ({ spec, configured, error }: Plugin): boolean =>
  error instanceof SubjectError &&
  ["conflict", "unsupported"].includes(error.reason) &&
  !(configured && isAbsolute(spec));

export function pluginOn(
  host: string,
  { label, name, configured }: Plugin,
  options?: Record<string, unknown>,
): SuitePlugin {
  const { place: _, ...onHost } = configured?.hosts.get(host) ?? {
    place: 0,
    options: options as SuitePlugin["options"],
  };
  return { host, subject: label, name, ...onHost };
}
