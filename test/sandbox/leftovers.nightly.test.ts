import { expect, test } from "vitest";
import { assayJson, folderWith } from "../support/assay.js";
import { AS_ON_A_MAC, hasStandIn } from "./as-on-a-mac.js";

// The shell ends at once, so its child has no parent, group or environment that ties it to the host. That child ends
// by itself when the sandbox is removed.
const plugin = (folder) => `import { spawn } from "node:child_process";
  const script = '(cd "${folder}"; while [ -d "$0" ]; do sleep 1; done) &';
  const start = () => void spawn("/bin/sh", ["-c", script, process.env.HOME], { detached: true, env: {}, stdio: "ignore" });
  export default { id: "daemon", setup: start };`;

test.runIf(hasStandIn).each([
  ["$0", "failed"],
  ["/", "blocked"],
])('a daemon that works in %s leaves "cleans up" %s', async (folder, outcome) => {
  const cwd = folderWith({ "daemon.js": plugin(folder) });

  const run = await assayJson(cwd, ["check", "daemon.js", "--host", "2.2.5"], { env: AS_ON_A_MAC });

  expect(run.result("cleans up").outcome).toBe(outcome);
});
