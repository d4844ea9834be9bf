import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostPlatform } from "../../harness/provision/binaries/platform.js";
import { serve, sri } from "../provision/support.js";
import { assay, assayJson, folderWith, recordsOf } from "../support/assay.js";

/** A registry that lists the pinned hosts, which are in the cache, and a release whose archive it has lost. */
async function withReleases() {
  const registry = await serve();
  const dist = { tarball: `${registry.url}/lost.tgz`, integrity: sri("lost") };
  const listing = (...versions) => ({ versions: Object.fromEntries(versions.map((version) => [version, { dist }])) });
  registry.routes[`/opencode-${hostPlatform()}`] = listing("1.18.27", "1.19.5");
  registry.routes[`/@opencode/cli-${hostPlatform()}`] = listing("2.0.999", "2.1.2", "2.2.0-beta.1", "2.2.5");
  return { env: { npm_config_registry: registry.url, no_proxy: "127.0.0.1" } };
}

const files = {
  "plugin.js": `export default {
    id: "deploy",
    server: async () => ({}),
    async setup(ctx) {
      const input = { type: "object", properties: {} };
      const tool = { name: "deploy", description: "Deploys", options: { codemode: true }, input, execute: async () => ({}) };
      await ctx.tool?.transform((tools) => void tools.add(tool));
    },
  };`,
  "deploy.case.ts": `import { expect, say, test } from "opencode-assay";
    test("denying execute withholds a code-mode tool", async ({ open }) => {
      const project = await open({ permissions: [{ tool: "execute", pattern: "*", effect: "deny" }] });
      const turn = await (await project.session()).prompt("hello", [say("hello")]);
      expect(turn.requests[0].tools.map(({ name }) => name)).not.toContain("deploy");
    });`,
};

test("a bisect crosses the lines, steps over a lost release, and shows how the evidence differs", async () => {
  const cwd = folderWith(files);
  const args = ["bisect", "withholds", "--subject", "plugin.js", "--good", "1.18.27", "--bad", "latest"];

  const { stdout, stderr, exitCode } = await assay(cwd, args, await withReleases());

  expect(exitCode, stderr).toBe(0);
  expect(stdout.match(/^(good|bad|skipped) +\S+/gm).map((line) => line.replace(/ +/g, " "))).toEqual([
    "good 1.18.27",
    "bad 2.2.5",
    "skipped 2.0.999",
    "good 2.1.2",
  ]);
  expect(stdout).toContain("+[tool deploy]");
  expect(stdout).toMatch(/Skipped releases\n {2}- 2\.0\.999: .*did not deliver/);
  expect(stdout).toContain("last good  2.1.2\nfirst bad  2.2.5\nruns       3, for 5 releases");
  expect(stderr.match(/^Packing/gm)).toHaveLength(1);
  expect(recordsOf(cwd, "ledgers/run-0003")[0].suites[0].cells.map(({ host }) => host)).toContain("2.2.5");
});

test("a check is bisected, a lost release at the boundary leaves it open, and the failure replays", async () => {
  const noisy = `export default { id: "noisy", server: async () => ({}), setup(ctx) { if (ctx.session) console.log("hi"); } };`;
  const cwd = folderWith({ "noisy.js": noisy });
  const args = ["bisect", "--check", "noisy.js", "--good", "1.19.5", "--bad", "2.1.2"];

  const found = await assayJson(cwd, args, await withReleases());

  expect(found).toMatchObject({
    exitCode: 3,
    found: false,
    lastGood: "1.19.5",
    firstBad: "2.1.2",
    between: ["2.0.999"],
  });
  expect(found.comparisons.map((comparison) => comparison.case)).toEqual(["keeps quiet"]);

  rmSync(join(cwd, "noisy.js"));
  const again = await assayJson(folderWith(), ["replay", found.steps[1].ledger, "keeps quiet"]);
  expect(again.results).toMatchObject([{ case: "keeps quiet", host: "2.1.2", outcome: "failed" }]);
  expect(again.replay.comparisons).toMatchObject([{ same: true, partings: [] }]);
});

test.each([
  [["withholds", "--good", "1.18.27", "--bad", "2.0.999"], 3, "2.0.999 cannot be confirmed as bad"],
  [["withholds", "--good", "1.18.26", "--bad", "2.2.5"], 2, '"1.18.26" is not a published release'],
  [["--good", "1.18.27", "--bad", "2.2.5"], 2, "There is nothing to bisect"],
  [["gone.case.ts", "--good", "1.18.27", "--bad", "2.2.5"], 2, 'No case file of any suite matches "gone.case.ts"'],
])("bisect %j exits %i", async (args, code, words) => {
  const { exitCode, stderr } = await assay(folderWith(files), ["bisect", ...args], await withReleases());
  expect([exitCode, stderr]).toEqual([code, expect.stringContaining(words)]);
});
