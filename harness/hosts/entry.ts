import { readFileSync, statSync } from "node:fs";
import { join, normalize } from "node:path";
import { exports as resolveExports } from "resolve.exports";
import type { Line } from "./features.js";

type Manifest = Record<string, unknown>;
type Runtime = "bun" | "node";

const ENDINGS = ["", ...["js", "mjs", "cjs", "ts", "tsx"].flatMap((ending) => [`.${ending}`, `/index.${ending}`])];

/** The entries that a manifest names for a line, in the order in which that line prefers them. */
export function declaredEntries(manifest: Manifest, line: Line, runtime: Runtime = "bun"): string[] {
  const main = typeof manifest.main === "string" ? [manifest.main] : [];
  // 1.x ignores `exports["."]`.
  const paths = [
    ...exported(manifest, "./server", runtime),
    ...(line === 1 ? [] : exported(manifest, ".", runtime)),
    ...main,
  ];
  return [...new Set(paths.map((path) => path.replace(/^\.\//, "")))].filter(Boolean);
}

/** The file of a package that a line imports, from the package's folder. */
export function findEntry(folder: string, manifest: Manifest, line: Line, runtime?: Runtime): string | undefined {
  const declared = declaredEntries(manifest, line, runtime).slice(0, 1);
  const implied = line === 1 ? ["index", "server"] : ["server", "index"];
  return (declared.length > 0 ? declared : implied).map((entry) => fileOf(folder, entry)).find(Boolean);
}

/** The file of a package that a line's TUI imports. Only 2.x finds one that `exports` does not name. */
export function findTuiEntry(folder: string, manifest: Manifest, line: Line): string | undefined {
  const [declared] = exported(manifest, "./tui");
  // One that is named and missing still counts, so that it fails to load.
  if (declared) return normalize(declared);
  return line === 2 && manifest.exports === undefined ? fileOf(folder, "tui") : undefined;
}

/** Where a package's code runs on a line: in the server, in the TUI, or in both. */
export function partsOf(folder: string, line: Line): { server: boolean; tui?: string } {
  const path = join(folder, "package.json");
  const manifest: Manifest = isFile(path) ? JSON.parse(readFileSync(path, "utf8").replace(/^\uFEFF/, "")) : {};
  const tui = findTuiEntry(folder, manifest, line);
  const declared = declaredEntries(manifest, 2);
  const others = declared.length > 0 ? declared : [findEntry(folder, manifest, 2)];
  return { tui, server: !tui || others.some((entry) => entry && normalize(entry) !== tui) };
}

/** The file that an entry stands for, whose ending may be left out. */
export const fileOf = (folder: string, entry: string): string | undefined =>
  ENDINGS.map((ending) => entry + ending).find((path) => isFile(join(folder, path)));

/** What `exports` gives a runtime for a subpath. */
export function exported(manifest: Manifest, subpath: "." | "./server" | "./tui", runtime: Runtime = "bun"): string[] {
  try {
    return resolveExports({ name: "plugin", ...manifest }, subpath, { conditions: [runtime] }) || [];
  } catch {
    // The package does not export that subpath.
    return [];
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

// 1.x has these built in, and passes over any package whose name contains one of them.
const RETIRED_NAMES = ["opencode-openai-codex-auth", "opencode-copilot-auth"];

/** Why a line passes over a package on purpose, if it does. */
export function whySkipped(name: string, line: Line): string | undefined {
  const retired = line === 1 && RETIRED_NAMES.find((each) => name.includes(each));
  if (!retired) return undefined;
  return `OpenCode 1.x skips this package on purpose, with no message: the name "${retired}" is deprecated, because the host has that plugin built in`;
}
