import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hostPlatform } from "../../harness/provision/binaries/platform.js";
import * as digest from "../../harness/provision/digest.js";
import { provideHost, publishedHosts, resolveHostSpecs } from "../../harness/provision/index.js";
import { firstOrAll } from "../support/assay.js";
import { failureOf, filesIn, folderWith, hex, lockOf, provideApart, serve, setUp, sri, tgz } from "./support.js";

const noPins = lockOf({});

describe("a published host", () => {
  test.each(["1.19.5", "2.2.5"])("%s is fetched once, and then needs no registry", async (version) => {
    const { publishHost, registry, progress } = await setUp();
    const { lock, script, integrity } = publishHost(version);

    const first = await provideHost(version, lock, progress);
    registry.close();

    expect(first).toMatchObject({ version, origin: "registry", pinned: true, integrity, sha256: hex(script) });
    expect(readFileSync(first.path, "utf8")).toBe(script);
    expect(progress.lines[0]).toMatch(`Downloading opencode ${version}`);
    expect(await provideHost(version, lock, progress)).toEqual(first);
  });

  test("that is not in the lock is recorded as unpinned, and also works offline", async () => {
    const { publishHost, registry, progress } = await setUp();
    const { integrity } = publishHost("2.3.0");

    expect(await provideHost("2.3.0", noPins, progress)).toMatchObject({ pinned: false, integrity });
    registry.close();
    expect(await provideHost("2.3.0", noPins, progress)).toMatchObject({ pinned: false, integrity });
  });

  test("comes from the registry and with the token that .npmrc gives its scope", async () => {
    const { root, publishHost, registry, progress } = await setUp();
    const path = `/@opencode/cli-${hostPlatform()}/-/2.2.5.tgz`;
    const { lock } = publishHost("2.2.5");
    vi.stubEnv("npm_config_registry", (await serve()).url);
    writeFileSync(
      join(root, "npmrc"),
      `@opencode:registry=${registry.url}\n${registry.url.slice(5)}/:_authToken=t0ken`,
    );

    expect(await provideHost("2.2.5", lock, progress)).toMatchObject({ pinned: true });
    expect(registry.requests.at(-1)).toMatchObject({ path, headers: { authorization: "Bearer t0ken" } });
  });

  test("goes through the proxy of the environment", async () => {
    const { publishHost, registry } = await setUp();
    const { lock } = publishHost("2.2.5");
    const proxy = await serve(registry.routes);
    proxy.server.on("connect", (_, socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(connect(proxy.server.address().port, "127.0.0.1")).pipe(socket);
    });
    vi.stubEnv("HTTP_PROXY", proxy.url);
    vi.stubEnv("npm_config_noproxy", "none");

    const { stdout } = await provideApart("provideHost", "2.2.5", lock);

    expect(JSON.parse(stdout)).toMatchObject({ pinned: true });
    expect([proxy.requests.length, registry.requests.length]).toEqual([2, 0]);
  });

  test("latest is the newest release of each line, never a snapshot", async () => {
    const { publishHost } = await setUp();
    for (const version of ["1.9.0", "1.19.5", "2.10.0", "2.2.5", "2.11.0-beta.1"]) publishHost(version);

    expect(await publishedHosts()).toEqual(["1.9.0", "1.19.5", "2.2.5", "2.10.0"]);
    expect(await resolveHostSpecs(["latest", "2.10.0", "1.9.0=./x"])).toEqual(["1.19.5", "2.10.0", "1.9.0=./x"]);
    expect(await resolveHostSpecs(["latest-1"])).toEqual(["1.19.5"]);
  });
});

