import { callsHook, howToReach } from "../../hosts/hooks.js";
import type { TracedCall } from "../../index.js";
import type { Part } from "../../ledger/values.js";
import { firstLineOf } from "./crashes.js";
import type { Comparison } from "./define.js";
import type { Observations } from "./observations.js";
import { addedParts } from "./scenario.js";
import agentsAndCommands from "./scenarios/agents-and-commands.js";
import screen from "./scenarios/screen.js";
import signIn from "./scenarios/sign-in.js";
import tools from "./scenarios/tools.js";
import { quote } from "./words.js";

type Registered = Pick<TracedCall, "kind" | "name" | "provider">;

/** Everything that the plugin registered on a host, how often it ran, and how to reach what did not work. */
export function coverageOf({ plugin, baseline }: Comparison, host: string): Part[] {
  const { registered, calls } = plugin.trace;
  const traced = registered.filter(
    ({ kind, name }) => kind !== "setup" && kind !== "command" && !(kind === "hook" && name[0] === "_"),
  );
  const parts = [...new Map(traced.map((part) => [`${part.kind} ${part.name}`, part])).values()].map((part) => {
    const own = calls.filter(({ kind, name }) => kind === part.kind && name === part.name);
    const errors = own.flatMap(({ error }) => error ?? []);
    const refusal =
      errors[0] && errors.length === own.length ? `Its answer was ${quote(firstLineOf(errors[0].message), 100)}. ` : "";
    const hint = own.length === errors.length ? `${refusal}${hintFor(part, own.length > 0, plugin, host)}` : undefined;
    const named =
      part.kind === "fetch" ? { kind: "hook", name: `fetch of ${part.name}` } : { kind: part.kind, name: part.name };
    return { ...named, runs: own.length, refused: errors.length || undefined, hint };
  });
  const { agents, commands, providers } = addedParts(plugin.parts, baseline.parts);
  const used = (kind: "agent" | "command", name: string): Part => {
    const run = plugin.ifPlayed(agentsAndCommands)?.find((each) => each.kind === kind && each.name === name);
    const failure = run?.problem ?? run?.refusal;
    const hint = run ? failure && `It ${failure}.` : plugin.whyUnfinished(agentsAndCommands);
    return { kind, name, runs: run ? 1 : 0, refused: failure ? 1 : undefined, hint };
  };
  const reached = (name: string): Part => {
    const runs = plugin.ifPlayed(signIn)?.requests[name] ?? 0;
    const hint =
      "No request reached the model through it. Its address may be local, or its package not part of the host.";
    return { kind: "provider", name, runs, hint: runs > 0 ? undefined : hint };
  };
  const inTui = plugin.ifPlayed(screen)?.visit.plugins ?? [];
  return [
    ...parts,
    ...commands.map(({ name }) => used("command", name)),
    ...agents.map(({ name }) => used("agent", name)),
    ...providers.map(({ name }) => reached(name)),
    // Its own commands, keys and dialogs are not tried.
    ...inTui.map(({ name, status }) => ({ kind: "TUI set-up", name, runs: status === "active" ? 1 : 0 })),
  ];
}

function hintFor({ kind, name, provider }: Registered, hasRun: boolean, plugin: Observations, host: string): string {
  if (kind === "hook") {
    if (hasRun) return "Write a case with input that it lets through.";
    if (callsHook(host, name) === "no") return "This host never calls it.";
    return provider
      ? `Send a turn through ${provider}.`
      : (howToReach(host, name) ?? "Write a case that has the host call it.");
  }
  if (kind !== "tool") {
    const problem = plugin.ifPlayed(signIn)?.problems[name];
    const remedy = `Write a case with \`credentials\` for ${provider}, and \`services\` that answer as its own do.`;
    return plugin.whyUnfinished(signIn) ?? (problem && !hasRun ? `${quote(problem, 100)}. ${remedy}` : remedy);
  }
  const run = plugin.ifPlayed(tools)?.find((each) => each.name === name);
  if (hasRun) return "Supply what it needs with --project, --env or --bin, or write a case with input that it accepts.";
  if (!run)
    return (
      plugin.whyUnfinished(tools) ?? "It was registered after the tools had been called. Write a case that calls it."
    );
  if (!run.isOffered)
    return "The host offers it to no agent. Look for a rule that denies it, or a definition that the host drops.";
  const [first] = run.calls;
  if (first?.result)
    return `The call was stopped before the tool: ${quote(first.result.output, 100)}. Write a case with input that gets through.`;
  return "No valid input could be made from its schema, or an earlier tool ended the host. Write a case that calls it.";
}
