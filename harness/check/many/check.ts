import compare from "semver/functions/compare.js";
import { versionOf } from "../../cases/runner/matrix.js";
import { parseConfig } from "../../config/load.js";
import type { ConfigInput } from "../../config/schema.js";
import { ExitCode } from "../../errors.js";
import { count } from "../../gate/words.js";
import type { RecordOf } from "../../ledger/records.js";
import { loadLock, newestOfEachLine, type Subject } from "../../provision/index.js";
import { withScratchFolder } from "../../scratch.js";
import { type CheckRequest, notLoaded, type Staged, withStaged } from "../check.js";
import type { Verdict } from "../judge.js";
import { type CheckRun, type Row, SET_FILE, withCheckRun } from "../run.js";
import { type Entry, SET } from "./entries.js";
import { installAll, type Plugin } from "./install.js";
import { takeShard } from "./list.js";
import { findNewer } from "./newer.js";
import { listSubjects, pluginOn, whyNotRun } from "./plan.js";
import { joinSettings } from "./settings.js";

export interface ManyRequest extends Omit<CheckRequest, "subject"> {
  /** Takes the versions of the hosts. */
  entries(hosts: string[]): Entry[];
  together?: boolean;
  /** The plugins are a user's set-up, so newer releases of those that fail are tried too. */
  setup?: RecordOf<"run">["setup"];
  /** A subject that is mistyped ends the command. In a list or a config it costs only its own row. */
  refusesBadSubjects?: boolean;
  shard?: string;
}

/** A suite, and the versions of the hosts on which it is to run. */
interface Declared extends Row {
  name: string;
  suite: NonNullable<ConfigInput["suites"]>[string];
  hosts: string[];
}

type Outcome = Pick<Verdict, "check" | "outcome" | "blockedBy">;

/** Checks each plugin alone, and perhaps all as a set. Gives the folder of their one sealed ledger. */
export const checkMany = (request: ManyRequest): Promise<string> =>
  withStaged(request, (staged) =>
    withScratchFolder("checks", async (scratch) => {
      const { progress, shard, setup } = request;
      const lock = await loadLock(request.cwd);
      // The user's hosts get to load a plugin whatever its manifest says.
      const params = { ...staged.suite.params, ...(setup && { hostsNamed: true }) };
      const suite = { ...staged.suite, params, hosts: staged.suite.hosts ?? newestOfEachLine(lock) };
      const hosts = [...new Set(suite.hosts.map(versionOf))];
      const entries = request.entries(hosts);
      const plugins = await installAll(takeShard(entries, shard), scratch, progress, request.riskFilesAndNetwork);
      const mistake = plugins.find(({ error }) => error?.exitCode === ExitCode.usage)?.error;
      if (mistake && request.refusesBadSubjects) throw mistake;
      const share = plugins.length === entries.length ? "" : `${plugins.length} of `;
      progress.note(`Checking ${share}${count(entries.length, "plugin")} on opencode ${hosts.join(" and ")}`);

      const subjects = new Map(listSubjects(plugins, hosts));
      const supplied = [params.env, ...plugins.flatMap(({ configured }) => configured?.supplied ?? [])];
      const own = { own: joinSettings(plugins), reuses: !setup, setup: setup && { ...setup, supplied } };
      const config = parseConfig({ suites: { check: suite }, knownFailures: staged.knownFailures });
      return withCheckRun({ ...staged.run, ...own, lock, subjects, config, selection: { shard } }, (run) =>
        new Table(request, run, { ...staged, suite }, { hosts, plugins, subjects, scratch }).fill(entries),
      );
    }),
  );

interface Installed {
  hosts: string[];
  plugins: Plugin[];
  subjects: Map<string, Subject>;
  scratch: string;
}

/** The plugins by the hosts. */
class Table {
  readonly #outcomes = new Map<string, Outcome[]>();

  constructor(
    private readonly request: ManyRequest,
    private readonly run: CheckRun,
    private readonly staged: Staged,
    private readonly installed: Installed,
  ) {}

  async fill(entries: Entry[]): Promise<void> {
    const { request, run, staged } = this;
    const { hosts, plugins } = this.installed;
    const current = request.setup?.yours ?? hosts.toSorted(compare)[0] ?? "";
    const byLabel = new Map(plugins.map((plugin) => [plugin.label, plugin]));
    // A shard declares the whole list.
    const declared = entries.map((entry) => {
      const plugin = byLabel.get(entry.label);
      const own = plugin ? hosts.filter((host) => !whyNotRun(host, plugin, plugins, current)) : [];
      return declare(plugin ?? { ...entry, name: entry.label }, own, staged);
    });
    const contexts = await this.#declare(declared);
    if (!request.together) await run.open();
    for (const plugin of plugins) {
      for (const host of hosts) {
        const omission = whyNotRun(host, plugin, plugins, current);
        if (omission) run.add(notLoaded(plugin.label, host, omission));
      }
    }
    await this.#check(contexts);
    if (request.together && !run.signal.aborted) await this.#checkTogether();
    if (request.setup && !run.signal.aborted) await this.#checkNewer();
  }