describe("bad input leaves nothing in the cache", () => {
  const hostWith = (entries) => ({ archive: tgz({ "package/bin/opencode": "#!/bin/sh\necho 2.2.5", ...entries }) });
  const cases = {
    "an entry above the folder": [hostWith({ "package/../../evil": "x" }), 2, /leaves its folder: .*evil/],
    "an absolute entry": [hostWith({ "/evil": "x" }), 2, /leaves its folder/],
    "a link out of the folder": [hostWith({ "package/l": { type: "SymbolicLink", linkpath: "../../x" } }), 2, /leaves/],
    "an archive past the limit": [hostWith({ "package/big": { size: 2 ** 30 + 1 } }), 2, /over the limit of 1 GiB/],
    "a file that is no archive": [{ archive: Buffer.from("<html>Sign in</html>") }, 2, /is broken/],
    "an archive without the executable": [{ archive: tgz({ "package/a": "x" }) }, 2, /no package\/bin\/opencode/],
    "another program": [hostWith({ "package/bin/opencode": "#!/bin/sh\necho vim 9" }), 2, /is not OpenCode.*vim 9/],
    "another version": [hostWith({ "package/bin/opencode": "#!/bin/sh\necho 2.2.4" }), 2, /reports version 2.2.4/],
  };
  test.each(Object.entries(cases))("%s", async (_, [release, exitCode, message]) => {
    const { publishHost, cache, progress } = await setUp();

    const error = await failureOf(provideHost("2.2.5", publishHost("2.2.5", release).lock, progress));

    expect(error).toMatchObject({ exitCode, message: expect.stringMatching(message) });
    expect(filesIn(cache)).toEqual([]);
  });

  test.each(["2.9.9", "3.0.0", "two", "2.2", "../2.2.5"])("the unknown version %s", async (version) => {
    const { publishHost, cache, progress } = await setUp();
    publishHost("2.2.5");

    const error = await failureOf(provideHost(version, noPins, progress));

    expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(/unknown version|not a version/) });
    expect(filesIn(cache)).toEqual([]);
  });

  test.each(["assay.lock.json", "the registry"])("an archive that does not match its digest in %s", async (source) => {
    const { publishHost, registry, cache, progress } = await setUp();
    const { lock, path, integrity } = publishHost("2.2.5");
    registry.routes[path] = tgz({ "package/bin/opencode": "#!/bin/sh\necho 2.2.5 # other" });

    const error = await failureOf(provideHost("2.2.5", source === "the registry" ? noPins : lock, progress));

    expect(error).toMatchObject({ exitCode: 4, facts: { expected: integrity, observed: sri(registry.routes[path]) } });
    expect(error.message).toContain(source);
    expect(filesIn(cache)).toEqual([]);
  });

  test("an executable that does not match the lock is never run", async () => {
    const { root, publishHost, cache, progress } = await setUp();
    const archive = tgz({ "package/bin/opencode": `#!/bin/sh\ntouch "${root}/ran"; echo 2.2.5` });
    const { lock, pin } = publishHost("2.2.5", { archive });
    pin.executable = hex("another");

    expect(await failureOf(provideHost("2.2.5", lock, progress))).toMatchObject({ exitCode: 4 });
    expect([...filesIn(cache), ...filesIn(root)]).toEqual([]);
  });

  test("a download cut short", async () => {
    const { publishHost, registry, cache, progress } = await setUp();
    const { lock, path, archive } = publishHost("2.2.5");
    registry.routes[path] = (response) => {
      response.setHeader("content-length", archive.length);
      response.write(archive.subarray(0, 40), () => response.socket.end());
    };

    const error = await failureOf(provideHost("2.2.5", lock, progress));

    expect(error).toMatchObject({ exitCode: 3, message: expect.stringMatching(/cut short after \d+ of \d+ bytes/) });
    expect(filesIn(cache)).toEqual([]);
  });

  test("a download that stalls", async () => {
    const { publishHost, registry, progress } = await setUp();
    const { lock, path, archive } = publishHost("2.2.5");
    registry.routes[path] = (response) => response.write(archive.subarray(0, 40));
    vi.stubEnv("npm_config_fetch_timeout", "1500");

    expect((await failureOf(provideHost("2.2.5", lock, progress))).message).toMatch("cut short");
  });
});

