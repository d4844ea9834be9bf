import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { FileCoverageData } from "istanbul-lib-coverage";
import { createInstrumenter } from "istanbul-lib-instrument";
import { globSync } from "tinyglobby";
import { messageOf } from "../../errors.js";
import { COUNTS_VARIABLE, coverageScope } from "../../hosts/tracing/counters.js";
import { findSourceMap } from "../../hosts/tracing/source-maps.js";
import type { Progress, Subject } from "../../provision/types.js";

const SCOPE = "ASSAY_COVERAGE_SCOPE";

// Cases, tests and configs are packed too where package.json has no `files`, and no host runs them.
const NOT_SOURCES = ["**/node_modules/**", "**/*.d.{ts,mts,cts}", "**/*.{case,test,spec,config}.*"];

/** Copies the subject into `modules` with counters in its own files, and gives each file's coverage before it has run. */
export function instrumentSubject(subject: Subject, modules: string, progress: Progress): FileCoverageData[] {
  const [installed, copy] = [join(subject.modules, subject.name), join(modules, subject.name)];
  cpSync(installed, copy, { recursive: true });
  const home = subject.sourceFolder ?? join(process.cwd(), "node_modules", subject.name);
  return globSync("**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx}", { cwd: copy, ignore: NOT_SOURCES }).flatMap((file) => {
    const instrumenter = createInstrumenter({
      esModules: !file.endsWith(".cjs"),
      autoWrap: true,
      preserveComments: true,
      parserPlugins: [...(/\.[mc]?tsx?$/.test(file) ? ["typescript"] : []), ...(file.endsWith("x") ? ["jsx"] : [])],
      coverageGlobalScope: SCOPE,
      coverageGlobalScopeFunc: false,
    } as object);
    try {
      const code = instrumenter.instrumentSync(
        readFileSync(join(copy, file), "utf8"),
        join(home, subject.sourceFile ?? file),
      );
      const scope = `(${coverageScope})(${JSON.stringify(COUNTS_VARIABLE)})`;
      writeFileSync(
        join(copy, file),
        code.replace(SCOPE, () => scope),
      );
    } catch (error) {
      progress.note(
        `${file} is left out of the coverage, since it cannot be parsed: ${messageOf(error).split("\n")[0]}`,
      );
      return [];
    }
    const map = findSourceMap(file, [installed, subject.buildFolder ?? home, home].filter(existsSync));
    const inputSourceMap = map && { ...map, sources: map.sources.map((source) => join(home, source ?? "")) };
    return { ...instrumenter.lastFileCoverage(), ...(inputSourceMap && { inputSourceMap }) };
  });
}
