import { isAbsolute, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import type { TestError } from "vitest";
import type { Reporter, TestCase, TestModule } from "vitest/node";
import { caseMetaOf } from "../../driver/context.js";
import type { Failure } from "../../ledger/records.js";
import { packageRoot } from "../../package.js";
import type { Job, Report } from "./job.js";

/** Turns what vitest sees into reports. Whatever went wrong outside a case becomes a problem of the run. */
export class CaseReporter implements Reporter {
  readonly #finished = new Set<string>();
  #bailed = false;
  private job!: Job;

  constructor(private readonly send: (report: Report) => void) {}

  begin(job: Job): void {
    this.job = job;
    this.#finished.clear();
  }

  onTestModuleCollected(module: TestModule): void {
    if (module.errors().length > 0) return;
    const cases = [...module.children.allTests()].map((test) => ({
      name: test.fullName,
      ...(caseMetaOf(test.meta()) ?? { proves: [], needsHost: true }),
    }));
    this.send({ type: "collected", ...this.#place(module), cases });
  }

  onTestCaseResult(test: TestCase): void {
    const { state, errors = [] } = test.result();
    if (state === "pending" || this.#finished.has(test.id) || this.#isUnselected(test)) return;
    this.#finished.add(test.id);
    this.#bailed ||= this.job.bail && state === "failed";
    const failures = errors.map((error) => this.#describe(error));
    const durationMs = Math.round(test.diagnostic()?.duration ?? 0);
    const meta = caseMetaOf(test.meta());
    this.send({
      type: "finished",
      ...this.#place(test.module),
      name: test.fullName,
      meta,
      state,
      durationMs,
      failures,
    });
  }

  onTestModuleEnd(module: TestModule): void {
    const place = this.#place(module);
    this.send({ type: "imports", ...place, ...this.#importsOf(module) });
    const errors = [module, ...module.children.allSuites()].flatMap((suite) => suite.errors());
    for (const error of errors) this.#problem(`${place.file} failed outside its cases`, error);
    for (const test of module.children.allTests()) this.onTestCaseResult(test);
  }

  onTestRunEnd(_: unknown, unhandled: readonly TestError[]): void {
    for (const error of unhandled) this.#problem("An error escaped every case", error);
  }

  #problem(what: string, error: TestError): void {
    const { message, at } = this.#describe(error);
    const remedy = message.startsWith("Obsolete snapshots") ? "Remove them with `assay run -u`." : "";
    const cause = error.cause?.message ? ` ${error.cause.message}` : "";
    this.send({ type: "problem", message: `${what}: ${message}${remedy}${cause}${at ? ` (${at})` : ""}` });
  }

  #isUnselected(test: TestCase): boolean {
    if (caseMetaOf(test.meta())?.omitted === "elsewhere") return true;
    if (test.result().state !== "skipped") return false;
    // In watch mode `.only` and `.skip` leave cases out.
    if (this.job.watch) return true;
    const { namePattern } = this.job;
    return (
      this.#bailed || (namePattern !== undefined && !new RegExp(namePattern).test(test.fullName.replaceAll(" > ", " ")))
    );
  }

  #place(module: TestModule): { cell: number; file: string } {
    return { cell: Number(module.project.name), file: relative(this.job.root, module.moduleId) };
  }

  #describe({ message, expected, actual, stacks = [] }: TestError): Failure {
    const frame = stacks.find(({ file }) => this.#isOwn(file));
    const compared = expected !== undefined && !(expected === "undefined" && actual === "undefined");
    return {
      message: stripVTControlCharacters(String(message)).replace(/\nIf this is a long-running test.*/s, ""),
      ...(compared ? { expected: String(expected), observed: String(actual) } : {}),
      at: frame && `${relative(this.job.root, frame.file)}:${frame.line}`,
    };
  }

  #isOwn(file: string): boolean {
    // In a stack, the path of a module that Node loaded by itself is spelled as in a URL.
    const isHarness = [packageRoot, pathToFileURL(packageRoot).pathname].some((root) =>
      file.startsWith(`${root}/dist/`),
    );
    return isAbsolute(file) && !isHarness && !relative(this.job.root, file).includes("node_modules/");
  }

  #importsOf(module: TestModule): { paths: string[]; packages: string[] } {
    const { moduleGraph } = module.project.vite.environments.ssr ?? {};
    const nodes = new Set(moduleGraph?.getModulesByFile(module.moduleId));
    for (const node of nodes) for (const imported of node.importedModules) nodes.add(imported);
    const files = [...nodes].flatMap(({ file }) => (file && isAbsolute(file) ? file : []));
    return {
      paths: [...new Set([module.moduleId, ...files.filter((file) => this.#isOwn(file))])],
      packages: files.filter((file) => !this.#isOwn(file) && !file.startsWith(`${packageRoot}/dist/`)),
    };
  }
}
