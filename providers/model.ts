import { type Answer, type Refusal, refusal } from "./answers.js";
import type { LiveModel } from "./relay/live.js";
import { findBrokenRules } from "./rules.js";
import { Script } from "./script.js";
import type { Step, StepContext } from "./step.js";
import { say, summary } from "./steps.js";
import type { ModelRequest, Problem, Vocabulary } from "./types.js";

/** A host can ask in a loop, with no delay, for as long as it is answered. */
export const MOST_REQUESTS = 200;

export interface Decision {
  label: string;
  /** Absent where the host hung up first. */
  answer?: Answer;
}

/** Decides the answer to each request, and remembers what did not go as the script says. */
export class ScriptedModel {
  readonly script = new Script();
  tolerant = false;
  lenient = false;
  readonly #vocabulary: Vocabulary;
  readonly #problems: Problem[] = [];
  readonly #live: LiveModel | undefined;
  #calls = 0;
  /** From then on the history holds a real model's ids, and its own service judges the requests. */
  #hasAskedLive = false;

  constructor(vocabulary: Vocabulary, live?: LiveModel) {
    this.#live = live;
    this.#vocabulary = vocabulary;
  }

  async decide(request: ModelRequest, hangUp: AbortSignal): Promise<Decision> {
    const broken = this.lenient || this.#hasAskedLive ? [] : findBrokenRules(request);
    if (broken.length > 0) {
      const providers = [...new Set(broken.map(({ provider }) => provider))].join(" and ");
      const rules = broken
        .map(({ rule }) => rule)
        .join(" ")
        .replace(/\.$/, "");
      return this.refuse(`request ${request.index}, as ${providers} would`, refusal("invalid", rules));
    }
    if (request.purpose === "title")
      return { ...(await this.#play(say("A title"), request, hangUp)), label: "a title" };
    const step = this.script.take(request) ?? (this.tolerant ? fallback(request) : undefined);
    if (!step) return this.#unscripted(request);
    if (step.need === "forbidden") {
      this.#report(
        "reached-step",
        `The turn had to end before the step unreached(${step.label}), but the host made request ${request.index}.`,
      );
    }
    return this.#play(step, request, hangUp);
  }

  refuse(what: string, answer: Refusal): Decision {
    const message = `The scripted model refused ${what}: ${answer.message}.`;
    this.#report("refused-request", message);
    return { label: "a refusal", answer: { ...answer, message } };
  }

  problems(): Problem[] {
    const unused = [...this.script.unused(), ...(this.#live?.unused() ?? [])];
    return [...this.#problems, ...unused.map((message): Problem => ({ guard: "unused-step", message }))];
  }

  async #play(step: Step, request: ModelRequest, hangUp: AbortSignal): Promise<Decision> {
    let { label } = step;
    const context: StepContext = {
      request,
      hangUp,
      formatCall: async (call) => {
        const { tool, input } = await this.#vocabulary.formatCall(call, request);
        return { id: `call_${++this.#calls}`, name: tool, arguments: JSON.stringify(input) };
      },
      expectChild: (prompt, steps) => this.script.expectChild(request.session, prompt, steps),
      askLive: async () => {
        if (!this.#live) throw new Error("this run has no live model, and no recording of one");
        this.#hasAskedLive = true;
        return this.#live.ask(request, hangUp);
      },
      relabel: (better) => {
        label = better;
      },
    };
    try {
      const answer = await step.answer(context);
      return { label, answer };
    } catch (error) {
      if (hangUp.aborted && (error as Error).name === "AbortError") return { label };
      const cause = error instanceof Error ? error.message : String(error);
      const message = `The step ${label} could not answer request ${request.index}: ${cause}`;
      this.#report("unscripted-request", message);
      return { label, answer: refusal("invalid", message) };
    }
  }

  #unscripted({ index, purpose, session, parent }: ModelRequest): Decision {
    const next = this.script.next(session);
    const what = `${purpose === "compaction" ? "a compaction" : "a turn"}${parent ? " of a child session" : ""}`;
    const why = next ? `the script's next step is ${next.label}` : "the script has no step left";
    const remedy = `Add a step such as ${fallback({ purpose }).label}, or set \`expects: { extraRequests: true }\`.`;
    const message = `The host made request ${index}, for ${what}, but ${why}. ${remedy}`;
    this.#report("unscripted-request", message);
    return { label: "no step", answer: refusal("invalid", message) };
  }

  #report(guard: Problem["guard"], message: string): void {
    if (!this.#problems.some((problem) => problem.message === message)) this.#problems.push({ guard, message });
  }
}

const fallback = ({ purpose }: Pick<ModelRequest, "purpose">): Step =>
  purpose === "compaction" ? summary() : say("Done.");
