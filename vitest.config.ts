import { defineConfig } from "vitest/config";

const provision = ["test/support/provision.ts"];

// The project's own tests, in tiers that a file's name chooses. Cases (`*.case.ts`) run through `assay run` instead.
export default defineConfig({
  test: {
    env: { ASSAY_BD_RELEASES: "off" },
    // Most tests wait for processes of their own, so vitest's default of one core less would leave one idle.
    maxWorkers: "100%",
    allowOnly: false,
    testTimeout: 300_000,
    hookTimeout: 900_000,
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts", "plugin/test/**/*.test.ts"],
          exclude: ["**/*.{host,nightly}.test.ts"],
        },
      },
      { extends: true, test: { name: "host", include: ["test/**/*.host.test.ts"], globalSetup: provision } },
      { extends: true, test: { name: "nightly", include: ["test/**/*.nightly.test.ts"], globalSetup: provision } },
    ],
  },
});
