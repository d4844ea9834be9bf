import { type Completion, completion, type Refusal, refusal } from "./answers.js";
import { labelOf, type Step, step, withChanges } from "./step.js";

/** The ways in which a real provider fails. A host's retry is a new request, and takes the next step. */
export const fault = {
  /** 400, which no host retries. */
  badRequest: (): Step => refusing("badRequest", refusal("invalid", "The scripted model refuses this request.")),

  /** 401. */
  unauthorized: (): Step => refusing("unauthorized", refusal("auth", "Incorrect API key provided.")),

  /** 429, with a Retry-After of so many seconds. */
  rateLimit: (retryAfter = 0): Step =>
    refusing("rateLimit", refusal("rate-limit", "Rate limit reached.", { "retry-after": String(retryAfter) })),

  /** 500, with a Retry-After of 0, which spares the hosts that honour it their delay. */
  serverError: (): Step =>
    refusing("serverError", refusal("server", "The server had an error.", { "retry-after": "0" })),

  /** 400, saying that the conversation no longer fits. Hosts recognise it by the code or by these words. */
  overflow: (): Step => refusing("overflow", refusal("overflow", "prompt is too long: it exceeds the context window")),

  /** An error event inside a 200 stream, after the content of `partial`. */
  streamError: (partial?: Step): Step => breaking("streamError", "error", partial),

  /** The connection drops, after the content of `partial`. */
  cut: (partial?: Step): Step => breaking("cut", "cut", partial),

  /** The stream falls silent, after the content of `partial`, until the host hangs up. */
  stall: (partial?: Step): Step => breaking("stall", "stall", partial),

  /** The response ends because it reached the output limit. */
  truncated: (inner: Step): Step => withChanges(inner, `fault.truncated(${inner.label})`, () => ({ truncated: true })),

  /** The arguments of the step's calls are not JSON, and no repair of a cut-off text makes them so. */
  malformed: (inner: Step): Step =>
    withChanges(inner, `fault.malformed(${inner.label})`, ({ calls }) => ({
      calls: calls.map((call) => ({ ...call, arguments: `<${call.arguments.slice(1)}` })),
    })),
};

const refusing = (name: string, answer: Refusal): Step => step(labelOf(`fault.${name}`), () => answer, "any");

const breaking = (name: string, kind: Completion["fault"], partial?: Step): Step =>
  withChanges(partial ?? step("", () => completion({}), "any"), `fault.${name}(${partial?.label ?? ""})`, () => ({
    fault: kind,
  }));
