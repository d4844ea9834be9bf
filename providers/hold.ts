import { completionOf, type Step } from "./step.js";
import type { ModelRequest } from "./types.js";

export interface HeldStep extends Step {
  /** Resolves when the step's request has come. */
  readonly reached: Promise<ModelRequest>;
  /** Resolves when the host hangs up on the unfinished response. */
  readonly closed: Promise<void>;
  release(): void;
}

/** Keeps a step back until the case releases it. With `midStream` its content is sent, and only its end is kept back. */
export function hold(inner: Step, { midStream = false }: { midStream?: boolean } = {}): HeldStep {
  const reached = deferred<ModelRequest>();
  const closed = deferred<void>();
  const released = deferred<void>();
  const over = Promise.race([released.promise, closed.promise]);
  return {
    ...inner,
    label: `hold(${inner.label})`,
    reached: reached.promise,
    closed: closed.promise,
    release: () => released.resolve(),
    async answer(context) {
      context.hangUp.addEventListener("abort", () => closed.resolve());
      reached.resolve(context.request);
      if (midStream) return { ...(await completionOf(inner, context)), pause: over };
      await over;
      context.hangUp.throwIfAborted();
      return inner.answer(context);
    },
  };
}

function deferred<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