describe("a registry that does not deliver blocks the host, and its address stays out of the reason", () => {
  const faults = {
    ECONNREFUSED: ({ close }) => close(),
    "HTTP 503": ({ routes }, name) => Object.assign(routes, { [name]: (response) => response.writeHead(503).end() }),
    "no answer in time": ({ routes }, name) => Object.assign(routes, { [name]: () => {} }),
    "not that of an npm registry": ({ routes }, name) => Object.assign(routes, { [name]: "<html>" }),
  };
  test.each(Object.entries(faults))("%s", async (cause, breakIt) => {
    const { publishHost, registry, progress } = await setUp();
    const { lock, name } = publishHost("2.2.5");
    vi.stubEnv("npm_config_fetch_timeout", "1500");
    breakIt(registry, `/${name}`);

    const { unavailable } = await provideHost("2.2.5", lock, progress);

    expect(unavailable).toContain(cause);
    expect(unavailable).toContain("--host 2.2.5=<path>");
    expect(unavailable).not.toContain("127.0.0.1");
  });
});

describe("the cache", () => {
  test("remembers a digest on request, until the executable's file changes", async () => {
    const { publishHost, progress } = await setUp();
    const { lock } = publishHost("2.2.5");
    const provide = (rememberDigest) => provideHost("2.2.5", lock, progress, { rememberDigest });
    const { path } = (await provide(true)) as { path: string };
    vi.setSystemTime(Date.now() + 5_000);
    onTestFinished(() => void vi.useRealTimers());
    const hashFile = vi.spyOn(digest, "hashFile");

    for (const rememberDigest of [true, true, true, false]) await provide(rememberDigest);

    expect(hashFile).toHaveBeenCalledTimes(2);
    appendFileSync(path, "# changed");
    expect(await failureOf(provide(true))).toMatchObject({ exitCode: 4 });
  });

  test("refuses an executable that changed, and refetches one that is gone or whose receipt is damaged", async () => {
    const { publishHost, cache, progress } = await setUp();
    const { lock } = publishHost("2.2.5");
    const binary = await provideHost("2.2.5", lock, progress);

    appendFileSync(binary.path, "# changed");
    const error = await failureOf(provideHost("2.2.5", lock, progress));
    expect(error).toMatchObject({ exitCode: 4, remedy: expect.stringContaining(dirname(binary.path)) });

    rmSync(dirname(binary.path), { recursive: true });
    expect(await provideHost("2.2.5", lock, progress)).toEqual(binary);
    for (const file of filesIn(join(cache, "receipts"))) writeFileSync(join(cache, "receipts", file), "{");
    expect(await provideHost("2.2.5", lock, progress)).toEqual(binary);
  });

  test.each([{ integrity: sri("another") }, { executable: hex("another") }])("does not excuse %o", async (change) => {
    const { publishHost, progress } = await setUp();
    const { lock, pin } = publishHost("2.2.5");
    await provideHost("2.2.5", lock, progress);
    Object.assign(pin, change);

    expect(await failureOf(provideHost("2.2.5", lock, progress))).toMatchObject({ exitCode: 4 });
  });

  test("is filled once by three runs at once", async () => {
    const { publishHost, registry } = await setUp();
    const { lock, path, archive, script } = publishHost("2.2.5");
    const runs = [1, 2, 3].map(() => provideApart("provideHost", "2.2.5", lock));
    const reported = Promise.all(runs.map((run) => once(run.stderr, "data")));
    registry.routes[path] = (response) => {
      response.write(archive.subarray(0, 40));
      reported.then(() => response.end(archive.subarray(40)));
    };

    const results = await Promise.all(runs);

    expect(results.map(({ stdout }) => JSON.parse(stdout).sha256)).toEqual(Array(3).fill(hex(script)));
    expect(results.filter(({ stderr }) => stderr.includes("Waiting for another run"))).toHaveLength(2);
    expect(registry.requests.filter((request) => request.path === path)).toHaveLength(1);
  });

  // The lock of a killed run takes 12 seconds to expire.
  test.each(firstOrAll(["SIGINT", "SIGKILL"]))(
    "keeps nothing of a download ended by %s, which blocks nobody",
    async (signal) => {
      const { publishHost, registry, cache, progress } = await setUp();
      const { lock, path, archive } = publishHost("2.2.5");
      registry.routes[path] = (response) => response.write(archive.subarray(0, 40));
      const run = provideApart("provideHost", "2.2.5", lock);
      await expect.poll(() => filesIn(cache), { timeout: 60_000 }).toEqual(["archive.tgz"]);

      run.kill(signal);
      await run;
      expect(filesIn(cache)).toEqual(signal === "SIGKILL" ? ["archive.tgz"] : []);

      registry.routes[path] = archive;
      expect(await provideHost("2.2.5", lock, progress)).toMatchObject({ pinned: true });
      expect(readdirSync(join(cache, "work"))).toEqual([]);
    },
  );

  test("says so when it is not a folder", async () => {
    const { publishHost, cache, progress } = await setUp();
    writeFileSync(cache, "");

    const error = await failureOf(provideHost("2.2.5", publishHost("2.2.5").lock, progress));

    expect(error).toMatchObject({ exitCode: 2, remedy: expect.stringContaining("ASSAY_CACHE") });
  });

  // Root may write anywhere, so only a mount makes a folder read-only for every user.
  const canMount = !execaSync("bwrap", ["--dev-bind", "/", "/", "true"], { reject: false }).failed;
  test.runIf(canMount)("serves what it has when it is read-only, and says why it takes no more", async () => {
    const { publishHost, cache, progress } = await setUp();
    const { lock } = publishHost("2.2.5");
    publishHost("2.3.0");
    const binary = await provideHost("2.2.5", lock, progress);
    const readOnly = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", cache, cache];

    const [kept, refused] = await Promise.all(
      ["2.2.5", "2.3.0"].map((v) => provideApart("provideHost", v, lock, readOnly)),
    );

    expect(JSON.parse(kept.stdout)).toEqual(binary);
    expect(JSON.parse(refused.stdout)).toMatchObject({ exitCode: 2, message: expect.stringContaining("EROFS") });
  });
});

