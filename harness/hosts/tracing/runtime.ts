// Runs inside the host, as a file beside the plugin, so it imports nothing of assay's but types.
import { AsyncLocalStorage } from "node:async_hooks";
import { appendFileSync } from "node:fs";
import { Socket } from "node:net";
import { format } from "node:util";
import type { Deed, Registration, ThrownError, TraceRecord } from "./types.js";

// biome-ignore lint/suspicious/noExplicitAny: a plugin's values have whatever shape it gives them
type Any = any;
type Fn = (...args: Any[]) => Any;
type Part = Omit<Registration, "plugin">;

export interface Tracing {
  plugin: string;
  /** Gets a line of JSON for each record. */
  file: string;
  line: number;
  /** Gets each function that the plugin registers. */
  onWrap?(part: Part, fn: Fn): void;
}

/** Leads connections to some ports of this machine to another one. Its value is JSON: `{ "<port>": <port> }`. */
const REDIRECT_VARIABLE = "ASSAY_TRACE_REDIRECT";
const LOOPBACK = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[?::1\]?)$/;

const CALLS_WITH_ARGS = 2;
const TOOL_CALLS_WITH_ARGS = 30;
const REPLIES_OF_A_METHOD = 30;
const LONGEST_ARGS = 200_000;
const LOGGED_LINES = 3;

const logged: string[] = [];

/** Within a traced call and all that it starts: adds to the record of that call. */
const currentCall = new AsyncLocalStorage<((fact: { deed: Deed } | { startedHostAsNode: true }) => void) | undefined>();
const errorHandlers = (): unknown[] => [
  ...process.listeners("uncaughtException"),
  ...process.listeners("unhandledRejection"),
];
const handlersOfHost = errorHandlers();

/** Imports a plugin, and gives its module with the same exports, whose functions record their calls. */
export async function importTraced(load: () => Promise<object>, tracing: Tracing): Promise<Record<string, unknown>> {
  watchConnections();
  watchPrograms();
  watchConsole();
  const module: Record<string, Any> = await new Tracer(tracing).wrap({ kind: "setup", name: "import" }, load)();
  const wrapExport = tracing.line === 1 ? wrapV1Export : wrapV2Export;
  // 1.x calls a function once, however many names it is exported under.
  const wrapped = new Map(Object.values(module).map((value) => [value, wrapExport(value, tracing)]));
  return Object.fromEntries(Object.entries(module).map(([name, value]) => [name, wrapped.get(value)]));
}

/** Records the calls that the host makes for one project. */
class Tracer {
  readonly #prefix = Math.random().toString(36).slice(2);
  readonly #counts = new Map<string, number>();
  readonly #registered = new Set<string>();
  #calls = 0;

  constructor(
    private readonly tracing: Tracing,
    private readonly directory?: string,
  ) {}

  register(part: Part): void {
    const key = `${part.kind} ${part.name}`;
    if (this.#registered.has(key)) return;
    this.#registered.add(key);
    this.#write({ registered: { plugin: this.tracing.plugin, ...part }, directory: this.directory });
  }

  /** The function, with its result passed through `after`. It stays synchronous if it was. */
  wrap(part: Part, fn: Fn, self?: unknown, after: Fn = (value) => value): Fn {
    this.register(part);
    const wrapped: Fn = (...args) => {
      const end = this.begin(part, args);
      const id = this.#latestId;
      const returned = (value: unknown): unknown => {
        end({ returned: part.kind === "tool" ? typeOf(value) : undefined });
        return after(value);
      };
      const threw = (error: unknown): never => {
        end({ error: { ...describeError(error), logged: [...logged] } });
        throw error;
      };
      let result: Any;
      try {
        result = currentCall.run(
          (fact) => this.#write({ id, ...fact }),
          () => fn.apply(self, args),
        );
      } catch (error) {
        threw(error);
      }
      return typeof result?.then === "function" ? result.then(returned, threw) : returned(result);
    };
    this.tracing.onWrap?.(part, wrapped);
    return wrapped;
  }

  /** A view of the host's API, down to this depth, that records what its methods resolve to. */
  withReplies(api: Any, depth: number, path: string[] = []): Any {
    return view(api, (name, value) => {
      if (!isFunction(value))
        return depth > 1 && name[0] !== "_" ? this.withReplies(value, depth - 1, [...path, name]) : value;
      const method = [...path, name].join(".");
      const record = (reply: unknown): unknown => {
        const text = this.#count(method) <= REPLIES_OF_A_METHOD ? toJson(reply ?? null) : undefined;
        if (text) this.#write({ reply: { method, at: Date.now(), value: text }, directory: this.directory });
        return reply;
      };
      return new Proxy(value, {
        apply(_, __, args) {
          if (method === "app.log") noteLogged(String(args[0]?.body?.message));
          // The host's own client connects to the host.
          const result = currentCall.run(undefined, () => value.apply(api, args));
          return result instanceof Promise ? result.then(record) : result;
        },
      });
    });
  }

  begin(part: Part, args: Any[]): (outcome: object) => void {
    this.#calls++;
    const id = this.#latestId;
    const input = part.kind === "tool" ? args[1] : args[0];
    const isHook = part.kind === "hook";
    const session = input?.sessionID ?? (isHook ? input?.event?.properties?.sessionID : undefined);
    const about = isHook ? [input?.event?.type, input?.tool, input?.type].find(isText) : undefined;
    const count = this.#count(`${part.kind} ${part.name} ${about}`);
    const { directory, tracing } = this;
    const call = { plugin: tracing.plugin, ...part, directory, about, session: isText(session) ? session : undefined };
    const most = part.kind === "tool" ? TOOL_CALLS_WITH_ARGS : CALLS_WITH_ARGS;
    const kept = count <= most && part.kind !== "setup" ? toJson(args) : undefined;
    this.#write({ id, began: { ...call, startedAt: Date.now(), args: kept } });
    const started = performance.now();
    return (outcome) => {
      this.#write({ id, ms: performance.now() - started, ...outcome });
      const handlers = errorHandlers();
      const areSame =
        handlers.length === handlersOfHost.length && handlers.every((each) => handlersOfHost.includes(each));
      if (!areSame && this.#count("error handlers") === 1) this.#write({ changedErrorHandlers: true });
    };
  }

  get #latestId(): string {
    return `${this.#prefix}.${this.#calls}`;
  }

  #count(key: string): number {
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    return count;
  }

