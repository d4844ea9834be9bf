import { isAbsolute } from "node:path";
import pMap from "p-map";
import { AssayError, ExitCode, messageOf } from "../../errors.js";
import { groupBy } from "../../ledger/cells.js";
import { type Progress, prepareSubject, type Subject } from "../../provision/index.js";
import { fileNameOf, preparePlugin } from "../check.js";
import type { Entry, OnHost } from "./entries.js";
import { archiveLocal } from "./local.js";
import { addSettings } from "./settings.js";

/** An installed package, or the error that kept it from being installed. */
export interface Installation {
  installed?: Subject;
  error?: AssayError;
}

/** Where hosts run different releases, its own installation is the first that succeeded. */
export interface Plugin extends Entry, Installation {
  /** What results call it: the package's or the file's name, or the label where two have one name. */
  name: string;
  /** For a plugin of a set-up: the release that each host runs. */
  releases?: Map<string, Installation>;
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
  if (!configured)
    return withName(entry, await attempt(() => preparePlugin(spec, { cwd, progress, riskFilesAndNetwork })));
  // What a set-up names is loaded as it is, so a host gets to refuse it.
  const prepare = async ({ release: { source, unchecked }, part }: OnHost) => {
    if (source === undefined) throw new Error(unchecked);
    const isCopied = isAbsolute(source) && !/\.(tgz|tar\.gz)$/.test(source);
    const subject = await prepareSubject(isCopied ? await archiveLocal(source, cwd, part) : source, {
      cwd,
      progress,
      label,
      within: isAbsolute(source) ? cwd : undefined,
    });
    return { ...subject, file: isAbsolute(spec) ? fileNameOf(spec) : undefined };
  };
  const bySource = new Map<string | undefined, Installation>();
  const releases = new Map<string, Installation>();
  for (const [host, onHost] of configured.hosts) {
    const installation = bySource.get(onHost.release.source) ?? (await attempt(() => prepare(onHost)));
    bySource.set(onHost.release.source, installation);
    releases.set(host, installation);
  }
  const all = [...bySource.values()];
  const plugin = withName(entry, all.find(({ installed }) => installed) ?? all[0] ?? {});
  const subjects = all.flatMap(({ installed }) => installed ?? []);
  return { ...plugin, releases, configured: addSettings(plugin.name, configured, subjects) };
}

/** Whatever is wrong with one package must not end the check of the others. */
async function attempt(prepare: () => Promise<Subject>): Promise<Installation> {
  try {
    return { installed: await prepare() };
  } catch (cause) {
    const options = { exitCode: ExitCode.undecided, remedy: "Check that plugin by itself to see more." };
    return { error: cause instanceof AssayError ? cause : new AssayError(messageOf(cause), options) };
  }
}

function withName(entry: Entry, { installed, error }: Installation): Plugin {
  const unknown = isAbsolute(entry.spec) ? entry.label : entry.label.replace(/(?<=.)@.*/, "");
  return { ...entry, installed, error, name: installed?.file ?? installed?.name ?? unknown };
}
