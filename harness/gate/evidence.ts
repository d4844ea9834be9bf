import { statSync } from "node:fs";
import { AssayError, ExitCode, usageError } from "../errors.js";
import { damaged, LedgerError } from "../ledger/errors.js";
import { isDigest } from "../ledger/layout.js";
import { type Ledger, withLedger } from "../ledger/read.js";
import { findSecret } from "../ledger/scan.js";
import { isLongSecret, secretForms, secretsInEnvironment } from "../ledger/secrets.js";
import { type Summary, summarize } from "../ledger/summary.js";
import { digestOfFile } from "../ledger/verify.js";
import { type Findings, holds, NO_SEAL } from "./outcomes.js";
import { type Review, readReviews } from "./reviews.js";

/** A ledger whose chain, blobs and reviews have been checked. */
export interface Evidence {
  ledger: Ledger;
  summary: Summary;
  reviews: Review[];
}

export function withEvidence<Value>(path: string, use: (evidence: Evidence) => Promise<Value> | Value): Promise<Value> {
  return withLedger(path, async (ledger) => use(await examine(ledger)));
}

/** Holds several ledgers open at once. An error says which of them is damaged. */
export async function withEach<Value>(paths: string[], use: (all: Evidence[]) => Value): Promise<Value> {
  const [path, ...rest] = paths;
  if (path === undefined) return use([]);
  return withLedger(path, async (ledger) => {
    const first = await examine(ledger).catch((error) => {
      throw error instanceof LedgerError
        ? new LedgerError(error.kind, `${path}: ${error.message}`, error.remedy)
        : error;
    });
    return withEach(rest, (others) => use([first, ...others]));
  });
}

export function requireSeal({ sealed }: { sealed: boolean }): void {
  if (!sealed) throw damaged(NO_SEAL);
}

/**
 * Sealing scans a ledger for secrets, so one that lacks a seal is scanned here, before any of it is handed on. Throws
 * if it holds a secret. Otherwise gives the warning to print, if there is one.
 */
export function scanIfUnsealed({ ledger, summary: { sealed, shards, problems } }: Evidence): string | undefined {
  // A merged ledger has a seal of its own, and a problem for each shard that had none.
  if (sealed && (shards.length === 0 || problems.length === 0)) return undefined;
  const marked = problems.find(({ cause }) => cause === "secret")?.message;
  const place = marked
    ? undefined
    : findSecret(ledger.folder, secretForms(secretsInEnvironment().filter(isLongSecret)));
  if (marked || place) {
    throw new LedgerError(
      "secret",
      `${marked ?? `A secret was found in ${place}.`} ${ledger.path} is from a run that has no seal, so nothing was written.`,
      "Delete that ledger, keep the secret in its environment variable alone, and run again.",
    );
  }
  if (sealed) return undefined;
  return `${ledger.path} has no seal, so it can never qualify. It was scanned for the secrets in this environment, and holds none of them.`;
}

export function requireHead({ head }: { head: string }, given: string | undefined): void {
  if (given === undefined) return;
  const expected = given.trim().toLowerCase();
  if (!isDigest(expected))
    throw usageError(`"${given}" is not a ledger's head.`, "Give all 64 hex digits that the run printed.");
  if (expected === head) return;
  throw new AssayError("The ledger's head is not the one given.", {
    exitCode: ExitCode.digestMismatch,
    facts: { expected, observed: head },
    remedy: "This is another run, or its chain was written anew. Fetch the ledger that has that head.",
  });
}

export function requireCommit({ run: { project } }: Summary, given: string | undefined): void {
  if (given === undefined) return;
  const expected = given.trim().toLowerCase();
  if (!/^[0-9a-f]{7,64}$/.test(expected))
    throw usageError(
      `"${given}" is not a commit's hash.`,
      "Give 7 or more hex digits, as `git rev-parse HEAD` prints.",
    );
  if (project.commit?.startsWith(expected) && project.clean) return;
  const observed = project.commit ? `${project.commit}${project.clean ? "" : ", with changes"}` : "no git checkout";
  throw new AssayError("The run was not made on the commit given.", {
    exitCode: ExitCode.digestMismatch,
    facts: { expected, observed },
    remedy: "Check out that commit, leave it unchanged, and run the cases again.",
  });
}

/** Throws unless an archive is, byte for byte, a subject of the ledger. */
export function checkSubject({ subjects, results }: Summary, archive: string): Findings {
  if (!statSync(archive, { throwIfNoEntry: false })?.isFile()) {
    throw usageError(`${archive} is not a file.`, "Name the .tgz that is to be published, as `npm pack` wrote it.");
  }
  const digest = digestOfFile(archive);
  const same = subjects.filter((subject) => subject.archive.blob === digest);
  if (!same[0]) {
    const tested = subjects.map(({ name, version, archive }) => `${archive.blob} (${name} ${version})`);
    throw new AssayError(`${archive} is not the subject that was tested.`, {
      exitCode: ExitCode.digestMismatch,
      facts: { expected: tested.join(" or ") || "nothing: the ledger has no subject", observed: digest },
      remedy: "Run the cases on this archive, or publish the tested one, which is in blobs/ under its digest.",
    });
  }
  const name = `${same[0].name} ${same[0].version}`;
  const suites = same.flatMap((subject) => subject.suites);
  const ran = results.some(({ suite, outcome }) => suites.includes(suite) && holds(outcome));
  return ran ? { notes: [`${archive} is the tested ${name}, ${digest}.`] } : { gaps: [`No case passed on ${name}.`] };
}

async function examine(ledger: Ledger): Promise<Evidence> {
  const summary = await summarize(ledger);
  return { ledger, summary, reviews: readReviews(ledger.folder, summary.head) };
}
