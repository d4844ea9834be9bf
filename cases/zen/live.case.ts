import { test } from "opencode-assay";
import { journeys } from "./journeys.js";

for (const [title, journey] of Object.entries(journeys)) {
  test(`live: ${title}`, { proves: ["ZEN-1"], timeout: 300_000 }, async (fixtures) => {
    const { model } = fixtures.params;
    if (typeof model !== "string")
      return fixtures.blocked("ASSAY_LIVE_URL is no address of Zen or Go. See docs/live.md.");
    await journey(fixtures, { model, isLive: true });
  });
}
