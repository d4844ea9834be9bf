import { defineConfig } from "vitest/config";

// The project's own tests. Qualification cases (`*.case.ts`) run through `assay run` instead.
export default defineConfig({
  test: {
    include: ["test/**/*.test.ts", "plugin/test/**/*.test.ts"],
    env: { ASSAY_BD_RELEASES: "off" },
    globalSetup: ["test/support/provision.ts"],
    // Most tests wait for processes of their own, so vitest's default of one core less would leave one idle.
    maxWorkers: "100%",
    allowOnly: false,
    testTimeout: 300_000,
    hookTimeout: 900_000,
  },
});
