import { type Completion, completion, type Usage } from "./answers.js";
import { asksNativeCompaction } from "./dialects/responses.js";
import { completionOf, labelOf, type Step, step, withChanges } from "./step.js";
import type { ModelRequest } from "./types.js";

export { fault } from "./faults.js";
export { type HeldStep, hold } from "./hold.js";
export type { Step } from "./step.js";

/** The model answers in words, which ends the turn. */
export const say = (text: string): Step => step(labelOf("say", text), () => completion({ text }));

/** The model calls a tool of the host, a plugin or an MCP server. Each has one name and one input on every host. */
export const call = (tool: string, input: Record<string, unknown> = {}): Step =>
  calling(labelOf("call", tool, input), tool, input);

/** `timeout` is in milliseconds. */
export const shell = (command: string, options?: { workdir?: string; timeout?: number }): Step =>
  calling(labelOf("shell", command, options), "shell", { command, ...options });

export const read = (path: string): Step => calling(labelOf("read", path), "read", { path });

export const write = (path: string, content: string): Step =>
  calling(labelOf("write", path, content), "write", { path, content });

export const skill = (name: string): Step => calling(labelOf("skill", name), "skill", { name });

/** The model asks the user a question. The turn's `replies` hold the answer. */
export const question = (text: string, choices: string[], options?: { multiple?: boolean }): Step =>
  calling(labelOf("question", text, choices, options), "question", {
    questions: [
      {
        question: text,
        header: "Question",
        options: choices.map((label) => ({ label, description: label })),
        ...options,
      },
    ],
  });

/** The model runs a script in code mode. */
export const execute = (code: string): Step => calling(labelOf("execute", code), "execute", { code });

/** The model hands a task to a child session, whose script is `steps`. `resume` is the id of an earlier child. */
export const subagent = (
  agent: string,
  prompt: string,
  steps: Step[],
  options?: { background?: boolean; resume?: string },
): Step =>
  step(labelOf("subagent", agent, prompt, options), async (context) => {
    context.expectChild(prompt, steps);
    return completion({
      calls: [await context.formatCall({ tool: "subagent", input: { agent, prompt, ...options } })],
    });
  });

/** The script of a child session that the host starts without a call from the model, as for a subagent's command. */
export const child = (steps: Step[]): Step => ({
  ...step(`child([${labels(steps)}])`, () => {
    throw new Error("child() stands in a script by itself, and cannot be part of another step.");
  }),
  child: steps,
});

/** Several calls, and any words beside them, in one response. */
export const together = (...steps: Step[]): Step =>
  step(`together(${labels(steps)})`, async (context) => {
    const parts: Completion[] = [];
    for (const inner of steps) parts.push(await completionOf(inner, context));
    const texts = parts.flatMap((part) => part.text ?? []);
    const calls = parts.flatMap((part) => part.calls);
    return completion({ ...Object.assign({}, ...parts), text: texts.length > 0 ? texts.join("") : undefined, calls });
  });

/** Answers a request to compact the session. */
export const summary = (text = "The work goes on."): Step =>
  step(
    labelOf("summary", text),
    ({ request }) =>
      asksNativeCompaction(request.body)
        ? completion({ compaction: text })
        : // 2.x refuses a summary without these headings.
          completion({ text: `## Objective\n- ${text}\n\n## Next Move\n1. Continue.` }),
    "compaction",
  );

/** A step that is chosen once its request has come. */
export const compute = (choose: (request: ModelRequest) => Step | Promise<Step>): Step =>
  step(
    "compute(…)",
    async (context) => {
      const chosen = await choose(context.request);
      context.relabel(`compute(${chosen.label})`);
      return chosen.answer(context);
    },
    "any",
  );

/** A real model answers every request of the session and of its children, until the turn ends. */
export const live = (): Step => ({ ...step("live()", (context) => context.askLive(), "any"), repeats: true });

/** The case fails if a request takes this step, and not if none does. */
export const unreached = (inner: Step): Step => ({ ...inner, need: "forbidden" });

/** A request may take this step, or not. */
export const maybe = (inner: Step): Step => ({ ...inner, need: "optional" });

/** The model thinks aloud before the step. */
export const reasoning = (thought: string, inner: Step): Step =>
  withChanges(inner, `reasoning(${JSON.stringify(thought)}, ${inner.label})`, () => ({ reasoning: thought }));

/** The model remarks on its work before the step. Only the Responses dialect can label that, so the others leave it out. */
export const commentary = (remark: string, inner: Step): Step =>
  withChanges(inner, `commentary(${JSON.stringify(remark)}, ${inner.label})`, () => ({ commentary: remark }));

/** The step reports these token counts. */
export const usage = (tokens: Partial<Usage>, inner: Step): Step =>
  withChanges(inner, `usage(${JSON.stringify(tokens)}, ${inner.label})`, () => ({
    usage: { input: tokens.cached ?? 0, output: tokens.reasoning ?? 0, ...tokens },
  }));

const calling = (label: string, tool: string, input: Record<string, unknown>): Step =>
  step(label, async (context) => completion({ calls: [await context.formatCall({ tool, input })] }));

const labels = (steps: Step[]) => steps.map((inner) => inner.label).join(", ");
