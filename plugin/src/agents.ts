import { type Model, type Options, parseModel } from "./options.js";
import { intersect, matches } from "./wildcard.js";

export interface TaskAgent {
  id: string;
  /** Unset, the agent runs on its parent's model. */
  model: Model | undefined;
  steps: number | undefined;
}

export interface ShellRule {
  pattern: string;
  effect: string;
}

const publishing = ["git commit", "git push", "bd dolt push", "bd dolt pull", "bd sync"];

/**
 * The shell commands before which a task agent always asks. Each pattern fixes the start of the line: a typed call
 * begins `bd <word>`, so no text in a note can make it match.
 */
export const askPatterns: string[] = ["", "BEADS_*=* ", "GIT_*=* "].flatMap((assignments) =>
  publishing.flatMap((command) => [command, command.replace(" ", " -* ")].map((form) => `${assignments}${form} *`)),
);

export function taskAgents(options: Options): TaskAgent[] {
  const steps = options.taskAgentSteps || undefined;
  const model = options.taskAgentModel === null ? undefined : parseModel(options.taskAgentModel);
  const luna = {
    id: "beads-task-agent-luna",
    model: { providerID: "openai", id: "gpt-6-luna", variant: "max" },
    steps,
  };
  return [{ id: "beads-task-agent", model, steps }, ...(options.luna ? [luna] : [])];
}

export function isTaskAgent(options: Options, agent: string | undefined): boolean {
  return taskAgents(options).some(({ id }) => id === agent);
}

export function mustAsk(command: string): boolean {
  return askPatterns.some((pattern) => matches(pattern, command));
}

/**
 * The user's rules, with each allow narrowed by the asks that it overlaps. The last match wins, so asks that were
 * simply put last would lift a deny, and asks that were put first would be lifted by an allow.
 */
export function withAsks(rules: ShellRule[]): ShellRule[] {
  const asks = (allowed: string): ShellRule[] =>
    askPatterns.flatMap((pattern) => intersect(allowed, pattern)).map((pattern) => ({ pattern, effect: "ask" }));
  return [...asks("*"), ...rules.flatMap((rule) => (rule.effect === "allow" ? [rule, ...asks(rule.pattern)] : [rule]))];
}
