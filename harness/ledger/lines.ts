import { closeSync, openSync, readSync } from "node:fs";
import { LedgerError } from "./errors.js";
import { limits, MiB } from "./layout.js";

const BLOCK = 64 * 1024;
const BYTE_ORDER_MARK = Buffer.from("\uFEFF");

export interface Line {
  /** Without the line ending. */
  bytes: Buffer;
  /** False for a last line with no line ending, which a killed run may have left half written. */
  ended: boolean;
}

/** Reads the lines of a file in constant memory, as the bytes that were stored. */
export function* readLines(path: string): Generator<Line> {
  const file = openSync(path, "r");
  let pieces: Buffer[] = [];
  let length = 0;
  const add = (piece: Buffer) => {
    pieces.push(piece);
    length += piece.length;
    if (length > limits.lineBytes) throw tooLong();
  };
  const take = (ended: boolean): Line => {
    const bytes = Buffer.concat(pieces);
    [pieces, length] = [[], 0];
    return { bytes: bytes.at(-1) === 13 ? bytes.subarray(0, -1) : bytes, ended };
  };
  try {
    let block = readBlock(file);
    if (BYTE_ORDER_MARK.equals(block.subarray(0, 3))) block = block.subarray(3);
    for (; block.length > 0; block = readBlock(file)) {
      let start = 0;
      for (let end = block.indexOf(10); end !== -1; start = end + 1, end = block.indexOf(10, start)) {
        add(block.subarray(start, end));
        yield take(true);
      }
      add(block.subarray(start));
    }
    if (length > 0) yield take(false);
  } finally {
    closeSync(file);
  }
}

function readBlock(file: number): Buffer {
  const block = Buffer.allocUnsafe(BLOCK);
  return block.subarray(0, readSync(file, block));
}

const tooLong = () =>
  new LedgerError(
    "limit",
    `The ledger has a line longer than the limit of ${limits.lineBytes / MiB} MiB.`,
    "assay writes no such line. Check that this is the file you meant.",
  );
