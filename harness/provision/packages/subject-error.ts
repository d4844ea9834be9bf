import { AssayError, type AssayErrorOptions, ExitCode } from "../../errors.js";
import type { Subject } from "../types.js";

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
  /** For a failed install: the package, and the digest of its archive. */
  subject?: Pick<Subject, "name" | "version" | "sha256">;

  constructor(
    readonly reason: SubjectFailure,
    message: string,
    { dependency, ...options }: Omit<AssayErrorOptions, "exitCode"> & { dependency?: string },
  ) {
    super(message, { ...options, exitCode: exitCodes[reason] });
    this.dependency = dependency;
  }

  /** Whether the hosts' own installer refuses it too. A dependency that this registry lacks says nothing of others. */
  get isRefusedByHosts(): boolean {
    return this.reason === "conflict" || this.reason === "unsupported";
  }
}
