// Watch mode, on a plugin with a dependency: the time from a save to its result, and what 50 saves leave behind.
import { appendFileSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { cacheFolder } from "../../dist/harness/provision/index.js";
import { findOwned } from "../../dist/harness/sandbox/processes.js";
import { inFolder, memoryOf, timed } from "./cases.mjs";

const EDITS = 50;
const WINDOW = 12;

const files = {
  "package.json": JSON.stringify({
    ...{ name: "edited", version: "1.0.0", type: "module", main: "index.js", files: ["index.js"] },
    dependencies: { zod: "4.1.8" },
  }),
  "index.js": `import { z } from "zod";
    const greeting = () => z.string().parse("Hello " + globalThis.edit);
    const tool = { name: "greet", description: "Greets.", input: { type: "object" }, args: {} };
    export default {
      id: "edited",
      server: async () => ({ tool: { greet: { ...tool, execute: async () => greeting() } } }),
      async setup(ctx) {
        if (ctx.session) await ctx.tool.transform((tools) => tools.add({ ...tool, execute: async () => ({ content: greeting() }) }));
      },
    };\n`,
  "a.case.ts": `import { readFileSync } from "node:fs";
    import { call, expect, say, test } from "opencode-assay";
    test("greets", async ({ open }) => {
      const turn = await (await (await open()).session()).prompt("go", [call("greet", {}), say("done")]);
      expect(turn.calls[0].output).toBe("Hello " + /(\\d+);\\n$/.exec(readFileSync("index.js", "utf8"))[1]);
    });`,
};

export const benchWatch = ({ version }) =>
  inFolder(files, async (assay, cwd) => {
    const args = ["run", "--subject", ".", "--host", version];
    let edits = 0;
    const save = () => appendFileSync(join(cwd, "index.js"), `globalThis.edit = ${++edits};\n`);
    const cold = [];
    while (cold.length < 4) {
      save();
      cold.push(await timed(() => assay(args)));
    }

    const watch = assay([...args, "--watch", "--json"]);
    const lines = createInterface(watch.stdout)[Symbol.asyncIterator]();
    const nextRound = async () => {
      const { results, ledger } = JSON.parse((await lines.next()).value);
      if (results[0]?.outcome !== "passed") throw new Error(`Edit ${edits} did not run: ${results[0]?.reason}`);
      return ledger.split("/").at(-3);
    };
    const run = await nextRound();
    const rounds = [];
    while (rounds.length < EDITS) {
      save();
      const seconds = await timed(nextRound);
      rounds.push({ seconds, MB: memoryOf(watch.pid, { hosts: true }), cacheMB: cacheMB() });
    }
    watch.kill("SIGINT");
    await watch;
    // A host is replaced every 12 cases, so each window holds one whole life of a host.
    const peak = (key, window) => Math.max(...window.map((round) => round[key]));
    const growth = (key) => [peak(key, rounds.slice(-WINDOW)), peak(key, rounds.slice(0, WINDOW))];
    const times = rounds.map(({ seconds }) => seconds);
    return {
      saved: median(times),
      mean: times.reduce((sum, each) => sum + each) / EDITS,
      // The first run installs the dependency.
      cold: median(cold.slice(1)),
      memory: growth("MB"),
      cache: growth("cacheMB"),
      left: findOwned(run).length,
    };
  });

const median = (values) => values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];

/** Binaries aside, which no edit touches and which would hide any growth. */
const cacheMB = () =>
  ["plugins", "dependencies"].reduce((sum, name) => sum + bytesIn(join(cacheFolder(), name)), 0) / 2 ** 20;

function bytesIn(path) {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + bytesIn(join(path, name)), 0);
}
