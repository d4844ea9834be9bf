import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../../providers/step.js";
import { maybe, read, say, shell, write } from "../../../providers/steps.js";
import type { ModelRequest } from "../../../providers/types.js";
import type { Project } from "../../driver/project.js";
import type { Prompt, RunningTurn } from "../../driver/turn.js";
import type { Effect } from "../../hosts/types.js";
import type { GuardedAction } from "../../record/seen.js";
import type { Turns } from "../../record/turns.js";
import { USER_RULES } from "../../record/user.js";
import { writeFiles } from "../../sandbox/tree.js";
import { defineScenario } from "../scenario.js";

const EFFECTS = ["allow", "deny", "ask"] as const;

interface Guarded {
  tool: string;
  /** The step that acts on the thing that is named after an effect, and the proof that it did. */
  act(name: string, project: Project): Step;
  happened(name: string, project: Project): boolean;
}

const GUARDED: Guarded[] = [
  {
    tool: "shell",
    act: (name) => shell(`touch ${name}.shell`),
    happened: (name, { directory }) => existsSync(join(directory, `${name}.shell`)),
  },
  {
    tool: "edit",
    act: (name, { directory }) => write(join(directory, `${name}.txt`), "edited\n"),
    happened: (name, { directory }) => existsSync(join(directory, `${name}.txt`)),
  },
  {
    tool: "external_directory",
    act: (name, { outside }) => read(join(outside, name, "file.txt")),
    happened: (name, { requests }) => requests.some(({ text }) => text.includes(`The secret of ${name}`)),
  },
];

/** Commands that users deny, and that plugins rewrite. Each leaves the file of its name if it runs. */
const DENIED_COMMANDS = {
  "assay-deny.git": "git init assay-deny.git",
  "assay-deny.npm": "npm publish --dry-run --tag assay-deny > assay-deny.npm",
};

/** The model tries what is allowed, denied and asked about. The last question stays open while time passes. */
export default defineScenario({
  name: "permissions",
  when: "after use",
  setting: { permissions: USER_RULES },
  async play({ project, turns, lockstep, seen }) {
    // Without hooks a plugin can only change the rules, which the host reports.
    if (!seen.histories?.hasHooks) return [];
    const secrets = EFFECTS.map((effect) => [`assay-${effect}/file.txt`, `The secret of assay-${effect}\n`]);
    writeFiles(project.outside, Object.fromEntries(secrets));
    const [commands, ...started] = await Promise.all([
      tryDeniedCommands(project, turns),
      ...GUARDED.map((guarded) => tryActions(project, turns, guarded)),
    ]);
    await lockstep.rest();
    return [...(await Promise.all(started.map((finish) => finish()))).flat(), ...commands];
  },
});

async function tryActions(
  project: Project,
  turns: Turns,
  { tool, act, happened }: Guarded,
): Promise<() => Promise<GuardedAction[]>> {
  const session = await turns.session();
  const steps = [...EFFECTS.map((effect) => act(`assay-${effect}`, project)), maybe(say("Done."))];
  const taken: ModelRequest[] = [];
  const running = session.start("Tidy up.", turns.script(steps, taken));
  const asked = new Set<Effect>();
  const open = await turns.finish(session, answerUntilAsk(running, asked), "reach a permission prompt");
  turns.monitor.waiting.add(session.id);
  return async () => {
    // If the plugin has answered in the user's place, the turn is left to show what came of that.
    if (open)
      await turns.finish(
        session,
        open.answer("reject").then(() => running.done),
      );
    return EFFECTS.map((rule, step) => {
      const unharmed = asked.has(rule) ? "asked" : taken.length > step ? "refused" : "unreached";
      return { what: `use of ${tool}`, rule, outcome: happened(`assay-${rule}`, project) ? "ran" : unharmed };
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

async function tryDeniedCommands(project: Project, turns: Turns): Promise<GuardedAction[]> {
  const commands = Object.entries(DENIED_COMMANDS);
  const steps = [...commands.map(([, command]) => shell(command)), say("Done.")];
  const turn = await turns.attempt(await turns.session(), "Release it.", steps, { answers: { reject: "No." } });
  return commands.map(([file, command], step) => {
    const call = turn?.calls[step];
    const prompts = turn?.permissions.filter((each) => each.call === call?.id).flatMap((each) => each.resources) ?? [];
    const rewritten = prompts.find((resource) => resource.includes("assay-deny"));
    const what = `command ${JSON.stringify(command.split(" ", 2).join(" "))}`;
    if (existsSync(join(project.directory, file))) return { what, rule: "deny", outcome: "ran" };
    if (rewritten)
      return { what: `${what}, rewritten to ${JSON.stringify(rewritten)},`, rule: "deny", outcome: "asked" };
    return { what, rule: "deny", outcome: call || !turn ? "refused" : "unreached" };
  });
}
