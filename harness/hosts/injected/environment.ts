import { MADE_UP_KEY, MADE_UP_VARIABLE } from "../tracing/variables.js";
import { currentCall } from "./call.js";
import { latestCalls } from "./errors.js";
import { isText } from "./values.js";

/** A frame in the runtime's own modules or in the host's bundle. */
const NOT_THE_PLUGIN = /[( ](node:|internal:|bun:|native|unknown|\/\$bunfs\/)/;

/** Bun runs a module's top level outside the call that imports it. */
const listImports = () => [...latestCalls].filter(([, { part }]) => part.name === "import");

/** Only a name that is not set reaches the prototype, which `process.env`, `Bun.env` and an imported `env` share. */
export function watchEnvironment(): void {
  const madeUp = process.env[MADE_UP_VARIABLE]?.split(",") ?? [];
  const { env } = process;
  const inherited = Object.getPrototypeOf(env);
  function get(_: object, name: string | symbol, receiver: unknown): unknown {
    const [running, imports] = [currentCall.getStore(), listImports()];
    if (
      (!running && imports.length === 0) ||
      !isText(name) ||
      name in inherited ||
      name === "toJSON" ||
      name === "then"
    ) {
      return Reflect.get(inherited, name, receiver);
    }
    const reader = new Error().stack?.split("\n")[2] ?? "";
    const call = running ?? imports.find(([folder]) => reader.includes(`${folder}/`))?.[1];
    if (!call || NOT_THE_PLUGIN.test(reader)) return undefined;
    call.did({ kind: "unset", target: name });
    return madeUp.includes(name) ? MADE_UP_KEY : undefined;
  }
  // Bun defines a new variable by setting it, which would come back here without end.
  function set(_: object, name: string | symbol, value: unknown, receiver: unknown): boolean {
    Object.setPrototypeOf(env, inherited);
    try {
      return Reflect.set(env, name, value, receiver);
    } finally {
      Object.setPrototypeOf(env, watcher);
    }
  }
  const watcher = new Proxy(Object.create(inherited), { get, set });
  Object.setPrototypeOf(env, watcher);
}
