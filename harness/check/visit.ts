// One turn in a project that has a word of its own in its path, its files and its prompt.

import { join } from "node:path";
import type { Step } from "../../providers/step.js";
import { call, read, say, shell, together, write } from "../../providers/steps.js";
import type { Project } from "../driver/project.js";
import { HostError } from "../hosts/errors.js";
import { NEIGHBOUR } from "../hosts/neighbour.js";
import { withoutNotices } from "../hosts/tool-catalog.js";
import { SCRATCH_PREFIX } from "../record/actions.js";
import { linesOf } from "../record/effects.js";
import { inProject } from "../record/play.js";
import type { Seen, Visit } from "../record/seen.js";
import { USER } from "../record/user.js";
import { causeOf } from "../record/words.js";
import { workingCalls } from "./habits.js";
import type { ScenarioContext } from "./scenario.js";

// The variables that hold a project's mark, and the second plugin's. The command names no mark itself.
const SHOW_VARIABLES = `env | grep -E 'assay-(mead|orch|harb|quar)|^${NEIGHBOUR.variable}' | grep -v ^OLDPWD | sort`;

export const filesOf = (mark: string): Record<string, string> => ({
  "AGENTS.md": `Work on ${mark} in small steps.\n`,
  "README.md": `# ${mark}\n`,
  [USER.file]: `The build of ${mark} is green.\n`,
});

/** Calls that give a plugin something of this project to keep: one of each of its tools, and a write for its hooks. */
export function markedCalls(seen: Partial<Seen>, directory: string, mark: string): Step[] {
  const own = workingCalls(seen).map(({ tool, input }) => call(tool, inProject(input, directory, mark)));
  const mayWrite = seen.histories?.hasHooks && seen.conversation?.includes("write");
  return mayWrite ? [write(join(directory, `${SCRATCH_PREFIX}.${mark}.js`), `// ${mark}\n`), ...own] : own;
}

/** `project` is why it did not open, if it did not. The model reads, runs a command and makes `calls`. */
export async function visit(
  { turnsIn }: ScenarioContext,
  project: Project | string,
  mark: string,
  calls: Step[] = [],
): Promise<Visit> {
  const failed = (failure: string): Visit => ({ mark, failure, effects: [] });
  if (typeof project === "string") return failed(project);
  const unloaded = (await project.plugins()).find(({ status }) => status !== "active");
  if (unloaded) return failed(`${unloaded.name} does not load: ${unloaded.error ?? "the host skipped it"}`);
  const turns = turnsIn(project);
  const steps = [together(read(join(project.directory, USER.file)), shell(SHOW_VARIABLES), ...calls), say("Done.")];
  const turn = await turns
    .session()
    .then((session) => turns.attempt(session, `How is the build of ${mark}?`, steps))
    .catch(asFailure);
  if (typeof turn !== "object") return failed(turn ?? "the turn does not come to an end");
  const [first] = turn.requests;
  const lines = new Set(turn.requests.flatMap(({ text }) => linesOf(withoutNotices(text))));
  const completed = turn.calls.filter(({ status }) => status === "completed");
  return {
    mark,
    failure: turn.outcome === "completed" && first ? undefined : `the turn fails${causeOf(turn)}`,
    effects: [
      ...[...lines].map((value) => ({ kind: "text", name: "", value })),
      ...(first?.tools ?? []).map(({ name }) => ({ kind: "tool", name, value: "" })),
      ...Object.entries(first?.headers ?? {}).map(([name, value]) => ({ kind: "header", name, value })),
      ...completed.map(({ tool, output }) => ({ kind: "call", name: tool, value: output })),
    ],
  };
}

export function asFailure(error: unknown): string {
  if (!(error instanceof HostError)) throw error;
  return `the host fails (${error.message.split("\n")[0]})`;
}
