import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { createTracker } from "../../harness/beads/tracker.js";
import { watchBd } from "../../harness/beads/watch.js";
import { createProgress } from "../../harness/cli/progress.js";
import { loadLock, provideBd } from "../../harness/provision/index.js";
import { folderWith } from "../support/assay.js";

const callers = {
  "a case": (bd, folder, env) =>
    createTracker({ bd, directory: folder, scratch: folder, record() {} }).run(["version"], { env }),
  "a host": async (bd, folder, env) => {
    const watch = await watchBd({ bd, bin: folder, record() {} });
    onTestFinished(() => watch.close());
    return execa(join(folder, "bd"), ["version"], { cwd: folder, input: "", env: { ...env, HOME: folder } });
  },
};

test.each(Object.keys(callers))("a short call by %s collects no garbage, unless it asks to", async (caller) => {
  const bd = await provideBd("1.0.5", await loadLock(process.cwd()), createProgress());
  const traced = (env) => callers[caller](bd, folderWith(), { GODEBUG: "gctrace=1", ...env });

  expect(await traced({})).toMatchObject({ stdout: expect.stringContaining("1.0.5"), stderr: "" });
  expect((await traced({ GOGC: "100" })).stderr).toMatch(/^gc 1 /m);
});
