import { existsSync, readFileSync } from "node:fs";
import type { PluginError, ThrownError } from "./types.js";

interface Frame {
  file: string;
  line: number;
  column: number;
}

const ENGINE_ERRORS = /^((Type|Range|Reference|Syntax|URI)Error|ResolveMessage|BuildMessage)$/;
const MISSING_MODULE = /^(ERR_)?MODULE_NOT_FOUND$|^ERR_(UNKNOWN_BUILTIN_MODULE|DLOPEN_FAILED)$/;
const SYSTEM_CODE = /^(E(?!RR_)[A-Z_\d]+|Connection\w+|FailedToOpenSocket|Timeout)$/;

/** Adds where an error arose in the plugin at `folder`, and what raised it. */
export function explainError(error: ThrownError, folder: string): PluginError {
  const frames = framesOf(error.stack ?? "");
  const isOwn = ({ file }: Frame): boolean =>
    file.startsWith(`${folder}/`) && !/node_modules\/|assay-trace/.test(file.slice(folder.length));
  const own = frames.find(isOwn);
  return {
    ...error,
    at: own && `${own.file.slice(folder.length + 1)}:${own.line}`,
    origin: originOf(error, frames[0]),
  };
}

function originOf({ name, code = "", message }: ThrownError, top: Frame | undefined): PluginError["origin"] {
  if (MISSING_MODULE.test(code)) return "bug";
  if (SYSTEM_CODE.test(code) || /^(fetch failed|Unable to connect)/.test(message)) return "system";
  return ENGINE_ERRORS.test(name) && !(top && isConstructedAt(name, top)) ? "bug" : "own";
}

// `throw new TypeError("id must be a number")` has the class of a crash, and is none.
function isConstructedAt(name: string, { file, line, column }: Frame): boolean {
  const text = existsSync(file) ? (readFileSync(file, "utf8").split("\n")[line - 1] ?? "") : "";
  // Engines point at `throw`, at `new`, at the class or at its bracket.
  const found = text.matchAll(new RegExp(`(throw\\s+)?(new\\s+)?\\b(${name}|super)\\(`, "g"));
  return [...found].some(({ index, 0: { length } }) => column > index && column <= index + length + 1);
}

function framesOf(stack: string): Frame[] {
  const frames = stack.matchAll(/^\s+at (?:.*? \()?(?:file:\/\/)?(.+?)(?:\?[^:]*)?:(\d+):(\d+)\)?$/gm);
  return [...frames].map(([, file = "", line, column]) => ({ file, line: Number(line), column: Number(column) }));
}
