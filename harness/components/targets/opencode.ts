import { isDeepStrictEqual } from "node:util";
import type { Rule } from "../../hosts/types.js";
import { type Content, textContent } from "../content.js";
import { type Reporter, silent } from "../problems.js";
import { parseFrontmatter } from "../source/frontmatter.js";
import type { Component } from "../source/load.js";
import { readRules } from "../source/rules.js";
import { warnOfSurprises } from "../source/surprises.js";

/** The source without its `oac:` block, and a skill's other files, by their path below the target's folder. */
export function emitOpenCode(component: Component, report: Reporter): [string, Content][] {
  const { frontmatter, oac, kind } = component;
  const text = frontmatter.without("oac");
  if (!readsTheSame(component, text)) {
    const message = "Cutting out `oac:` would change the rest. Give it lines of its own, and share no anchor with it.";
    report.error(message, frontmatter.lineOf("oac"));
  }
  warnOfSurprises(component, report);
  if (kind === "agent" && oac.type === "subagent" && frontmatter.data.mode === undefined) {
    const message = "Without `mode`, OpenCode 1.x offers this agent as a subagent, and 2.x does not.";
    report.warn(`${message} Add \`mode: subagent\`.`, frontmatter.lineOf("oac", "type"));
  }
  return [[component.path, textContent(text)], ...component.companions];
}

function readsTheSame({ kind, frontmatter, rules }: Component, text: string): boolean {
  const output = parseFrontmatter(text, silent);
  const { oac: _, ...rest } = frontmatter.data;
  if (!output || output.body !== frontmatter.body || !isDeepStrictEqual(output.data, rest)) return false;
  // Equal maps can still differ in order, and order decides.
  return kind !== "agent" || isDeepStrictEqual(readRules(output, silent).map(bare), rules.map(bare));
}

const bare = ({ tool, pattern, effect }: Rule): Rule => ({ tool, pattern, effect });
