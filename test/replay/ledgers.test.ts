import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { explainDifference, withRecordedPins } from "../../harness/cases/replay/binaries.js";
import { chooseTargets } from "../../harness/cases/replay/targets.js";
import { hostPlatform } from "../../harness/provision/binaries/platform.js";
import { assay, folderWith, repository } from "../support/assay.js";

const RECORDING = join(repository, "fixtures/recordings/llama-cpp");

test("a damaged ledger, an unsealed one and one with another head are not run", async () => {
  const cwd = folderWith();
  for (const name of ["damaged", "cut"]) cpSync(RECORDING, join(cwd, name), { recursive: true });
  appendFileSync(join(cwd, "damaged/blobs", readdirSync(join(RECORDING, "blobs"))[0]), "!");
  writeFileSync(
    join(cwd, "cut/ledger.jsonl"),
    readFileSync(join(RECORDING, "ledger.jsonl"), "utf8").replace(/.*\n$/, ""),
  );

  for (const args of [["damaged"], ["cut"], [RECORDING, "--head", "0".repeat(64)]]) {
    expect((await assay(cwd, ["replay", ...args, "real model"])).exitCode).toBe(4);
  }
  expect(readdirSync(cwd).sort()).toEqual(["cut", "damaged"]);
});

test.each([
  ["registry", "registry", "plan9-mips", "the run was on plan9-mips"],
  ["module", "module", hostPlatform(), "built from its Go module"],
  ["module", "archive", hostPlatform(), "built from its Go module"],
  ["archive", "module", hostPlatform(), "its release archive is out of reach"],
  ["local", "registry", hostPlatform(), "the run used a local binary"],
  ["registry", "local", hostPlatform(), "you named a binary"],
])("a binary recorded from %s and had here from %s, on %s, is explained", (recorded, here, platform, words) => {
  const binary = (origin) => ({ name: "bd", version: "1.0.5", origin, sha256: origin });
  expect(explainDifference(binary(recorded), binary(here), platform)).toContain(words);
});

test("a ledger supplies the pin of a bd that this lock lacks, and overrides none", () => {
  const bd = (version) => ({ name: "bd", version, pinned: true, origin: "module", integrity: "h1:recorded" });
  const lock = { format: 1, opencode: {}, bd: { "1.0.5": { archives: {}, module: "h1:own" } } };

  const pins = withRecordedPins(lock, { run: {}, binaries: [bd("1.0.5"), bd("1.1.0")] }).bd;

  expect([pins["1.0.5"].module, pins["1.1.0"].module]).toEqual(["h1:own", "h1:recorded"]);
});

const results = [
  ["mixed", "1.19.5", "chat", "passed"],
  ["mixed", "1.19.5", "messages", "failed"],
  ["mixed", "2.1.2", "chat", "passed"],
  ["mixed", "2.2.5", "chat", "failed"],
  ["mixed up", "1.19.5", "chat", "passed"],
  ["mixed up", "2.2.5", "chat", "known-failure"],
  ["alone", null, "chat", "failed"],
].map(([title, host, dialect, outcome]) => ({ suite: "s", file: "f", case: title, host, bd: null, dialect, outcome }));

test.each([
  ["mixed", [], ["1.19.5 as 1.19.5 messages", "2.2.5 as 2.2.5 chat"]],
  ["UP", [], ["1.19.5 as 1.19.5 chat", "2.2.5 as 2.2.5 chat"]],
  ["mixed", ["2.1.2"], ["2.1.2 as 2.1.2 chat"]],
  ["mixed", ["1.19.5=./opencode"], ["1.19.5 as 1.19.5=./opencode messages"]],
  ["mixed", ["2.3.0"], ["2.2.5 as 2.3.0 chat"]],
  ["mixed up", ["1.18.27"], ["1.19.5 as 1.18.27 chat"]],
])("the case %j with the hosts %j replays %j", (name, host, expected) => {
  const targets = chooseTargets(results, name, { host });
  expect(targets.map(({ recorded, cell }) => `${recorded.host} as ${cell.host} ${cell.dialect}`)).toEqual(expected);
});

test.each([
  ["mix", [], 'Name one of: "mixed"; "mixed up"'],
  ["absent", [], "lists its cases"],
  ["alone", ["2.2.5"], "Leave out --host"],
])("the case %j with the hosts %j is refused", (name, host, remedy) => {
  expect(() => chooseTargets(results, name, { host })).toThrow(
    expect.objectContaining({ exitCode: 2, remedy: expect.stringContaining(remedy) }),
  );
});
