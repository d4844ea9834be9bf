import { z } from "zod";
import { caseEvent } from "./events.js";
import { FORMAT, READABLE_FORMATS } from "./layout.js";
import { blobRef, cell, configuredPlugin, finding, knownFailure, outcome, policy, sha256, text } from "./values.js";

export { FORMAT };

const record = <Type extends string, Shape extends z.ZodRawShape>(name: Type, shape: Shape) =>
  z.object({ seq: z.number(), type: z.literal(name), prev: sha256.nullable(), ...shape });

/** Both are null outside a git checkout. */
const checkout = { commit: z.string().nullable(), clean: z.boolean().nullable() };

/** A suite as declared: every file and cell, however far the run was narrowed. */
const suite = z.object({
  name: z.string(),
  files: z.array(z.string()),
  cells: z.array(cell),
  optional: z.boolean(),
  live: z.boolean(),
  /** The subject's own options, and the values that the suite hands to its cases. */
  options: z.json().optional(),
  params: z.json().optional(),
  plugins: z.array(configuredPlugin).optional(),
  /** In a check of many plugins: one alone, several as a set, or a newer release of the one in the suite `newerThan`. */
  row: z
    .object({
      kind: z.enum(["plugin", "set", "newer"]),
      newerThan: z.string().optional(),
      /** The options that were replaced, because they may hold a key. */
      withheld: z.array(z.string()).optional(),
    })
    .optional(),
});

const run = record("run", {
  format: z.literal(READABLE_FORMATS),
  command: z.enum(["run", "check", "replay", "merge"]),
  startedAt: z.string(),
  harness: z.object({ version: z.string(), ...checkout }),
  project: z.object(checkout),
  platform: z.string(),
  node: z.string(),
  /** `namespace` is both layers of namespaces, `seatbelt` the sandbox of macOS, and `process` none. */
  isolation: z.enum(["namespace", "seatbelt", "outer-layer", "inner-layer", "process"]),
  /** The digest of the lock that applied. */
  lock: sha256,
  suites: z.array(suite),
  requirements: z.array(z.object({ id: z.string(), text: z.string(), optional: z.boolean() })),
  /** Binary versions whose cells may be blocked. */
  optional: z.object({ hosts: z.array(z.string()), bd: z.array(z.string()) }),
  knownFailures: z.array(knownFailure),
  policy,
  /** What narrowed the run. Empty lists narrow nothing. */
  selection: z.object({
    files: z.array(z.string()),
    name: z.string().nullable(),
    shard: z.string().nullable(),
    hosts: z.array(z.string()),
    bd: z.array(z.string()),
  }),
  /** The options that make a run unfit for a release: `--watch`, `--coverage` and `-u`. */
  modes: z.array(z.enum(["watch", "coverage", "update"])).optional(),
  /** The head of the ledger that this one replays. */
  replayOf: sha256.optional(),
  /** For assay's own cases: their folder within the package. */
  builtIn: z.string().optional(),
  /** It holds findings and digests, and none of the inputs or evidence, which are the user's own. */
  private: z.literal(true).optional(),
  /** The plugins are those of a user's set-up. `yours` is the version of the OpenCode on their PATH. */
  setup: z.object({ yours: z.string().optional() }).optional(),
});

const binary = record("binary", {
  name: z.enum(["opencode", "bd", "node"]),
  version: z.string(),
  origin: z.enum(["registry", "archive", "module", "local"]),
  pinned: z.boolean(),
  /** Of the executable, taken before launch. */
  sha256,
  /** Of what it came from: an archive's SRI, or a Go module's hash. */
  integrity: z.string().nullable(),
});

const subject = record("subject", {
  suites: z.array(z.string()),
  name: z.string(),
  /** For a plugin of one file: that file's name. */
  file: z.string().optional(),
  version: z.string(),
  archive: blobRef,
  /** The npm lock of its installed dependencies, without addresses. Null when it has none. */
  dependencies: blobRef.nullable(),
});

