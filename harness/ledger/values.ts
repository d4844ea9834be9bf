import { z } from "zod";

export const sha256 = z.string().regex(/^[0-9a-f]{64}$/);

/** A file kept whole as `blobs/<blob>`. One that is `withheld` is not there. */
export const blobRef = z.object({ blob: sha256, bytes: z.number(), withheld: z.literal(true).optional() });
export type BlobRef = z.infer<typeof blobRef>;

/**
 * Text, inline when short. Long text is the concatenation of `blobs`, cut where its content says, so that the system
 * prompt and tool list that every request repeats are stored once.
 */
export const text = z.union([z.string(), z.object({ blobs: z.array(sha256), bytes: z.number() })]);
export type Text = z.infer<typeof text>;

export const dialect = z.enum(["chat", "responses", "messages", "gemini"]);

/** One point of the matrix. `host` and `bd` are versions, or null where none is used. */
export const cell = z.object({ host: z.string().nullable(), bd: z.string().nullable(), dialect });
export type Cell = z.infer<typeof cell>;

export const outcome = z.enum([
  "passed",
  "failed",
  "known-failure",
  "unexpected-pass",
  "flaky",
  "not-applicable",
  "blocked",
  "error",
]);
export type Outcome = z.infer<typeof outcome>;

/** A tool, hook, command or other part that a plugin registers. */
export const part = z.object({
  kind: z.string(),
  name: z.string(),
  runs: z.number(),
  /** How many of the runs ended in a refusal or an error of the plugin's own. */
  refused: z.number().optional(),
  /** How a user can make it run. */
  hint: z.string().optional(),
  /** For a tool: a call that worked. `input` is JSON. */
  worked: z.object({ input: z.string(), agent: z.string().optional() }).optional(),
});
export type Part = z.infer<typeof part>;

/** One thing that a built-in check found. A warning may be meant, and changes no verdict. */
export const finding = z.object({
  level: z.enum(["failure", "warning"]),
  message: z.string(),
  remedy: z.string().optional(),
  /** What kind of finding it is, where a report has words of its own for that kind. */
  code: z.enum(["other-line", "skipped"]).optional(),
  /** The names of the fewest actions that show it, and a line on each. */
  history: z.array(z.string()).optional(),
  story: z.array(z.string()).optional(),
  /** The text of a case that repeats it. */
  example: z.string().optional(),
});
export type Finding = z.infer<typeof finding>;

export const knownFailure = z.object({
  case: z.string(),
  file: z.string().optional(),
  /** Version ranges. An absent one matches every cell. */
  hosts: z.string().optional(),
  bd: z.string().optional(),
  /** The name given as the second argument of `expect`. */
  assertion: z.string(),
  reason: z.string(),
  acceptedBy: z.string(),
  /** The last day, as YYYY-MM-DD, on which the gate accepts it. */
  expires: z.string().optional(),
});
export type KnownFailure = z.infer<typeof knownFailure>;

/** What a gate demands beyond the outcomes. */
export const policy = z.object({
  cleanCommit: z.boolean().optional(),
  optionalCells: z.boolean().optional(),
  /** Versions of bd that must have run, although the config marks them optional. */
  requiredBd: z.array(z.string()).optional(),
  /** Suites that must have run, although the config marks them optional. */
  requiredSuites: z.array(z.string()).optional(),
  pinnedBinaries: z.boolean().optional(),
  sandboxed: z.boolean().optional(),
  namespaceIsolation: z.boolean().optional(),
  noReuse: z.boolean().optional(),
  /** Lines in OpenSSH's allowed-signers format. One of these reviewers must have accepted the ledger. */
  reviewers: z.array(z.string()).optional(),
});
export type Policy = z.infer<typeof policy>;

/** One of the plugins that a suite loads on a host. `spelling` is how a config names it, if not as a package. */
export const configuredPlugin = z.object({
  host: z.string(),
  subject: z.string(),
  name: z.string(),
  options: z.record(z.string(), z.json()).optional(),
  spelling: z.enum(["file", "folder", "loose"]).optional(),
});
export type SuitePlugin = z.infer<typeof configuredPlugin>;
