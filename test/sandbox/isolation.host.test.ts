import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cacheFolder } from "../../harness/provision/index.js";
import { probeIsolation } from "../../harness/sandbox/isolation.js";
import { assayJson, bothLines, folderWith, recordsOf } from "../support/assay.js";
import { AS_ON_A_MAC, hasStandIn } from "./as-on-a-mac.js";

let visits = 0;
const listener = createServer((_, response) => response.end(String(++visits)));
await once(listener.listen(0, "127.0.0.1"), "listening");
afterAll(() => listener.close());

const home = folderWith({ "marker.txt": "of the caller" });
const env = { HOME: home, ASSAY_CACHE: cacheFolder(), CALLER_TOKEN: "s3cr3t-of-the-caller-0123" };

const plugin = `
import { readFileSync, writeFileSync } from "node:fs";
const works = async (attempt) => { try { await attempt(); return true; } catch { return false; } };
async function look(directory) {
  writeFileSync(directory + "/seen.json", JSON.stringify({
    listener: await works(() => fetch("http://127.0.0.1:${listener.address().port}/")),
    marker: await works(() => readFileSync(${JSON.stringify(join(home, "marker.txt"))})),
    write: await works(() => writeFileSync(${JSON.stringify(join(home, "written.txt"))}, "")),
    variable: "CALLER_TOKEN" in process.env,
    home: process.env.HOME === ${JSON.stringify(home)},
  }));
}
export default {
  id: "looker",
  async setup(ctx) { if (ctx.session) await look(ctx.location.directory); },
  async server({ directory }) { await look(directory); return {}; },
};`;

const project = () =>
  folderWith({
    "looker.js": plugin,
    "a.case.ts": `import { expect, test } from "opencode-assay";
      test("looks around", async ({ open, figure }) => {
        const seen = await (await open()).read("seen.json");
        figure("seen", seen);
        figure("secret", process.env.CALLER_TOKEN);
        expect(seen).toContain("listener");
      });`,
  });

async function look(args, more = {}) {
  const cwd = project();
  const run = await assayJson(cwd, ["run", "--subject", "looker.js", ...args], { env: { ...env, ...more } });
  expect(run.verdict).toBe("qualified");
  const records = recordsOf(cwd, run.ledger);
  const seen = records.flatMap(({ event }) => (event?.name === "seen" ? JSON.parse(event.value) : []));
  return { ...run, cwd, seen, isolation: records[0].isolation };
}

test.runIf((await probeIsolation()).isolation === "namespace")(
  "a plugin reaches neither a listener outside nor the caller's home or environment",
  async () => {
    const { seen, isolation, cwd, ledger } = await look(bothLines);
    const nothing = { listener: false, marker: false, write: false, variable: false, home: false };
    expect({ seen, isolation, visits }).toEqual({ seen: [nothing, nothing], isolation: "namespace", visits: 0 });
    expect(existsSync(join(home, "written.txt"))).toBe(false);

    const text = readFileSync(join(ledger, "ledger.jsonl"), "utf8");
    for (const secret of [cwd, home, cacheFolder(), env.CALLER_TOKEN, "assay-run-"]) expect(text).not.toContain(secret);
  },
);

test.runIf(hasStandIn)("under Seatbelt it reaches none of them either", async () => {
  const { seen, isolation } = await look(["--host", "2.2.5"], AS_ON_A_MAC);

  expect(seen).toEqual([{ listener: false, marker: false, write: false, variable: false, home: false }]);
  expect(isolation).toBe("seatbelt");
});

test("with no sandbox the same plugin reaches the listener and the files, and the run says so once", async () => {
  const sandboxes = folderWith();
  const { seen, isolation, stderr } = await look(["--host", "2.2.5"], {
    ASSAY_ISOLATION: "process",
    ASSAY_SANDBOX: sandboxes,
  });
  expect(seen).toEqual([{ listener: true, marker: true, write: true, variable: false, home: false }]);
  expect(isolation).toBe("process");
  expect(stderr.match(/No sandbox/g)).toHaveLength(1);
  expect(readdirSync(sandboxes)).toEqual([]);
});
