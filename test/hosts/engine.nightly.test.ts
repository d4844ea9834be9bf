import { expect, test } from "vitest";
import { engineVariables } from "../../harness/hosts/engine.js";
import { loadLock, pinnedHosts } from "../../harness/provision/index.js";
import { assayJson, folderWith, recordsOf, repository } from "../support/assay.js";

test("the engine of every pinned host takes up the option", async () => {
  const folder = folderWith({
    "a.case.ts": `import { expect, test } from "opencode-assay";
      test("starts", async ({ open }) => {
        const project = await open({ host: { env: { BUN_JSC_dumpOptions: "1" } } });
        expect(await project.changes()).toEqual([]);
      });`,
  });
  const hosts = pinnedHosts(await loadLock(repository));

  const run = await assayJson(folder, ["run", ...hosts.flatMap((host) => ["--host", host])]);

  expect(run.results.map(({ outcome }) => outcome)).toEqual(hosts.map(() => "passed"));
  const told = recordsOf(folder, run.ledger).filter((record) => JSON.stringify(record).includes("useFTLJIT=false"));
  expect(told).toHaveLength(hosts.length);
});

test.each(["1.17.0", "1.20.0", "2.3.0", "0.0.0-dev"])("%s, on which it was not tried, starts without it", (version) => {
  expect(engineVariables(version)).toEqual({});
});
