import type { Step } from "./step.js";
import type { ModelRequest } from "./types.js";

/** A step in its script. `script.requests` counts the requests that the host made while that script was next. */
interface Queued extends Step {
  number: number;
  script: { steps: number; requests: number };
}

interface ExpectedChild {
  parent: string | null;
  prompt: string;
  steps: Queued[];
}

/** The steps that are still to come, for each session. */
export class Script {
  /** What the case said that it expects, for the record. */
  readonly declarations: string[] = [];
  /** How many steps it has been given. */
  size = 0;
  /** The key `null` holds the steps of a session whose id is not known yet. */
  readonly #queues = new Map<string | null, Queued[]>();
  readonly #parents = new Map<string | null, string | null>();
  readonly #retired: Queued[] = [];
  #children: ExpectedChild[] = [];

  add(session: string | null, steps: Step[]): void {
    for (const { child } of steps) if (child) this.expectChild(session, "", child);
    const own = steps.filter((step) => !step.child);
    this.#declare(own);
    // What an earlier prompt allowed or forbade does not answer this one.
    const earlier = (this.#queues.get(session) ?? []).filter((step) => step.need === "required");
    this.#queues.set(session, [...earlier, ...numbered(own)]);
  }

  expectChild(parent: string | null, prompt: string, steps: Step[]): void {
    this.#declare(steps);
    this.#children.push({ parent, prompt, steps: numbered(steps) });
  }

  /** The step that answers a request, if the next one is for its purpose. */
  take(request: ModelRequest): Step | undefined {
    const queue = this.#queueFor(request);
    if (queue[0]) queue[0].script.requests++;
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

  /** Describes each required step that answered no request. */
  unused(): string[] {
    const waiting = [...this.#queues.values(), ...this.#children.map((child) => child.steps)].flat();
    return [...this.#retired, ...waiting].filter((step) => step.need === "required").map(describeUnused);
  }

  #queueFor(request: ModelRequest): Queued[] {
    const { session, parent } = request;
    this.#parents.set(session, parent);
    const known = this.#queues.get(session);
    if (known?.length) return known;
    // A child that is resumed gets the script of the call that resumed it.
    const claimed = parent === null ? (known ?? this.#claimUnnamed(session)) : this.#claimChild(request);
    this.#queues.set(session, claimed);
    return claimed;
  }

  #claimUnnamed(session: string | null): Queued[] {
    const steps = this.#queues.get(null) ?? [];
    this.#queues.delete(null);
    for (const child of this.#children) child.parent ??= session;
    return steps;
  }

  // Children of one response start in any order, so each is told by its prompt. A plugin may have reworded that.
  #claimChild({ session, parent, messages }: ModelRequest): Queued[] {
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
    this.size += steps.length;
    for (const { label, need } of steps) {
      if (need === "forbidden") this.declarations.push(`the turn must end before the step ${label}`);
      if (need === "optional") this.declarations.push(`the step ${label} is optional`);
    }
  }
}

function numbered(steps: Step[]): Queued[] {
  const script = { steps: steps.length, requests: 0 };
  return steps.map((step, index) => ({ ...step, number: index + 1, script }));
}

const describeUnused = ({ number, label, script: { steps, requests } }: Queued): string =>
  `The turn ended before step ${number}, ${label}: the host made ${requests} request${requests === 1 ? "" : "s"}, ` +
  `and the script has ${steps} step${steps === 1 ? "" : "s"}. Remove the step, or make it optional with maybe().`;
