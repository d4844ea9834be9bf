import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { probeIsolation } from "../../harness/sandbox/isolation.js";
import { remedyForLinux } from "../../harness/sandbox/remedies.js";
import { folderWith } from "../provision/support.js";
import { assay } from "../support/assay.js";
import { ONE_LAYER_BWRAP } from "./one-layer.js";

const hasNamespaces = (await probeIsolation()).isolation === "namespace";

function onPath(programs, rest = process.env.PATH) {
  const folder = folderWith(programs);
  vi.stubEnv("PATH", `${folder}:${rest}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

describe.runIf(hasNamespaces)("where a second layer is denied", () => {
  test("the one layer goes around each host, or around a run that needs none of the user's files", async () => {
    onPath({ bwrap: ONE_LAYER_BWRAP });

    expect(await probeIsolation()).toMatchObject({ isolation: "inner-layer", why: "bwrap: no second layer" });
    expect(await probeIsolation({ canConfine: true })).toMatchObject({ isolation: "outer-layer" });
  });

  test("the action's script unloads the profile, and warns if that does not help", async () => {
    const folder = onPath({ bwrap: ONE_LAYER_BWRAP, sudo: '#!/bin/sh\necho "$2" >> "$0.log"\n' });

    const { stdout } = await execa`sh scripts/ci/namespaces.sh`;

    expect(readFileSync(join(folder, "sudo.log"), "utf8")).toBe("sysctl\napparmor_parser\n");
    expect(stdout).toMatch(/^::warning /);
  });
});

test.runIf(process.platform === "linux")("without bubblewrap, the remedy is to install it", async () => {
  onPath({}, "");

  expect(await probeIsolation()).toMatchObject({ isolation: "process", remedy: "Install the package bubblewrap." });
});

test.runIf(process.platform === "linux")("a bubblewrap that confines nothing is not used", async () => {
  onPath({ bwrap: `#!/bin/sh\nwhile [ $# -gt 2 ]; do shift; done\nexec "${process.execPath}" "$@"\n` });

  expect(await probeIsolation({ canConfine: true })).toMatchObject({
    isolation: "process",
    why: expect.stringMatching(/could read a file outside.*could reach a listener outside/),
  });
});

const restricted = { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n" };

test.each([
  [1, { ...restricted, "/etc/apparmor.d/bwrap-userns-restrict": "" }, /apparmor_parser -R .* && echo .*userns,/],
  [0, restricted, /^[^&]*profile bwrap .*userns,/],
  [0, { ...restricted, "/.dockerenv": "" }, /^Start.*seccomp=unconfined.*apparmor=unconfined.*systempaths=unconfined/],
  [1, restricted, /container/],
  [0, { "/proc/sys/user/max_user_namespaces": "0\n" }, /max_user_namespaces/],
  [0, { "/proc/sys/kernel/unprivileged_userns_clone": "0\n" }, /unprivileged_userns_clone=1/],
])("the remedy fits a machine with %i layers and %j", (layers, files, remedy) => {
  expect(remedyForLinux(layers, (path) => files[path])).toMatch(remedy);
});

test.each([["some-plugin@1.0.0"], ["--from", "list.txt"]])("with no sandbox, check %s is refused", async (...args) => {
  const env = { ASSAY_ISOLATION: "process" };

  const { exitCode, stderr } = await assay(folderWith({ "list.txt": "some-plugin" }), ["check", ...args], { env });

  expect(stderr).toMatch(/Without a sandbox, .* could reach your files.*--risk-files-and-network/s);
  expect(exitCode).toBe(2);
});
