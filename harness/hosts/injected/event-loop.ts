// On 2.x a plugin reads events in a loop of its own. Each round of it is a call of the hook "event".
import { asHost, currentCall } from "./call.js";
import { leftLoops } from "./errors.js";
import type { Tracer } from "./tracer.js";
import { type Any, type Fn, isFunction } from "./values.js";
import { withMethods } from "./views.js";

const PART = { kind: "hook", name: "event" } as const;

export function traceEvents(events: Any, tracer: Tracer): unknown {
  if (!isFunction(events?.[Symbol.asyncIterator])) return events;
  tracer.register(PART);
  const iterate = (): unknown =>
    traceRounds(
      asHost(() => events[Symbol.asyncIterator]()),
      tracer,
    );
  return Object.create(events, { [Symbol.asyncIterator]: { value: iterate } });
}

function traceRounds(iterator: Any, tracer: Tracer): unknown {
  let round: ReturnType<Tracer["begin"]> | undefined;
  const endRound = (): void => {
    round?.end();
    round = undefined;
  };
  const deliver = (result: Any): unknown => {
    if (result.done) return result;
    endRound();
    round = tracer.begin(PART, [result.value]);
    const { call } = round;
    return {
      done: false,
      // The loop reads this as it resumes, which is the one moment at which its body can be given an owner.
      get value() {
        currentCall.enterWith(call);
        return result.value;
      },
    };
  };
  const next = (fn: Fn) => () => {
    endRound();
    return asHost(() => fn.call(iterator)).then(deliver);
  };
  const leave = (fn: Fn) => async (value: unknown) => {
    const call = round?.call;
    endRound();
    const result = await asHost(() => fn.call(iterator, value));
    if (call) {
      leftLoops.add(call);
      setImmediate(() => setImmediate(() => leftLoops.delete(call)));
    }
    return result;
  };
  return withMethods(iterator, { next, return: leave });
}
