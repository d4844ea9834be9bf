import { z } from "zod";

/** What the checks are told through their suite's `params`, which the ledger records. */
export const paramsSchema = z.object({
  env: z.record(z.string(), z.string()).default({}),
  /** The programs in `bin/` of the run's root. A large one is recorded by its digest alone. */
  bin: z.array(z.object({ name: z.string(), sha256: z.string() })).default([]),
  /** Whether the user named the hosts, on which the plugin must then work whatever its manifest says. */
  hostsNamed: z.boolean().default(false),
  /** Whether the plugin's tools may run where there is no sandbox. */
  acceptsRisk: z.boolean().default(false),
  /** In a comparison of two releases: the probes that either suggests. */
  probes: z.array(z.string()).optional(),
  /** For how long random histories are played after the fixed ones. */
  explore: z.object({ seconds: z.number(), seed: z.number() }).optional(),
});
export type Params = z.infer<typeof paramsSchema>;