  #write(record: TraceRecord): void {
    try {
      appendFileSync(this.tracing.file, `${JSON.stringify(record)}\n`, { mode: 0o600 });
    } catch {
      // The sandbox is being deleted. That must not become an error of the plugin's.
    }
  }
}

// A warm host loads this file again for each case, and the console is wrapped once.
function watchConsole(): void {
  const key = Symbol.for("assay.noteLogged");
  const isWrapped = key in console;
  Reflect.set(console, key, noteLogged);
  for (const level of isWrapped ? [] : (["log", "info", "warn", "error", "debug"] as const)) {
    console[level] = new Proxy(console[level], {
      apply(print, self, args) {
        Reflect.get(console, key)(format(...args));
        return Reflect.apply(print, self, args);
      },
    });
  }
}

function noteLogged(text: string): void {
  if (logged.push(text.replace(/\s+/g, " ").slice(0, 300)) > LOGGED_LINES) logged.shift();
}

// A proxy sees neither which call made a request, nor a request to a port of this machine.
function watchConnections(): void {
  const redirects: Record<string, number> = JSON.parse(process.env[REDIRECT_VARIABLE] ?? "{}");
  const note = (host: string, port: string): number | undefined => {
    currentCall.getStore()?.({ deed: { kind: "connected", target: `${host}:${port}` } });
    return LOOPBACK.test(host) ? redirects[port] : undefined;
  };
  globalThis.fetch = new Proxy(globalThis.fetch, {
    apply(fetch, self, args) {
      const address = args[0]?.url ?? args[0];
      const url = URL.canParse(address) ? new URL(address) : undefined;
      const port = url?.hostname && note(url.hostname, url.port || (url.protocol === "https:" ? "443" : "80"));
      if (!port) return Reflect.apply(fetch, self, args);
      return fetch(`http://127.0.0.1:${port}`, { signal: args[1]?.signal ?? args[0].signal });
    },
  });
  Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
    apply(connect, socket, args) {
      // `net.connect()` passes its arguments on as one array.
      const [first, ...rest] = Array.isArray(args[0]) ? args[0] : args;
      const options = isObject(first) ? first : { port: first, host: rest.find(isText) };
      const port = Number(options.port) > 0 && note(options.host ?? "localhost", String(options.port));
      const redirected = [{ ...options, host: "127.0.0.1", port }, ...rest.filter(isFunction)];
      return Reflect.apply(connect, socket, port ? redirected : args);
    },
  });
}

