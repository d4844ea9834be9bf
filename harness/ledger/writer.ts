import { closeSync, openSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { chunk } from "./chunks.js";
import { LedgerError } from "./errors.js";
import { mapFields } from "./fields.js";
import { BLOBS, digestOf, LEDGER_FILE, limits, MiB, prepareFolder } from "./layout.js";
import { cleaner, keepPublic } from "./private.js";
import { type Draft, ledgerRecord } from "./records.js";
import { contentsOf, findSecret, findSecretInFiles } from "./scan.js";
import { type Placeholder, SECRET, scrubber } from "./scrub.js";
import { isEnvFile, isLongSecret, isSwitch, secretForms, shortForms, wordPattern } from "./secrets.js";
import type { BlobRef, Text } from "./values.js";

export { createRunFolder } from "./layout.js";

const LONGEST_INLINE = 2048;
/** Any file has words that are shorter, so one that matches a secret tells nothing. */
const SHORTEST_IN_FILES = 4;
/** The pieces of a stream spell a shorter one by chance, and that must not cost the ledger. */
const SHORTEST_IN_PIECES = 9;

export interface WriterOptions {
  /** Replaced in this order, so a path comes before its parent. */
  placeholders?: Placeholder[];
  secrets?: string[];
  /** Files and folders that records may name, and of which nothing is kept. So is every `.env` file. */
  withheldFiles?: string[];
  /** Makes the ledger private. These are all the JSON values and texts of files that the user supplied. */
  supplied?: unknown[];
}

/** Writes one run's ledger as the run goes. A record's blobs are on disk before its line is. */
export class LedgerWriter {
  /** Gives a text as this ledger would keep it, without secrets and paths. */
  readonly scrub: (text: string) => string;
  readonly #file: number;
  readonly #secrets: string[];
  readonly #secretForms: string[];
  readonly #clean: ((text: string) => string) | undefined;
  readonly #shortSecrets: RegExp | undefined;
  readonly #withheldPaths: string[];
  readonly #stored = new Set<string>();
  /** What was put and is not on disk, by its digest. */
  readonly #withheld = new Map<string, Uint8Array>();
  #seq = 0;
  #head: string | null = null;
  #sealed = false;

  constructor(
    readonly folder: string,
    { placeholders = [], secrets = [], withheldFiles = [], supplied }: WriterOptions = {},
  ) {
    prepareFolder(folder);
    this.#file = openSync(join(folder, LEDGER_FILE), "wx");
    this.#secrets = secrets;
    this.#withheldPaths = withheldFiles.map((path) => `${realpathSync(path)}/`);
    const telling = secrets.filter((secret) => !isSwitch(secret));
    this.#secretForms = secretForms(telling.filter(({ length }) => length >= SHORTEST_IN_PIECES));
    this.scrub = scrubber(telling, placeholders);
    this.#clean = supplied && cleaner([...supplied, ...telling]);
    const short = telling.filter((secret) => secret.length >= SHORTEST_IN_FILES && !isLongSecret(secret));
    this.#shortSecrets = short[0] ? wordPattern([...secretForms(short), ...shortForms(short)]) : undefined;
  }

  /** The digest of the last line so far. */
  get head(): string {
    return this.#head ?? "";
  }

  append(draft: Draft): void {
    if (this.#sealed) throw new Error(`A ${draft.type} record came after the seal.`);
    const kept = this.#admit(draft);
    if (!kept) return;
    // Through JSON and back, so that what is checked is what a reader will get.
    const parsed = ledgerRecord.safeParse(JSON.parse(JSON.stringify({ ...kept, seq: this.#seq, prev: this.#head })));
    if (!parsed.success) throw new Error(`A malformed ${draft.type} record:\n${z.prettifyError(parsed.error)}`);
    const record = mapFields(ledgerRecord, parsed.data, {
      string: this.scrub,
      text: (text) => this.#store(text),
      file: (file) =>
        this.#withheld.has(file.blob) && !this.#stored.has(file.blob) ? { ...file, withheld: true } : file,
    });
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

  /** Keeps bytes as they are, unscrubbed. A private ledger keeps only their digest, as any does if they hold a short secret. */
  putBytes(bytes: Uint8Array): BlobRef {
    if (this.#clean || this.#holdsShortSecret(bytes)) return this.#withhold(bytes);
    return { blob: this.#writeBlob(bytes), bytes: bytes.length };
  }

  putFile(path: string): BlobRef {
    const real = `${realpathSync(path)}/`;
    const isOwn = isEnvFile(path) || this.#withheldPaths.some((withheld) => real.startsWith(withheld));
    // Not even its digest is kept, from which a file of one password could be guessed.
    return isOwn ? this.#withhold(Buffer.alloc(0)) : this.putBytes(readFileSync(path));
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

  #admit(draft: Draft): Draft | undefined {
    const clean = this.#clean;
    if (clean) return keepPublic(draft, (text) => clean(this.#read(text)));
    if (draft.type !== "run") return draft;
    // A setting that is a secret is hidden even where it is a number or a switch, which no text would lose.
    const hide = (_name: string, value: unknown) =>
      ["string", "number"].includes(typeof value) && this.#secrets.includes(String(value)) ? SECRET : value;
    const suites = draft.suites.map(({ options, params, plugins, ...suite }) => ({
      ...suite,
      ...JSON.parse(JSON.stringify({ options, params, plugins }), hide),
    }));
    return { ...draft, suites };
  }

  #withhold(bytes: Uint8Array): BlobRef {
    const blob = digestOf(bytes);
    this.#withheld.set(blob, bytes);
    return { blob, bytes: bytes.length, withheld: true };
  }

  #holdsShortSecret(bytes: Uint8Array): boolean {
    const pattern = this.#shortSecrets;
    return pattern !== undefined && contentsOf(Buffer.from(bytes)).some((each) => String(each).search(pattern) >= 0);
  }

  #read(value: Text): string {
    if (typeof value === "string") return value;
    const read = (blob: string) => this.#withheld.get(blob) ?? readFileSync(join(this.folder, BLOBS, blob));
    return Buffer.concat(value.blobs.map(read)).toString();
  }

  #store(value: Text): Text {
    if (typeof value !== "string" && !value.blobs.some((blob) => this.#withheld.has(blob))) return value;
    const text = this.scrub(this.#read(value));
    if (text.length <= LONGEST_INLINE) return text;
    return { blobs: chunk(text).map((part) => this.#writeBlob(Buffer.from(part))), bytes: Buffer.byteLength(text) };
  }

  // On a full disk, half a blob would make the ledger look tampered with.
  #writeBlob(bytes: Uint8Array): string {
    const blob = digestOf(bytes);
    if (this.#stored.has(blob)) return blob;
    const path = join(this.folder, BLOBS, blob);
    try {
      writeFileSync(path, bytes);
    } catch (error) {
      rmSync(path, { force: true });
      throw error;
    }
    this.#stored.add(blob);
    return blob;
  }
}
