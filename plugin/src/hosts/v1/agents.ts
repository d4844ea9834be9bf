import { type ShellRule, taskAgents, withAsks } from "../../agents.js";
import { hasWorkspace } from "../../bd/workspace.js";
import { content } from "../../content.js";
import type { Core } from "../../core.js";
import { withoutUndefined } from "../../values.js";
import { matches } from "../../wildcard.js";
import type { Config, Permissions } from "./api.js";

/** Adds the task agents beneath the user's own entries, field by field. */
export function addAgents(core: Core, config: Config): void {
  const { description, body: prompt } = content.agent;
  // 1.x reads its agents once, and names every subagent in each request. A hidden primary agent is named nowhere, and
  // can still be given a task after a `bd init`.
  const listing = hasWorkspace(core.directory) ? { mode: "subagent" } : { mode: "primary", hidden: true };
  for (const { id, model, steps } of taskAgents(core.options)) {
    const own = withoutUndefined(config.agent?.[id] ?? {});
    const chosen = model && !own.model ? { model: `${model.providerID}/${model.id}`, variant: model.variant } : {};
    const { bash: _, ...others } = own.permission ?? {};
    // An agent's rules outrank the top-level ones, so those are repeated among the asks.
    const bash = toMap(withAsks([...shellRules(config.permission), ...shellRules(own.permission)]));
    const agent = { ...listing, description, prompt, steps, ...chosen, ...own, permission: { ...others, bash } };
    config.agent = { ...config.agent, [id]: withoutUndefined(agent) };
  }
  core.features.agents = "registered";
}

function shellRules(permissions: Permissions = {}): ShellRule[] {
  return Object.entries(permissions)
    .filter(([permission]) => matches(permission, "bash"))
    .flatMap(([, rules]) => Object.entries(typeof rules === "string" ? { "*": rules } : rules))
    .map(([pattern, effect]) => ({ pattern, effect }));
}

// Key order is rule order, so a pattern that recurs has to move to the end.
function toMap(rules: ShellRule[]): Record<string, string> {
  const map = new Map<string, string>();
  for (const { pattern, effect } of rules) {
    map.delete(pattern);
    map.set(pattern, effect);
  }
  return Object.fromEntries(map);
}
