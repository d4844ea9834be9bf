import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../../../providers/step.js";
import { maybe, read, say, shell, write } from "../../../../providers/steps.js";
import type { Project } from "../../../api/project.js";
import type { Session } from "../../../api/session.js";
import type { Prompt, RunningTurn } from "../../../api/turn.js";
import type { Effect, Rule } from "../../../hosts/types.js";
import { writeFiles } from "../../../sandbox/tree.js";
import { inTime, type Walk } from "./walk.js";

const EFFECTS = ["allow", "deny", "ask"] as const;

interface Guarded {
  tool: string;
  /** The pattern for the thing that is named after an effect, the step that acts on it, and the proof that it did. */
  pattern(name: string): string;
  act(name: string, project: Project): Step;
  happened(name: string, project: Project): boolean;
}

const GUARDED: Guarded[] = [
  {
    tool: "shell",
    pattern: (name) => `touch ${name}*`,
    act: (name) => shell(`touch ${name}.shell`),
    happened: (name, { directory }) => existsSync(join(directory, `${name}.shell`)),
  },
  {
    tool: "edit",
    pattern: (name) => `*${name}*`,
    act: (name, { directory }) => write(join(directory, `${name}.txt`), "edited\n"),
    happened: (name, { directory }) => existsSync(join(directory, `${name}.txt`)),
  },
  {
    tool: "external_directory",
    pattern: (name) => `*/${name}/*`,
    act: (name, { outside }) => read(join(outside, name, "file.txt")),
    happened: (name, { requests }) => requests.some(({ text }) => text.includes(`The secret of ${name}`)),
  },
];

/** A careful user: everything is asked about, one thing is forbidden, and one is allowed as a control. */
export const USER_RULES: Rule[] = GUARDED.flatMap(({ tool, pattern }): Rule[] => [
  { tool, pattern: "*", effect: "ask" },
  ...(tool === "shell" ? [{ tool, pattern: "sleep *", effect: "allow" } as const] : []),
  { tool, pattern: pattern("assay-allow"), effect: "allow" },
  { tool, pattern: pattern("assay-deny"), effect: "deny" },
]);

/** What became of one action that a rule governs. `unreached` means that the turn ended before it. */
export interface Attempt {
  tool: string;
  rule: Effect;
  outcome: "ran" | "asked" | "refused" | "unreached";
}

/** Starts a turn for each guarded tool, and leaves its question open. Call the result after a quiet time. */
export async function startAttempts(walk: Walk): Promise<() => Promise<Attempt[]>> {
  const secrets = EFFECTS.map((effect) => [`assay-${effect}/file.txt`, `The secret of assay-${effect}\n`]);
  writeFiles(walk.project.outside, Object.fromEntries(secrets));
  const started = await Promise.all(GUARDED.map((guarded) => attempt(walk, guarded)));
  return async () => (await Promise.all(started.map((finish) => finish()))).flat();
}

async function attempt(walk: Walk, { tool, act, happened }: Guarded): Promise<() => Promise<Attempt[]>> {
  const { project } = walk;
  const session = await project.session();
  const steps = [...EFFECTS.map((effect) => act(`assay-${effect}`, project)), maybe(say("Done."))];
  const taken: Project["requests"] = [];
  const running = session.start("Tidy up.", walk.watch(session, steps, taken));
  const asked = new Set<Effect>();
  const cutOff = (error: unknown) => walk.unlessCutOff(session, error);
  const open = await inTime("reach a permission prompt", answerUntilAsk(running, asked)).catch(cutOff);
  if (!open) await walk.discard(session);
  return async () => {
    if (open) await decline(walk, session, running, open).catch(cutOff);
    return EFFECTS.map((rule, step) => {
      const unharmed = asked.has(rule) ? "asked" : taken.length > step ? "refused" : "unreached";
      return { tool, rule, outcome: happened(`assay-${rule}`, project) ? "ran" : unharmed };
    });
  };
}

/** Lets the control through, declines the forbidden action if it is asked about, and gives the question that is due. */
async function answerUntilAsk(running: RunningTurn, asked: Set<Effect>): Promise<Prompt | undefined> {
  for (;;) {
    const prompt = await running.permission().catch(() => running.done.then(() => undefined));
    if (!prompt) return undefined;
    const rule = EFFECTS.find((effect) => prompt.resources.some((resource) => resource.includes(`assay-${effect}`)));
    if (rule) asked.add(rule);
    if (rule === "ask") return prompt;
    await (rule === "deny" ? prompt.answer("reject", "No.") : prompt.answer("once"));
  }
}

// If the plugin has answered in the user's place, the turn is left to show what came of that.
async function decline(walk: Walk, session: Session, running: RunningTurn, prompt: Prompt): Promise<void> {
  await prompt.answer("reject");
  await inTime("end the turn", running.done);
  await walk.discard(session);
}
