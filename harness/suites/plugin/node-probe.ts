// A program, run in a sandbox: imports a plugin's entry under Node, and writes what went wrong to a file.
import { writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

const [entry = "", report = "", optionsText = "{}"] = process.argv.slice(2);
const options = JSON.parse(optionsText);
const SET_UP_MS = 2000;

const describe = (error: unknown) => {
  const { code, message = String(error) } = (error ?? {}) as NodeJS.ErrnoException;
  return { code, message };
};

// A stand-in for the host makes the set-up fail in many ways, of which only this one says anything about Node.
const needsBun = (error: unknown) => /^Bun is not defined|protocol 'bun:'|package 'bun'/.test(describe(error).message);

const anything: object = new Proxy(() => {}, {
  get: (_, key) => (key === "then" ? undefined : key === Symbol.toPrimitive ? () => "" : anything),
  apply: () => anything,
});
const directory = process.cwd();
const given: Record<PropertyKey, unknown> = { directory, worktree: directory, location: { directory }, options };
const context = new Proxy(given, { get: (known, key) => known[key] ?? Reflect.get(anything, key) });

function finish(failure: object | null): never {
  writeFileSync(report, JSON.stringify(failure));
  process.exit(0);
}

const onError = (error: unknown) => void (needsBun(error) && finish(describe(error)));
process.on("uncaughtException", onError).on("unhandledRejection", onError);

const { plugin: exported } = await import(entry).catch((error) => finish(describe(error)));
writeFileSync(report, "null");
const { server, setup } = exported.default ?? {};
const setUps = [...(server || setup ? [server, setup] : Object.values(exported))].map(async (setUp) => {
  if (typeof setUp === "function") await setUp(context, options);
});
await Promise.race([Promise.all(setUps.map((setUp) => setUp.catch(onError))), delay(SET_UP_MS)]);
finish(null);
