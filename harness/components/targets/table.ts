import { allKinds, type Kind, kinds } from "../source/kinds.js";

export const targetNames = ["opencode", "claude-code"] as const;
export type TargetName = (typeof targetNames)[number];

interface Capabilities {
  /** The kinds that the target has, each with its folder. */
  folders: Partial<Record<Kind, string>>;
  /** Whether it can carry ordered rules with patterns and `ask`. If not, the source must name the tools to grant. */
  scopedRules: boolean;
}

/** What each target can express. */
export const targets = {
  opencode: { folders: Object.fromEntries(allKinds.map((kind) => [kind, kinds[kind].output])), scopedRules: true },
  "claude-code": { folders: { agent: "plugins/claude-code/agents" }, scopedRules: false },
} satisfies Record<TargetName, Capabilities> as Record<TargetName, Capabilities>;

/** Claude Code's tools, in the order in which they are listed, each with the permission that governs it in OpenCode. */
export const claudeTools = {
  Read: "read",
  Write: "edit",
  Edit: "edit",
  Glob: "glob",
  Grep: "grep",
  Bash: "bash",
  WebFetch: "webfetch",
  Task: "task",
} as const;

/** The only folders in which the build writes or removes a component's files. */
export const outputFolders: string[] = targetNames.flatMap((name) => Object.values(targets[name].folders));
