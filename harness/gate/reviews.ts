import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { damaged } from "../ledger/errors.js";
import { ACCEPTANCES, digestOf } from "../ledger/layout.js";
import { knownFailure, sha256 } from "../ledger/values.js";
import { type Signed, sign, signerOf } from "./signatures.js";

/** What a reviewer signs. */
const statement = z.object({
  format: z.literal(1),
  decision: z.enum(["accepted", "rejected"]),
  head: sha256,
  subjects: z.array(z.object({ name: z.string(), version: z.string(), sha256 })),
  /** The gate's verdict on the evidence, at the time. */
  verdict: z.string(),
  /** What that verdict covers. Earlier reviews lack it. */
  meaning: z.string().optional(),
  limitations: z.array(knownFailure.extend({ of: z.string().optional() })),
  unproven: z.array(z.string()),
  note: z.string(),
  signedAt: z.string(),
  /** The digests of the statements that were there already, so that none can be removed unseen. */
  after: z.array(sha256),
});
export type Statement = z.infer<typeof statement>;

export interface Review extends Signed {
  /** Relative to the run's folder. */
  file: string;
  /** Such as "ED25519 SHA256:…". */
  key: string;
  statement: Statement;
}

/** Reads the reviews beside a ledger, oldest first, and throws unless each is a good signature of this head. */
export function readReviews(folder: string, head: string): Review[] {
  const names = existsSync(join(folder, ACCEPTANCES)) ? readdirSync(join(folder, ACCEPTANCES)) : [];
  const files = new Set(names.filter((name) => !name.startsWith(".")).map((name) => name.replace(/\.sig$/, "")));
  const reviews = [...files].sort().map((name) => readReview(folder, `${ACCEPTANCES}/${name}`));
  const present = new Set(reviews.map(({ message }) => digestOf(message)));
  for (const { file, statement } of reviews) {
    if (statement.head !== head)
      throw damaged(`${file} is a review of another ledger, whose head is ${statement.head}.`);
    const removed = statement.after.find((digest) => !present.has(digest));
    if (removed) throw damaged(`The review ${fileFor(removed)}, which ${file} names, was removed.`);
  }
  return reviews.sort((a, b) => a.statement.after.length - b.statement.after.length);
}

/** Signs a statement and puts it beside the ledger. No earlier review is touched. */
export function addReview(
  folder: string,
  content: Omit<Statement, "format" | "signedAt" | "after">,
  key: string,
): Review {
  const after = readReviews(folder, content.head).map(({ message }) => digestOf(message));
  const whole = statement.parse({ ...content, format: 1, signedAt: new Date().toISOString(), after });
  const { message, signature } = sign(`${JSON.stringify(whole, null, 2)}\n`, key);
  const file = fileFor(digestOf(message));
  mkdirSync(join(folder, ACCEPTANCES), { recursive: true });
  writeFileSync(join(folder, `${file}.sig`), signature, { flag: "wx" });
  writeFileSync(join(folder, file), message, { flag: "wx" });
  return readReview(folder, file);
}

const fileFor = (digest: string) => `${ACCEPTANCES}/${digest.slice(0, 16)}.json`;

function readReview(folder: string, file: string): Review {
  const read = (name: string) => {
    if (!existsSync(join(folder, name)))
      throw damaged(`A review is a statement and its signature, and ${name} is missing.`);
    return new TextDecoder().decode(readFileSync(join(folder, name))).replaceAll("\r\n", "\n");
  };
  const signed = { message: read(file), signature: read(`${file}.sig`) };
  const key = signerOf(signed);
  if (!key) throw damaged(`The review ${file} does not match its signature.`);
  try {
    return { ...signed, file, key, statement: statement.parse(JSON.parse(signed.message)) };
  } catch {
    throw damaged(`${file} is signed, but is no review of format 1.`);
  }
}
