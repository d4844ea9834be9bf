import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { probeIsolation } from "../../harness/sandbox/isolation.js";
import { assayJson, folderWith, HOSTS, recordsOf } from "../support/assay.js";
import { ONE_LAYER_BWRAP } from "./one-layer.js";

/** Runs assay on a plugin that does not load if it can read a file of the user's, and that tries a listener outside. */
async function withOneLayer(args) {
  let visits = 0;
  const listener = createServer((_, response) => response.end(String(++visits)));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void listener.close());
  const outside = folderWith({ bwrap: ONE_LAYER_BWRAP });
  const cwd = folderWith({
    "looker.js": `import { existsSync } from "node:fs";
      if (existsSync(${JSON.stringify(join(outside, "bwrap"))})) throw new Error("it sees the user's files");
      await fetch("http://127.0.0.1:${listener.address().port}/").catch(() => {});
      export default { id: "looker", server: async () => ({ "chat.params": async () => {} }) };`,
    "a.case.ts": `import { expect, test } from "opencode-assay";
      test("loads", async ({ open }) => expect(await (await open()).changes()).toEqual([]));`,
  });
  const env = { PATH: `${outside}:${process.env.PATH}` };
  const { results, ledger, stderr } = await assayJson(cwd, [...args, "looker.js", "--host", HOSTS[0]], { env });
  expect(results.find((result) => result.case === "loads").outcome).toBe("passed");
  expect(stderr.match(/WARNING: Only one of two layers/g)).toHaveLength(1);
  return { results, isolation: recordsOf(cwd, ledger)[0].isolation, reachedOutside: visits > 0 };
}

describe.runIf((await probeIsolation()).isolation === "namespace")("with one layer of bubblewrap", () => {
  test("a run keeps its hosts from the user's files", async () => {
    expect(await withOneLayer(["run", "--subject"])).toMatchObject({ isolation: "inner-layer", reachedOutside: true });
  });

  test("a check keeps them from the network too, and loses no check", async () => {
    const { results, ...run } = await withOneLayer(["check"]);

    expect(run).toEqual({ isolation: "outer-layer", reachedOutside: false });
    expect(results.filter(({ outcome }) => outcome === "blocked" || outcome === "error")).toEqual([]);
  });
});
