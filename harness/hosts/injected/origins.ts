// Tells an error's origin by how it was made.
import type { PluginError, ThrownError } from "../tracing/types.js";
import { observe } from "./call.js";
import { type Any, isObject, isText, toJson } from "./values.js";

const ENGINE_CLASSES = [TypeError, RangeError, ReferenceError, SyntaxError, URIError];
const BUILD_ERROR = /^(Resolve|Build)Message$/;
const MISSING_MODULE = /^(ERR_)?MODULE_NOT_FOUND$|^ERR_(UNKNOWN_BUILTIN_MODULE|DLOPEN_FAILED)$/;
const ABSENT =
  /^(ECONN|ENOTFOUND|EAI_|ENET|EHOST|ETIMEDOUT|EADDRINUSE|EPIPE|Connection|FailedToOpenSocket|Timeout|EXIT_127$)/;
const SYSTEM = /^E(?!RR_)[A-Z_\d]+$/;
const BAD_TEXT = /^ERR_INVALID_(URL|ARG_VALUE)$/;

/** Origins that were seen as the error was made. */
const seen = new WeakMap<object, PluginError["origin"]>();

/** The engine does not go through the global constructors, so an error that does is one that code made. */
export function watchOrigins(): void {
  for (const original of ENGINE_CLASSES) {
    function make(_: unknown, args: unknown[], subclass: Any): Error {
      const error = Reflect.construct(original, args, subclass === marking ? original : subclass);
      Error.captureStackTrace(error, make);
      seen.set(error, "own");
      return error;
    }
    const marking: Any = new Proxy(original, { construct: make, apply: (_, __, args) => make(_, args, original) });
    Reflect.set(original.prototype, "constructor", marking);
    Reflect.set(globalThis, original.name, marking);
  }
  observe(JSON, "parse", (_, args, parse) => {
    try {
      return parse(...args);
    } catch (error) {
      if (isObject(error) && !isText(args[0]) && !Buffer.isBuffer(args[0])) seen.set(error, "bug");
      throw error;
    }
  });
  // These fail with no stack to tell by.
  for (const { prototype } of [Response, Blob]) {
    observe(prototype, "json", (_, __, parse) =>
      parse().then(undefined, (error: unknown) => {
        if (error instanceof SyntaxError) seen.set(error, "text");
        throw error;
      }),
    );
  }
}

export function describeError(error: Any): ThrownError {
  const { name = error?._tag ?? typeof error, message = error?._tag, stack, exitCode } = error ?? {};
  const text = isText(message) ? message : isObject(error) ? toJson(error) : String(error);
  // Bun's shell keeps the cause out of the message.
  const stderr = exitCode !== undefined && error.stderr ? `: ${String(error.stderr).trim()}` : "";
  // A syntax error has no stack, but a place.
  const { file, line, column } = (error?.errors?.[0] ?? error)?.position ?? {};
  const frames = isText(file) ? `  at ${file}:${line}:${column}` : stack;
  return {
    name: String(name),
    message: `${text}${stderr}`.slice(0, 2000),
    stack: isText(frames) ? frames.slice(0, 8000) : undefined,
    code: readCode(error),
    origin: findOrigin(error),
  };
}

export function findOrigin(error: Any): PluginError["origin"] {
  if (!isObject(error)) return "own";
  const code = readCode(error) ?? "";
  if (MISSING_MODULE.test(code) || BUILD_ERROR.test(error.errors?.[0]?.name ?? error.name)) return "bug";
  if (ABSENT.test(code) || lacksProgram(error)) return "absent";
  if (SYSTEM.test(code)) return "system";
  if (!ENGINE_CLASSES.some((each) => error instanceof each)) return "own";
  return seen.get(error) ?? (BAD_TEXT.test(code) || isFailedParse(error) ? "text" : "bug");
}

function readCode(error: Any): string | undefined {
  const { code, cmd, exitCode, status, stderr } = error ?? {};
  const exit = [exitCode, stderr !== undefined && status, cmd !== undefined && code].find(Number.isInteger);
  return isText(code) ? code : exit === undefined ? undefined : `EXIT_${exit}`;
}

function lacksProgram({ name, code, path, syscall = "spawn", stderr }: Any): boolean {
  // Bun's shell exits with 1 where others do with 127, and has no other sign than its own output.
  if (name === "ShellError") return String(stderr).includes("bun: command not found");
  return code === "ENOENT" && path !== undefined && String(syscall).startsWith("spawn");
}

function isFailedParse(error: Any): boolean {
  const top = /^\s+at (.*)/m.exec(error.stack)?.[1] ?? "";
  // A module that cannot be compiled or linked has a SyntaxError too.
  if (error instanceof SyntaxError) return top !== "" && isNative(top);
  if (error instanceof RangeError) return isNative(top) && !isStackOverflow(error);
  return error instanceof URIError;
}

const isNative = (frame: string): boolean => !/:\d+:\d+\)?$/.test(frame);

let overflow: unknown;

// It has no code or class of its own, so it is compared with one that this engine raises.
function isStackOverflow(error: Error): boolean {
  const recurse = (): number => recurse() + 1;
  try {
    overflow ??= recurse();
  } catch (raised) {
    overflow = raised;
  }
  return String(error) === String(overflow);
}
