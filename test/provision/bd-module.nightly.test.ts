import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { readPins } from "../../harness/provision/binaries/lock.js";
import { pin } from "../../harness/provision/binaries/pin.js";
import { bdPlatform } from "../../harness/provision/binaries/platform.js";
import { provideBd } from "../../harness/provision/index.js";
import { hasGo, serveModule, serveRelease } from "./bd-origins.js";
import { failureOf, filesIn, lockOf, provideApart, setUp, sri } from "./support.js";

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

test.runIf(hasGo)("a bd whose release is out of reach is pinned by its Go module", async () => {
  const { root, progress } = await setUp();
  const { hash } = await serveModule("1.9.0");

  await pin(root, { hosts: [], bd: ["1.9.0"] }, progress);

  expect((await readPins(root)).bd).toEqual({ "1.9.0": { archives: {}, module: hash } });
});
