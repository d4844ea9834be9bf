import { usageError } from "../../errors.js";

/** The checks, in the order in which they run: what each expects, and why users care. */
export const CHECKS = {
  loads: {
    expected: "the host to load the packed plugin and run its set-up",
    why: "Users get a plugin that does nothing, often with no message.",
  },
  "imports under Node": {
    expected: "Node to import the entry",
    why: "OpenCode Desktop runs plugins under Node, so it cannot load this one.",
  },
  starts: {
    expected: "the project to start",
    why: "OpenCode waits for every plugin, so users are left with a blank screen.",
  },
  "keeps the turn": {
    expected: "a turn to run to its end, with the agent, model and title of its session",
    why: "Users lose the turn, or get it under permissions and at a price that they did not choose.",
  },
  "comes to rest": {
    expected: "no request once a session is idle or stopped",
    why: "Users pay for requests that they did not ask for and cannot stop.",
  },
  "keeps quiet": {
    expected: "nothing on standard output",
    why: "It is drawn over the TUI, and breaks whatever parses `opencode run --format json`.",
  },
  "one system message": {
    expected: "no more system messages than the host sends",
    why: "Strict providers and chat templates refuse the request.",
  },
  "valid tools": {
    expected: "tools that OpenAI and Anthropic accept, and a result for every call",
    why: "The provider refuses every such request, so the session is unusable.",
  },
  "respects permissions": {
    expected: "the user's deny and ask rules to hold",
    why: "The model can do what the user forbade, or wanted to be asked about.",
  },
  "keeps the cache": {
    expected: "each request to extend the one before it",
    why: "The provider's prompt cache misses from that byte on, so users pay more and wait longer at every step.",
  },
  "survives compaction": {
    expected: "the text that it gave the first request to be there after compaction",
    why: "In a long session the model silently loses the plugin's instructions.",
  },
  "agents and commands work": {
    expected: "each agent and command that it registers to run",
    why: "Users pick it from a list and get an error.",
  },
  "leaves the project alone": {
    expected: "no file to change during start-up and read-only turns",
    why: "Users find changes that they did not make in every project that they open, and commit them.",
  },
  "cleans up": {
    expected: "every process that it starts to end with the host",
    why: "Processes pile up with each start of OpenCode, holding memory, ports and locks.",
  },
} as const;
export type CheckName = keyof typeof CHECKS;

export const CHECK_NAMES = Object.keys(CHECKS) as CheckName[];

/** What a judge found wrong: the thing itself, and how to mend it. */
export interface Finding {
  observed: string;
  mend: string;
  /** The indexes of the requests that show it. */
  requests?: number[];
}

/** Names of figures that the summary and `assay init` read back. */
export const FIGURES = { effect: "effect", tools: "tools", codeModeTools: "code-mode tools", commands: "commands" };

/** The check that a user means by `keeps quiet`, `keeps-quiet` or `Keeps Quiet`. */
export function checkNamed(text: string): CheckName {
  const words = text
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, " ");
  const found = CHECK_NAMES.find((name) => name.toLowerCase() === words);
  if (found) return found;
  throw usageError(`There is no check named "${text}".`, `The checks are: ${CHECK_NAMES.join(", ")}.`);
}
