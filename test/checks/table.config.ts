import { defineConfig } from "vitest/config";

// `npm run test:checks`: every fixture by itself, which takes too long for `npm test`.
export default defineConfig({
  test: { include: ["test/checks/table.ts"], allowOnly: false, testTimeout: 600_000 },
});
