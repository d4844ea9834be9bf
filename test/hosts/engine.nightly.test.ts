import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { engineVariables } from "../../harness/hosts/engine.js";
import { callsHook } from "../../harness/hosts/hooks.js";
import { loadLock, pinnedHosts, provideHost } from "../../harness/provision/index.js";
import { recordProgress } from "../provision/support.js";
import { assayJson, folderWith, recordsOf, repository } from "../support/assay.js";

const lock = await loadLock(repository);

test("the engine of every pinned host takes up the option", async () => {
  const folder = folderWith({
    "a.case.ts": `import { expect, test } from "opencode-assay";
      test("starts", async ({ open }) => {
        const project = await open({ host: { env: { BUN_JSC_dumpOptions: "1" } } });
        expect(await project.changes()).toEqual([]);
      });`,
  });
  const hosts = pinnedHosts(lock);

  const run = await assayJson(folder, ["run", ...hosts.flatMap((host) => ["--host", host])]);

  expect(run.results.map(({ outcome }) => outcome)).toEqual(hosts.map(() => "passed"));
  const told = recordsOf(folder, run.ledger).filter((record) => JSON.stringify(record).includes("useFTLJIT=false"));
  expect(told).toHaveLength(hosts.length);
});

// A check fails a plugin whose hook a pinned host "never calls", so a new pin must not bring a hook that is not listed.
test.each(pinnedHosts(lock))("every hook that %s triggers by name is known", async (version) => {
  const program = readFileSync((await provideHost(version, lock, recordProgress())).path, "latin1");
  const OF_THE_TUI = ["file.open", "file.open.palette", "tab.new"];

  const calls = [...program.matchAll(/\.trigger\("([a-z_.]+)"(?:, ?"([a-z_.]+)")?/g)];
  const names = calls.map(([, ...parts]) => parts.filter(Boolean).join(".")).filter((name) => name.includes("."));

  expect(names).toContain("tool.execute.before");
  expect(names.filter((name) => callsHook(version, name) !== "yes" && !OF_THE_TUI.includes(name))).toEqual([]);
});

test.each(["1.17.0", "1.20.0", "2.3.0", "0.0.0-dev"])("%s, on which it was not tried, starts without it", (version) => {
  expect(engineVariables(version)).toEqual({});
});
