import { z } from "zod";
import { listedName, v2AgentKeys } from "../../hosts/definitions.js";
import type { Line } from "../../hosts/features.js";
import type { Reporter } from "../problems.js";
import type { Frontmatter } from "./frontmatter.js";
import type { Kind } from "./kinds.js";
import { readRules, type WrittenRule } from "./rules.js";
import { validate } from "./schema.js";
import { typoOf } from "./typos.js";

/** What OpenCode makes of a Markdown file. */
export interface Definition {
  kind: Kind;
  /** Below the folder of its kind, such as `team/tester.md`. */
  path: string;
  frontmatter: Frontmatter;
  rules: WrittenRule[];
}

const text = z.string().optional();
const flag = z.boolean().optional();
const steps = z.int().positive().optional();
const color = /^(#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info)$/;
const shared = { name: text, description: text };

// One bad value makes 1.x refuse the whole project, and makes 2.x drop the file.
const fields = {
  agent: z.object({
    ...shared,
    mode: z.enum(["primary", "subagent", "all"]).optional(),
    model: text,
    variant: text,
    prompt: text,
    temperature: z.number().optional(),
    top_p: z.number().optional(),
    steps,
    maxSteps: steps,
    hidden: flag,
    disable: flag,
    color: z.string().regex(color, 'write a quoted "#RRGGBB", or a theme colour such as primary').optional(),
    options: z.record(z.string(), z.unknown()).optional(),
    tools: z.unknown().optional(),
    permission: z.unknown().optional(),
  }),
  command: z.object({ ...shared, agent: text, model: text, variant: text, subtask: flag }),
  skill: z.object(shared),
  context: z.object({}),
};

/** Checks the fields that the hosts read, and reads an agent's rules. */
export function readDefinition(kind: Kind, path: string, frontmatter: Frontmatter, report: Reporter): Definition {
  const { data, lineOf } = frontmatter;
  validate<unknown>(fields[kind], data, { lineOf, report });
  const rules = kind === "agent" ? readRules(frontmatter, report) : [];
  const definition = { kind, path, frontmatter, rules };
  for (const key of unknownKeys(definition)) {
    if (typoOf(key, ["permission"])) {
      report.error(
        `OpenCode reads \`permission:\`, not \`${key}:\`, so these rules would not hold. Rename it.`,
        lineOf(key),
      );
    } else if (v2AgentKeys.includes(key) && rules.length > 0) {
      report.error(`Beside \`${key}:\`, OpenCode 2.2 ignores this agent's rules. Remove \`${key}:\`.`, lineOf(key));
    }
  }
  return definition;
}

/** The keys of an agent that 1.x does not know, and so passes on to the model's provider. */
export const unknownKeys = ({ kind, frontmatter }: Definition): string[] =>
  kind === "agent"
    ? Object.keys(frontmatter.data).filter((key) => key !== "oac" && !Object.hasOwn(fields.agent.shape, key))
    : [];

/** The name by which a line knows the file, or nothing if that line does not load it. */
export function hostName({ kind, path, frontmatter }: Definition, line: Line): string | undefined {
  const name = typeof frontmatter.data.name === "string" ? frontmatter.data.name : undefined;
  return kind === "context" ? undefined : listedName(line, kind === "skill", path, name);
}
