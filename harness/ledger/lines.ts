import { closeSync, openSync, readSync } from "node:fs";
import { LedgerError } from "./errors.js";
import { limits, MiB } from "./layout.js";

/** Small enough to stay in the processor's cache from being read to being hashed. */
const BLOCK = 64 * 1024;
const BYTE_ORDER_MARK = "\xEF\xBB\xBF";

export interface Line {
  /** Without the line ending. The memory is used again for a later line. */
  bytes: Buffer;
  /** The same, a character for each byte: far quicker to search. A slice of it keeps a whole block alive. */
  latin1: string;
  /** False for a last line with no line ending, which a killed run may have left half written. */
  ended: boolean;
}

/** Reads, in constant memory, the lines of a file that start at an offset from `from` up to, but not at, `to`. */
export function* readLines(path: string, from = 0, to = Number.POSITIVE_INFINITY): Generator<Line> {
  const file = openSync(path, "r");
  const buffer = Buffer.allocUnsafe(limits.lineBytes + BLOCK);
  try {
    // Starting one byte early, the first line end found is the one before the first line that is wanted.
    let offset = Math.max(0, from - 1);
    for (let kept = 0, read = -1; read !== 0; ) {
      read = readSync(file, buffer, kept, BLOCK, offset + kept);
      const filled = kept + read;
      const whole = read === 0 || buffer.subarray(kept, filled).includes(10);
      const block = whole ? buffer.toString("latin1", 0, filled) : "";
      let start = offset === 0 && block.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
      while (start < block.length) {
        const found = block.indexOf("\n", start);
        if (found === -1 && read > 0) break;
        const end = found === -1 ? filled : found;
        if (offset + start >= to) return;
        if (end - start > limits.lineBytes) throw tooLong();
        const stop = block[end - 1] === "\r" ? end - 1 : end;
        if (offset + start >= from)
          yield { bytes: buffer.subarray(start, stop), latin1: block.slice(start, stop), ended: found !== -1 };
        start = end + 1;
      }
      kept = filled - start;
      if (kept > limits.lineBytes) throw tooLong();
      if (start > 0) buffer.copyWithin(0, start, filled);
      offset += start;
    }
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
