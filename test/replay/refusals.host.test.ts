import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LedgerWriter } from "../../harness/ledger/writer.js";
import { hostPlatform } from "../../harness/provision/binaries/platform.js";
import { assay, folderWith, recordsOf, repository } from "../support/assay.js";

const RECORDING = join(repository, "fixtures/recordings/llama-cpp");

/** A ledger that verifies, in which `change` has replaced each record of a real one by any number of others. */
function rewritten(change) {
  const folder = join(folderWith(), "run");
  const writer = new LedgerWriter(folder);
  const records = recordsOf("", RECORDING).filter(({ type }) => !["event", "end", "seal"].includes(type));
  for (const record of records) {
    if (record.type === "source") writer.putFile(join(RECORDING, "blobs", record.content.blob));
    for (const draft of [change[record.type]?.(record, writer) ?? record].flat()) writer.append(draft);
  }
  writer.seal();
  return folder;
}

const beside = (more) => ({ source: (source, writer) => [source, { ...source, ...more(writer) }] });
const dependingOn = (entry) =>
  beside((writer) => ({
    ...{ type: "subject", suites: ["live"], name: "p", version: "1.0.0", archive: writer.putBytes(Buffer.from("p")) },
    dependencies: writer.putBytes(Buffer.from(JSON.stringify({ lockfileVersion: 3, packages: entry }))),
  }));

test.each([
  ["a path that climbs", beside(() => ({ path: "../../escaped" })), 2, "does not lie inside its folder"],
  ["an absolute path", beside(() => ({ path: "/escaped" })), 2, "does not lie inside its folder"],
  ["a file below a file", beside(() => ({ path: "shell.case.ts/x" })), 2, "no file can have the path"],
  ["no source", { source: () => [] }, 3, "does not hold the source of shell.case.ts"],
  [
    "a path for a package",
    beside(() => ({ type: "package", name: "x", version: "file:." })),
    2,
    "is not a valid package",
  ],
  ["a linked dependency", dependingOn({ "node_modules/x": { resolved: "../x" } }), 2, "not come from a registry"],
  ["a program for a host", { result: (result) => ({ ...result, host: "2.2.5=./x" }) }, 2, "is not a version"],
  [
    "another digest for this platform's host",
    { run: (run) => ({ ...run, platform: hostPlatform() }), binary: (host) => ({ ...host, sha256: "0".repeat(64) }) },
    4,
    "opencode 2.2.5 does not match the digest that the ledger records",
  ],
])("a ledger with %s is refused, and nothing is left behind", async (_, change, code, words) => {
  const cwd = folderWith();

  const { exitCode, stderr } = await assay(cwd, ["replay", rewritten(change), "real model"], { env: { TMPDIR: cwd } });

  expect([exitCode, stderr]).toEqual([code, expect.stringContaining(words)]);
  expect(readdirSync(cwd)).toEqual([]);
});
