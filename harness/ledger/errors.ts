export type LedgerErrorKind = "not-a-ledger" | "damaged" | "limit" | "secret" | "mismatch";

/** A foreseen failure to read or write a ledger. */
export class LedgerError extends Error {
  override readonly name = "LedgerError";

  constructor(
    readonly kind: LedgerErrorKind,
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

export const damaged = (message: string): LedgerError =>
  new LedgerError("damaged", message, "Do not rely on this copy. Fetch the ledger again, or repeat the run.");

export const notALedger = (message: string): LedgerError =>
  new LedgerError(
    "not-a-ledger",
    message,
    "Name a run's folder, such as ledgers/run-0001, its ledger.jsonl, or a .tgz of it.",
  );
