import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { bdPlatform } from "../../harness/provision/binaries/platform.js";
import { provideBd } from "../../harness/provision/index.js";
import { serveRelease } from "./bd-origins.js";
import { failureOf, filesIn, folderWith, hex, lockOf, setUp, sri, tgz } from "./support.js";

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
