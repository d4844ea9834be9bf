import { callsHook, howToReach } from "../hosts/hooks.js";
import type { TracedCall } from "../hosts/tracing/types.js";
import type { Part } from "../ledger/values.js";
import type { Sides } from "../record/check.js";
import { findToolCrash, firstLineOf, hasWorked } from "../record/crashes.js";
import { addedParts, type Recording, whyUnfinished } from "../record/recording.js";
import { quote } from "../record/words.js";

type Registered = Pick<TracedCall, "kind" | "name" | "provider">;

/** Everything that the plugin registered on a host, how often it ran, and how to reach what did not work. */
export function coverageOf({ plugin, baseline }: Sides): Part[] {
  const { registered, calls } = plugin.main.trace;
  const traced = registered.filter(
    ({ kind, name }) => kind !== "setup" && kind !== "command" && !(kind === "hook" && name[0] === "_"),
  );
  const parts = [...new Map(traced.map((part) => [`${part.kind} ${part.name}`, part])).values()].map((part) => {
    const own = calls.filter(({ kind, name }) => kind === part.kind && name === part.name);
    const run = part.kind === "tool" ? plugin.seen.tools?.find(({ name }) => name === part.name) : undefined;
    const worked = run?.calls.find(hasWorked);
    const unworked = run?.calls.filter((call) => call.traced && !hasWorked(call)).length ?? 0;
    const refused = run ? (worked ? unworked : own.length) : own.filter(({ error }) => error).length;
    const answer = own[0]?.error?.message ?? own[0]?.output;
    const refusal = answer ? `Its answer was ${quote(firstLineOf(answer), 100)}. ` : "";
    const hint = own.length === refused ? `${refusal}${hintFor(part, own.length > 0, plugin)}` : undefined;
    const named =
      part.kind === "fetch" ? { kind: "hook", name: `fetch of ${part.name}` } : { kind: part.kind, name: part.name };
    return {
      ...named,
      runs: own.length,
      refused: refused || undefined,
      hint,
      worked: worked && { input: JSON.stringify(worked.input), agent: run?.agent },
    };
  });
  const { agents, commands, providers } = addedParts(plugin.main.parts, baseline.main.parts);
  const used = (kind: "agent" | "command", name: string): Part => {
    const run = plugin.seen["agents and commands"]?.find((each) => each.kind === kind && each.name === name);
    const failure = run?.problem ?? run?.refusal;
    const hint = run ? failure && `It ${failure}.` : whyUnfinished(plugin, "agents and commands");
    return { kind, name, runs: run ? 1 : 0, refused: failure ? 1 : undefined, hint };
  };
  const reached = (name: string): Part => {
    const runs = plugin.seen["sign-in"]?.requests[name] ?? 0;
    const hint =
      "No request reached the model through it. Its address may be local, or its package not part of the host.";
    return { kind: "provider", name, runs, hint: runs > 0 ? undefined : hint };
  };
  const inTui = plugin.seen["a turn in the TUI"]?.visit.plugins ?? [];
  return [
    ...parts,
    ...commands.map(({ name }) => used("command", name)),
    ...agents.map(({ name }) => used("agent", name)),
    ...providers.map(({ name }) => reached(name)),
    // Its own commands, keys and dialogs are not tried.
    ...inTui.map(({ name, status }) => ({ kind: "TUI set-up", name, runs: status === "active" ? 1 : 0 })),
  ];
}

function hintFor({ kind, name, provider }: Registered, hasRun: boolean, plugin: Recording): string {
  const { host } = plugin;
  if (kind === "hook") {
    if (hasRun) return "Write a case with input that the hook accepts.";
    if (callsHook(host, name) === "no") return "This host never calls it.";
    return provider
      ? `Send a turn through ${provider}.`
      : (howToReach(host, name) ?? "Write a case that has the host call it.");
  }
  if (kind !== "tool") {
    const problem = plugin.seen["sign-in"]?.problems[name];
    const remedy = `Write a case with \`credentials\` for ${provider}, and \`services\` that answer as its own do.`;
    return whyUnfinished(plugin, "sign-in") ?? (problem && !hasRun ? `${quote(problem, 100)}. ${remedy}` : remedy);
  }
  const run = plugin.seen.tools?.find((each) => each.name === name);
  if (run?.calls.some(({ traced }) => findToolCrash(traced))) return 'It crashed: see the check "tools answer".';
  if (hasRun)
    return "If it needs a certain input, put that into the argument's description, after `e.g.`. Supply anything else with --project, --env or --bin.";
  if (!run)
    return (
      whyUnfinished(plugin, "tools") ?? "It was registered after the tools had been called. Write a case that calls it."
    );
  if (!run.isOffered)
    return "The host offers it to no agent. Look for a rule that denies it, or a definition that the host drops.";
  const [first] = run.calls;
  if (first?.result)
    return `The call was stopped before the tool: ${quote(first.result.output, 100)}. Write a case with input that gets through.`;
  return "No valid input could be made from its schema, or an earlier tool ended the host. Write a case that calls it.";
}
