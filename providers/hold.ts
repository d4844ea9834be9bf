import { type Step, speechOf } from "./step.js";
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
    async answer(scene) {
      scene.hangUp.addEventListener("abort", () => closed.resolve());
      reached.resolve(scene.request);
      if (midStream) return { ...(await speechOf(inner, scene)), pause: over };
      await over;
      scene.hangUp.throwIfAborted();
      return inner.answer(scene);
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
