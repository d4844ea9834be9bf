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
import { stageSettings } from "../plugin/user.js";
import type { Entry } from "./entries.js";
import { installAll, type Plugin } from "./install.js";
import { takeShard } from "./list.js";
import { findNewer } from "./newer.js";
import { listSubjects, pluginOn, whyNotRun } from "./plan.js";
import { type Declared, type Findings, recordAll } from "./record.js";
import { PluginReuse } from "./reuse.js";
import { Rounds } from "./rounds.js";
import { joinSettings } from "./settings.js";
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
      // The user's hosts get to load a plugin whatever its manifest says.
      const params = { ...stage.suite.params, ...(request.setup && { hostsNamed: true }) };
      const suite = { ...stage.suite, params, hosts: stage.suite.hosts ?? newestOfEachLine(lock) };
      const run = { ...stage.run, lock, cwd: scratch };
      return checkStaged(request, { ...stage, suite, run }, lock, scratch);
    }),
  );

async function checkStaged(request: ManyRequest, stage: Stage, lock: Lock, scratch: string): Promise<string> {
  const { cwd, progress, shard, setup } = request;
  const hosts = [...new Set(stage.suite.hosts?.map(versionOf))];
  const entries = request.entries(hosts);
  const rounds = new Rounds(stage);
  const plugins = await installAll(takeShard(entries, shard), scratch, progress, request.riskFilesAndNetwork);
  stageSettings(stage.run.root, joinSettings(plugins));
  const reuse = await reuseFor(rounds, stage, lock, request.fresh);
  const current = setup?.yours ?? hosts.toSorted(compare)[0] ?? "";
  const hostsFor = (plugin: Plugin) => hosts.filter((host) => !whyNotRun(host, plugin, plugins, current));
  const mistake = plugins.find(({ error }) => error?.exitCode === ExitCode.usage)?.error;
  if (mistake && request.refusesBadSubjects) throw mistake;
  const runAlone = async (suites: Declared[], installed: Plugin[]) => {
    for (const [label, subject] of listSubjects(installed, hosts)) rounds.subjects.set(label, subject);
    await rounds.run(await reuse.apply(suites.filter(({ name }) => rounds.subjects.has(name))));
  };

  const own = new Map(plugins.map((plugin) => [plugin.label, plugin]));
  const declared = entries.map((entry) => {
    const plugin = own.get(entry.label) ?? { ...entry, name: entry.label };
    return declare(plugin, hostsFor(plugin), stage);
  });
  progress.note(
    `Checking ${plugins.length} of ${entries.length} plugins on opencode ${hosts.join(" and ")}`.replace(
      /(\d+) of \1 /,
      "$1 ",
    ),
  );
  await runAlone(declared, plugins);
  const findings: Findings = {
    declared,
    notRun: plugins.flatMap((plugin) =>
      hosts.flatMap((host) => {
        const omission = whyNotRun(host, plugin, plugins, current);
        return omission ? { suite: plugin.label, host, ...omission } : [];
      }),
    ),
    reductions: new Map(),
    shard,
    setup,
    supplied: [stage.suite.params.env, ...plugins.flatMap(({ configured }) => configured?.supplied ?? [])],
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
  const plugins = configured && hosts.map((host) => pluginOn(host, plugin));
  // Checks that run no host take the options from the suite.
  const options = plugins?.[0]?.options ?? suite.options;
  return {
    name: label,
    subject: name,
    hosts,
    suite: { ...suite, subject: label, options, plugins } as Declared["suite"],
    row: { kind: "plugin", withheld: configured?.withheld.length ? configured.withheld : undefined },
  };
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
