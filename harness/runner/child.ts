// A program: runs one job with vitest, inside the run's namespace, and reports over its IPC channel.
import { readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { TestProjectInlineConfiguration } from "vitest/config";
import { createVitest } from "vitest/node";
import { messageOf } from "../errors.js";
import { packageRoot } from "../package.js";
import { awaitGone, endAll, findOwned, type Process } from "../sandbox/processes.js";
import { escapeRegExp } from "../text.js";
import type { Job, Report } from "./job.js";
import { CaseReporter } from "./reporter.js";
import { isLinkForVite, pathForVite } from "./vite-path.js";

const CASE_TIMEOUT_MS = 180_000;

const job: Job = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const assayRoot = pathForVite(packageRoot);
const send = (report: Report): Promise<unknown> => new Promise((resolve) => process.send?.(report, resolve));

try {
  await runVitest();
} catch (error) {
  await send({ type: "problem", message: `The cases could not be run: ${messageOf(error)}` });
}
await send({ type: "done", ...(await sweep()) });
process.exit(0);

async function runVitest(): Promise<void> {
  const projects = job.cells.flatMap((cell, index) => (cell.files.length > 0 ? projectFor(cell, index) : []));
  const vitest = await createVitest(
    "test",
    {
      config: false,
      root: job.root,
      watch: false,
      cache: false,
      passWithNoTests: true,
      // A snapshot that is written on first sight would be an assertion that cannot fail.
      update: "none",
      reporters: [new CaseReporter(job, (report) => void send(report))],
      testNamePattern: job.namePattern,
      shard: job.shard,
      bail: job.bail ? 1 : 0,
      sequence: { shuffle: job.shuffle !== undefined, seed: job.shuffle },
      projects,
    },
    viteSettings(),
  );
  await vitest.start();
  await vitest.close();
}

function projectFor({ files, context }: Job["cells"][number], index: number): TestProjectInlineConfiguration {
  return {
    ...viteSettings(),
    test: {
      // Files are sorted by this name, so that a cell's files follow each other and find its hosts warm.
      name: String(index).padStart(4, "0"),
      root: job.root,
      include: files.map((file) => file.replace(/[()[\]{}*?!+@|\\]/g, "\\$&")),
      exclude: [],
      provide: { assay: context },
      runner: join(assayRoot, "dist/harness/api/runner.js"),
      pool: "forks",
      isolate: false,
      maxWorkers: job.workers,
      retry: job.retries,
      allowOnly: false,
      testTimeout: CASE_TIMEOUT_MS,
      hookTimeout: CASE_TIMEOUT_MS,
      disableConsoleIntercept: true,
      chaiConfig: { truncateThreshold: 200 },
      sequence: { shuffle: job.shuffle !== undefined, seed: job.shuffle },
      server: { deps: { external: [new RegExp(`^${escapeRegExp(join(assayRoot, "dist/"))}`)] } },
    },
  };
}

// Cases get the case API of the assay that runs them, and nothing of the project's own Vite set-up.
function viteSettings(): Omit<TestProjectInlineConfiguration, "test"> {
  const alias = [
    { find: /^vitest$/, replacement: join(assayRoot, "dist/harness/api/vitest.js") },
    { find: /^opencode-assay$/, replacement: join(assayRoot, "dist/harness/index.js") },
    { find: /^opencode-assay\/checks$/, replacement: join(assayRoot, "dist/harness/suites/plugin/cases.js") },
    { find: /^opencode-assay\/set-checks$/, replacement: join(assayRoot, "dist/harness/suites/plugin-set/cases.js") },
  ];
  return {
    root: job.root,
    cacheDir: join(job.scratch, "vite"),
    envDir: false,
    css: { postcss: {} },
    resolve: { alias, preserveSymlinks: [job.root, assayRoot].some(isLinkForVite) },
    logLevel: "silent",
    plugins: [
      // Which files exist decides what a glob matches and whether an import fails, and no worker sees Vite look.
      {
        name: "assay:globs",
        enforce: "pre",
        transform: (code, path) => void (code.includes("import.meta.glob") && send({ type: "glob-import", path })),
      },
      {
        name: "assay:missing-imports",
        enforce: "post",
        resolveId: (id, importer = "") => void send({ type: "missing-import", folders: foldersFor(id, importer) }),
      },
    ],
  };
}

/** Where a module that was not found could appear. Vite names a computed import from the root, or by its whole path. */
function foldersFor(id: string, importer: string): string[] {
  if (id.startsWith(".")) return [dirname(resolve(dirname(importer), id))];
  return id.startsWith("/") ? [dirname(join(job.root, id)), dirname(id.replace(/^\/@fs/, ""))] : [];
}

/** Warm hosts are ended here. Anything else that is still running was started by a case, outside any sandbox. */
async function sweep(): Promise<{ stragglers: string[]; survivors: string[] }> {
  const owner = basename(job.scratch);
  const ancestors = new Set([1, process.ppid]);
  const all = (): Process[] => findOwned(owner).filter(({ pid }) => !ancestors.has(pid));
  // Before Vite 8, which a project's own vitest 3 can bring in, this process keeps an esbuild service running.
  const isEsbuild = ({ parent, command }: Process) => parent === process.pid && /esbuild\S* --service=/.test(command);
  await endAll(() => [...findOwned(`${owner}/hosts`), ...all().filter(isEsbuild)]);
  const stragglers = await awaitGone(all, 2000);
  const commands = (found: Process[]): string[] => found.map(({ command }) => command);
  return { stragglers: commands(stragglers), survivors: commands(await endAll(all)) };
}
