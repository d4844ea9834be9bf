// An imported history as a file that `assay run` takes.
import { type History, hasFault, hasStop, stepsIn } from "../actions.js";
import { historyBody, withImports } from "../case-text.js";
import type { Imported } from "./history.js";

const COMMENT = `A user's exported session. It holds their conversation, so read it before you publish it.
The export could not tell:
- Files: they are rebuilt from what the session read, edited and attached. An image is one pixel.
- Permission answers: a call that was declined or denied has a rule, and every other is allowed.
- A subagent's steps: it only gives its last answer.
- Restarts, and which prompts were commands.
No shell command runs: recordedShell() gives the recorded outputs. Tools of MCP servers fail as unknown.`;

const LEAST_TIMEOUT_MS = 180_000;
const MS_FOR_A_STEP = 3000;

/** `from` is a folder with the project's files. */
export function caseFile({ history, notes }: Imported, from?: string): string {
  const timeout = LEAST_TIMEOUT_MS + MS_FOR_A_STEP * history.actions.flatMap(stepsIn).length;
  const body = [
    ...historyBody(history, from),
    "",
    "// Say what should have happened: here, or after the prompt that went wrong. `turn` is always the latest.",
    lastAssertion(history),
  ];
  const lines = body.flatMap((line) => line.split("\n")).map((line) => line && `  ${line}`);
  const code = [`test("a user's session", { timeout: ${timeout} }, async ({ open }) => {`, ...lines, "});\n"].join(
    "\n",
  );
  const comment = [...COMMENT.split("\n"), ...notes].map((line) => `// ${line}`);
  return [...comment, withImports(code)].join("\n");
}

function lastAssertion({ actions }: History): string {
  const last = actions.findLast((action) => action.kind === "prompt" || action.kind === "compaction");
  const wentWrong = last?.kind === "prompt" && (hasStop(last) || hasFault(last) || last.declines);
  return wentWrong ? "expect(turn.requests).not.toHaveLength(0);" : 'expect(turn.outcome).toBe("completed");';
}
