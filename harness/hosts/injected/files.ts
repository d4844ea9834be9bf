import fs from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Deed } from "../tracing/types.js";
import { asHost, type Call, type Observer, observe } from "./call.js";
import { type Any, bun, isFunction, isText } from "./values.js";
import { beginWork, trackWork } from "./work.js";

/** What an operation does to a path. To look is a deed only where nothing is there. */
type Use = [kind: Deed["kind"] | "looked", path: unknown];
type ListUses = (args: Any[], self: Any) => Use[];

const reads: ListUses = ([path]) => [["read", path]];
const lists: ListUses = ([path]) => [["listed", path]];
const writes: ListUses = ([path]) => [["wrote", path]];
const looks: ListUses = ([path]) => [["looked", path]];
const copies: ListUses = ([from, to]) => [
  ["read", from],
  ["wrote", to],
];
const links: ListUses = ([, path]) => [["wrote", path]];
const exists = (path: string): boolean => asHost(() => fs.existsSync(path));
const isForWriting = (flags: unknown): boolean =>
  typeof flags === "number"
    ? (flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR)) > 0
    : isText(flags) && /[wa+]/.test(flags);

/** Each also in its synchronous form, and in that of `fs.promises`. */
const OPERATIONS: Record<string, ListUses> = {
  readFile: reads,
  readdir: lists,
  opendir: lists,
  writeFile: writes,
  appendFile: writes,
  truncate: writes,
  chmod: writes,
  unlink: writes,
  rmdir: writes,
  copyFile: copies,
  cp: copies,
  link: links,
  symlink: links,
  access: looks,
  stat: looks,
  lstat: looks,
  exists: looks,
  rename: ([from, to]) => [
    ["wrote", from],
    ["wrote", to],
  ],
  open: ([path, flags]) => [[isForWriting(flags) ? "wrote" : "read", path]],
  mkdir: ([path]) => (exists(path) ? [] : [["wrote", path]]),
  rm: ([path]) => (exists(path) ? [["wrote", path]] : []),
};

const BUN_FILE_METHODS = {
  read: ["text", "json", "bytes", "arrayBuffer", "stream"],
  wrote: ["write", "writer", "delete", "unlink"],
  looked: ["exists", "stat"],
} as const;

export function watchFiles(): void {
  for (const [name, listUses] of Object.entries(OPERATIONS)) {
    observe(fs, name, watchCallback(listUses));
    observe(fs, `${name}Sync`, watchResult(listUses));
    observe(fs.promises, name, watchResult(listUses));
  }
  observe(fs, "createReadStream", watchResult(reads));
  observe(fs, "createWriteStream", watchResult(writes));
  observe(fs, "watch", watchResult(lists));
  observe(fs.promises, "watch", watchResult(lists));
  if (bun) watchBunFiles();
}

function watchBunFiles(): void {
  const paths = new WeakMap<object, unknown>();
  const prototype = Object.getPrototypeOf(bun.file("."));
  // Every Blob has these methods, and one may have a name too.
  observe(bun, "file", (_, args, open) => {
    const file = open(...args);
    paths.set(file, args[0]);
    return file;
  });
  for (const kind of ["read", "wrote", "looked"] as const) {
    const observer = watchResult((_, file) => [[kind, paths.get(file)]]);
    for (const name of BUN_FILE_METHODS[kind]) observe(prototype, name, observer);
  }
  observe(
    bun,
    "write",
    watchResult(([to]) => [["wrote", paths.get(to) ?? to]]),
  );
  const scans = watchResult(([options]) => [["listed", isText(options) ? options : (options?.cwd ?? ".")]]);
  for (const name of ["scan", "scanSync"]) observe(bun.Glob.prototype, name, scans);
}

function watchResult(listUses: ListUses): Observer {
  return (call, args, proceed, self) => {
    const uses = listUses(args, self);
    const gave = (result: unknown): unknown => {
      noteUses(call, uses, result === false || (result === undefined && args[1]?.throwIfNoEntry === false));
      return result;
    };
    const failed = (error: Any): never => {
      noteUses(call, uses, error?.code === "ENOENT");
      throw error;
    };
    let result: unknown;
    try {
      result = proceed(...args);
    } catch (error) {
      failed(error);
    }
    return result instanceof Promise ? trackWork(call, "file", result.then(gave, failed)) : gave(result);
  };
}

function watchCallback(listUses: ListUses): Observer {
  return (call, args, proceed, self) => {
    const callback = args.at(-1);
    if (!isFunction(callback)) return proceed(...args);
    const uses = listUses(args, self);
    let endWork: (() => void) | undefined;
    const result = proceed(...args.slice(0, -1), (...results: Any[]) => {
      noteUses(call, uses, results[0] === false || results[0]?.code === "ENOENT");
      queueMicrotask(() => endWork?.());
      callback(...results);
    });
    endWork = beginWork(call, "file");
    return result;
  };
}

function noteUses(call: Call, uses: Use[], isMissing: boolean): void {
  for (const [use, path] of isMissing ? uses.slice(0, 1) : uses) {
    const kind = isMissing ? "not found" : use;
    const text =
      path instanceof URL && path.protocol === "file:"
        ? fileURLToPath(path)
        : Buffer.isBuffer(path)
          ? String(path)
          : path;
    if (kind !== "looked" && isText(text)) call.did({ kind, target: resolve(text) });
  }
}