describe("a local binary", () => {
  const script = "#!/bin/sh\necho opencode v2.2.5\n";

  test("is recorded with its digest, under its real path", async () => {
    const { registry, progress } = await setUp();
    const folder = folderWith({ "a=b": script });
    symlinkSync("a=b", join(folder, "link"));

    for (const name of ["a=b", "link"]) {
      const binary = await provideHost(`2.2.5=${join(folder, name)}`, noPins, progress);
      expect(binary).toMatchObject({ origin: "local", pinned: false, sha256: hex(script), path: join(folder, "a=b") });
    }
    expect(registry.requests).toEqual([]);
  });

  test("is never looked for on PATH", async () => {
    const { progress } = await setUp();
    vi.stubEnv("PATH", `${folderWith({ opencode: script })}:${process.env.PATH}`);

    expect((await failureOf(provideHost("2.2.5=opencode", noPins, progress))).message).toMatch("does not exist");
    expect((await failureOf(provideHost("2.2.5", noPins, progress))).message).toMatch("unknown version");
  });

  test.each([
    [`2.2.5=${process.execPath}`, /is not OpenCode: `--version` printed "v\d/],
    [`2.2.5=${import.meta.filename}`, /is not OpenCode: .* could not be run \(EACCES\)/],
    [`2.2.5=${import.meta.dirname}`, /is not a file/],
  ])("that is something else is refused (%#)", async (spec, message) => {
    const error = await failureOf(provideHost(spec, noPins, (await setUp()).progress));

    expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
  });
});

test.each([
  [{ os: "linux", arch: "x64", avx2: true, musl: false }, "linux-x64"],
  [{ os: "linux", arch: "x64", avx2: false, musl: true }, "linux-x64-baseline-musl"],
  [{ os: "linux", arch: "arm64", avx2: false, musl: true }, "linux-arm64-musl"],
  [{ os: "darwin", arch: "x64", avx2: false, musl: false }, "darwin-x64-baseline"],
])("%o takes the package for %s", (machine, platform) => {
  expect(hostPlatform(machine)).toBe(platform);
});
