import { placeAmongTried } from "./tried.js";

/**
 * Turns off the last tier of a host's JavaScript compiler, whose work pays off only in a process that lives longer.
 * Bun does not promise to keep its engine's options, and refuses to start with one that it does not know.
 */
export const engineVariables = (version: string): Record<string, string> =>
  placeAmongTried(version) === "among" ? { BUN_JSC_useFTLJIT: "0" } : {};
