import { defineCheck } from "../../record/check.js";

export default defineCheck({
  name: "starts",
  order: 30,
  why: "OpenCode waits for every plugin, so users are left with a blank screen.",
  expected: "the project to start",
  remedy: "Return from set-up at once. Start slow work without awaiting it, and never await the host's own API there.",
  needs: [],
  events: ["action"],
  judge({ plugin }) {
    const { startError } = plugin.untouched ?? plugin.main;
    if (!startError?.overran) return [];
    return [
      {
        observed: `the plugin was still starting ${startError.limitMs / 1000} s after the host was ready`,
        timed: true,
      },
    ];
  },
});
