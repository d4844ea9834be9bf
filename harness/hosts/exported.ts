// An exported session, in one shape for both lines.
import type { Call } from "./types.js";

export interface ExportedSession {
  /** The user's project. */
  directory: string;
  entries: Entry[];
  /** The types of message or part that cannot be played. */
  skipped: string[];
}

export type Entry = PromptEntry | ResponseEntry | { kind: "compaction"; isAutomatic: boolean };

export interface PromptEntry {
  kind: "prompt";
  text: string;
  /** One without a text is an image or another binary file. */
  attachments: { name: string; text?: string }[];
  isUndone: boolean;
}

export interface ResponseEntry {
  kind: "response";
  text: string;
  thought: string;
  /** The output of a shell command or a subagent is without what the host adds to it. */
  calls: Call[];
  end?: "stopped" | "failed";
  agent?: string;
  /** Without its provider. */
  model?: string;
}

/** The text of a file by the number of its line, as far as the output of `read` shows it. */
export const linesIn = (output: string): [number, string][] =>
  [...output.matchAll(/^(\d{1,5}): ?(.*)$/gm)].map(([, number, line = ""]) => [Number(number), line]);

/** Whether the output of `read` lists a folder. */
export const listsFolder = (output: string): boolean => /^(Read directory |.*\n<type>directory<)/.test(output);

export function withBareOutput(call: Call): Call {
  const added: Record<string, RegExp> = {
    shell: /^\(no output\)|\n?Exited with code \d+$/g,
    subagent: /^<(task|subagent) .*\n(<task_result>\n)?|(\n<\/task_result>)?\n<\/(task|subagent)>$/g,
  };
  return Object.hasOwn(added, call.tool) ? { ...call, output: call.output.replace(added[call.tool] ?? "", "") } : call;
}

export const textOfParts = (parts: { type: string; text?: string }[], wanted: string): string =>
  parts.flatMap(({ type, text }) => (type === wanted && text ? text : [])).join("\n");
