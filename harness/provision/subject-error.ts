import { AssayError, type AssayErrorOptions, ExitCode } from "../errors.js";

const exitCodes = {
  /** A script failed while the folder was packed. */
  build: ExitCode.usage,
  /** The registry does not have the package that was named. */
  "not-found": ExitCode.usage,
  /** The registry does not have one of its dependencies. Another registry may. */
  "missing-dependency": ExitCode.notQualified,
  /** Its peer dependencies contradict each other. */
  conflict: ExitCode.notQualified,
  /** The hosts' installer refuses a spec, such as `workspace:*`, or the platform that a package demands. */
  unsupported: ExitCode.notQualified,
  /** The registry could not be reached, or refused the request. */
  registry: ExitCode.undecided,
  integrity: ExitCode.digestMismatch,
  other: ExitCode.undecided,
} as const;
export type SubjectFailure = keyof typeof exitCodes;

/** A plugin could not be built, fetched or installed. */
export class SubjectError extends AssayError {
  /** For `missing-dependency`: the package that the registry lacks, as `name@range`. */
  readonly dependency: string | undefined;

  constructor(
    readonly reason: SubjectFailure,
    message: string,
    { dependency, ...options }: Omit<AssayErrorOptions, "exitCode"> & { dependency?: string },
  ) {
    super(message, { ...options, exitCode: exitCodes[reason] });
    this.dependency = dependency;
  }
}
