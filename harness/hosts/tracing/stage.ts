import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../../package.js";
import { findEntry } from "../entry.js";
import type { Line } from "../features.js";
import type { Tracing } from "../injected/call.js";
import type { StagedPlugin } from "../types.js";
import { addReportsIn, type Reports } from "./reports.js";

const RUNTIME = pathToFileURL(join(packageRoot, "dist/harness/hosts/injected/import-traced.js")).href;
const WRAPPER = "assay-trace.mjs";

/**
 * Has the host load a staged package through a wrapper that records each call in `file`. The plugin's own files keep
 * their paths and lines. A package with no entry is left for the host to refuse.
 */
export function addTracing({ name, directory }: StagedPlugin, line: Line, file: string, reports: Reports): void {
  if (existsSync(join(directory, WRAPPER))) return;
  const manifestPath = join(directory, "package.json");
  const manifest = JSON.parse(readFileSync(manifestPath, "utf8").replace(/^\uFEFF/, ""));
  const entry = findEntry(directory, manifest, line);
  if (!entry) return;
  addReportsIn(directory, reports);
  writeFileSync(join(directory, WRAPPER), wrapperText(entry, { plugin: name, folder: directory, file, line }));
  const { exports } = manifest;
  const subpaths = Object.keys(exports ?? {}).every((key) => key.startsWith(".")) ? exports : { ".": exports };
  // The staged file may be a hard link to the installed one.
  rmSync(manifestPath);
  writeFileSync(manifestPath, JSON.stringify({ ...manifest, exports: { ...subpaths, "./server": `./${WRAPPER}` } }));
}

// 1.x calls every export, and their names are not known before the import. `await import()` of a module that exports
// `then` gives whatever that resolves to.
function wrapperText(entry: string, tracing: Tracing): string {
  const traced = `importTraced((name) => import(name), ${JSON.stringify(`./${entry}`)}, ${JSON.stringify(tracing)})`;
  const exports =
    tracing.line === 1
      ? `let traced;\nexport const then = (resolve, reject) => (traced ??= ${traced}).then(resolve, reject);`
      : `export default (await ${traced}).default;`;
  // 2.x evaluates a plugin's modules anew for each project, and the runtime must patch the process only once.
  const runtime = `globalThis[Symbol.for("assay.runtime")] ??= import(${JSON.stringify(RUNTIME)})`;
  return `const { importTraced } = await (${runtime});\n${exports}\n`;
}
