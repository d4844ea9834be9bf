import semver from "semver";
import { z } from "zod";
import { dialect, knownFailure, policy } from "../ledger/values.js";

const range = z.string().refine((value) => semver.validRange(value) !== null, "Not a version range");
const oneOrMore = z.union([z.string().transform((one) => [one]), z.array(z.string()).min(1)]);

const suite = z.strictObject({
  /** Globs of case files, from the config's folder. */
  files: oneOrMore.default(["**/*.case.ts"]),
  /** The plugin under test: a folder, a file, a `.tgz` or an npm spec. */
  subject: z.string().optional(),
  options: z.record(z.string(), z.json()).optional(),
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

export const configSchema = z.strictObject({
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
export type Suite = Config["suites"][string];
