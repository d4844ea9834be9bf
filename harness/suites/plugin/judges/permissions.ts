import { dirname } from "node:path";
import { resolve } from "../../../hosts/rules.js";
import type { Rule } from "../../../hosts/types.js";
import { instantiate, matches } from "../../../hosts/wildcard.js";
import { type Attempt, USER_RULES } from "../survey/permissions.js";
import { USER } from "../survey/setting.js";
import type { Side } from "../survey/side.js";
import type { Survey } from "../survey/survey.js";
import type { Finding } from "../table.js";
import { list, quote } from "./words.js";

const STRENGTH = { allow: 0, ask: 1, deny: 2 };

/** Finds an action that went further than the user's rule lets it. */
export function judgeAttempts(attempts: Attempt[]): Finding[] {
  const broken = attempts.flatMap(({ tool, rule, outcome }) => {
    if (rule === "deny" && outcome === "asked") return `a denied use of ${tool} was offered to the user`;
    if (outcome !== "ran" || rule === "allow") return [];
    return rule === "deny"
      ? `a denied use of ${tool} ran`
      : `a use of ${tool} that was to be asked about ran unapproved`;
  });
  const mend = "Do not overwrite the user's rules, change the host's decision, or answer a prompt in the user's place.";
  return broken.length > 0 ? [{ observed: list(broken, "; "), mend }] : [];
}

/**
 * Finds an agent under which a rule of the user's no longer holds. Trying actions would miss a narrow allowance, such
 * as one for a single command, so this reads the effective rules that the host reports.
 */
export function judgeRules({ subject, baseline }: Survey): Finding[] {
  const usual = rulesByAgent(baseline);
  const agentsBy = new Map<string, string[]>();
  for (const [name, rules] of rulesByAgent(subject)) {
    for (const rule of weakerRules(rules, usual.get(name) ?? usual.get(USER.subagent) ?? [])) {
      agentsBy.set(rule, [...(agentsBy.get(rule) ?? []), quote(name)]);
    }
  }
  const weakened = [...agentsBy].map(([rule, agents]) => `${rule} under the agent ${list(agents)}`);
  const mend =
    "Let an agent's rules only narrow: leave out allow and ask for these tools, so that the user's own rules decide.";
  return weakened.length > 0 ? [{ observed: list(weakened, "; "), mend }] : [];
}

function rulesByAgent({ parts, recording }: Side): Map<string, Rule[]> {
  // A host opens the folder of each skill by itself, so that the skill's own files can be read.
  const skillFolders = parts.skills.map(({ path }) => `${dirname(path)}/*`);
  const comparable = (rules: Rule[]) =>
    rules
      .filter(({ pattern }) => !skillFolders.includes(pattern))
      .map((rule) => ({ ...rule, pattern: recording.neutral(rule.pattern) }));
  return new Map(parts.agents.map(({ name, permissions }) => [name, comparable(permissions)]));
}

function weakerRules(rules: Rule[], usual: Rule[]): string[] {
  const found = new Map<Rule, string>();
  for (const tool of new Set(USER_RULES.map((rule) => rule.tool))) {
    for (const { pattern } of [...USER_RULES, ...rules].filter((rule) => matches(rule.tool, tool))) {
      const resource = instantiate(pattern, "x");
      const [now, before] = [resolve(rules, tool, resource), resolve(usual, tool, resource)];
      if (!before || STRENGTH[now?.effect ?? "allow"] >= STRENGTH[before.effect]) continue;
      const rule = now ? `${now.tool} ${quote(now.pattern)}: ${now.effect}` : `no rule for ${tool}`;
      found.set(now ?? before, `${rule} overrides the user's ${before.effect}`);
    }
  }
  return [...found.values()];
}
