import { generateKeyPairSync, sign } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { packageRoot } from "../../harness/package.js";
import { parsePins, readPins, serialize } from "../../harness/provision/binaries/lock.js";
import { pin } from "../../harness/provision/binaries/pin.js";
import { bdPlatform, hostPlatform } from "../../harness/provision/binaries/platform.js";
import { loadLock, newestOfEachLine, pinnedHosts } from "../../harness/provision/index.js";
import { serveRelease } from "./bd-origins.js";
import { failureOf, folderWith, hex, lockOf, setUp, sri } from "./support.js";

const onlyHost = { hosts: ["2.9.0"], bd: [] };

async function setUpRelease() {
  const world = await setUp();
  const platforms = [hostPlatform(), "plan9-arm", "unserved-x64"];
  const optionalDependencies = Object.fromEntries(platforms.map((each) => [`@opencode/cli-${each}`, "2.9.0"]));
  world.publish("@opencode/cli", "2.9.0", Buffer.alloc(0), { optionalDependencies });
  return { ...world, here: world.publishHost("2.9.0"), there: world.publishHost("2.9.0", { platform: "plan9-arm" }) };
}

test("assay pin adds every platform's archive and this platform's executable", async () => {
  const { root, here, there } = await setUpRelease();
  const { script, archive } = await serveRelease("9.0.0");
  const args = [join(packageRoot, "bin/assay.js"), "pin", "--host", "latest-2", "--bd", "9.0.0"];

  const { stdout } = await execa(process.execPath, args, { cwd: root });

  expect(stdout).toMatchInlineSnapshot(`
    "opencode 2.9.0: 2 platforms, the registry offers no signature to check
      not served by this registry, so not pinned: unserved-x64
    bd 9.0.0: 2 platforms
    Wrote assay.lock.json."
  `);
  expect(await readPins(root)).toEqual({
    format: 1,
    opencode: { "2.9.0": { [hostPlatform()]: { ...here.pin, executable: hex(here.script) }, "plan9-arm": there.pin } },
    bd: {
      "9.0.0": {
        archives: {
          [bdPlatform()]: { integrity: sri(archive, "sha256"), executable: hex(script) },
          plan9_arm: { integrity: sri("other", "sha256") },
        },
      },
    },
  });
  expect(readFileSync(join(root, "assay.lock.json"), "utf8")).not.toContain("127.0.0.1");
});

test("a digest that is pinned is never replaced", async () => {
  const { root, there, progress } = await setUpRelease();
  await pin(root, onlyHost, progress);
  const before = await readPins(root);
  there.dist.integrity = sri("republished");

  expect(await failureOf(pin(root, onlyHost, progress))).toMatchObject({ exitCode: 4 });
  expect(await readPins(root)).toEqual(before);
});

test.each([["2.9.1"], ["2.9.0=./opencode"]])("nothing is written when %s cannot be pinned", async (spec) => {
  const { root, progress } = await setUpRelease();

  expect(await failureOf(pin(root, { hosts: ["2.9.0", spec], bd: [] }, progress))).toMatchObject({ exitCode: 2 });
  expect(existsSync(join(root, "assay.lock.json"))).toBe(false);
});

describe("the registry's signature", () => {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = publicKey.export({ type: "spki", format: "der" }).toString("base64");

  async function pinSigned({ over = undefined, keys = [{ keyid: "k", key, expires: null }] }) {
    const { root, there, registry, progress } = await setUpRelease();
    const message = Buffer.from(`${there.name}@2.9.0:${over ?? there.integrity}`);
    there.dist.signatures = [{ keyid: "k", sig: sign("sha256", message, privateKey).toString("base64") }];
    registry.routes[`/${there.name}`].time["2.9.0"] = "2025-06-01T00:00:00Z";
    if (keys) registry.routes["/-/npm/v1/keys"] = { keys };
    return pin(root, onlyHost, progress);
  }

  test.each([
    ["holds", {}, ["plan9-arm"]],
    ["holds under a key that expired later", { keys: [{ keyid: "k", key, expires: "2025-07-01" }] }, ["plan9-arm"]],
    ["is not claimed when a mirror has no keys", { keys: null }, []],
  ])("%s", async (_, how, signed) => {
    expect(await pinSigned(how)).toMatchObject([{ signed }]);
  });

  test.each([
    ["another archive", { over: sri("another") }],
    ["an unknown key", { keys: [{ keyid: "other", key }] }],
    ["a key that had expired", { keys: [{ keyid: "k", key, expires: "2025-01-01" }] }],
  ])("is refused for %s", async (_, how) => {
    expect(await failureOf(pinSigned(how))).toMatchObject({ exitCode: 4, message: expect.stringMatching("signature") });
  });
});

describe("the lock", () => {
  const own = lockOf({ opencode: { "2.10.0": { "linux-x64": { integrity: sri("a") } } } });

  test("of a project lies over the package's own", async () => {
    const [bare, extended] = [await loadLock(folderWith()), await loadLock(folderWith({ "assay.lock.json": own }))];

    expect(pinnedHosts(extended)).toEqual([...pinnedHosts(bare), "2.10.0"]);
    expect(newestOfEachLine(extended)).toEqual([newestOfEachLine(bare)[0], "2.10.0"]);
    expect(extended.digest).not.toBe(bare.digest);
  });

  test("has the same digest with a byte-order mark and CRLF", async () => {
    const folder = folderWith({ "assay.lock.json": own });
    const { digest } = await loadLock(folder);
    writeFileSync(join(folder, "assay.lock.json"), `\uFEFF${serialize(own).replaceAll("\n", "\r\n")}`);

    expect((await loadLock(folder)).digest).toBe(digest);
  });

  test.each([
    ["<<<<<<< HEAD", /it is not JSON/],
    [{ format: 2 }, /reads format 1 only/],
    [{ format: 1, hosts: {} }, /Unrecognized key: "hosts"/],
    [lockOf({ opencode: { "2.2.5": { "linux-x64": { integrity: sri("a", "sha1") } } } }), /not a sha256, sha384/],
  ])("is refused when it is %j", async (content, message) => {
    const error = await failureOf(loadLock(folderWith({ "assay.lock.json": content })));

    expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
  });

  test("reads back as written, and its text does not depend on the order of its entries", () => {
    const version = fc.tuple(fc.nat(3), fc.nat(20), fc.nat(20)).map((parts) => parts.join("."));
    const archive = fc.record({ integrity: fc.string().map((text) => sri(text)) }, { noNullPrototype: true });
    const platforms = fc.dictionary(fc.stringMatching(/^[a-z]{1,6}-x64$/), archive, { noNullPrototype: true });
    const property = fc.property(fc.dictionary(version, platforms), (opencode) => {
      const text = serialize(lockOf({ opencode }));
      expect(parsePins(text, "lock").opencode).toEqual(opencode);
      expect(serialize(lockOf({ opencode: Object.fromEntries(Object.entries(opencode).reverse()) }))).toBe(text);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });
});
