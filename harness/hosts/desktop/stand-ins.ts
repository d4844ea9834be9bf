// Part of the replay program. It runs in a sandbox, so it imports no package.
import { EventEmitter, on } from "node:events";
import type { TracedCall } from "../tracing/types.js";
import type { ReplayJob } from "./types.js";

// biome-ignore lint/suspicious/noExplicitAny: a host's values have whatever shape was recorded
type Any = any;

/** Gives the reply to one of the plugin's calls of the host, such as `session.get`. */
export type Answer = (method: string) => unknown;

/** Takes any use: a property, a call, a loop or a conversion. */
export const anything: Any = new Proxy(() => {}, {
  get: (_, key) => (key === "then" ? undefined : key === Symbol.toPrimitive ? () => "" : anything),
  apply: () => anything,
});

/** The events for a plugin that subscribes to them. */
export const events = new EventEmitter();

/** Calls the plugin's set-up as its line does, with Desktop's input. `$` is Bun's shell, and so undefined under Node. */
export async function setUp(module: Record<string, Any>, job: ReplayJob, answer: Answer): Promise<void> {
  const directory = process.cwd();
  const main = module.default;
  if (job.line !== 1) return void (await main?.setup?.(contextFor(job, directory, answer)));
  const input = {
    client: methodsOf(answer),
    project: { id: "assay", worktree: directory, vcs: "git", time: { created: Date.now() } },
    directory,
    worktree: directory,
    serverUrl: new URL("http://127.0.0.1:4096"),
    experimental_workspace: anything,
    $: (globalThis as Any).Bun?.$,
  };
  for (const plugin of new Set(main?.server ? [main] : Object.values(module))) {
    await (plugin?.server ? plugin.server(input, job.options) : plugin(input, job.options));
  }
}

/** A call's recorded arguments, with stand-ins for what JSON does not hold. A loader gets each kind of credential. */
export function argumentsOf({ kind, args = "[]" }: TracedCall): unknown[][] {
  const [first, second, ...rest] = JSON.parse(args, revive);
  const { signal } = new AbortController();
  const nothing = async () => {};
  if (kind === "tool") {
    return [[first, { ...second, abort: signal, signal, ask: nothing, metadata: nothing, progress: nothing }]];
  }
  if (kind === "fetch") return [[typeof first === "string" ? first : "https://provider.test/", { ...second, signal }]];
  if (kind !== "loader") return [[first, second, ...rest]];
  const credentials = [
    { type: "api", key: "made-up" },
    { type: "oauth", access: "made-up", refresh: "made-up", expires: Date.now() + 3_600_000 },
  ];
  return credentials.map((credential) => [async () => credential, second]);
}

function revive(key: string, value: unknown): unknown {
  if (JSON.stringify(key === "request" || key === "response" ? value : 0) !== "{}") return value;
  return key === "request" ? new Request("https://provider.test/", { method: "POST", body: "{}" }) : Response.json({});
}

function contextFor({ hostVersion, options = {} }: ReplayJob, directory: string, answer: Answer): unknown {
  const registration = Promise.resolve({ dispose: async () => {} });
  const editor = new Proxy({}, { get: (_, name) => (name === "list" ? () => [] : anything) });
  const domain = {
    hook: () => registration,
    transform: async (edit: (editor: unknown) => unknown) => {
      await edit(editor);
      return registration;
    },
    subscribe: async function* () {
      for await (const [event] of on(events, "event")) yield event;
    },
  };
  const data: Record<PropertyKey, unknown> = {
    app: { name: "desktop", version: hostVersion, channel: "latest" },
    location: { directory, project: { id: "assay", directory, canonical: directory } },
    options,
  };
  const domainOf = (name: string) =>
    new Proxy(domain, { get: (known, key) => Reflect.get(known, key) ?? methodsOf(answer, [name])[key] });
  return new Proxy(data, {
    get: (known, key) => (key in known || key === "then" ? known[key] : domainOf(String(key))),
  });
}

function methodsOf(answer: Answer, path: string[] = []): Any {
  return new Proxy(() => {}, {
    get(target, key) {
      if (key === "bind" || key === "call" || key === "apply") return target[key];
      return typeof key === "symbol" || key === "then" ? anything[key] : methodsOf(answer, [...path, key]);
    },
    apply: async () => answer(path.join(".")),
  });
}
