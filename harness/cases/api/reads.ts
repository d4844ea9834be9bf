// Observes what a case file reads while it runs. Its results are reused only while all of that is unchanged.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { indirectReads } from "../../driver/case-run.js";
import type { CellContext } from "../../driver/context.js";
import type { Depth, Input } from "../../driver/journal.js";
import { packageRoot } from "../../package.js";
import { subjectFolders } from "../../provision/types.js";
import { hasOuterLayer, isShownToSandboxes } from "../../sandbox/namespaces.js";
import { isCalledByAssay, isCalledByUser } from "./callers.js";

const READERS: Record<Depth, string[]> = {
  presence: ["exists", "access", "stat", "lstat", "realpath"],
  content: ["readFile", "readdir", "opendir", "open", "openAsBlob", "createReadStream", "copyFile", "readlink", "link"],
  tree: ["cp", "symlink"],
};

/** What the file that is running has read so far. */
export const reads = new Set<Input>();

let context: () => CellContext;

export function watchReads(currentContext: () => CellContext): void {
  context = currentContext;
  indirectReads.on("sandbox", noteSandbox).on("path", noteRead);
  watchFiles();
  watchVariables();
  watchOtherCode();
  syncBuiltinESMExports();
}

/** Paths of the run itself, of assay and of the subject are left out: the key of a cached result covers those. */
export function noteRead(depth: Depth, path: string): void {
  const { sandboxing, subject } = context();
  const covered = [
    "/proc",
    "/dev",
    `${packageRoot}/dist`,
    sandboxing.root,
    ...subjectFolders(subject),
    subject?.archive,
  ];
  if (!covered.some((folder) => `${path}/`.startsWith(`${folder}/`))) reads.add(`${depth}:${path}`);
}

/** A program in a sandbox can read what is shown to it. Without a namespace that hides the project, it can read anything. */
function noteSandbox(readable: string[] = []): void {
  const { sandboxing, root } = context();
  if (sandboxing.isolation !== "namespace" || isShownToSandboxes(fs.realpathSync.native(root)))
    reads.add("unknown:sandbox");
  for (const path of readable) noteRead("tree", resolve(path));
}

function watchFiles(): void {
  const onRead = (depth: Depth, target: unknown, options: unknown): void => {
    const isUrl = target instanceof URL && target.protocol === "file:";
    if (!isUrl && typeof target !== "string" && !Buffer.isBuffer(target)) return;
    const path = isUrl ? fileURLToPath(target) : resolve(String(target));
    // The package lock stands for what packages and assay load from there.
    if (/\/node_modules(\/|$)/.test(path) && !isCalledByUser()) return;
    noteRead((options as { recursive?: boolean } | undefined)?.recursive ? "tree" : depth, path);
  };
  for (const [depth, names] of Object.entries(READERS) as [Depth, string[]][]) {
    for (const name of names) {
      // A link's target is relative to the link, and assay makes links only to what is covered already.
      const listener = (target: unknown, options: unknown): void =>
        void (name === "symlink" && isCalledByAssay() ? undefined : onRead(depth, target, options));
      for (const owner of [fs, fs.promises]) for (const each of [name, `${name}Sync`]) spy(owner, each, listener);
    }
  }
}

function watchVariables(): void {
  const note = (name: string | symbol): void => void (typeof name === "string" && reads.add(`variable:${name}`));
  const noting =
    <Result>(trap: (target: object, name: string | symbol) => Result) =>
    (target: object, name: string | symbol): Result => {
      note(name);
      return trap(target, name);
    };
  process.env = new Proxy(process.env, {
    get: noting((target, name) => Reflect.get(target, name)),
    has: noting(Reflect.has),
    getOwnPropertyDescriptor: noting(Reflect.getOwnPropertyDescriptor),
    set: (target, name, value) => Reflect.set(target, name, value),
    ownKeys(target) {
      note("*");
      return Reflect.ownKeys(target);
    },
  });
}

/** What another program, a thread, native code or a server outside the run reads cannot be observed. */
function watchOtherCode(): void {
  const unknown = (what: string) => (): void => void (isCalledByAssay() || reads.add(`unknown:${what}`));
  spy(childProcess.ChildProcess.prototype, "spawn", unknown("program"));
  for (const name of ["spawnSync", "execSync", "execFileSync"]) spy(childProcess, name, unknown("program"));
  for (const owner of [fs, fs.promises]) for (const name of ["glob", "globSync"]) spy(owner, name, unknown("glob"));
  spy(process, "loadEnvFile", unknown("env file"));
  spy(process, "dlopen", () => void (isCalledByUser() && reads.add("unknown:native code")));
  process.on("worker", () => reads.add("unknown:thread"));
  spy(net.Socket.prototype, "connect", (target) => {
    const { isolation, root } = context().sandboxing;
    const [options] = [target].flat() as (string | { path?: string | null } | undefined)[];
    const socket = typeof options === "object" ? options.path : options;
    if (typeof socket === "string" ? !socket.startsWith(`${root}/`) : !hasOuterLayer(isolation)) unknown("server")();
  });
}

function spy(owner: object, name: string, listener: (...args: unknown[]) => void): void {
  const original = Reflect.get(owner, name);
  if (typeof original !== "function") return;
  const apply = (target: () => unknown, self: unknown, args: unknown[]): unknown => {
    listener(...args);
    return Reflect.apply(target, self, args);
  };
  Reflect.set(owner, name, new Proxy(original, { apply }));
}
