import semver from "semver";
import { z } from "zod";
import { usageError } from "../errors.js";
import { configuredPlugin, dialect, knownFailure, policy } from "../ledger/values.js";

const range = z.string().refine((value) => semver.validRange(value) !== null, "Not a version range");
const oneOrMore = z.union([z.string().transform((one) => [one]), z.array(z.string()).min(1)]);

const suite = z.strictObject({
  /** Globs of case files, from the config's folder. */
  files: oneOrMore.default(["**/*.case.ts"]),
  /** The plugin under test: a folder, a file, a `.tgz` or an npm spec. */
  subject: z.string().optional(),
  options: z.record(z.string(), z.json()).optional(),
  /** @internal For `assay check`: what is loaded in place of the subject, in order. */
  plugins: z.array(configuredPlugin).optional(),
  /** Any values for the cases, which get them as the `params` fixture. */
  params: z.record(z.string(), z.json()).optional(),
  /** The default is the newest pin of each line. With `[]` the cases get no host. */
  hosts: z.array(z.string()).optional(),
  bd: z.array(z.string()).default([]),
  dialects: z.array(dialect).min(1).default(["chat"]),
  optional: z.boolean().default(false),
  live: z.boolean().default(false),
});

const requirement = z.union([
  z.string().transform((text) => ({ text, optional: false })),
  z.strictObject({ text: z.string(), optional: z.boolean().default(false) }),
]);

const live = z.strictObject({
  /** The API's base, such as `https://api.example.com/v1`. */
  url: z.url({ protocol: /^https?$/ }),
  model: z.string().min(1),
  dialect: dialect.default("chat"),
  /** The name of the environment variable that holds the key. */
  keyVariable: z
    .string()
    .regex(/^[A-Z_][A-Z\d_]*$/, "Give the variable's name, not the key")
    .default("ASSAY_LIVE_KEY"),
  maxRequests: z.int().positive().default(200),
  maxTokens: z.int().positive().default(2_000_000),
});

export function parseLive(input: unknown): LiveConfig {
  const parsed = live.safeParse(input);
  if (parsed.success) return parsed.data;
  const [{ path = [], message = "" } = {}] = parsed.error.issues;
  const variable = `ASSAY_LIVE_${path.join("").toUpperCase()}`;
  throw usageError(
    `${variable} is missing or not valid: ${message}`,
    "docs/live.md in the package says how to set it.",
  );
}

export const configSchema = z.strictObject({
  live: live.optional(),
  suites: z.record(z.string(), suite).prefault({ cases: {} }),
  requirements: z.record(z.string(), requirement).default({}),
  /** Binary versions whose cells may be blocked. */
  optional: z
    .strictObject({ hosts: z.array(z.string()).default([]), bd: z.array(z.string()).default([]) })
    .prefault({}),
  knownFailures: z
    .array(
      z.strictObject({
        ...knownFailure.shape,
        hosts: range.optional(),
        bd: range.optional(),
        assertion: z.string().min(1),
        reason: z.string().min(1),
        acceptedBy: z.string().min(1),
        expires: z.iso.date().optional(),
      }),
    )
    .default([]),
  policy: policy.strict().default({}),
});

export type ConfigInput = z.input<typeof configSchema>;
export type Config = z.output<typeof configSchema>;
export type LiveConfig = z.output<typeof live>;
export type Suite = Config["suites"][string];
