// vitest's runner in each worker, with what assay adds around a file and around each attempt of a case.
import { createRequire } from "node:module";
import { isAbsolute, relative } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type EvaluatedModules,
  inject,
  type RunnerTask,
  type RunnerTestFile,
  type RunnerTestSuite,
  TestRunner,
} from "vitest";
import { currentCase } from "../../driver/case-run.js";
import type { Input } from "../../driver/journal.js";
import { caseId, Journal, journalPath } from "../../driver/journal.js";
import { messageOf } from "../../errors.js";
import { hasHeld, planAttempts, startAttempt } from "./attempt.js";
import { isAssayFile } from "./callers.js";
import { caseFile } from "./case-file.js";
import { fileScope } from "./extend.js";
import { reads, watchReads } from "./reads.js";
import { forgetUnawaited, waitForUnawaited, watchUnawaited } from "./unawaited.js";

/** The files of a worker share their modules, and a module can keep what it read for an earlier file. */
const inputsOfModule = new Map<string, Set<Input>>();

watchReads(() => inject("assay"));
watchUnawaited(() => currentCase.getStore() ?? caseFile);

export default class Runner extends TestRunner {
  override importFile(...args: Parameters<TestRunner["importFile"]>): unknown {
    if (inject("assay").watch) this.#forgetModules();
    reads.clear();
    caseFile.isCollecting = true;
    return super.importFile(...args);
  }

  onCollected(): void {
    caseFile.isCollecting = false;
  }

  override async onBeforeRunSuite(suite: RunnerTestSuite): Promise<void> {
    const { failedBefore, root } = inject("assay");
    const failed = failedBefore?.[relative(root, suite.file.filepath)] ?? [];
    const hasFailed = (task: RunnerTask): boolean =>
      task.type === "test" ? failed.includes(task.fullTestName) : task.tasks.some(hasFailed);
    suite.tasks.sort((one, other) => Number(hasFailed(other)) - Number(hasFailed(one)));
    await super.onBeforeRunSuite(suite);
  }

  override async onBeforeRunTask(task: RunnerTask): Promise<void> {
    if (task.type === "test") planAttempts(task);
    await super.onBeforeRunTask(task);
  }

  /** A case that did not hold on this cell may not have reached its snapshots, which are then not obsolete. */
  override onAfterRunTask(task: RunnerTask): void {
    if (!hasHeld(task)) Reflect.get(this, "snapshotClient").skipTest(task.file.filepath, task.fullTestName);
    super.onAfterRunTask(task);
  }

  override onBeforeTryTask(task: RunnerTask, { retry, repeats } = { retry: 0, repeats: 0 }): void {
    super.onBeforeTryTask(task);
    if (task.type === "test") startAttempt(task, retry + repeats + 1, () => this.#inputsOf(task.file));
  }

  override async onAfterRunFiles([file]: RunnerTestFile[] = []): Promise<void> {
    if (file) await this.#finishFile(file);
    super.onAfterRunFiles();
  }

  async #finishFile(file: RunnerTestFile): Promise<void> {
    for (const error of await fileScope.tearDown()) caseFile.fail(`A fixture's teardown failed: ${messageOf(error)}`);
    await waitForUnawaited(caseFile);
    forgetUnawaited(caseFile);
    const { sandboxing, suite, cell, root } = inject("assay");
    const id = caseId(suite, cell, relative(root, file.filepath), null);
    const journal = new Journal(journalPath(sandboxing.root, id), 1);
    const inputs = new Set(this.#inputsOf(file));
    for (const module of this.#modulesOf(file)) inputsOfModule.set(module, inputs);
    journal.write({ type: "reads", inputs: [...inputs] });
    journal.write({ type: "file-ended", failures: caseFile.failures.splice(0) });
  }

  get #modules(): EvaluatedModules {
    return Reflect.get(this, "moduleRunner").evaluatedModules;
  }

  /** In watch mode a worker outlives edits. */
  #forgetModules(): void {
    const isOwn = (file: string): boolean => isAbsolute(file) && !isAssayFile(file) && !file.includes("/node_modules/");
    for (const node of this.#modules.idToModuleMap.values()) if (isOwn(node.file)) this.#modules.invalidateModule(node);
    const { cache } = createRequire(import.meta.url);
    for (const file of Object.keys(cache).filter(isOwn)) delete cache[file];
    inputsOfModule.clear();
  }

  #inputsOf(file: RunnerTestFile): Input[] {
    const modules = this.#modulesOf(file);
    const inherited = [...new Set(modules.map((module) => inputsOfModule.get(module)))].flatMap((each) => [
      ...(each ?? []),
    ]);
    return [...new Set([...reads, ...inherited, ...modules.map((module): Input => `content:${module}`)])];
  }

  /** The modules that the file has really imported so far, by a computed name too. */
  #modulesOf({ filepath }: RunnerTestFile): string[] {
    const evaluatedModules = this.#modules;
    const nodes = new Set(evaluatedModules.getModulesByFile(filepath));
    for (const node of nodes) {
      for (const imported of [...node.imports].flatMap((id) => evaluatedModules.getModuleById(id) ?? [])) {
        nodes.add(imported);
      }
    }
    const files = [...nodes].map(({ file }) => (file.startsWith("file:") ? fileURLToPath(file) : file));
    return files.filter((file) => isAbsolute(file) && !isAssayFile(file) && !file.includes("/node_modules/vitest/"));
  }
}
