import type { Fixtures, ModelRequest } from "../../index.js";
import type { Comparison } from "./define.js";
import { addedParts } from "./scenario.js";
import conversation from "./scenarios/conversation.js";
import delegation from "./scenarios/delegation.js";

/** Names of figures that the summary and `assay init` read back. */
export const FIGURES = { effect: "effect", tools: "tools", codeModeTools: "code-mode tools", commands: "commands" };

/** Records what the plugin costs and what it registers, beside the baseline. */
export function recordFigures({ plugin, baseline }: Comparison, { figure }: Fixtures): void {
  figure("start-up", plugin.host().startMs, { baseline: baseline.host().startMs, unit: "ms" });
  // Unlike the host's whole start, this does not depend on how busy the machine was when the baseline was played.
  const awaited = ["import", "set-up", "config"].map(
    (name) => plugin.host().trace.calls.find((call) => call.name === name && call.kind !== "tool")?.ms ?? 0,
  );
  figure("start-up: in the plugin", Math.round(awaited.reduce((sum, ms) => sum + ms)), { baseline: 0, unit: "ms" });
  const sizes = [
    ["request", plugin.ifPlayed(conversation)?.first, baseline.ifPlayed(conversation)?.first],
    ["subagent's request", plugin.ifPlayed(delegation), baseline.ifPlayed(delegation)],
  ] as const;
  for (const [title, request, usual] of sizes) {
    if (!request || !usual) continue;
    for (const part of ["system text", "tools", "messages"] as const) {
      figure(`${title}: ${part}`, bytesOf(request)[part], { baseline: bytesOf(usual)[part], unit: "bytes" });
    }
  }
  const tools = plugin.trace.registered.filter(({ kind }) => kind === "tool");
  for (const [kind, parts] of Object.entries({ tools, ...addedParts(plugin.parts, baseline.parts) })) {
    if (parts.length > 0) figure(kind, parts.map(({ name }) => name).join(", "));
  }
}

const bytesOf = ({ system, tools, messages }: ModelRequest) => ({
  "system text": Buffer.byteLength(system.join("")),
  tools: Buffer.byteLength(JSON.stringify(tools)),
  messages: Buffer.byteLength(messages.map(({ text }) => text).join("")),
});
