import { defineCheck } from "../define.js";
import { isHostsPackage, judgeLoadingUnderNode, replaysOf } from "../node-faults.js";

export default defineCheck({
  name: "imports under Node",
  order: 20,
  why: "OpenCode Desktop runs plugins under Node, so it cannot load this one.",
  expected: "Node to import the plugin and set it up",
  remedy: "Bun forgives more than Node, such as an import with no file extension. Follow Node's rules.",
  desktopOnly: true,
  scenarios: [],
  async judge(context) {
    const replays = await replaysOf(context);
    const [imported] = replays.node;
    if (imported?.error && isHostsPackage(imported.error)) {
      context.fixtures.notApplicable(
        "The plugin imports a package that it does not depend on, and that only a host supplies.",
      );
    }
    const findings = judgeLoadingUnderNode(replays);
    if (findings.length === 0 && !imported?.finished) {
      context.fixtures.blocked("Outside a host, the plugin's import ends under neither Node nor Bun.");
    }
    return findings;
  },
});
