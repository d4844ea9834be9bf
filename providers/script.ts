import type { Step } from "./step.js";
import type { ModelRequest } from "./types.js";

interface ExpectedChild {
  parent: string | null;
  prompt: string;
  steps: Step[];
}

/** The steps that are still to come, for each session. */
export class Script {
  /** What the case said that it expects, for the record. */
  readonly declarations: string[] = [];
  /** The key `null` holds the steps of a session whose id is not known yet. */
  readonly #queues = new Map<string | null, Step[]>();
  readonly #parents = new Map<string | null, string | null>();
  readonly #retired: Step[] = [];
  #children: ExpectedChild[] = [];

  add(session: string | null, steps: Step[]): void {
    for (const { child } of steps) if (child) this.expectChild(session, "", child);
    const own = steps.filter((step) => !step.child);
    this.#declare(own);
    // What an earlier prompt allowed or forbade does not answer this one.
    const earlier = (this.#queues.get(session) ?? []).filter((step) => step.need === "required");
    this.#queues.set(session, [...earlier, ...own]);
  }

  expectChild(parent: string | null, prompt: string, steps: Step[]): void {
    this.#declare(steps);
    this.#children.push({ parent, prompt, steps: [...steps] });
  }

  /** The step that answers a request, if the next one is for its purpose. */
  take(request: ModelRequest): Step | undefined {
    const queue = this.#queueFor(request);
    const fits = (step: Step) => step.takes === "any" || step.takes === request.purpose;
    const position = queue.findIndex((step) => fits(step) || step.need === "required");
    const step = queue[position];
    if (!step) return this.#inherited(request.parent);
    if (!fits(step)) return undefined;
    queue.splice(0, position + 1, ...(step.repeats ? [{ ...step, need: "optional" as const }] : []));
    return step;
  }

  knows(session: string): boolean {
    return this.#queues.has(session);
  }

  next(session: string | null): Step | undefined {
    return this.#queues.get(session)?.[0];
  }

  /** Ends a turn: what is left of its steps can no longer answer anything. */
  finish(session: string | null): void {
    this.#retired.push(...(this.#queues.get(session)?.splice(0) ?? []));
  }

  unused(): Step[] {
    const waiting = [...this.#queues.values(), ...this.#children.map((child) => child.steps)].flat();
    return [...this.#retired, ...waiting].filter((step) => step.need === "required");
  }

  #queueFor(request: ModelRequest): Step[] {
    const { session, parent } = request;
    this.#parents.set(session, parent);
    const known = this.#queues.get(session);
    if (known?.length) return known;
    // A child that is resumed gets the script of the call that resumed it.
    const claimed = parent === null ? (known ?? this.#claimUnnamed(session)) : this.#claimChild(request);
    this.#queues.set(session, claimed);
    return claimed;
  }

  #claimUnnamed(session: string | null): Step[] {
    const steps = this.#queues.get(null) ?? [];
    this.#queues.delete(null);
    for (const child of this.#children) child.parent ??= session;
    return steps;
  }

  // Children of one response start in any order, so each is told by its prompt. A plugin may have reworded that.
  #claimChild({ session, parent, messages }: ModelRequest): Step[] {
    const asked = messages.findLast((message) => message.role === "user")?.text ?? "";
    const candidates = this.#children.filter((child) => (child.parent ?? parent) === parent);
    const matching = candidates.filter((child) => asked.includes(child.prompt));
    const longest = matching.sort((a, b) => b.prompt.length - a.prompt.length)[0];
    const chosen = longest ?? (this.#queues.has(session) ? undefined : candidates[0]);
    this.#children = this.#children.filter((child) => child !== chosen);
    return chosen?.steps ?? [];
  }

  #inherited(parent: string | null): Step | undefined {
    const seen = new Set<string>();
    for (let id = parent; id !== null && !seen.has(id); id = this.#parents.get(id) ?? null) {
      seen.add(id);
      const step = this.next(id);
      if (step?.repeats) return step;
    }
    return undefined;
  }

  #declare(steps: Step[]): void {
    for (const { label, need } of steps) {
      if (need === "forbidden") this.declarations.push(`${label} must stay unreached`);
      if (need === "optional") this.declarations.push(`${label} may stay unreached`);
    }
  }
}
