import { isAbsolute } from "node:path";
import gt from "semver/functions/gt.js";
import type { Progress } from "../../provision/index.js";
import { installAll, type Plugin } from "./install.js";
import { releaseOn } from "./plan.js";

/** The latest release of each plugin from npm that fails somewhere and is older, with the hosts on which it fails. */
export async function findNewer(
  plugins: Plugin[],
  hosts: string[],
  fails: (label: string, host: string) => boolean,
  scratch: string,
  progress: Progress,
) {
  const failing = plugins.flatMap((older) => {
    const failsOn = hosts.filter((host) => fails(older.label, host));
    const fromNpm = failsOn.filter((host) => !isAbsolute(older.configured?.hosts.get(host)?.release.source ?? ""));
    return older.installed && fromNpm.length > 0 ? { older, name: older.installed.name, hosts: fromNpm } : [];
  });
  const latest = await installAll(
    failing.map(({ older, name }) => ({ label: older.label, spec: `${name}@latest` })),
    scratch,
    progress,
  );
  const labels = new Set(plugins.map(({ label }) => label));
  return failing.flatMap(({ older, hosts: failsOn }, index) => {
    const { installed, error } = latest[index] as Plugin;
    if (error) progress.note(`The latest release of ${older.name} could not be installed: ${error.message}`);
    const label = `${installed?.name}@${installed?.version}`;
    const hosts = failsOn.filter((host) =>
      gt(installed?.version ?? "0.0.0", releaseOn(host, older).installed?.version ?? "0.0.0"),
    );
    if (hosts.length === 0 || labels.has(label)) return [];
    labels.add(label);
    return { plugin: { ...older, label, name: label, installed, releases: undefined }, newerThan: older.label, hosts };
  });
}
