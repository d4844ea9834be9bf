// The vitest of a job: one project for each suite and cell.
import { dirname, join, resolve } from "node:path";
import type { TestProjectInlineConfiguration } from "vitest/config";
import { createVitest, type Reporter, type Vitest } from "vitest/node";
import { packageRoot } from "../../package.js";
import { escapeRegExp } from "../../text.js";
import { GivenOrder, warmPool } from "../watch/workers.js";
import type { Job, Report } from "./job.js";
import { isLinkForVite, pathForVite } from "./vite-path.js";

const CASE_TIMEOUT_MS = 180_000;

const assayRoot = pathForVite(packageRoot);

type Send = (report: Report) => unknown;

export function createVitestFor(job: Job, reporter: Reporter, send: Send): Promise<Vitest> {
  const projects = job.cells.flatMap(({ files }, index) =>
    files.length > 0 || job.watch ? projectFor(job, send, index) : [],
  );
  const order = job.watch && job.shuffle === undefined ? { sequencer: GivenOrder } : {};
  return createVitest(
    "test",
    {
      config: false,
      root: job.root,
      watch: false,
      cache: false,
      passWithNoTests: true,
      // A snapshot that is written on first sight would be an assertion that cannot fail.
      update: job.update ? "all" : "none",
      reporters: [reporter],
      testNamePattern: job.watch ? undefined : job.namePattern,
      shard: job.shard,
      bail: job.bail ? 1 : 0,
      sequence: { shuffle: job.shuffle !== undefined, seed: job.shuffle, ...order },
      projects,
    },
    viteSettings(job, send),
  );
}

/** Runs a further job of watch mode, on the new code. */
export async function runAgain(vitest: Vitest, { root, cells, namePattern }: Job): Promise<void> {
  const testNamePattern = namePattern === undefined ? undefined : new RegExp(namePattern);
  const specifications = vitest.projects.flatMap((project) => {
    const { files, context } = cells[Number(project.name)] as Job["cells"][number];
    for (const { moduleGraph } of Object.values(project.vite.environments)) moduleGraph.invalidateAll();
    project.provide("assay", context);
    return files.map((file) => project.createSpecification(join(root, file), { testNamePattern }));
  });
  await vitest.runTestSpecifications(specifications);
}

function projectFor(job: Job, send: Send, index: number): TestProjectInlineConfiguration {
  const { files, context } = job.cells[index] as Job["cells"][number];
  return {
    ...viteSettings(job, send),
    test: {
      // Files are sorted by this name, so that a cell's files follow each other and find its hosts warm.
      name: String(index).padStart(4, "0"),
      root: job.root,
      include: files.map((file) => file.replace(/[()[\]{}*?!+@|\\]/g, "\\$&")),
      exclude: [],
      provide: { assay: context },
      runner: join(assayRoot, "dist/harness/cases/api/runner.js"),
      pool: job.watch ? warmPool : "forks",
      isolate: false,
      maxWorkers: job.workers,
      retry: job.retries,
      allowOnly: job.watch,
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
function viteSettings(job: Job, send: Send): Omit<TestProjectInlineConfiguration, "test"> {
  const alias = [
    { find: /^vitest$/, replacement: join(assayRoot, "dist/harness/cases/api/vitest.js") },
    { find: /^opencode-assay$/, replacement: join(assayRoot, "dist/harness/index.js") },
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
        resolveId: (id, importer = "") =>
          void send({ type: "missing-import", folders: foldersFor(job.root, id, importer) }),
      },
    ],
  };
}

/** Where a module that was not found could appear. Vite names a computed import from the root, or by its whole path. */
function foldersFor(root: string, id: string, importer: string): string[] {
  if (id.startsWith(".")) return [dirname(resolve(dirname(importer), id))];
  return id.startsWith("/") ? [dirname(join(root, id)), dirname(id.replace(/^\/@fs/, ""))] : [];
}
