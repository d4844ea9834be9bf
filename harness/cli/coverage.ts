import { relative } from "node:path";
import type { Coverage } from "../cases/coverage/coverage.js";

export const COVERAGE_HELP = "run an instrumented copy, and give the lines and functions that ran, also as lcov.info";

/** It is loaded on demand, since Babel takes a third of a second to load. */
export const startCoverage = async (wanted: boolean | undefined): Promise<Coverage | undefined> =>
  wanted ? new (await import("../cases/coverage/coverage.js")).Coverage() : undefined;

/** Writes `lcov.info` and prints the table. Gives the fields for the JSON document. */
export async function reportCoverage(coverage: Coverage | undefined, json: boolean): Promise<object> {
  if (!coverage) return {};
  const { table, ...lineCoverage } = await coverage.report(process.cwd());
  if (!json) console.log(`\n${table}\nlcov     ${relative(process.cwd(), lineCoverage.lcov)}`);
  return { lineCoverage };
}
