import { createReadStream, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import libCoverage, { type CoverageMap, type FileCoverageData } from "istanbul-lib-coverage";
import libReport from "istanbul-lib-report";
import libSourceMaps from "istanbul-lib-source-maps";
import reports from "istanbul-reports";
import { countsFolder } from "../../driver/context.js";
import type { Counts } from "../../hosts/tracing/counters.js";
import type { Progress, Subject } from "../../provision/types.js";
import { instrumentSubject } from "./instrument.js";

interface Share {
  covered: number;
  total: number;
}

export interface CoverageReport {
  /** The path of `lcov.info`. */
  lcov: string;
  table: string;
  files: { path: string; lines: Share; functions: Share }[];
}

/** The lines and functions of the subjects that ran inside hosts, over every run that it is given to. */
export class Coverage {
  readonly #files = new Map<string, FileCoverageData>();
  readonly #loaded = new Set<string>();

  /** Gives, by each subject's `modules`, the folder that holds its instrumented copy. */
  instrument(subjects: Subject[], scratch: string, progress: Progress): Record<string, string> {
    const step = progress.step("Adding coverage counters");
    mkdirSync(countsFolder(scratch), { recursive: true });
    const folders = subjects.map((subject, index) => {
      const modules = join(scratch, "instrumented", String(index));
      for (const file of instrumentSubject(subject, modules, progress)) {
        if (!this.#files.has(file.path)) this.#files.set(file.path, file);
      }
      return [subject.modules, modules];
    });
    step.done();
    return Object.fromEntries(folders);
  }

  async collect(scratch: string): Promise<void> {
    for (const name of readdirSync(countsFolder(scratch))) {
      for await (const line of createInterface(createReadStream(join(countsFolder(scratch), name)))) {
        // A host that was killed may have left half a line.
        if (line.endsWith("}}")) this.#add(JSON.parse(line));
      }
    }
  }

  /** Writes `coverage/lcov.info` under `cwd`. */
  async report(cwd: string): Promise<CoverageReport> {
    const coverageMap = await this.#ofSources();
    const dir = join(cwd, "coverage");
    // A run made in a plugin's own folder must not be packed with the plugin.
    if (!existsSync(dir)) mkdirSync(dir);
    writeFileSync(join(dir, ".npmignore"), "*\n");
    const context = libReport.createContext({ dir, coverageMap, defaultSummarizer: "pkg" });
    reports.create("lcovonly", { projectRoot: cwd }).execute(context);
    reports.create("text", { file: "table.txt", maxCols: 110 }).execute(context);
    const files = coverageMap.files().map((file) => {
      const { lines, functions } = coverageMap.fileCoverageFor(file).toSummary();
      const share = ({ covered, total }: Share): Share => ({ covered, total });
      return { path: relative(cwd, file), lines: share(lines), functions: share(functions) };
    });
    return { lcov: join(dir, "lcov.info"), table: readFileSync(join(dir, "table.txt"), "utf8").trimEnd(), files };
  }

  #add({ path, s, f, b }: Counts): void {
    const file = this.#files.get(path);
    if (!file) return;
    this.#loaded.add(path);
    for (const [key, count] of Object.entries(s)) file.s[key] = (file.s[key] ?? 0) + count;
    for (const [key, count] of Object.entries(f)) file.f[key] = (file.f[key] ?? 0) + count;
    for (const [key, counts] of Object.entries(b)) file.b[key] = counts.map((n, at) => n + (file.b[key]?.[at] ?? 0));
  }

  /** A package may hold one source several times, built and not. Only the copies that were loaded count then. */
  async #ofSources(): Promise<CoverageMap> {
    const mapped = (isLoaded: boolean): Promise<CoverageMap> => {
      const files = [...this.#files].filter(([path]) => this.#loaded.has(path) === isLoaded);
      const map = libCoverage.createCoverageMap(Object.fromEntries(files));
      return libSourceMaps.createSourceMapStore().transformCoverage(map);
    };
    const [loaded, others] = [await mapped(true), await mapped(false)];
    others.filter((file) => !(file in loaded.data));
    loaded.merge(others);
    const packages = new Set([...this.#files.keys()].map(packageOf));
    loaded.filter((file) => packages.has(packageOf(file)));
    return loaded;
  }
}

/** A bundle's map also names the dependencies that were bundled. */
const packageOf = (path: string): string => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? "";
