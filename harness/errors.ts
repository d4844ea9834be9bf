export const ExitCode = {
  qualified: 0,
  notQualified: 1,
  usage: 2,
  undecided: 3,
  digestMismatch: 4,
} as const;
export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

export interface AssayErrorOptions {
  exitCode: ExitCode;
  /** What the user can do about it, as a sentence. */
  remedy: string;
  facts?: Record<string, string>;
  cause?: unknown;
}

/** A failure that was foreseen. The command line prints its cause, facts and remedy, and no stack. */
export class AssayError extends Error {
  override readonly name = "AssayError";
  readonly exitCode: ExitCode;
  readonly remedy: string;
  readonly facts: Record<string, string>;

  constructor(message: string, { exitCode, remedy, facts = {}, cause }: AssayErrorOptions) {
    super(message, { cause });
    this.exitCode = exitCode;
    this.remedy = remedy;
    this.facts = facts;
  }
}

export const usageError = (message: string, remedy: string): AssayError =>
  new AssayError(message, { exitCode: ExitCode.usage, remedy });

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
