import type { Answer, Completion, FormattedCall, Relayed } from "./answers.js";
import type { ModelRequest, ToolCall } from "./types.js";

/** One response of the model. Cases make steps with the functions of this package, and never look inside one. */
export interface Step {
  /** As a case would write it. */
  readonly label: string;
  /** A `required` step fails the case if no request takes it, and a `forbidden` one if a request does. */
  readonly need: "required" | "optional" | "forbidden";
  /** The purpose of the requests that it answers. */
  readonly takes: "turn" | "compaction" | "any";
  /** It answers every request of the session and its children, until the turn ends. */
  readonly repeats?: boolean;
  /** It answers nothing itself, and holds the script of a child session that the host starts unasked. */
  readonly child?: Step[];
  answer(context: StepContext): Answer | Promise<Answer>;
}

/** What a step can see and do while it answers a request. */
export interface StepContext {
  request: ModelRequest;
  /** Aborts when the host hangs up before the response has ended. */
  hangUp: AbortSignal;
  /** Puts a call into the host's format, and gives it an id. */
  formatCall(call: ToolCall): Promise<FormattedCall>;
  /** Keeps a script for the child session that will be given this prompt. */
  expectChild(prompt: string, steps: Step[]): void;
  /** Asks the live model, or the recording of one. */
  askLive(): Promise<Relayed>;
  /** Names the step in the record of the reply, once more is known than its label says. */
  relabel(label: string): void;
}

export const step = (label: string, answer: Step["answer"], takes: Step["takes"] = "turn"): Step => ({
  label,
  need: "required",
  takes,
  answer,
});

/** The step with some fields of its completion changed. */
export const withChanges = (
  inner: Step,
  label: string,
  change: (completion: Completion) => Partial<Completion>,
): Step => ({
  ...inner,
  label,
  async answer(context) {
    const completion = await completionOf(inner, context);
    return { ...completion, ...change(completion) };
  },
});

export async function completionOf(inner: Step, context: StepContext): Promise<Completion> {
  const answer = await inner.answer(context);
  if (answer.kind !== "completion")
    throw new Error(`${inner.label} is a whole response, and cannot be part of another.`);
  return answer;
}

const LONGEST_ARGUMENT = 200;

export function labelOf(name: string, ...values: unknown[]): string {
  const shown = values.filter((value) => value !== undefined).map((value) => [...JSON.stringify(value)]);
  const cut = (text: string[]) =>
    text.slice(0, LONGEST_ARGUMENT).join("") + (text.length > LONGEST_ARGUMENT ? "…" : "");
  return `${name}(${shown.map(cut).join(", ")})`;
}
