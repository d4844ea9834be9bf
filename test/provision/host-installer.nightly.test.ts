import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { packageRoot } from "../../harness/package.js";
import { loadLock, pinnedHosts, provideHost } from "../../harness/provision/index.js";
import { packageOf, setUpSubjects } from "./subjects.js";
import { folderWith, recordProgress } from "./support.js";

const lock = await loadLock(packageRoot);
const hosts = await Promise.all(pinnedHosts(lock).map((version) => provideHost(version, lock, recordProgress())));
const { dependencies } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8"));

const optionalPeers = (peerDependencies) => ({
  peerDependencies,
  peerDependenciesMeta: Object.fromEntries(Object.keys(peerDependencies).map((name) => [name, { optional: true }])),
});

describe.each(hosts as { version: string; path: string }[])("opencode $version", ({ version, path }) => {
  test("has the Arborist that assay installs with", () => {
    const found = readFileSync(path, "latin1").matchAll(/@npmcli\+arborist@([\d.]+)/g);

    expect([...new Set([...found].map(([, each]) => each))]).toEqual([dependencies["@npmcli/arborist"]]);
  });

  test.each([
    ["peers that fit", false, { peerDependencies: { sdk: "1", view: "^2" } }],
    ["a conflict that is deeper down", false, { dependencies: { keys: "2", view: "1" } }],
    ["peers that contradict each other", true, { peerDependencies: { keys: "2", view: "1" } }],
    ["a peer that the optional peer of another does not fit", true, { peerDependencies: { sdk: "1", view: "^1" } }],
    ["a workspace: range", true, { dependencies: { view: "workspace:*" } }],
  ])("and assay agree on %s", async (_, isRefused, fields) => {
    const { registry, release, publish, prepare } = await setUpSubjects();
    for (const each of ["1.0.0", "2.0.0"]) {
      release("view", each);
      release("keys", each, { peerDependencies: { view: each } });
    }
    release("sdk", "1.0.0", optionalPeers({ keys: ">=1", view: ">=1" }));
    const manifest = { name: "demo", version: "1.0.0", type: "module", main: "index.js", ...fields };
    const code = 'export default { id: "demo", setup() {}, server: async () => ({}) };';
    publish("demo", "1.0.0", packageOf(manifest, { "package/index.js": code }), fields);
    const home = folderWith();
    const env = { HOME: home, TMPDIR: home, PATH: process.env.PATH, npm_config_registry: registry.url };
    const offline = { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" };
    const add = version.startsWith("1.") ? ["plugin", "--global", "demo"] : ["plugin", "add", "demo"];
    const options = { cwd: home, env: { ...env, ...offline }, extendEnv: false, stdin: "ignore", all: true } as const;

    const host = await execa(path, add, { ...options, reject: false });
    const error = await prepare("demo").then(
      () => undefined,
      (error) => error,
    );

    expect(host.failed, host.all).toBe(isRefused);
    expect(error?.isRefusedByHosts ?? false, error?.message).toBe(isRefused);
  });
});
