import { fileURLToPath } from "node:url";
import { packageRoot } from "../../package.js";

const OBSERVERS = /\/dist\/harness\/cases\/api\/(callers|reads|unawaited)\.js$/;
const ASSAY_CALLS_THROUGH = /\/node_modules\/(execa|vitest|@vitest)\//;

export const isAssayFile = (file: string): boolean => file.startsWith(`${packageRoot}/dist/`);

/** Whether assay itself is calling Node. When in doubt it is not. */
export function isCalledByAssay(): boolean {
  const caller = callingFiles().find((file) => !ASSAY_CALLS_THROUGH.test(file));
  return caller !== undefined && isAssayFile(caller);
}

/** Whether the user's own code is calling Node, directly or through packages. When in doubt it is not. */
export function isCalledByUser(): boolean {
  // The timer of the fixture `settle` is as much the user's as one of their own.
  const files = callingFiles().filter((file) => !file.endsWith("/dist/harness/driver/fixtures.js"));
  const caller = files.find((file) => isAssayFile(file) || !file.includes("/node_modules/"));
  return caller !== undefined && !isAssayFile(caller);
}

/** The files on the stack, nearest first, without Node's own. */
function callingFiles(): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, sites) => sites.map((site) => site.getFileName() ?? "");
  Error.stackTraceLimit = 30;
  const files = new Error().stack as unknown as string[];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return files
    .map((file) => (file.startsWith("file:") ? fileURLToPath(file) : file))
    .filter((file) => file.startsWith("/") && !OBSERVERS.test(file));
}
