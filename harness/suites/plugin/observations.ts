import { Unjudged } from "../../api/case-run.js";
import type { PluginState } from "../../hosts/types.js";
import type { ModelRequest, Project, Recording, Trace } from "../../index.js";
import type { Unprompted } from "./monitor.js";
import { hostOf, type Parts, type Scenario } from "./scenario.js";

/** How one scenario went. With neither `seen` nor `failure` nor `skipped`, its phase was not reached. */
export interface ScenarioResult {
  sessions: string[];
  /** One entry for each time that it was played to its end. */
  seen: unknown[];
  /** Why it did not go as scripted. */
  failure?: string;
  skipped?: string;
}

/** All that one host showed. */
export interface HostResult {
  /** Of the project that its scenarios share. */
  directory: string;
  startMs: number;
  /** As `Date.now()`: when the phases were over in which that project stays loaded. */
  unloadedAt: number;
  /** Those that looped. */
  deletedSessions: string[];
  /** Why the project did not open. */
  startError?: { message: string; overran: boolean; limitMs: number };
  plugins: PluginState[];
  ignoredConfig: string[];
  parts: Parts;
  scenarios: Record<string, ScenarioResult>;
  requests: ModelRequest[];
  unprompted: Unprompted[];
  output: { stdout: string; stderr: string };
  /** Of the shared project, and of those that a scenario included. */
  trace: Trace;
  traffic: Project["traffic"];
  /** Why the host ended before it was asked to. */
  crash?: string;
  /** The processes that outlived an orderly end. Unset if there was no such end. */
  leftovers?: string[];
  endError?: string;
}

export const isLoaded = ({ startError, plugins }: HostResult): boolean =>
  !startError && plugins.every(({ status }) => status === "active");

/** What the scenarios showed with the plugin, or without it. Its getters are about the main host. */
export class Observations {
  constructor(
    readonly recordings: Record<string, Recording<HostResult>>,
    /** Whether an earlier run made them. */
    readonly isReused = false,
  ) {}

  host(name = "main"): HostResult {
    const recording = this.recordings[name];
    if (!recording) throw new Error(`No scenario was played on the host "${name}".`);
    return recording.value;
  }

  get requests(): ModelRequest[] {
    return this.host().requests;
  }

  get output(): HostResult["output"] {
    return this.host().output;
  }

  get trace(): Trace {
    return this.host().trace;
  }

  get traffic(): HostResult["traffic"] {
    return this.host().traffic;
  }

  get parts(): Parts {
    return this.host().parts;
  }

  /** What a scenario returned. If it did not finish, the check is `blocked`. */
  of<Seen>(scenario: Scenario<Seen>): Seen {
    const why = this.whyUnfinished(scenario);
    if (why) throw new Unjudged("blocked", why);
    return this.ifPlayed(scenario) as Seen;
  }

  ifPlayed<Seen>(scenario: Scenario<Seen>): Seen | undefined {
    return this.resultOf(scenario)?.seen[0] as Seen | undefined;
  }

  /** What it returned when it was played again after use. */
  afterUse<Seen>(scenario: Scenario<Seen>): Seen | undefined {
    return this.resultOf(scenario)?.seen[1] as Seen | undefined;
  }

  resultOf(scenario: Scenario): ScenarioResult | undefined {
    return this.recordings[hostOf(scenario)]?.value.scenarios[scenario.name];
  }

  /** The name of the scenario that made a session of the main host. */
  scenarioOf(session: string | null): string | undefined {
    const { scenarios } = this.host();
    return Object.keys(scenarios).find((name) => scenarios[name]?.sessions.includes(session ?? ""));
  }

  whyUnfinished(scenario: Scenario): string | undefined {
    const { seen = [], skipped } = this.resultOf(scenario) ?? {};
    if (seen.length > 0) return undefined;
    const { crash, startError } = this.host(hostOf(scenario));
    if (startError) return `The host for "${scenario.name}" did not start: ${startError.message}`;
    return (
      skipped ?? `${crash ? "The host ended" : "A turn failed"} before this could be judged. Fix the failed check.`
    );
  }

  /** Text without the paths and ids that differ between any two hosts. */
  neutral(text: string): string {
    const placeholders = Object.values(this.recordings).flatMap((each) => Object.entries(each.placeholders));
    const longestFirst = placeholders.sort(([one], [other]) => other.length - one.length);
    const placed = longestFirst.reduce((result, [path, name]) => result.replaceAll(path, name), text);
    return placed.replace(/\b(ses|msg)_[0-9A-Za-z]{20,}/g, "<$1>");
  }
}
