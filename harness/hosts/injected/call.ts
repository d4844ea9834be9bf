import { AsyncLocalStorage } from "node:async_hooks";
import { appendFileSync } from "node:fs";
import type { Deed, Registration, TraceRecord } from "../tracing/types.js";
import { type Any, type Fn, isFunction } from "./values.js";

const DEEDS_OF_A_KIND = 200;

export type Part = Omit<Registration, "plugin">;

export interface Tracing {
  plugin: string;
  /** The plugin's own folder. */
  folder?: string;
  /** Gets a line of JSON for each record. */
  file: string;
  line: number;
  /** Gets each function that the plugin registers. */
  onWrap?(part: Part, fn: Fn): void;
}

/** Set within a traced call, and within all the work that it starts. */
export const currentCall = new AsyncLocalStorage<Call | undefined>();

/** Runs what is not the plugin's work. */
export const asHost = <Result>(work: () => Result): Result => currentCall.run(undefined, work);

// A restarted host goes on with the same file.
const prefix = Math.random().toString(36).slice(2);
let calls = 0;

/** One call of a plugin's function. It owns the work that it starts, also after it has returned. */
export class Call {
  readonly id = `${prefix}.${++calls}`;
  readonly #deeds = new Map<Deed["kind"], Set<string>>();

  constructor(
    readonly tracing: Tracing,
    readonly part: Part,
    readonly where: { directory?: string; session?: string },
  ) {}

  did(deed: Deed): void {
    const known = this.#deeds.get(deed.kind) ?? new Set();
    const key = deed.kind === "connected" ? String(known.size) : `${deed.target}\n${deed.detail}`;
    if (known.has(key) || known.size >= DEEDS_OF_A_KIND) return;
    this.#deeds.set(deed.kind, known.add(key));
    write(this.tracing, { id: this.id, deed });
  }
}

export function write({ file }: Tracing, record: TraceRecord): void {
  try {
    asHost(() => appendFileSync(file, `${JSON.stringify(record)}\n`, { mode: 0o600 }));
  } catch {
    // The sandbox is being deleted. That must not become an error of the plugin's.
  }
}

/** Stands between a plugin and one of the runtime's functions, which `proceed` calls. */
export type Observer = (call: Call, args: Any[], proceed: Fn, self: Any) => unknown;

/** The function, observed where a plugin calls it and as it was where the host does. */
export const observed = (fn: Fn, observer: Observer): Fn =>
  new Proxy(fn, {
    apply(_, self, args) {
      const call = currentCall.getStore();
      if (!call) return Reflect.apply(fn, self, args);
      return observer(call, args, (...given) => Reflect.apply(fn, self, given), self);
    },
  });

/** Observes a method, if this runtime has it. */
export function observe(object: Any, name: string, observer: Observer): void {
  if (isFunction(object?.[name])) Reflect.set(object, name, observed(object[name], observer));
}