  async #checkTogether(): Promise<void> {
    const { hosts, plugins } = this.installed;
    const { suite } = this.staged;
    const place = (plugin: Plugin, host: string) => plugin.configured?.hosts.get(host)?.place ?? 0;
    const members = hosts.flatMap((host) => {
      const set = plugins.filter(({ label }) => ranToTheEnd(this.#outcomes.get(`${label} ${host}`) ?? []));
      const ordered = set.sort((one, other) => place(one, host) - place(other, host));
      return ordered.length > 1 ? ordered.map((plugin) => pluginOn(host, plugin, suite.options)) : [];
    });
    if (members.length === 0) return;
    this.request.progress.note("Checking the plugins together");
    const own = [...new Set(members.map(({ host }) => host))];
    const set = {
      files: SET_FILE,
      // Each of them has loaded on that host, whatever its manifest says.
      params: { ...suite.params, hostsNamed: true },
      hosts: suite.hosts?.filter((spec) => own.includes(versionOf(spec))),
      subject: members[0]?.subject,
      plugins: members,
    };
    await this.#check(await this.#declare([{ name: SET, hosts: own, suite: set, row: { kind: "set" } }]));
  }

  async #checkNewer(): Promise<void> {
    const { hosts, plugins, subjects, scratch } = this.installed;
    const { staged } = this;
    const fails = (label: string, host: string) =>
      this.#outcomes
        .get(`${label} ${host}`)
        ?.some(({ outcome, check }) => outcome === "failed" && !check.desktopOnly) ?? false;
    const newer = await findNewer(plugins, hosts, fails, scratch, this.request.progress);
    for (const [label, subject] of listSubjects(
      newer.map(({ plugin }) => plugin),
      hosts,
    ))
      subjects.set(label, subject);
    const declared = newer.map(({ plugin, newerThan, hosts: failsOn }): Declared => {
      const own = staged.suite.hosts?.filter((spec) => failsOn.includes(versionOf(spec)));
      return {
        ...declare(plugin, failsOn, { ...staged, suite: { ...staged.suite, hosts: own } }),
        row: { kind: "newer", newerThan },
      };
    });
    if (declared.length > 0) await this.#check(await this.#declare(declared));
  }

  #declare(declared: Declared[]): ReturnType<CheckRun["declare"]> {
    const byName = Object.fromEntries(declared.map((each) => [each.name, each]));
    const suites = Object.fromEntries(declared.map(({ name, suite }) => [name, suite]));
    const config = parseConfig({ suites, knownFailures: this.staged.knownFailures });
    const keepsCell = (name: string, { host }: { host: string | null }) =>
      byName[name]?.hosts.includes(versionOf(host ?? "")) ?? false;
    return this.run.declare(config, { keepsCell }, byName);
  }

  #check(contexts: Parameters<CheckRun["checkAll"]>[0]): Promise<void> {
    return this.run.checkAll(contexts, ({ context: { suite, cell }, verdicts }) => {
      this.#outcomes.set(
        `${suite} ${cell.host}`,
        verdicts.map(({ check, outcome, blockedBy }) => ({ check, outcome, blockedBy })),
      );
      this.request.progress.note(`Checked ${JSON.stringify(suite)} on opencode ${cell.host}`);
    });
  }
}

function declare(plugin: Plugin, hosts: string[], { suite }: Staged): Declared {
  const { label, name, configured } = plugin;
  const plugins = configured && hosts.map((host) => pluginOn(host, plugin));
  return {
    name: label,
    subject: name,
    hosts,
    suite: { ...suite, subject: label, plugins } as Declared["suite"],
    row: { kind: "plugin", withheld: configured?.withheld.length ? configured.withheld : undefined },
  };
}

/** A plugin that does not load, or that cuts its own check short, would hide whatever the others do to each other. */
const ranToTheEnd = (outcomes: Outcome[]): boolean =>
  outcomes.some(({ check, outcome }) => check.name === "loads" && outcome === "passed") &&
  !outcomes.some(({ blockedBy }) => blockedBy === "keeps the turn");
