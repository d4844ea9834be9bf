import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { base, setUpSubjects, versionSeen } from "./subjects.js";
import { failureOf, filesIn } from "./support.js";

test("one install serves every edit and every plugin with those dependencies, and old edits are removed", async () => {
  const { root, cache, release, prepareArchive, installs } = await setUpSubjects();
  const scripts = { postinstall: `touch "${root}/ran"` };
  release("dep", "1.0.0", { scripts });
  release("@scope/peer", "1.0.0");
  const manifest = {
    scripts,
    dependencies: { dep: "^1" },
    peerDependencies: { "@scope/peer": "*" },
    devDependencies: { no: "1" },
  };
  const edit = (text) => prepareArchive(manifest, { "package/index.js": text });

  const [first, other] = await Promise.all([
    edit("0"),
    prepareArchive({ ...manifest, name: "other" }, {}, "other.tgz"),
  ]);
  for (const text of ["1", "2", "3"]) await edit(text);
  const last = await edit("4");

  expect(installs()).toBe(1);
  expect([last.dependencyFolder, other.dependencyFolder]).toEqual([first.dependencyFolder, first.dependencyFolder]);
  expect([versionSeen(last, "dep"), versionSeen(other, "@scope/peer")]).toEqual(["1.0.0", "1.0.0"]);
  expect(existsSync(join(root, "ran"))).toBe(false);
  expect(readFileSync(last.dependencies, "utf8")).not.toMatch(/127\.0\.0\.1|assay tést|placeholder/);
  expect(readdirSync(join(cache, "plugins"))).toHaveLength(3);
});

test("peers that contradict each other are refused as the hosts refuse them, whatever the author's npm settings", async () => {
  const { release, prepareArchive } = await setUpSubjects();
  release("core", "1.0.0");
  release("core", "2.0.0");
  release("view", "2.0.0", { peerDependencies: { core: "^2" } });
  vi.stubEnv("npm_config_legacy_peer_deps", "true");
  vi.stubEnv("npm_config_force", "true");

  const error = await failureOf(prepareArchive({ peerDependencies: { core: "1.0.0", view: "2.0.0" } }));

  expect(error).toMatchObject({ reason: "conflict", isRefusedByHosts: true, subject: base, exitCode: 1 });
  expect(error.message).toMatch(
    /unable to resolve dependency tree.*@scope\/demo needs core@1.0.0.*view needs core@\^2/s,
  );
});

test("a dependency that the registry lacks is stated as that, and nothing is kept", async () => {
  const { prepareArchive, cache } = await setUpSubjects();

  const error = await failureOf(prepareArchive({ dependencies: { unpublished: "1" } }));

  expect(error).toMatchObject({ reason: "missing-dependency", dependency: "unpublished@1", exitCode: 1 });
  expect(error.message + error.remedy).not.toMatch(/127\.0\.0\.1|users/i);
  expect(filesIn(cache)).toEqual([]);
});
