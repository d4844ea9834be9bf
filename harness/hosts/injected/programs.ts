import { resolve } from "node:path";
import { type Observer, observe, observed, write } from "./call.js";
import { type Any, bun, type Fn } from "./values.js";
import { beginWork } from "./work.js";

const LONGEST_COMMAND = 20_000;

// node:child_process starts its programs through these two.
export function watchPrograms(): void {
  for (const name of ["spawn", "spawnSync"]) observe(bun, name, watchSpawn);
  observe(bun, "$", watchCommand);
}

/** Bun's shell, as a plugin's input has it. */
export const watchShell = (shell: Fn): Fn => observed(shell, watchCommand);

const watchSpawn: Observer = (call, args, spawn) => {
  const { cmd, cwd, env = process.env } = Array.isArray(args[0]) ? { ...args[1], cmd: args[0] } : (args[0] ?? {});
  const command = String(cmd?.join?.(" "));
  call.did({ kind: "started", target: command.slice(0, LONGEST_COMMAND), detail: resolve(String(cwd ?? ".")) });
  const [, after = ""] = command.split(process.execPath);
  const isScript = /^["']? +(-e|-p|--eval|.*\.[cm]?[jt]s\b)/.test(after) && !/^["']? +run /.test(after);
  if (isScript && !Object.hasOwn(env ?? {}, "BUN_BE_BUN"))
    write(call.tracing, { id: call.id, startedHostAsNode: true });
  const child = spawn(...args);
  if (child.exited) {
    const endWork = beginWork(call, "program");
    child.exited.then(endWork, endWork);
  }
  return child;
};

// A command starts only once it is awaited, and may be given its folder until then.
const watchCommand: Observer = (call, args, shell) => {
  const command = shell(...args);
  const { cwd, then } = command;
  let folder = ".";
  command.cwd = (given: unknown) => {
    folder = String(given ?? ".");
    return cwd.call(command, given);
  };
  // biome-ignore lint/suspicious/noThenProperty: it is a promise already
  command.then = (...handlers: unknown[]) => {
    const [texts, ...values] = args;
    const target = String.raw(texts, ...values.map(formatWord)).slice(0, LONGEST_COMMAND);
    call.did({ kind: "started", target, detail: resolve(folder) });
    const endWork = beginWork(call, "program");
    then.call(command, endWork, endWork);
    return then.apply(command, handlers);
  };
  return command;
};

const formatWord = (value: Any): string =>
  Array.isArray(value) ? value.map(formatWord).join(" ") : String(value?.raw ?? value);
