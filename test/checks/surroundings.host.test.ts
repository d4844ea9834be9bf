import { expect, test } from "vitest";
import { assayJson, hostFlags, oneLineOrBoth } from "../support/assay.js";
import { casesWith, checkOf, combined, NAMED } from "./support.js";

const hosts = oneLineOrBoth("2.2.5");

test("faults towards Desktop, services, keys, the user's config, projects and plugins each fail their check", async () => {
  const faults = [
    "runs-under-node.js",
    "works-offline.js",
    "keeps-secrets.js",
    "keeps-the-users-config.js",
    "keeps-projects-apart.js",
    "shares-the-host.js",
  ];

  const run = await assayJson(combined(faults.map((name) => `faulty/${name}`)), ["check", ".", ...hostFlags(hosts)]);

  for (const host of hosts) {
    expect(casesWith(run, host, "failed", "blocked", "error")).toEqual(faults.map(checkOf));
    for (const name of faults) expect(run.result(checkOf(name), host).reason).toMatch(NAMED[name]);
  }
});
