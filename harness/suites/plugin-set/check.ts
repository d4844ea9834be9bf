import compare from "semver/functions/compare.js";
import { ExitCode } from "../../errors.js";
import { type Lock, loadLock, newestOfEachLine, provideHost } from "../../provision/index.js";
import { hostPlatform } from "../../provision/platform.js";
import { harnessDigest } from "../../runner/cache/inputs.js";
import { versionOf } from "../../runner/matrix.js";
import { isAvailable } from "../../runner/resources.js";
import { chooseIsolation } from "../../runner/run.js";
import { snapshot, snapshotDigest } from "../../sandbox/tree.js";
import { withScratchFolder } from "../../scratch.js";
import { type CheckRequest, type Stage, withStage } from "../plugin/check.js";
import type { Entry } from "./entries.js";
import { installAll, isRefusedByHosts, listSupplied, type Plugin, pluginOn } from "./install.js";
import { takeShard } from "./list.js";
import { findNewer } from "./newer.js";
import { type Declared, type Findings, type NotRun, recordAll } from "./record.js";
import { PluginReuse } from "./reuse.js";
import { Rounds } from "./rounds.js";
import { checkTogether } from "./together.js";

export interface ManyRequest extends Omit<CheckRequest, "subject"> {
  /** Takes the versions of the hosts. */
  entries(hosts: string[]): Entry[];
  together?: boolean;
  /** The plugins are a user's set-up, so newer releases of those that fail are tried too. */
  setup?: Findings["setup"];
  /** A subject that is mistyped ends the command. In a list or a config it costs only its own row. */
  refusesBadSubjects?: boolean;
  shard?: string;
  fresh?: boolean;
}

/** Checks each plugin alone, and perhaps all as a set. Gives the folder of their one sealed ledger. */
export const checkMany = (request: ManyRequest): Promise<string> =>
  withStage(request, (stage) =>
    withScratchFolder("checks", async (scratch) => {
      const lock = await loadLock(request.cwd);
      const suite = { ...stage.suite, hosts: stage.suite.hosts ?? newestOfEachLine(lock) };
      const run = { ...stage.run, lock, cwd: scratch };
      return checkStaged(request, { ...stage, suite, run }, lock, scratch);
    }),
  );

async function checkStaged(request: ManyRequest, stage: Stage, lock: Lock, scratch: string): Promise<string> {
  const { cwd, progress, shard, setup } = request;
  const hosts = [...new Set(stage.suite.hosts?.map(versionOf))];
  const entries = request.entries(hosts);
  const rounds = new Rounds(stage);
  const reuse = await reuseFor(rounds, stage, lock, request.fresh);
  const plugins = await installAll(takeShard(entries, shard), scratch, progress, request.riskFilesAndNetwork);
  const mistake = plugins.find(({ error }) => error?.exitCode === ExitCode.usage)?.error;
  if (mistake && request.refusesBadSubjects) throw mistake;
  const runAlone = async (suites: Declared[], installed: Plugin[]) => {
    for (const plugin of installed) if (plugin.installed) rounds.subjects.set(plugin.label, plugin.installed);
    await rounds.run(await reuse.apply(suites.filter(({ name }) => rounds.subjects.has(name))));
  };

  const own = new Map(plugins.map((plugin) => [plugin.label, plugin]));
  const declared = entries.map((entry) =>
    declare(own.get(entry.label) ?? { ...entry, name: entry.label }, hosts, stage),
  );
  progress.note(
    `Checking ${plugins.length} of ${entries.length} plugins on opencode ${hosts.join(" and ")}`.replace(
      /(\d+) of \1 /,
      "$1 ",
    ),
  );
  await runAlone(declared, plugins);
  const findings: Findings = {
    declared,
    notRun: plugins.flatMap((plugin) => notRun(plugin, plugins, hosts, setup)),
    reductions: new Map(),
    shard,
    setup,
    supplied: [stage.suite.params.env, ...plugins.flatMap(listSupplied)],
  };
  if (request.together && plugins.length > 1) {
    const { task, reductions } = await checkTogether(plugins, hosts, stage, rounds);
    findings.reductions = reductions;
    if (task.hosts.length > 0) declared.push({ ...task, row: { kind: "set" } });
  }
  if (setup && !rounds.isInterrupted) {
    const newer = await findNewer(plugins, hosts, rounds, scratch, progress);
    const suites = newer.map(({ plugin, newerThan, hosts: failsOn }): Declared => {
      const own = stage.suite.hosts?.filter((spec) => failsOn.includes(versionOf(spec)));
      return {
        ...declare(plugin, failsOn, { ...stage, suite: { ...stage.suite, hosts: own } }),
        row: { kind: "newer", newerThan },
      };
    });
    declared.push(...suites);
    await runAlone(
      suites,
      newer.map(({ plugin }) => plugin),
    );
  }
  const { folder, head } = await recordAll(findings, rounds, stage, { cwd, lock, scratch });
  reuse.save(folder, head);
  return folder;
}

function declare(plugin: Plugin, hosts: string[], { suite }: Stage): Declared {
  const { label, name, configured } = plugin;
  const reading = hosts.filter((host) => configured?.hosts.has(host) ?? true);
  const plugins = configured && reading.map((host) => pluginOn(host, plugin));
  // Checks that run no host take the options from the suite.
  const options = plugins?.[0]?.options ?? suite.options;
  return {
    name: label,
    subject: name,
    hosts: reading,
    suite: { ...suite, subject: label, options, plugins } as Declared["suite"],
    row: { kind: "plugin", withheld: configured?.withheld.length ? configured.withheld : undefined },
  };
}

function notRun(plugin: Plugin, all: Plugin[], hosts: string[], setup: Findings["setup"]): NotRun[] {
  const { label: suite, configured, error, installed } = plugin;
  const current = setup?.yours ?? hosts.toSorted(compare)[0] ?? "";
  return hosts.flatMap((host): NotRun[] => {
    if (configured && !configured.hosts.has(host)) {
      const isReplaced = all.some(
        (other) => installed && other.installed?.name === installed.name && other.configured?.hosts.has(host),
      );
      const isLost = configured.hosts.has(current) && !isReplaced;
      const reason = `OpenCode ${host} does not read this entry of ${configured.from}, and says nothing about it.`;
      return [{ suite, host, outcome: isLost ? "failed" : "not-applicable", reason, isSilent: isLost }];
    }
    return error
      ? [{ suite, host, outcome: isRefusedByHosts(plugin) ? "failed" : "blocked", reason: error.message }]
      : [];
  });
}

async function reuseFor(
  rounds: Rounds,
  { run, suite, knownFailures }: Stage,
  lock: Lock,
  fresh = false,
): Promise<PluginReuse> {
  const binaries = [];
  for (const spec of suite.hosts ?? []) binaries.push(await provideHost(spec, lock, run.progress));
  const machine = [
    harnessDigest(),
    hostPlatform(),
    process.versions.node,
    chooseIsolation(run.progress, true),
    lock.node,
  ];
  const inputs = [machine, knownFailures, snapshotDigest(snapshot(run.root))];
  return new PluginReuse(
    rounds,
    inputs,
    new Map(binaries.filter(isAvailable).map(({ version, sha256 }) => [version, sha256])),
    fresh,
  );
}