// node:child_process starts its programs through these two.
function watchPrograms(): void {
  const { Bun } = globalThis as Any;
  for (const name of Bun ? ["spawn", "spawnSync"] : []) {
    Bun[name] = new Proxy(Bun[name], {
      apply(spawn, self, args) {
        const { cmd, env = process.env } = Array.isArray(args[0]) ? { ...args[1], cmd: args[0] } : (args[0] ?? {});
        const [, after = ""] = String(cmd?.join?.(" ")).split(process.execPath);
        const isScript = /^["']? +(-e|-p|--eval|.*\.[cm]?[jt]s\b)/.test(after) && !/^["']? +run /.test(after);
        if (isScript && !env?.BUN_BE_BUN) currentCall.getStore()?.({ startedHostAsNode: true });
        return Reflect.apply(spawn, self, args);
      },
    });
  }
}

function wrapV1Export(value: Any, tracing: Tracing): unknown {
  const server =
    (fn: Fn, self?: unknown): Fn =>
    (input, ...rest) => {
      const tracer = new Tracer(tracing, input?.directory);
      const wrapHooks = (hooks: Any): unknown => wrapV1Hooks(hooks, input, tracer);
      const setUp = tracer.wrap({ kind: "setup", name: "set-up" }, fn, self, wrapHooks);
      return setUp(
        view(input, (name, value) => (name === "client" ? tracer.withReplies(value, 3) : value)),
        ...rest,
      );
    };
  if (typeof value === "function") return server(value);
  return withMethods(value, { server: (fn) => server(fn, value) });
}

function wrapV1Hooks(hooks: Any, input: Any, tracer: Tracer): unknown {
  const wrapped = view(hooks, (name, value) => {
    // 1.x calls an exported helper as a plugin too, and that may hand its input back.
    if (value === input?.[name]) return value;
    if (name === "dispose" && isFunction(value)) return tracer.wrap({ kind: "setup", name: "clean-up" }, value, hooks);
    if (isFunction(value)) return tracer.wrap({ kind: "hook", name }, value, hooks);
    if (name === "auth") return wrapV1Auth(value, tracer);
    if (name === "provider") {
      const part = { kind: "hook", name: "provider.models", provider: value?.id } as const;
      return withMethods(value, { models: (fn) => tracer.wrap(part, fn, value) });
    }
    if (name !== "tool") return value;
    return readAll(view(value, (tool, definition) => wrapExecute({ kind: "tool", name: tool }, definition, tracer)));
  });
  return readAll(wrapped);
}

function wrapV1Auth(auth: Any, tracer: Tracer): unknown {
  const provider = auth?.provider;
  const wrapFetch = (options: Any): unknown =>
    withMethods(options, { fetch: (fn) => tracer.wrap({ kind: "fetch", name: provider, provider }, fn) });
  const wrapMethod = (method: Any): unknown => wrapAuthorize(provider, method?.label, method, tracer);
  return readAll(
    view(auth, (name, value) => {
      if (name === "methods" && Array.isArray(value)) return value.map(wrapMethod);
      if (name !== "loader" || !isFunction(value)) return value;
      return tracer.wrap({ kind: "loader", name: provider, provider }, value, auth, wrapFetch);
    }),
  );
}

function wrapAuthorize(provider: string, label: string, method: Any, tracer: Tracer): unknown {
  const part = { kind: "auth", name: `${provider}: ${label}`, provider } as const;
  const wrapCallback = (begun: Any): unknown => withMethods(begun, { callback: (fn) => tracer.wrap(part, fn, begun) });
  return withMethods(method, {
    authorize: (fn) => tracer.wrap(part, fn, method, wrapCallback),
    refresh: (fn) => tracer.wrap(part, fn, method),
  });
}

function wrapV2Export(value: Any, tracing: Tracing): unknown {
  const setUp =
    (fn: Fn): Fn =>
    (context) => {
      const tracer = new Tracer(tracing, context?.location?.directory);
      const wrapCleanUp = (result: unknown): unknown =>
        isFunction(result) ? tracer.wrap({ kind: "setup", name: "clean-up" }, result) : result;
      const domains = view(context, (domain, api) => wrapV2Domain(domain, api, tracer));
      return tracer.wrap({ kind: "setup", name: "set-up" }, fn, value, wrapCleanUp)(domains);
    };
  return withMethods(value, { setup: setUp, effect: setUp });
}

function wrapV2Domain(domain: string, api: Any, tracer: Tracer): unknown {
  const isData = ["app", "location", "options"].includes(domain);
  return withMethods(isData ? api : tracer.withReplies(api, 1, [domain]), {
    hook:
      (hook) =>
      (name, fn, ...rest) => {
        const part = { kind: "hook", name: `${domain}.${name}`, provider: rest[0]?.providerID } as const;
        return hook.call(api, name, isFunction(fn) ? tracer.wrap(part, fn) : fn, ...rest);
      },
    transform: (transform) => (fn) => {
      const edit: Fn = (editor) => fn(wrapV2Editor(domain, editor, tracer));
      return transform.call(api, tracer.wrap({ kind: "hook", name: `${domain}.transform` }, edit));
    },
    subscribe:
      (subscribe) =>
      (...args) => {
        const events = subscribe.apply(api, args);
        return domain === "event" ? countEvents(events, tracer) : events;
      },
  });
}

function wrapV2Editor(domain: string, editor: Any, tracer: Tracer): unknown {
  if (domain === "integration") {
    const update = (fn: Fn): Fn => {
      return (given) => fn(wrapAuthorize(given?.integrationID, given?.method?.label, given, tracer));
    };
    return view(editor, (name, value) => (name === "method" ? withMethods(value, { update }) : value));
  }
  if (domain !== "tool" && domain !== "command") return editor;
  return withMethods(editor, {
    add: (add) => (definition) => {
      const name = [definition?.options?.namespace?.replaceAll(".", "_"), definition?.name].filter(Boolean).join("_");
      return add.call(editor, wrapExecute({ kind: domain, name }, definition, tracer));
    },
  });
}

// The plugin reads events in a loop of its own, so only their arrival can be recorded.
function countEvents(events: Any, tracer: Tracer): unknown {
  const part = { kind: "hook", name: "event" } as const;
  if (!isFunction(events?.[Symbol.asyncIterator])) return events;
  tracer.register(part);
  const count = (result: Any): unknown => {
    if (!result.done) tracer.begin(part, [result.value])({});
    return result;
  };
  const iterate = (): unknown => {
    const iterator = events[Symbol.asyncIterator]();
    return withMethods(iterator, { next: (next) => () => next.call(iterator).then(count) });
  };
  return Object.create(events, { [Symbol.asyncIterator]: { value: iterate } });
}

const wrapExecute = (part: Part, definition: Any, tracer: Tracer): unknown =>
  withMethods(definition, { execute: (fn) => tracer.wrap(part, fn, definition) });

/** The object with those of these methods replaced that it has, or the object itself if it has none. */
function withMethods(object: Any, wrappers: Record<string, (fn: Fn) => Fn>): Any {
  const names = isObject(object) ? Object.keys(wrappers).filter((name) => isFunction(object[name])) : [];
  if (names.length === 0) return object;
  const wrapped = view(object, (name, value) => (names.includes(name) ? wrappers[name]?.(value) : value));
  for (const name of names) void wrapped[name];
  return wrapped;
}

/** A live view of an object, with each value mapped once. The object is not changed, and may be frozen. */
function view(object: Any, map: (name: string, value: Any) => unknown): Any {
  if (!isObject(object)) return object;
  const mapped = new Map<string, { value: unknown; result: unknown }>();
  const get = (_: unknown, key: string | symbol): unknown => {
    const value = Reflect.get(object, key);
    if (typeof key !== "string" || key in Object.prototype) return value;
    const known = mapped.get(key);
    if (known && known.value === value) return known.result;
    const result = map(key, value);
    mapped.set(key, { value, result });
    return result;
  };
  return new Proxy(Object.create(Object.getPrototypeOf(object)), {
    get,
    set: (_, key, value) => Reflect.set(object, key, value),
    deleteProperty: (_, key) => Reflect.deleteProperty(object, key),
    has: (_, key) => key in object,
    ownKeys: () => Reflect.ownKeys(object),
    getOwnPropertyDescriptor(_, key) {
      const enumerable = Reflect.getOwnPropertyDescriptor(object, key)?.enumerable;
      return enumerable === undefined
        ? undefined
        : { enumerable, configurable: true, writable: true, value: get(_, key) };
    },
  });
}

/** Reads each value of a view, so that a function is registered even if the host never looks for it. */
function readAll(wrapped: Any): Any {
  if (isObject(wrapped)) Object.values(wrapped);
  return wrapped;
}

export function describeError(error: Any): ThrownError {
  const { name = error?._tag ?? typeof error, message = error?._tag, stack, code, exitCode, status } = error ?? {};
  const exit = [exitCode, error?.stderr === undefined ? undefined : status].find(Number.isInteger);
  const text = isText(message) ? message : isObject(error) ? toJson(error) : String(error);
  // Bun's shell keeps the cause out of the message.
  const stderr = exitCode !== undefined && error.stderr ? `: ${String(error.stderr).trim()}` : "";
  return {
    name: String(name),
    message: `${text}${stderr}`.slice(0, 2000),
    stack: isText(stack) ? stack.slice(0, 8000) : undefined,
    code: isText(code) ? code : exit === undefined ? undefined : `EXIT_${exit}`,
  };
}

function toJson(value: unknown): string | undefined {
  try {
    const text = JSON.stringify(value);
    return text.length <= LONGEST_ARGS ? text : undefined;
  } catch {
    return undefined;
  }
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return "an array";
  if (isObject(value) && isFunction(value.pipe) && Symbol.iterator in value) return "an Effect";
  return isObject(value) ? `{ ${Object.keys(value).slice(0, 8).join(", ")} }` : value === null ? "null" : typeof value;
}

const isText = (value: unknown): value is string => typeof value === "string";
const isFunction = (value: unknown): value is Fn => typeof value === "function";
const isObject = (value: unknown): value is Record<string, Any> => typeof value === "object" && value !== null;
