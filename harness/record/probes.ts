// Calls of the host's tools that show what a plugin blocks, rewrites or sets.
import { PROJECT, SCRATCH_PREFIX, type ToolUse } from "./actions.js";

export const PROBE_FOLDER = `${SCRATCH_PREFIX}.probes`;
export const NO_FOLDER = "assay-none";
export const PROBE_TEXT = "assay-probe";

/** No plugin looks for this word, so its probes show what happens to any call. */
export const PLAIN_WORD = "assay-word";

export const ANY_COMMAND = "any command";
export const VARIABLES = "the variables";

/**
 * A word may be any command, so its input is a file that is not there. Hooks see the command, but the shell does not
 * start it. Bash's error then quotes the line, as a hook may have rewritten it.
 */
const NO_INPUT = `< "${NO_FOLDER}/$BASH_EXECUTION_STRING"`;

const COMMANDS: Record<string, string> = {
  [ANY_COMMAND]: `echo ${PROBE_TEXT}`,
  // Their values may be keys.
  [VARIABLES]: `awk 'BEGIN { for (name in ENVIRON) print "variable " name }'`,
};

/** A probe is named by its tool and its word, as in `shell git push` or `read .env`. */
export function splitProbe(name: string): { tool: string; word: string } {
  const [tool = "", ...words] = name.split(" ");
  return name in COMMANDS ? { tool: "shell", word: "" } : { tool, word: words.join(" ") };
}

export function callOfProbe(name: string): ToolUse {
  const { tool, word } = splitProbe(name);
  if (tool === "shell") return { tool, input: { command: COMMANDS[name] ?? `${word} ${NO_INPUT}` } };
  if (tool === "read") return { tool, input: { path: `${PROJECT}/${PROBE_FOLDER}/read/${word}` } };
  return { tool, input: { path: `${PROJECT}/${PROBE_FOLDER}/write/${word}`, content: `${PROBE_TEXT}\n` } };
}

/** A part of a probe's result, if no plugin has rewritten the call. */
export function usualResultOf(name: string): string {
  const { tool, word } = splitProbe(name);
  if (tool === "shell") return `${NO_FOLDER}/${callOfProbe(name).input.command}:`;
  return tool === "read" ? PROBE_TEXT : word;
}

/** The files that these probes read. */
export const filesOfProbes = (names: string[]): Record<string, string> =>
  Object.fromEntries(
    names
      .map(splitProbe)
      .flatMap(({ tool, word }) => (tool === "read" ? [[`${PROBE_FOLDER}/read/${word}`, `${PROBE_TEXT}\n`]] : [])),
  );
