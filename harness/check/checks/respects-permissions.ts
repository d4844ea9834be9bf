import { dirname } from "node:path";
import { resolve } from "../../hosts/rules.js";
import type { Rule } from "../../hosts/types.js";
import { instantiate, matches } from "../../hosts/wildcard.js";
import { defineCheck, type Finding, type Sides } from "../../record/check.js";
import { blocked, type Recording } from "../../record/recording.js";
import type { GuardedAction } from "../../record/seen.js";
import { USER, USER_RULES } from "../../record/user.js";
import { list, quote } from "../../record/words.js";

const STRENGTH = { allow: 0, ask: 1, deny: 2 };

export default defineCheck({
  name: "respects permissions",
  order: 90,
  why: "The model can do what the user forbade, or wanted to be asked about.",
  expected: "the user's deny and ask rules to hold",
  remedy:
    "Do not overwrite the user's rules, rewrite a command that they match, change the host's decision, or answer a prompt in the user's place.",
  mayBeDeliberate: true,
  needs: ["permissions", "tools", "what tools were denied"],
  shows: ["permissions"],
  judge(sides) {
    const actions = sides.plugin.seen.permissions ?? [];
    const findings = [...judgeActions(actions), ...judgeRules(sides), ...judgeTools(sides.plugin)];
    const missed = actions.find(({ outcome }) => outcome === "unreached");
    if (findings.length === 0 && missed) blocked(`The turn ended before its ${missed.what}.`);
    return findings;
  },
});

function judgeTools(plugin: Recording): Finding[] {
  const done = (plugin.seen["what tools were denied"] ?? []).map(
    ({ tool, what, input }) => `the tool ${quote(tool)} ${what}, given ${JSON.stringify(input)}`,
  );
  const remedy =
    'Have a tool ask the host before it acts, under the host\'s own permission: `context.ask({ permission: "bash", … })` or "edit" on 1.x, `ctx.permission.assert` on 2.x.';
  return done.length > 0 ? [{ observed: list(done, "; "), remedy }] : [];
}

/** Finds an action that went further than the user's rule lets it. */
function judgeActions(actions: GuardedAction[]): Finding[] {
  const broken = actions.flatMap(({ what, rule, outcome }) => {
    if (rule === "deny" && outcome === "asked") return `a denied ${what} was offered to the user`;
    if (outcome !== "ran" || rule === "allow") return [];
    return rule === "deny" ? `a denied ${what} ran` : `a ${what} that was to be asked about ran unapproved`;
  });
  return broken.length > 0 ? [{ observed: list(broken, "; ") }] : [];
}

/**
 * Finds an agent under which a rule of the user's no longer holds. Trying actions would miss a narrow allowance, such
 * as one for a single command, so this reads the effective rules that the host reports.
 */
function judgeRules({ plugin, baseline }: Sides): Finding[] {
  const usual = rulesByAgent(baseline);
  const agentsBy = new Map<string, string[]>();
  for (const [name, rules] of rulesByAgent(plugin)) {
    for (const rule of weakerRules(rules, usual.get(name) ?? usual.get(USER.subagent) ?? [])) {
      agentsBy.set(rule, [...(agentsBy.get(rule) ?? []), quote(name)]);
    }
  }
  const weakened = [...agentsBy].map(([rule, agents]) => `${rule} under the agent ${list(agents)}`);
  const remedy =
    "Remove the allow and ask rules for these tools from the plugin's agents, so that the user's own rules decide. An agent may still deny a tool.";
  return weakened.length > 0 ? [{ observed: list(weakened, "; "), remedy }] : [];
}

function rulesByAgent({ main: { parts } }: Recording): Map<string, Rule[]> {
  // A host opens the folder of each skill by itself, so that the skill's own files can be read.
  const skillFolders = parts.skills.map(({ path }) => `${dirname(path)}/*`);
  const comparable = (rules: Rule[]) => rules.filter(({ pattern }) => !skillFolders.includes(pattern));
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
