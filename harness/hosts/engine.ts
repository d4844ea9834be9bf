import satisfies from "semver/functions/satisfies.js";

// Bun does not promise to keep its engine's options, and refuses to start with one that it does not know.
const TRIED_ON = "1.18.27 - 1.19.5 || 2.1.2 - 2.2.5";

/** Turns off the last tier of a host's JavaScript compiler, whose work pays off only in a process that lives longer. */
export const engineVariables = (version: string): Record<string, string> =>
  satisfies(version, TRIED_ON) ? { BUN_JSC_useFTLJIT: "0" } : {};
