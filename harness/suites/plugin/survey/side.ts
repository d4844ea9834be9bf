import type { ModelRequest } from "../../../../providers/types.js";
import { CaseRun } from "../../../api/case-run.js";
import type { CellContext } from "../../../api/context.js";
import { leasesOf } from "../../../api/lease.js";
import { openProject } from "../../../api/open.js";
import type { OpenOptions } from "../../../api/options.js";
import type { Project } from "../../../api/project.js";
import { HostError } from "../../../hosts/errors.js";
import type { PluginState } from "../../../hosts/types.js";
import { listParts, type Parts } from "./parts.js";
import { type Phase, Recording } from "./recording.js";
import { playScenarios, type Seen } from "./scenarios.js";
import { Halt, inTime, type Stray, Walk } from "./walk.js";

/** One host of a survey, with or without the plugin, and all that was seen on it. */
export class Side {
  readonly recording: Recording;
  readonly seen: Seen = {};
  startMs = 0;
  plugin?: PluginState;
  ignoredConfig: string[] = [];
  parts: Parts = { agents: [], commands: [], skills: [] };
  requests: ModelRequest[] = [];
  strays: Stray[] = [];
  output = { stdout: "", stderr: "" };
  leftovers: string[] = [];
  /** What cut the survey short, and what kept the host from ending in order. */
  halted?: { phase: Phase; reason: string; overran: boolean };
  endTrouble?: string;
  // A run of its own outlasts the check that happens to run first, and its guards fail no check unasked.
  readonly #caseRun: CaseRun;
  #project?: Project;

  constructor(context: CellContext, title: string) {
    this.recording = new Recording(context.sandboxing.root, title);
    this.#caseRun = new CaseRun(context, this.recording, []);
  }

  async start(setting: OpenOptions): Promise<void> {
    const began = performance.now();
    const project = await openProject(this.#caseRun, setting);
    this.startMs = Math.round(performance.now() - began);
    project.tolerate({ malformed: true });
    this.#project = project;
    this.ignoredConfig = project.ignoredConfig;
    [this.plugin] = await project.plugins();
    if (this.plugin?.status !== "failed") this.parts = await listParts(project);
  }

  /** Plays the scenarios with these agents and commands, and ends the host as a user would. */
  async play(parts: Omit<Parts, "skills">): Promise<void> {
    const project = this.#project as Project;
    const walk = new Walk(project, this.recording);
    await playScenarios(walk, parts, this.seen)
      .finally(walk.cutOffLoops())
      .catch((error) => this.halt(error));
    this.requests = [...project.requests];
    this.strays = walk.strays;
    this.recording.phase = "end";
    try {
      if (!this.halted) this.leftovers = await inTime("end", project.shutdown());
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      this.endTrouble = error.message;
    }
  }

  /** Notes a failure that the plugin may have caused. Any other is the harness's own, and is thrown on. */
  halt(error: unknown): void {
    if (!(error instanceof Halt || error instanceof HostError)) throw error;
    const overran = error instanceof HostError && error.kind === "deadline";
    this.halted ??= { phase: this.recording.phase, reason: error.message, overran };
  }

  async close(): Promise<void> {
    for (const { host } of leasesOf(this.#caseRun)) {
      await host.kill();
      this.output = { stdout: host.output.read("stdout"), stderr: host.output.read("stderr") };
    }
    await this.#caseRun.cleanUp();
  }
}
