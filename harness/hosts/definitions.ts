import { posix } from "node:path";
import type { Line } from "./features.js";

/** The host's own agents. A file with one of these names adds to that agent. */
export const builtInAgents = ["build", "plan", "general", "explore"];
/** The agents of the host's own requests. No session can take a turn as one. */
export const internalAgents = ["title", "summary", "compaction"];

export const builtInPermissions = [
  ...["read", "edit", "glob", "grep", "list", "bash", "task", "skill", "lsp", "question", "execute"],
  ...["webfetch", "websearch", "todowrite", "external_directory", "doom_loop"],
];

/** Any of these keys makes 2.2 read an agent's file in its own format, which has no `permission` and no `tools`. */
export const v2AgentKeys = ["system", "request", "disabled"];

/**
 * The name under which a line lists the file of an agent, a command or a skill, or nothing if it does not load it.
 * `path` starts below the folder of its kind, and `name` is the frontmatter's.
 */
export function listedName(line: Line, isSkill: boolean, path: string, name?: string): string | undefined {
  const stem = path.replace(/\.md$/, "");
  if (!isSkill) return line === 1 ? (name ?? stem) : stem;
  if (posix.basename(path) !== "SKILL.md") return line === 1 ? undefined : stem;
  return line === 1 ? name : posix.basename(posix.dirname(`skills/${path}`));
}
