import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { exported } from "../../../hosts/entry.js";
import type { Fixtures } from "../../../index.js";
import { defineCheck, type Finding } from "../define.js";
import { quote } from "../words.js";

const PROBE = fileURLToPath(new URL("../node-probe.js", import.meta.url));
const DESKTOP_NODE = 22;

export default defineCheck({
  name: "imports under Node",
  order: 20,
  why: "OpenCode Desktop runs plugins under Node, so it cannot load this one.",
  expected: "Node to import the entry",
  remedy: "Follow Node's rules.",
  desktopOnly: true,
  scenarios: [],
  judge: ({ fixtures, options }) => judgeNodeImport(fixtures, options),
});

/** Imports the installed entry with the Node that runs assay, in a sandbox like a host's. */
async function judgeNodeImport(fixtures: Fixtures, options: unknown): Promise<Finding[]> {
  const { name, directory } = fixtures.subject;
  const modules = directory.slice(0, -name.length);
  const failure = await probe(fixtures, modules, options);
  if (!failure) return [];
  const { code, message } = failure;
  const [firstLine = ""] = message.split("\n");
  const observed = `Node ${process.versions.node} says ${quote(firstLine.replaceAll(modules, ""), 400)}`;
  if (/Cannot find package '@opencode\/plugin'/.test(message)) {
    fixtures.notApplicable("It imports @opencode/plugin without depending on it, which only a host can resolve.");
  }
  if (code === "ERR_UNKNOWN_BUILTIN_MODULE" && Number.parseInt(process.versions.node, 10) < DESKTOP_NODE) {
    fixtures.blocked(`${observed}. Run assay with Node ${DESKTOP_NODE} or newer to judge this.`);
  }
  if (/UNKNOWN_FILE_EXTENSION|TYPE_STRIPPING/.test(code ?? "") && /\.[cm]?tsx?\b/.test(message)) {
    const remedy = 'Compile it to JavaScript in a "prepack" script, and point "main" and "exports" at the result.';
    return [{ observed: `it ships TypeScript: ${observed}`, remedy }];
  }
  if (/\bbun\b|require is not/i.test(message)) {
    return [
      { observed: `it needs Bun: ${observed}`, remedy: "Use node: modules, and bundle with Node as the target." },
    ];
  }
  return [
    { observed, remedy: "Bun forgives more than Node, such as an import with no file extension. Follow Node's rules." },
  ];
}

async function probe({ box, subject, cell }: Fixtures, modules: string, options: unknown) {
  const { name, directory, manifest } = subject;
  const sandbox = box();
  const [entry, report, project] = ["entry.mjs", "report.json", "project"].map((each) => join(sandbox.root, each)) as [
    string,
    string,
    string,
  ];
  const specifier = JSON.stringify(specifierOf(name, directory, manifest, cell.line));
  mkdirSync(project);
  symlinkSync(modules, join(sandbox.root, "node_modules"));
  writeFileSync(entry, `export const plugin = await import(${specifier});`);
  const argv = ["node", PROBE, pathToFileURL(entry).href, report, JSON.stringify(options ?? {})];
  const { exit, stderr } = await sandbox.run(argv, { cwd: project, deadlineMs: 30_000 });
  if (!existsSync(report))
    return { message: exit === null ? "the import never ends" : `exit ${exit}: ${stderr.trim()}` };
  return JSON.parse(readFileSync(report, "utf8")) as { code?: string; message: string } | null;
}

// Both lines prefer `./server`. After that 1.x takes `main`, and 2.x the package's own export.
function specifierOf(name: string, directory: string, manifest: Record<string, unknown>, line: number | null): string {
  if (exported(manifest, "./server").length > 0) return `${name}/server`;
  if (line !== 1 && exported(manifest, ".").length > 0) return name;
  try {
    return pathToFileURL(createRequire(import.meta.url).resolve(`${directory}/`)).href;
  } catch {
    return pathToFileURL(join(directory, `${manifest.main ?? "index"}.ts`)).href;
  }
}
