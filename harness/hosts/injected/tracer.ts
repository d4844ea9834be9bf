import type { TracedCall, TraceRecord } from "../tracing/types.js";
import { asHost, Call, currentCall, type Part, type Tracing, write } from "./call.js";
import { haveErrorHandlersChanged, latestCalls, noteThrown } from "./errors.js";
import { type Any, type Fn, isEffect, isFunction, isObject, isText, toJson } from "./values.js";
import { beginWork } from "./work.js";

const CALLS_WITH_ARGS = 2;
const TOOL_CALLS_WITH_ARGS = 30;
const REPLIES_OF_A_METHOD = 30;
const LONGEST_JSON = 200_000;
const LONGEST_OUTPUT = 2000;

/** Gives an Effect that also reports how this one ends. */
export type FollowEffect = (effect: unknown, returned: Fn, threw: Fn) => unknown;

/** Records the calls that the host makes for one project. */
export class Tracer {
  readonly #counts = new Map<string, number>();

  constructor(
    private readonly tracing: Tracing,
    private readonly directory?: string,
    private readonly followEffect?: FollowEffect,
  ) {}

  register(part: Part): void {
    if (this.#count(`registered ${part.kind} ${part.name}`) > 1) return;
    this.#write({ registered: { plugin: this.tracing.plugin, ...part }, directory: this.directory });
  }

  /** The function, with its result passed through `after`. It stays synchronous if it was. */
  wrap(part: Part, fn: Fn, self?: unknown, after: Fn = (value) => value): Fn {
    this.register(part);
    const wrapped: Fn = (...args) => {
      const { call, end } = this.begin(part, args);
      const returned = (value: unknown): unknown => {
        end(this.#describeResult(part, value));
        return after(value);
      };
      const failed = (error: unknown): void => {
        noteThrown(call, error);
        end();
      };
      const threw = (error: unknown): never => {
        failed(error);
        throw error;
      };
      let result: Any;
      try {
        result = currentCall.run(call, () => fn.apply(self, args));
      } catch (error) {
        threw(error);
      }
      if (this.followEffect && isEffect(result)) return this.followEffect(result, returned, failed);
      return isFunction(result?.then) ? result.then(returned, threw) : returned(result);
    };
    this.tracing.onWrap?.(part, wrapped);
    return wrapped;
  }

  begin(part: Part, args: Any[]): { call: Call; end(result?: object): void } {
    const { directory, tracing } = this;
    const { session, about, toolCall } = readSubject(part, args);
    const call = new Call(tracing, part, { directory, session });
    if (tracing.folder) latestCalls.set(tracing.folder, call);
    const most = part.kind === "tool" ? TOOL_CALLS_WITH_ARGS : CALLS_WITH_ARGS;
    const keepsArgs = this.#count(`${part.kind} ${part.name} ${about}`) <= most && part.kind !== "setup";
    const facts = { about, toolCall, startedAt: asHost(Date.now), args: keepsArgs ? toShortJson(args) : undefined };
    this.#write({ id: call.id, began: { plugin: tracing.plugin, ...part, ...call.where, ...facts } });
    const started = performance.now();
    const endWork = beginWork(call, "call");
    const end = (result?: object): void => {
      this.#write({ id: call.id, ms: performance.now() - started, ...result });
      endWork();
      if (haveErrorHandlersChanged() && this.#count("error handlers") === 1)
        this.#write({ changedErrorHandlers: true });
    };
    return { call, end };
  }

  noteReply(method: string, reply: unknown): void {
    const value = this.#count(method) <= REPLIES_OF_A_METHOD ? toShortJson(reply ?? null) : undefined;
    if (value) this.#write({ reply: { method, at: asHost(Date.now), value }, directory: this.directory });
  }

  #describeResult({ kind, name }: Part, value: unknown): Pick<TracedCall, "returned" | "output"> {
    if (kind === "tool") return { returned: describeType(value), output: readOutput(value)?.slice(0, LONGEST_OUTPUT) };
    const mustGiveCleanUp = name === "set-up" && this.tracing.line !== 1 && !this.followEffect;
    return mustGiveCleanUp && value !== undefined && !isFunction(value) ? { returned: describeType(value) } : {};
  }

  #count(key: string): number {
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    return count;
  }

  #write(record: TraceRecord): void {
    write(this.tracing, record);
  }
}

/** What a call is for, from its arguments on either line. */
function readSubject({ kind, name }: Part, args: Any[]): Pick<TracedCall, "session" | "about" | "toolCall"> {
  const input = kind === "tool" ? args[1] : args[0];
  const event = name === "event" ? (input?.event?.properties ?? input?.data) : undefined;
  const isForTool = kind === "tool" || name.startsWith("tool.");
  return {
    session: [input, event, event?.info, event?.part].map((each) => each?.sessionID).find(isText),
    about: kind === "hook" ? [input?.event?.type, input?.tool, input?.type].find(isText) : undefined,
    toolCall: [input?.callID, isForTool && input?.id].find(isText),
  };
}

function readOutput(result: Any): string | undefined {
  const { content, output } = result ?? {};
  const parts = Array.isArray(content) ? content.map((part) => part?.text ?? "").join("\n") : content;
  return [result, parts, output].find(isText) ?? toJson(output);
}

function describeType(value: unknown): string {
  if (Array.isArray(value)) return "an array";
  if (isEffect(value)) return "an Effect";
  return isObject(value) ? `{ ${Object.keys(value).slice(0, 8).join(", ")} }` : value === null ? "null" : typeof value;
}

function toShortJson(value: unknown): string | undefined {
  const text = toJson(value);
  return text && text.length <= LONGEST_JSON ? text : undefined;
}
