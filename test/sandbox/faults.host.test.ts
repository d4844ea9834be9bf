import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { cacheFolder } from "../../harness/provision/index.js";
import { probeIsolation } from "../../harness/sandbox/isolation.js";
import { awaitGone, findOwned } from "../../harness/sandbox/processes.js";
import { assay, assayJson, executable, folderWith, recordsOf, repository } from "../support/assay.js";

const hasNamespaces = (await probeIsolation()).isolation === "namespace";
const header = 'import { expect, hold, say, shell, test } from "opencode-assay";\n';
const passing = `${header}test("passes", async ({ open }) => {
  const session = await (await open()).session();
  expect((await session.prompt("hi", [shell("id -u"), say("done")])).calls[0].exit).toBe(0);
});`;

async function printed(child, pattern) {
  let text = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => {
      text += chunk;
      if (pattern.test(text)) resolve(pattern.exec(text));
    });
    child.then(() => reject(new Error(`It ended without printing ${pattern}:\n${text}`)));
  });
}

/** A run whose case stands in mid-turn, with a detached process of its own. */
async function runUnderWay(isolation) {
  const sandboxes = folderWith({ "assay-run-notours/keep.txt": "" });
  const cwd = folderWith({
    "a.case.ts": `${header}test("hangs", async ({ open }) => {
      const held = hold(say("never"));
      const { done } = (await (await open()).session()).start("hi", [shell("setsid sleep 985 >/dev/null 2>&1 &"), held]);
      await held.reached;
      console.error("UNDER WAY");
      await done;
    });`,
  });
  const env = { ASSAY_ISOLATION: isolation, ASSAY_SANDBOX: sandboxes };
  const child = assay(cwd, ["run", "--host", "2.2.5"], { env });
  await printed(child, /UNDER WAY/);
  const owner = readdirSync(sandboxes).find((name) => name !== "assay-run-notours");
  const processes = () => findOwned(basename(owner));
  expect(processes().map(({ command }) => command)).toContain("sleep 985");
  return { cwd, env, child, sandboxes, processes };
}

describe.each(hasNamespaces ? ["namespace", "process"] : ["process"])("at the %s level", (isolation) => {
  test("Ctrl-C ends every process, and leaves a ledger that says it was interrupted", async () => {
    const { cwd, child, sandboxes, processes } = await runUnderWay(isolation);
    child.kill("SIGINT");
    expect(await child).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("interrupted") });
    expect([processes(), readdirSync(sandboxes)]).toEqual([[], ["assay-run-notours"]]);
    const records = recordsOf(cwd, "ledgers/run-0001");
    expect(records.find(({ type }) => type === "problem")).toMatchObject({ cause: "interrupted" });
    expect(records.some(({ event }) => event?.kind === "request")).toBe(true);
  });

  test("after SIGKILL nothing runs on, the ledger never qualifies, and clean removes only what is left", async () => {
    const { cwd, env, child, sandboxes, processes } = await runUnderWay(isolation);
    const cache = folderWith({ [`binaries/${"a".repeat(64)}/bd`]: "", "binaries/mine.txt": "", "notes.txt": "" });
    const clean = () => assayJson(cwd, ["clean"], { env: { ...env, ASSAY_CACHE: cache } });
    expect(await clean()).toMatchObject({ removed: [], ended: [] });

    child.kill("SIGKILL");
    await child;
    expect(await awaitGone(processes, 30_000)).toEqual([]);
    expect((await assay(cwd, ["gate", "ledgers/run-0001"])).exitCode).toBeGreaterThan(2);

    expect((await clean()).removed).toHaveLength(2);
    expect(readdirSync(sandboxes)).toEqual(["assay-run-notours"]);
    expect(readdirSync(cache, { recursive: true }).sort()).toEqual(["binaries", "binaries/mine.txt", "notes.txt"]);
    expect(existsSync(join(cwd, "ledgers/run-0001/ledger.jsonl"))).toBe(true);
  });
});

test("two runs at once in one folder each get a ledger, with a proxy in the environment", async () => {
  const cwd = folderWith({ "a.case.ts": passing });
  const proxy = "http://127.0.0.1:9";
  const env = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, http_proxy: proxy, NODE_USE_ENV_PROXY: "1" };
  const runs = await Promise.all([1, 2].map(() => assayJson(cwd, ["run", "--host", "2.2.5", "--fresh"], { env })));
  expect(runs.map(({ verdict }) => verdict)).toEqual(["qualified", "qualified"]);
  expect(runs.map(({ ledger }) => basename(ledger)).sort()).toEqual(["run-0001", "run-0002"]);
});

test("--keep stops at the failure, with a host that can be reached", async () => {
  const cwd = folderWith({
    "a.case.ts": `${header}test("fails", async ({ open }) => expect(await (await open({ files: { kept: "" } })).changes()).toEqual([1]));
      test("later", () => expect(1).toBe(1));`,
  });
  const child = assay(cwd, ["run", "--host", "2.2.5", "--keep"], { stdin: "pipe" });
  const [, project, url, password] = await printed(
    child,
    /project +(.*)\n[\s\S]*open (\S+) .* password (\w+)[\s\S]*Press Enter/,
  );
  const reply = await fetch(`${url}/api/info`, { headers: { authorization: `Basic ${btoa(`opencode:${password}`)}` } });
  expect([await reply.json(), existsSync(join(project, "kept"))]).toMatchObject([{ version: "2.2.5" }, true]);

  child.stdin.write("\n");
  expect(await child).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("results  1 failed\n") });
  expect(existsSync(project)).toBe(false);
});

test.runIf(hasNamespaces)("a full disk ends the run with its cause, and no stack", async () => {
  const cwd = folderWith({ "a.case.ts": passing });
  mkdirSync(join(cwd, "ledgers"));
  const smallDisk = ["--dev-bind", "/", "/", "--size", "32768", "--tmpfs", join(cwd, "ledgers")];
  const { exitCode, stderr } = await execa(
    "bwrap",
    [...smallDisk, process.execPath, executable, "run", "--host", "2.2.5"],
    { cwd, reject: false },
  );
  expect({ exitCode, stderr }).toEqual({ exitCode: 3, stderr: expect.stringContaining("The disk is full") });
  expect(stderr).not.toMatch(/\n +at /);
});

test.runIf(hasNamespaces && process.getuid() === 0)(
  "a user who is not root gets namespaces, from a read-only cache",
  async () => {
    const cwd = folderWith({ "a.case.ts": passing });
    const copy = folderWith();
    for (const folder of [cwd, copy]) chmodSync(folder, 0o777);
    await assay(cwd, ["run", "--host", "2.2.5", "-t", "nothing, which only fills the cache"]);
    rmSync(join(cwd, "ledgers"), { recursive: true });
    const [assayAt, cacheAt] = [join(copy, "assay"), join(copy, "cache")];
    const layer = ["--dev-bind", "/", "/", "--ro-bind", repository, assayAt, "--ro-bind", cacheFolder(), cacheAt];
    const asNobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
    const command = [process.execPath, join(assayAt, "bin/assay.js"), "run", "--host", "2.2.5"];
    const run = await execa("bwrap", [...layer, ...asNobody, ...command], {
      cwd,
      env: { HOME: copy, ASSAY_CACHE: cacheAt },
      reject: false,
    });
    expect(run.stdout + run.stderr).toContain("verdict  qualified");
    const records = recordsOf(cwd, "ledgers/run-0001");
    expect([records[0].isolation, records.find(({ event }) => event?.kind === "call").event.output]).toEqual([
      "namespace",
      "65534\n",
    ]);
  },
);
