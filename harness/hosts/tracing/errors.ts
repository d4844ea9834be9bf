import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { originalPositionFor, sourceContentFor, TraceMap } from "@jridgewell/trace-mapping";
import { findSourceMap } from "./source-maps.js";
import type { Frame, PluginError, ThrownError } from "./types.js";

const ENGINE_ERRORS = /^((Type|Range|Reference|Syntax|URI)Error|ResolveMessage|BuildMessage)$/;
const MISSING_MODULE = /^(ERR_)?MODULE_NOT_FOUND$|^ERR_(UNKNOWN_BUILTIN_MODULE|DLOPEN_FAILED)$/;
const SYSTEM_CODE = /^(E(?!RR_)[A-Z_\d]+|Connection\w+|FailedToOpenSocket|Timeout)$/;

/** Adds where an error arose in the plugin at `folder`, and what raised it. */
export function explainError(
  error: ThrownError,
  folder: string,
  { buildFolder, sourceFolder, sourceFile }: { buildFolder?: string; sourceFolder?: string; sourceFile?: string } = {},
): PluginError {
  const frames = framesOf(error.stack ?? "");
  const isOwn = ({ file }: Frame): boolean =>
    file.startsWith(`${folder}/`) && !/node_modules\/|assay-trace/.test(file.slice(folder.length));
  const folders = [folder, buildFolder, sourceFolder].filter((each) => each !== undefined);
  const own = frames
    .filter(isOwn)
    .map((frame) => inSources({ ...frame, file: frame.file.slice(folder.length + 1) }, folders))
    .filter(({ file }) => !file.includes("node_modules/"))
    .map((frame) => (sourceFile && /^index\.\w+$/.test(frame.file) ? { ...frame, file: sourceFile } : frame));
  return { ...error, at: own[0] && `${own[0].file}:${own[0].line}`, frames: own, origin: originOf(error, frames[0]) };
}

/** By the path of a built file. A plugin's errors come by the hundred, and its map may have megabytes. */
const maps = new Map<string, TraceMap | undefined>();

function inSources(frame: Frame, folders: string[]): Frame {
  const key = join(folders[0] ?? "", frame.file);
  if (!maps.has(key)) {
    if (maps.size >= 8) maps.clear();
    const found = findSourceMap(frame.file, folders);
    maps.set(key, found && new TraceMap(found));
  }
  const map = maps.get(key);
  const original = map && originalPositionFor(map, { line: frame.line, column: Math.max(frame.column - 1, 0) });
  const { file, line, column } = original?.source
    ? { file: original.source, line: original.line, column: original.column + 1 }
    : frame;
  const onDisk = folders.map((each) => join(each, file)).find((path) => existsSync(path));
  const text = (map && sourceContentFor(map, file)) ?? (onDisk && readFileSync(onDisk, "utf8"));
  return { method: frame.method, file, line, column, source: text?.split("\n")[line - 1]?.slice(0, 300) };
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
  const frames = stack.matchAll(/^\s+at (?:(.*?) \()?(?:file:\/\/)?(.+?)(?:\?[^:]*)?:(\d+):(\d+)\)?$/gm);
  return [...frames].map(([, method, file = "", line, column]) => ({
    method: method === "<anonymous>" ? undefined : method,
    file,
    line: Number(line),
    column: Number(column),
  }));
}
