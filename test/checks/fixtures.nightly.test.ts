import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { CHECK_NAMES } from "../../harness/check/registry.js";
import { AS_ON_A_MAC } from "../sandbox/as-on-a-mac.js";
import { assayJson, folderWith, HOSTS, hostFlags } from "../support/assay.js";
import { casesWith, checkOf, FIXTURES, NAMED, ONLY_1X } from "./support.js";

// With ASSAY_AS_ON_A_MAC=1, a host has no name server, no /tmp and no processes of its own, and only the run's ports.
const env = process.env.ASSAY_AS_ON_A_MAC ? AS_ON_A_MAC : {};
const faulty = readdirSync(join(FIXTURES, "faulty"));
const HALTING = /^(loads|starts|keeps-the-turn\.throws|hooks-hold\.config|tools-answer\.exit)/;
/** A second check that a fixture's fault may truly break. */
const ALSO = {
  "hooks-hold.fetch.js": "keeps the turn",
  "keeps-the-cache.command.js": "survives a restart",
  "survives-a-restart.edit.js": "keeps the cache",
};

/** The nightly run plays a faulty fixture on one line, and on the other the next night. */
function hostsFor(fixture) {
  if (ONLY_1X.includes(fixture)) return HOSTS.slice(0, 1);
  return process.env.ASSAY_NIGHTLY ? [HOSTS[(faulty.indexOf(fixture) + new Date().getUTCDate()) % 2]] : HOSTS;
}

// Some fixtures spend minutes waiting for a time limit. On a Mac, one check's orphans would block another's "cleans up".
vi.setConfig({ maxConcurrency: env === AS_ON_A_MAC ? 1 : 2, testTimeout: 900_000 });

test("every check has a faulty fixture", () => {
  expect(new Set(faulty.map(checkOf))).toEqual(new Set(CHECK_NAMES));
  expect(Object.keys(NAMED).sort()).toEqual(faulty.sort());
});

test.concurrent.for(faulty)("%s fails its check and no other", async (fixture, { expect }) => {
  const hosts = hostsFor(fixture);

  const run = await assayJson(folderWith(), ["check", join(FIXTURES, "faulty", fixture), ...hostFlags(hosts)], { env });

  for (const host of hosts) {
    const failed = run.results.filter((result) => result.host === host && ["failed", "error"].includes(result.outcome));
    expect
      .soft(failed.filter((result) => result.case !== ALSO[fixture]))
      .toMatchObject([{ case: checkOf(fixture), host, reason: expect.stringMatching(NAMED[fixture]) }]);
    if (!HALTING.test(fixture)) expect.soft(casesWith(run, host, "blocked"), host).toEqual([]);
  }
  expect(run.exitCode).toBe(1);
});

test.concurrent.for(readdirSync(join(FIXTURES, "healthy")))("the healthy %s passes", async (fixture, { expect }) => {
  const run = await assayJson(folderWith(), ["check", join(FIXTURES, "healthy", fixture)], { env });

  expect(run.results.filter(({ outcome }) => !["passed", "not-applicable"].includes(outcome))).toEqual([]);
  if (fixture === "observer.js") expect(run.remarks.join()).toContain("no effect at all on opencode");
  expect(run.exitCode).toBe(0);
});
