import { defineCheck } from "../../record/check.js";
import { isHostsPackage, judgeLoadingUnderNode, replaysOf } from "../../record/node-faults.js";
import { blocked, notApplicable } from "../../record/recording.js";

export default defineCheck({
  name: "imports under Node",
  order: 20,
  why: "OpenCode Desktop runs plugins under Node, not Bun, so its users cannot load this plugin.",
  expected: "Node to import the plugin and set it up",
  remedy:
    "Import the built plugin with `node` to see the error. Node is stricter than Bun: for example, an import needs its file extension.",
  desktopOnly: true,
  needs: [],
  judge({ plugin }) {
    const replays = replaysOf(plugin);
    const [imported] = replays.node;
    if (imported?.error && isHostsPackage(imported.error)) {
      notApplicable("The plugin imports a package that it does not depend on, and that only a host supplies.");
    }
    const findings = judgeLoadingUnderNode(replays);
    if (findings.length === 0 && !imported?.finished) {
      blocked("Outside a host, the plugin's import ends under neither Node nor Bun.");
    }
    return findings;
  },
});
