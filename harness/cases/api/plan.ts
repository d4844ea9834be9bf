// Decides on which cells a case runs. One that can reach `open` runs on every host, and any other once.
import { relative } from "node:path";
import { inject, type RunnerTestCase, type RunnerTestSuite, TestRunner } from "vitest";
import type { CaseMeta, CellContext } from "../../driver/context.js";
import type { Feature } from "../../hosts/features.js";
import { type Definitions, withDependencies } from "./extend.js";
import type { Taken } from "./parameters.js";

/** A case as `test` declared it. */
export interface Declared {
  meta: CaseMeta;
  needs: Feature[];
  taken: Taken;
  /** The fixtures that `test.extend` added. */
  definitions: Definitions;
}

export const declaredCases = new WeakMap<object, Declared>();

const casesOfFile = new WeakMap<object, RunnerTestCase[]>();
const takenByHooks = new WeakMap<object, Taken[]>();

/** Plans the case that vitest has just collected. */
export function planCase(declared: Declared): void {
  const task = TestRunner.getCurrentSuite().tasks.at(-1) as RunnerTestCase;
  declaredCases.set(task, declared);
  if (!casesOfFile.get(task.file)?.push(task)) casesOfFile.set(task.file, [task]);
  plan(task);
}

/** A hook also applies to the cases that stand above it. */
export function planHook(taken: Taken): void {
  const { suite, file } = TestRunner.getCurrentSuite();
  takenByHooks.set(suite ?? file, [...(takenByHooks.get(suite ?? file) ?? []), taken]);
  for (const task of casesOfFile.get(file) ?? []) plan(task);
}

function plan(task: RunnerTestCase): void {
  const { meta, needs, taken, definitions } = declaredCases.get(task) as Declared;
  const { runsHostless, reused, root } = inject("assay");
  const hooks = [task.file, ...suitesAround(task)].flatMap((scope) => takenByHooks.get(scope) ?? []);
  const reachable = [taken, ...hooks].map((each) => withDependencies(each, definitions));
  meta.needsHost = needs.length > 0 || reachable.some((names) => names === "any" || names.includes("open"));
  const isReused = reused[relative(root, task.file.filepath)]?.includes(task.fullTestName);
  meta.omitted = meta.isSkipped ? "skipped" : isReused ? "reused" : undefined;
  if (!meta.needsHost && !runsHostless) meta.omitted = "elsewhere";
  task.mode = meta.omitted ? "skip" : meta.isOnly ? "only" : "run";
}

const suitesAround = ({ suite }: { suite?: RunnerTestSuite }): RunnerTestSuite[] =>
  suite ? [suite, ...suitesAround(suite)] : [];

declare module "vitest" {
  interface ProvidedContext {
    assay: CellContext;
  }
}
