import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { originalPositionFor, sourceContentFor, TraceMap } from "@jridgewell/trace-mapping";
import { findOriginalColumn, removeReports } from "./reports.js";
import { findSourceMap } from "./source-maps.js";
import type { Frame, PluginError, ThrownError } from "./types.js";

/** Adds where an error arose in the plugin at `folder`. */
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
  return { ...error, at: own[0] && `${own[0].file}:${own[0].line}`, frames: own };
}

/** By the path of a built file. A plugin's errors come by the hundred, and a file and its map may have megabytes. */
const builtFiles = new Map<string, { lines: string[]; map?: TraceMap }>();

function readBuiltFile(file: string, folders: string[]): { lines: string[]; map?: TraceMap } {
  const path = join(folders[0] ?? "", file);
  const known = builtFiles.get(path);
  if (known) return known;
  if (builtFiles.size >= 8) builtFiles.clear();
  const found = findSourceMap(file, folders);
  const built = {
    lines: existsSync(path) ? readFileSync(path, "utf8").split("\n") : [],
    map: found && new TraceMap(found),
  };
  builtFiles.set(path, built);
  return built;
}

function inSources(frame: Frame, folders: string[]): Frame {
  const { lines, map } = readBuiltFile(frame.file, folders);
  const builtLine = lines[frame.line - 1];
  const column = findOriginalColumn(builtLine ?? "", frame.column);
  const original = map && originalPositionFor(map, { line: frame.line, column: Math.max(column - 1, 0) });
  const show = (line: string | undefined) => line && removeReports(line).slice(0, 300);
  if (!map || !original?.source) return { ...frame, column, source: show(builtLine) };
  const { source: file, line } = original;
  const onDisk = folders.map((each) => join(each, file)).find((path) => existsSync(path));
  const text = sourceContentFor(map, file) ?? (onDisk && readFileSync(onDisk, "utf8"));
  return { method: frame.method, file, line, column: original.column + 1, source: show(text?.split("\n")[line - 1]) };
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
