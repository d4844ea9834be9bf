import { CommanderError } from "commander";
import { AssayError, ExitCode, messageOf } from "../errors.js";
import { LedgerError } from "../ledger/errors.js";
import { systemRemedy } from "./system-errors.js";

export interface DescribedFailure {
  exitCode: ExitCode;
  text: string;
  json: { error: { message: string; remedy: string; facts: Record<string, string> } };
}

const ledgerCodes: Record<LedgerError["kind"], ExitCode> = {
  damaged: ExitCode.digestMismatch,
  mismatch: ExitCode.usage,
  "not-a-ledger": ExitCode.usage,
  limit: ExitCode.usage,
  secret: ExitCode.undecided,
};

/** Formats an error for the user. A foreseen error shows no stack; a bug does. */
export function describeFailure(error: unknown): DescribedFailure {
  const { message, remedy, facts, exitCode } = classify(error);
  const rows = Object.entries(facts).map(([name, value]) => `  ${name.padEnd(9)} ${value}\n`);
  const text = `assay: ${message}\n${rows.join("")}${remedy}\n`;
  return { exitCode, text, json: { error: { message, remedy, facts } } };
}

function classify(error: unknown): AssayError {
  if (error instanceof AssayError) return error;
  if (error instanceof LedgerError) {
    return new AssayError(error.message, { exitCode: ledgerCodes[error.kind], remedy: error.remedy });
  }
  if (error instanceof CommanderError) {
    return new AssayError(error.message, { exitCode: ExitCode.usage, remedy: "See `assay --help`." });
  }
  const remedy = error instanceof Error && systemRemedy(error);
  if (remedy) return new AssayError(messageOf(error), { exitCode: ExitCode.undecided, remedy });
  return new AssayError(error instanceof Error && error.stack ? error.stack : String(error), {
    exitCode: ExitCode.undecided,
    remedy: "This is a bug in assay. Please report it with the text above.",
  });
}
