import { closeSync, openSync, readSync } from "node:fs";
import { LedgerError } from "./errors.js";
import { limits, MiB } from "./layout.js";

const LF = 0x0a;
const CR = 0x0d;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

export interface Line {
  /** Without the line ending. The memory is used again for a later line. */
  bytes: Buffer;
  /** False for a last line with no line ending, which a killed run may have left half written. */
  ended: boolean;
}

/** Reads a file line by line in constant memory. */
export function* readLines(path: string): Generator<Line> {
  const file = openSync(path, "r");
  const buffer = Buffer.allocUnsafe(limits.lineBytes + MiB);
  try {
    let kept = 0;
    for (let first = true; ; first = false) {
      const block = buffer.subarray(0, kept + readSync(file, buffer, kept, MiB, null));
      if (block.length === kept) break;
      let start = first && block.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
      for (let end = block.indexOf(LF, kept); end !== -1; end = block.indexOf(LF, start)) {
        if (end - start > limits.lineBytes) throw tooLong();
        yield { bytes: block.subarray(start, block[end - 1] === CR ? end - 1 : end), ended: true };
        start = end + 1;
      }
      kept = block.length - start;
      if (kept > limits.lineBytes) throw tooLong();
      buffer.copyWithin(0, start, block.length);
    }
    if (kept > 0) yield { bytes: buffer.subarray(0, buffer[kept - 1] === CR ? kept - 1 : kept), ended: false };
  } finally {
    closeSync(file);
  }
}

const tooLong = () =>
  new LedgerError(
    "limit",
    `The ledger has a line longer than the limit of ${limits.lineBytes / MiB} MiB.`,
    "assay writes no such line. Check that this is the file you meant.",
  );
