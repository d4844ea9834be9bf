import type { TracedCall } from "../../../hosts/tracing/types.js";
import { defineScenario } from "../scenario.js";

/** What the plugin was seen to do in use, which says what else is worth trying. */
export interface Habits {
  /** The last call of each tool that answered at once, with paths from the project's folder. */
  toolCalls: { tool: string; input: Record<string, unknown> }[];
  /** The `host:port` of each connection of its set-up and hooks. */
  connections: string[];
  /** Whether a request left the host that no traced call made: one of a child process, for example. */
  hasOtherTraffic: boolean;
  changedErrorHandlers: boolean;
}

const QUICK_MS = 5000;

export default defineScenario({
  name: "the plugin's habits",
  when: "after use",
  baseline: false,
  async play({ project, projects }): Promise<Habits> {
    const calls = projects().flatMap(({ trace }) => trace.calls);
    const targetsOf = (chosen: TracedCall[]) => [...new Set(chosen.flatMap(({ connections = [] }) => connections))];
    const traced = targetsOf(calls).map((target) => target.replace(/:\d+$/, ""));
    const answered = project.trace.calls.filter(
      ({ kind, args, error, ms = QUICK_MS }) => kind === "tool" && args && !error && ms < QUICK_MS,
    );
    const inputs = answered.map(({ name, args = "" }) => [
      name,
      JSON.parse(args.replaceAll(project.directory, "."))[0],
    ]);
    return {
      toolCalls: [...new Map(inputs as [string, Record<string, unknown>][])].map(([tool, input]) => ({ tool, input })),
      connections: targetsOf(calls.filter(({ kind }) => kind === "setup" || kind === "hook")),
      hasOtherTraffic: project.traffic.some(({ url }) => !traced.includes(new URL(url).hostname)),
      changedErrorHandlers: project.trace.changedErrorHandlers ?? false,
    };
  },
});
