import { connectionsOf } from "../crashes.js";
import { defineScenario } from "../scenario.js";
import { DOCS_HOST } from "./built-in-tools.js";

/** What the plugin was seen to do in use, which says what else is worth trying. */
export interface Habits {
  /** The last call of each tool that answered at once, with paths from the project's folder. */
  toolCalls: { tool: string; input: Record<string, unknown> }[];
  /** The `host:port` of each connection of its set-up and hooks. */
  connections: string[];
  /** Whether any request left the host for a service, such as one of a child process, which no trace shows. */
  hasTraffic: boolean;
  changedErrorHandlers: boolean;
}

const QUICK_MS = 5000;

export default defineScenario({
  name: "the plugin's habits",
  when: "after use",
  baseline: false,
  async play({ project, projects }): Promise<Habits> {
    const calls = projects().flatMap(({ trace }) => trace.calls);
    const unasked = calls.filter(({ kind }) => kind === "setup" || kind === "hook");
    const answered = project.trace.calls.filter(
      ({ kind, args, error, ms = QUICK_MS }) => kind === "tool" && args && !error && ms < QUICK_MS,
    );
    const inputs = answered.map(({ name, args = "" }) => [
      name,
      JSON.parse(args.replaceAll(project.directory, "."))[0],
    ]);
    return {
      toolCalls: [...new Map(inputs as [string, Record<string, unknown>][])].map(([tool, input]) => ({ tool, input })),
      connections: [...new Set(unasked.flatMap(connectionsOf))],
      hasTraffic: project.traffic.some(({ url }) => new URL(url).hostname !== DOCS_HOST),
      changedErrorHandlers: project.trace.changedErrorHandlers ?? false,
    };
  },
});
