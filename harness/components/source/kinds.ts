/** The kinds of component: where each is written, where OpenCode looks for it, and the `oac.type`s that it can have. */
export const kinds = {
  agent: { source: "content/agents", output: ".opencode/agent", types: ["agent", "subagent"] },
  command: { source: "content/commands", output: ".opencode/command", types: ["command"] },
  skill: { source: "content/skills", output: ".opencode/skills", types: ["skill"] },
  context: { source: "content/context", output: ".opencode/context", types: ["context"] },
} as const;

export type Kind = keyof typeof kinds;
export const allKinds = Object.keys(kinds) as Kind[];
