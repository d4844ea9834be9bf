import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { provideBd } from "../../harness/provision/index.js";
import { bdPlatform } from "../../harness/provision/platform.js";
import { hasGo, serveModule, serveRelease } from "./bd-origins.js";
import { failureOf, filesIn, folderWith, hex, lockOf, provideApart, setUp, sri, tgz } from "./support.js";

const pinned = (pin) => lockOf({ bd: { "1.0.5": { archives: {} }, "9.0.0": { archives: {}, ...pin } } });
const withArchive = (archive, rest = {}) =>
  pinned({ archives: { [bdPlatform()]: { integrity: sri(archive, "sha256") } }, ...rest });

describe("the release archive", () => {
  test("gives bd once, behind a redirect, and without Go", async () => {
    const { progress } = await setUp();
    const { archive, script, path, releases } = await serveRelease("9.0.0");
    releases.routes["/moved"] = archive;
    releases.routes[path] = (response) => response.writeHead(302, { location: "/moved" }).end();
    vi.stubEnv("PATH", folderWith());

    const binary = await provideBd("9.0.0", withArchive(archive), progress);
    releases.close();

    expect(binary).toMatchObject({ origin: "archive", pinned: true, sha256: hex(script) });
    expect(await provideBd("9.0.0", withArchive(archive), progress)).toEqual(binary);
  });

  test("of a version outside the lock is checked against the release's checksums", async () => {
    const { progress } = await setUp();
    const { releases, path, archive } = await serveRelease("9.0.0");

    releases.routes[path] = tgz({ bd: "#!/bin/sh\necho bd version 9.0.0 # other" });
    expect(await failureOf(provideBd("9.0.0", lockOf({}), progress))).toMatchObject({ exitCode: 4 });
    releases.routes[path] = archive;
    expect(await provideBd("9.0.0", lockOf({}), progress)).toMatchObject({ origin: "archive", pinned: false });
  });

  test("of an unknown version is a usage error that names the pins", async () => {
    const { progress } = await setUp();
    await serveRelease("9.0.0");

    const error = await failureOf(provideBd("8.0.0", pinned({}), progress));

    expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(/unknown version.*HTTP 404/) });
    expect(error.remedy).toContain("--bd 1.0.5");
  });

  test("from a mirror that is no address is a usage error", async () => {
    const { progress } = await setUp();
    vi.stubEnv("ASSAY_BD_RELEASES", "false");

    expect((await failureOf(provideBd("9.0.0", withArchive("x"), progress))).message).toMatch(
      'ASSAY_BD_RELEASES is "false"',
    );
  });
});

test("with neither origin, the reason names every remedy", async () => {
  const { progress, cache } = await setUp();
  const { archive, releases } = await serveRelease("9.0.0");
  releases.close();
  vi.stubEnv("PATH", folderWith());

  const { unavailable } = await provideBd("9.0.0", withArchive(archive, { module: "h1:x" }), progress);

  expect(unavailable).toMatch(
    /ECONNREFUSED.*Go is not installed.*Go and a C compiler.*--bd 1\.0\.5.*--bd 9\.0\.0=<path>/,
  );
  expect(filesIn(cache)).toEqual([]);
});

test("a local bd must report the version that it is named as", async () => {
  const { progress } = await setUp();
  const path = join(folderWith({ bd: "#!/bin/sh\necho 'bd version 1.0.5 (dev)'" }), "bd");

  expect(await provideBd(`1.0.5=${path}`, pinned({}), progress)).toMatchObject({ origin: "local", path });
  expect((await failureOf(provideBd(`1.3.1=${path}`, pinned({}), progress))).message).toMatch("reports version 1.0.5");
});

describe.runIf(hasGo)("the Go module", () => {
  const pinnedModule = (module, rest = {}) => lockOf({ bd: { "1.9.0": { archives: {}, module, ...rest } } });

  test("is built once when the archive is out of reach", async () => {
    const { progress } = await setUp();
    const { hash, proxy } = await serveModule("1.9.0");
    await serveRelease("1.8.0");
    const lock = pinnedModule(hash, { archives: { [bdPlatform()]: { integrity: sri("gone", "sha256") } } });

    const binary = await provideBd("1.9.0", lock, progress);
    proxy.close();

    expect(binary).toMatchObject({ origin: "module", pinned: true, integrity: hash });
    expect(await provideBd("1.9.0", lock, progress)).toEqual(binary);
    expect(progress.lines.filter((line) => line.startsWith("Building bd 1.9.0"))).toHaveLength(1);
  });

  test("is not tried after an archive whose digest does not match", async () => {
    const { progress, cache } = await setUp();
    const { hash, proxy } = await serveModule("1.9.0");
    await serveRelease("1.9.0");
    const lock = pinnedModule(hash, { archives: { [bdPlatform()]: { integrity: sri("another", "sha256") } } });

    expect(await failureOf(provideBd("1.9.0", lock, progress))).toMatchObject({ exitCode: 4 });
    expect([...proxy.requests, ...filesIn(cache)]).toEqual([]);
  });

  test("is not compiled when its hash does not match", async () => {
    const { progress, cache } = await setUp();
    const { hash } = await serveModule("1.9.0");

    const error = await failureOf(provideBd("1.9.0", pinnedModule("h1:another"), progress));

    expect(error).toMatchObject({ exitCode: 4, facts: { expected: "h1:another", observed: hash } });
    expect(progress.lines.join()).not.toContain("Building");
    expect(filesIn(cache)).toEqual([]);
  });

  test("is not fetched when the lock has no hash of it", async () => {
    const { progress } = await setUp();
    const { proxy } = await serveModule("1.9.0");

    expect((await provideBd("1.9.0", pinnedModule(undefined), progress)).unavailable).toMatch(
      "no hash of its Go module",
    );
    expect(proxy.requests).toEqual([]);
  });

  test.each([
    ["has no C compiler", () => vi.stubEnv("CC", "no-such-compiler"), undefined],
    ["could not be downloaded", ({ proxy }) => proxy.close(), undefined],
    ["build of its Go module failed", () => {}, "package main\nfunc main() { broken }"],
  ])("blocks bd when it %s", async (cause, breakIt, source) => {
    const { progress, cache } = await setUp();
    const module = await serveModule("1.9.0", source);
    breakIt(module);

    const { unavailable } = await provideBd("1.9.0", pinnedModule(module.hash), progress);

    expect(unavailable).toContain(cause);
    expect(unavailable).not.toContain("127.0.0.1");
    expect(filesIn(cache)).toEqual([]);
  });

  test("leaves nothing when its build is interrupted", async () => {
    const { cache } = await setUp();
    const { hash, proxy, list } = await serveModule("1.9.0");
    // `go install`, and nothing before it, asks for the list of versions.
    const building = new Promise((resolve) => Object.assign(proxy.routes, { [list]: resolve }));
    const run = provideApart("provideBd", "1.9.0", pinnedModule(hash));
    const question = await building;
    const hungUp = new Promise((resolve) => question.on("close", resolve));

    run.kill("SIGTERM");
    await Promise.all([run, hungUp]);

    expect(readdirSync(join(cache, "work"))).toEqual([]);
  });
});
