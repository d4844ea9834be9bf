/** What can only be done while no session is at work. */
interface Pauses {
  rest(): Promise<void>;
  restart(): Promise<void>;
}

/** Keeps the plays of one project in step, so that one rest, or one restart, serves all that wait for it. */
export class Lockstep implements Pauses {
  /** Whoever made it is the first play. */
  #working = 1;
  readonly #waiting: Record<keyof Pauses, ((done: Promise<void>) => void)[]> = { rest: [], restart: [] };

  constructor(private readonly pauses: Pauses) {}

  /** Splits the calling play into several, which run at the same time. It goes on in place of the last to end. */
  async all<Value>(plays: (() => Promise<Value>)[]): Promise<Value[]> {
    let left = plays.length;
    this.#working += Math.max(0, left - 1);
    const ended = await Promise.allSettled(plays.map((play) => play().finally(() => --left > 0 && this.#pause())));
    return ended.map((each) => {
      if (each.status === "rejected") throw each.reason;
      return each.value;
    });
  }

  rest(): Promise<void> {
    return this.#waitFor("rest");
  }

  restart(): Promise<void> {
    return this.#waitFor("restart");
  }

  #waitFor(pause: keyof Pauses): Promise<void> {
    return new Promise((resume) => {
      this.#waiting[pause].push(resume);
      this.#pause();
    });
  }

  // A restart comes last, so that it disturbs no play that does not ask for one.
  #pause(): void {
    if (--this.#working > 0) return;
    const pause = this.#waiting.rest.length > 0 ? "rest" : "restart";
    const waiting = this.#waiting[pause].splice(0);
    this.#working = waiting.length;
    const done = this.pauses[pause]();
    for (const resume of waiting) resume(done);
  }
}
