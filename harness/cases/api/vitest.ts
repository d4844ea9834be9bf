// What a case file gets when it imports "vitest": the hooks take assay's fixtures, and assertions are recorded.
export * from "vitest";
export { expect } from "./expect.js";
export { afterAll, afterEach, beforeAll, beforeEach } from "./hooks.js";
