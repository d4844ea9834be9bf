import { stringify } from "yaml";
import { lines } from "../../hosts/features.js";
import { findRestriction } from "../../hosts/rules.js";
import { nameOn, rulesOn } from "../../hosts/tool-names.js";
import { type Content, textContent } from "../content.js";
import { quote, type Reporter } from "../problems.js";
import type { Component } from "../source/load.js";
import { claudeTools } from "./table.js";

type Tool = keyof typeof claudeTools;
const allTools = Object.keys(claudeTools) as Tool[];

/** An agent as Claude Code reads it, by its path below the target's folder. */
export function emitClaudeCode(component: Component, report: Reporter): [string, Content][] {
  const { data, body, lineOf } = component.frontmatter;
  const { name = component.oac.id, model, tools = [] } = component.oac.overrides?.["claude-code"] ?? {};
  if (!/^[a-z0-9][a-z0-9-]*$/.test(name)) {
    const message = `Claude Code cannot name an agent ${quote(name)}: it takes lower-case letters, digits and hyphens.`;
    report.error(
      `${message} Set \`oac.overrides.claude-code.name\`.`,
      lineOf("oac", "overrides", "claude-code", "name"),
    );
    return [];
  }
  if (!data.description) report.error("Claude Code needs a `description`. Add one.", lineOf("description"));
  const granted = allTools.filter((tool) => tools.includes(tool));
  const refused = allTools.filter((tool) => !tools.includes(tool));
  for (const tool of granted) warnIfWider(component, tool, report);
  const fields = {
    name,
    description: data.description,
    // Without `tools`, Claude Code would grant every tool that is not refused by name.
    tools: granted.length > 0 ? granted.join(", ") : [],
    disallowedTools: refused.length > 0 ? refused.join(", ") : undefined,
    model,
  };
  const text = `---\n${stringify(fields, { lineWidth: 0 })}---\n${body.replaceAll("\r\n", "\n")}`;
  return [[`${name}.md`, textContent(text)]];
}

function warnIfWider({ rules, frontmatter }: Component, tool: Tool, report: Reporter): void {
  const [rule] = lines.flatMap((line) => findRestriction(rulesOn(line, rules), nameOn(line, claudeTools[tool])) ?? []);
  if (!rule) return;
  report.warn(
    `Claude Code's grant of ${tool} is wider than the source's rules: line ${rule.line} says ${rule.effect} for ` +
      `${quote(rule.pattern)}, which a flat list cannot carry. Take ${tool} out if that rule must hold there.`,
    frontmatter.lineOf("oac", "overrides", "claude-code", "tools"),
  );
}
