import { closeSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { chunk } from "./chunks.js";
import { LedgerError } from "./errors.js";
import { mapFields } from "./fields.js";
import { BLOBS, digestOf, LEDGER_FILE, limits, MiB, prepareFolder } from "./layout.js";
import { type Draft, ledgerRecord } from "./records.js";
import { findSecret, findSecretInFiles } from "./scan.js";
import { type Placeholder, scrubber } from "./scrub.js";
import { secretForms } from "./secrets.js";
import type { BlobRef, Text } from "./values.js";

export { createRunFolder } from "./layout.js";

const LONGEST_INLINE = 2048;

export interface WriterOptions {
  /** Replaced in this order, so a path comes before its parent. */
  placeholders?: Placeholder[];
  secrets?: string[];
}

/** Writes one run's ledger as the run goes. A record's blobs are on disk before its line is. */
export class LedgerWriter {
  readonly #file: number;
  readonly #secretForms: string[];
  readonly #scrub: (text: string) => string;
  readonly #stored = new Set<string>();
  #seq = 0;
  #head: string | null = null;
  #sealed = false;

  constructor(
    readonly folder: string,
    { placeholders = [], secrets = [] }: WriterOptions = {},
  ) {
    prepareFolder(folder);
    this.#file = openSync(join(folder, LEDGER_FILE), "wx");
    this.#secretForms = secretForms(secrets);
    this.#scrub = scrubber(this.#secretForms, placeholders);
  }

  append(draft: Draft): void {
    if (this.#sealed) throw new Error(`A ${draft.type} record came after the seal.`);
    // Through JSON and back, so that what is checked is what a reader will get.
    const parsed = ledgerRecord.safeParse(JSON.parse(JSON.stringify({ ...draft, seq: this.#seq, prev: this.#head })));
    if (!parsed.success) throw new Error(`A malformed ${draft.type} record:\n${z.prettifyError(parsed.error)}`);
    const record = mapFields(ledgerRecord, parsed.data, { string: this.#scrub, text: (text) => this.#store(text) });
    const line = Buffer.from(`${JSON.stringify(record)}\n`);
    if (line.length > limits.lineBytes) {
      const message = `A ${draft.type} record is longer than the limit of ${limits.lineBytes / MiB} MiB on a ledger line.`;
      throw new LedgerError("limit", message, "Shorten the titles, options or lists of paths that the case records.");
    }
    writeFileSync(this.#file, line);
    this.#head = digestOf(line.subarray(0, -1));
    this.#seq++;
    // If the run is killed before its seal, whoever hands the ledger on may not know this secret.
    const place = findSecretInFiles(this.folder, record, this.#secretForms);
    if (place) this.append({ type: "problem", cause: "secret", message: `A secret was found in ${place}.` });
  }

  /** Keeps bytes as they are, unscrubbed. */
  putBytes(bytes: Uint8Array): BlobRef {
    const blob = digestOf(bytes);
    if (!this.#stored.has(blob)) this.#writeBlob(blob, bytes);
    return { blob, bytes: bytes.length };
  }

  putFile(path: string): BlobRef {
    return this.putBytes(readFileSync(path));
  }

  /** Ends the ledger and returns its head. A folder that holds a secret is removed instead. */
  seal(): string {
    const place = findSecret(this.folder, this.#secretForms);
    if (!place) {
      this.append({ type: "end", endedAt: new Date().toISOString() });
      this.append({ type: "seal" });
    }
    this.#sealed = true;
    closeSync(this.#file);
    if (!place) return this.#head as string;
    rmSync(this.folder, { recursive: true, force: true });
    const message = `A secret was found in ${place}, so this run's ledger was removed and not sealed.`;
    throw new LedgerError("secret", message, "Keep the secret in its environment variable alone, and run again.");
  }

  #store(value: Text): Text {
    if (typeof value !== "string") return value;
    const text = this.#scrub(value);
    if (text.length <= LONGEST_INLINE) return text;
    return { blobs: chunk(text).map((part) => this.putBytes(Buffer.from(part)).blob), bytes: Buffer.byteLength(text) };
  }

  // On a full disk, half a blob would make the ledger look tampered with.
  #writeBlob(blob: string, bytes: Uint8Array): void {
    const path = join(this.folder, BLOBS, blob);
    try {
      writeFileSync(path, bytes);
    } catch (error) {
      rmSync(path, { force: true });
      throw error;
    }
    this.#stored.add(blob);
  }
}