/** A case file, or a file that one imported or used. `usedBy` names those case files. */
const source = record("source", {
  path: z.string(),
  content: blobRef,
  executable: z.boolean().optional(),
  usedBy: z.array(z.string()),
});

/** An npm package that case files imported. */
const imported = record("package", { name: z.string(), version: z.string(), usedBy: z.array(z.string()) });

/**
 * Every case that one file declares on one cell, whether or not it was selected. A case with `needsHost: false` runs
 * once for all hosts and dialects of a bd version, and its result has `host: null`.
 */
const plan = record("plan", {
  suite: z.string(),
  file: z.string(),
  ...cell.shape,
  cases: z.array(z.object({ case: z.string(), proves: z.array(z.string()), needsHost: z.boolean() })),
});

/** `id` joins a case's events, which come first and together, to its result. `ms` counts from the attempt's start. */
const event = record("event", { id: z.string(), attempt: z.number(), ms: z.number(), event: caseEvent });

const failure = z.object({
  message: z.string(),
  expected: text.optional(),
  observed: text.optional(),
  /** `file:line` */
  at: z.string().optional(),
  /** What the subject threw, with its stack. It comes from a traced attempt, which decided nothing. */
  pluginError: z.string().optional(),
  /** The guard that tripped, when no assertion failed first. */
  guard: z.string().optional(),
});
export type Failure = z.infer<typeof failure>;

const result = record("result", {
  id: z.string(),
  suite: z.string(),
  file: z.string(),
  case: z.string(),
  ...cell.shape,
  outcome,
  reason: z.string().nullable(),
  proves: z.array(z.string()),
  durationMs: z.number(),
  failure: failure.optional(),
  /** Of a built-in check: all that it found, and what the check says of itself. */
  findings: z.array(finding).optional(),
  check: z
    .object({ why: z.string(), desktopOnly: z.boolean().optional(), mayBeDeliberate: z.boolean().optional() })
    .optional(),
  /** The check whose failure kept this one from being judged. */
  blockedBy: z.string().optional(),
  knownFailures: z.array(knownFailure).optional(),
  /** Present when the case ran more than once: retries, or the trials of a live case. */
  attempts: z.array(z.object({ outcome, reason: z.string().nullable() })).optional(),
  /** Why a shim stood in for a reply of bd. Such a pass is listed as simulated. */
  simulated: z.array(z.string()).optional(),
  /** In a check of many plugins: the one that this is about, or, for a set, the fewest of them that show it. */
  subject: z.string().optional(),
  subjects: z.array(z.string()).optional(),
  /** The head of the ledger in which this result was earned. */
  reusedFrom: sha256.optional(),
  /** In a merged ledger, the head of the shard that it came from. */
  shard: sha256.optional(),
});

/** In a merged ledger: one shard's own `ledger.jsonl`, kept whole, its head, and its `i/n` if it had one. */
const shard = record("shard", { head: sha256, ledger: blobRef, part: z.string().nullable() });

/** Something outside any case that keeps the run from qualifying. A ledger with a `secret` is never sealed. */
const problem = record("problem", { cause: z.enum(["interrupted", "error", "secret"]), message: z.string() });

/** `stragglers` were ended by force at the end of the run; `survivors` could not be. */
const cleanup = record("cleanup", {
  hostsStarted: z.number(),
  stragglers: z.array(z.string()),
  survivors: z.array(z.string()),
});

const end = record("end", { endedAt: z.string() });

/** No later line vouches for the seal, so it holds nothing that could be changed unseen. */
const seal = record("seal", {});

export const ledgerRecord = z.discriminatedUnion("type", [
  run,
  binary,
  subject,
  source,
  imported,
  plan,
  event,
  result,
  shard,
  problem,
  cleanup,
  end,
  seal,
]);
export type LedgerRecord = z.infer<typeof ledgerRecord>;
export type RecordOf<Type extends LedgerRecord["type"]> = Extract<LedgerRecord, { type: Type }>;

export type Result = RecordOf<"result">;

/** A record before it has its place in the chain. */
export type Draft<Record = LedgerRecord> = Record extends unknown ? Omit<Record, "seq" | "prev"> : never;
