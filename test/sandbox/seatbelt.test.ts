import { once } from "node:events";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { probeIsolation } from "../../harness/sandbox/isolation.js";
import { Sandbox } from "../../harness/sandbox/sandbox.js";
import { seatbelt } from "../../harness/sandbox/seatbelt.js";
import { listenOnLoopback, reservedPorts } from "../../providers/ports.js";
import { assay, folderWith } from "../support/assay.js";
import { AS_ON_A_MAC, hasStandIn } from "./as-on-a-mac.js";

const AWKWARD = `it's "a (b) \\ c=d`;

afterEach(() => void vi.unstubAllEnvs());

function useSeatbelt(script = undefined) {
  vi.stubEnv("ASSAY_ISOLATION", "seatbelt");
  vi.stubEnv("PATH", script ? folderWith({ "sandbox-exec": `#!/bin/sh\n${script}\n` }) : AS_ON_A_MAC.PATH);
}

test("real paths are parameters, and the profile names no other path and no other port", () => {
  const folder = realpathSync(folderWith({ [`${AWKWARD}/file`]: "" }));
  symlinkSync(join(folder, AWKWARD, "file"), join(folder, "link"));

  const [, , profile, ...rest] = seatbelt({ readable: [join(folder, "link")], writable: [join(folder, AWKWARD)] }, [7]);

  expect(rest).toEqual(["-D", `PATH_0=${folder}/${AWKWARD}`, "-D", `PATH_1=${folder}/${AWKWARD}/file`, "--"]);
  expect(profile).not.toContain(folder);
  expect(profile).toMatch(/^\(version 1\)\n\(deny default\)\n/);
  expect(profile.split("(").length).toBe(profile.split(")").length);
  expect(profile.match(/^\(allow (network-outbound|file-write).*/gm)).toEqual([
    '(allow file-write* (subpath (param "PATH_0")))',
    '(allow network-outbound (remote unix-socket (subpath (param "PATH_0"))))',
    '(allow network-outbound (remote tcp "localhost:7"))',
  ]);
});

test.runIf(process.platform === "linux").each([
  [
    "confines nothing",
    'while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    /could read a file outside, could write a file outside.*could reach a listener outside/,
    /assay doctor/,
  ],
  ["runs nothing", "exit 0", /ended with 0 before the probe answered/, /assay doctor/],
  ["cannot nest", "echo 'sandbox_apply: Operation not permitted' >&2; exit 71", /not permitted/, /plain terminal/],
])("a sandbox-exec that %s is not used", async (_, script, why, remedy) => {
  useSeatbelt(script);

  const probe = await probeIsolation();

  expect(probe).toMatchObject({ isolation: "process", why: expect.stringMatching(why) });
  expect(probe.remedy).toMatch(remedy);
  expect(JSON.stringify(probe)).not.toMatch(/bubblewrap|bwrap/);
});

describe.runIf(hasStandIn)("with a sandbox-exec that confines", () => {
  test("the probe passes, and says what it tried", async () => {
    useSeatbelt();

    const { isolation, steps } = await probeIsolation();

    expect(isolation).toBe("seatbelt");
    expect(steps).toContain("could not reach a listener outside (EACCES)");
  });

  test("a host that does not start in it refuses the level, and then a package is refused", async () => {
    const cwd = folderWith({
      opencode: '#!/bin/sh\n[ "$1" = --version ] && echo 2.2.5 && exit\necho no way >&2\nexit 9\n',
      "a.tgz": "",
    });

    const run = await assay(cwd, ["check", "a.tgz", "--host", "2.2.5=./opencode"], { env: AS_ON_A_MAC });

    expect(run.stderr).toMatch(
      /Seatbelt failed its probe: OpenCode 2.2.5 exited with code 9.*no way.*Without a sandbox, a.tgz/s,
    );
    expect(run.exitCode).toBe(2);
  });

  test("a program reaches a server of the run that starts after it, unless it is offline", async () => {
    useSeatbelt();
    await probeIsolation();
    const root = join(folderWith(), AWKWARD, "run");
    mkdirSync(root, { recursive: true });
    const box = new Sandbox({ root, isolation: "seatbelt" }, []);
    const script = 'read -r port; exec 4<>"/dev/tcp/127.0.0.1/$port" && echo reached > file';
    const launches = [false, true].map((offline) => box.launch(["bash", "-c", script], { offline }));
    const server = createServer((socket) => socket.destroy());
    onTestFinished(
      async () => void (await Promise.all([once(server.close(), "close"), ...launches.map(({ end }) => end())])),
    );

    const port = await listenOnLoopback(server);
    for (const { stdin } of launches) stdin.end(`${port}\n`);

    expect(reservedPorts()).toContain(port);
    expect(await Promise.all(launches.map(({ exited }) => exited))).toEqual([0, 1]);
  });
});
