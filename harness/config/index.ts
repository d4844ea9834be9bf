import type { ConfigInput } from "./schema.js";

export type { KnownFailure } from "../ledger/values.js";
export type { ConfigInput as Config };

/** Gives `assay.config.ts` its types. */
export const defineConfig = (config: ConfigInput): ConfigInput => config;
