import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { create, Header } from "tar";
import { describe, expect, test } from "vitest";
import { requireSeal } from "../../harness/gate/evidence.js";
import { limits } from "../../harness/ledger/layout.js";
import { readLines } from "../../harness/ledger/lines.js";
import { withLedger } from "../../harness/ledger/read.js";
import { summarize } from "../../harness/ledger/summary.js";
import { verifyLedger } from "../../harness/ledger/verify.js";
import { assay, rewrite, scratch, writeRun } from "./fixture.js";

const sha = (text) => createHash("sha256").update(text).digest("hex");
const file = (folder) => join(folder, "ledger.jsonl");
const linesOf = (folder) => readFileSync(file(folder), "utf8").trimEnd().split("\n");
const verify = (path) =>
  withLedger(path, async (ledger) => {
    const chain = await verifyLedger(ledger);
    requireSeal(chain);
    return chain.head;
  });

function edited(change) {
  const folder = writeRun();
  writeFileSync(file(folder), `${change(linesOf(folder)).join("\n")}\n`);
  return folder;
}

test("the chain is as documented, so that any program can check it", async () => {
  const folder = writeRun();
  const lines = linesOf(folder);
  const records = lines.map((line) => JSON.parse(line));
  expect(records.map(({ seq, prev }) => [seq, prev])).toEqual(
    lines.map((_, at) => [at, at ? sha(lines[at - 1]) : null]),
  );
  expect([records[0].format, records.at(-1).type]).toEqual([3, "seal"]);
  expect(await verify(folder)).toBe(sha(lines.at(-1)));
});

describe("damage is named", () => {
  test.each([
    ["a changed result", (all) => all.with(8, all[8].replace("passed", "failed")), "Record 8 (line 9) was changed"],
    ["a changed event", (all) => all.with(7, all[7].replace("toBe", "toBo")), "Record 7 (line 8) was changed"],
    ["a changed link", (all) => all.with(7, all[7].replace(/"prev":"./, '"prev":"x')), "Record 7 (line 8) was changed"],
    [
      "a changed digest of a blob",
      (all) => all.with(6, all[6].replace(/(?<="blobs":\[")../, "00")),
      "Record 6 (line 7) was changed",
    ],
    ["a dropped record", (all) => all.toSpliced(8, 1), "Record 8 (line 9) was dropped or moved"],
    ["a dropped first record", (all) => all.slice(1), "Record 0 (line 1) was dropped or moved"],
    ["reordered records", (all) => all.toSpliced(7, 2, all[8], all[7]), "Record 7 (line 8) was dropped or moved"],
    ["a repeated record", (all) => all.toSpliced(8, 0, all[7]), "Record 8 (line 9) was dropped or moved"],
    [
      "a well-linked record after the seal",
      (all) => [...all, JSON.stringify({ seq: all.length, type: "seal", prev: sha(all.at(-1)) })],
      "appended after the seal",
    ],
    [
      "data in the seal",
      (all) => all.with(-1, all.at(-1).replace("}", ',"verdict":"qualified"}')),
      "a seal holds no data",
    ],
    ["a missing seal", (all) => all.slice(0, -1), "has no seal"],
  ])("%s", async (_name, change, message) => {
    await expect(verify(edited(change))).rejects.toMatchObject({
      kind: "damaged",
      message: expect.stringContaining(message),
    });
  });

  test("a change to any one byte is caught, and blamed on its own record", async () => {
    const folder = writeRun();
    const intact = readFileSync(file(folder));
    const last = linesOf(folder).length - 1;
    const change = fc.asyncProperty(fc.nat(intact.length - 1), fc.integer({ min: 1, max: 255 }), async (at, mask) => {
      const changed = Buffer.from(intact);
      changed[at] ^= mask;
      fc.pre(!(at === intact.length - 1 && /\s/.test(String.fromCharCode(changed[at]))));
      writeFileSync(file(folder), changed);
      const seq = intact.subarray(0, at).filter((byte) => byte === 10).length;
      const error = await verify(folder).then(
        () => undefined,
        (thrown) => thrown,
      );
      expect(error?.kind).toBe("damaged");
      if (seq < last) expect(error.message).toContain(`Record ${seq} `);
    });
    await fc.assert(change, { seed: 7, numRuns: 400 });
  });

  test.each([
    ["was changed", (path) => appendFileSync(path, "x")],
    ["is missing", (path) => rmSync(path)],
  ])("any blob that %s", async (what, harm) => {
    const events = (_one, writer) => [
      { kind: "screenshot", title: "a page", image: writer.putBytes(Buffer.from("a picture")) },
      { kind: "log", source: "host", text: Array.from({ length: 2000 }, (_, at) => at ** 3).join("\n") },
    ];
    const folder = writeRun({ events });
    const blobs = readdirSync(join(folder, "blobs"));
    expect(blobs.length).toBeGreaterThan(3);
    for (const blob of blobs) {
      const path = join(folder, "blobs", blob);
      const intact = readFileSync(path);
      harm(path);
      await expect(verify(folder)).rejects.toThrow(new RegExp(`${blob}, which record \\d+ names, ${what}`));
      writeFileSync(path, intact);
    }
  });

  test("a blob that no record names, if it is not what its name says", async () => {
    const folder = writeRun();
    writeFileSync(join(folder, "blobs", sha("a")), "b");
    await expect(verify(folder)).rejects.toThrow("which no record names, was changed");
  });

  test("an earlier blob comes before a later record", async () => {
    const folder = edited((all) => all.toSpliced(8, 1));
    rmSync(join(folder, "blobs", sha("the archive")));
    await expect(verify(folder)).rejects.toThrow("which record 1 names, is missing");
  });

  test("a chain written anew verifies, and only --head shows it", async () => {
    const folder = writeRun();
    const head = await verify(folder);
    const forged = [];
    for (const line of linesOf(folder)) {
      const { type, ...record } = JSON.parse(line.replace("250", "999"));
      forged.push(JSON.stringify({ type, ...record, prev: forged.length > 0 ? sha(forged.at(-1)) : null }));
    }
    writeFileSync(file(folder), forged.join("\n"));
    expect(await verify(folder)).not.toBe(head);
    expect(await assay(["verify", folder, "--head", head])).toMatchObject({
      exitCode: 4,
      stderr: expect.stringContaining(head),
    });
  });
});

describe("a ledger still verifies", () => {
  test.each([
    ["with CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["with a byte-order mark", (text) => `\uFEFF${text}`],
    ["with no last line end", (text) => text.trimEnd()],
    ["with an empty last line", (text) => `${text}\n`],
  ])("%s", async (_name, change) => {
    const folder = writeRun();
    const head = await verify(folder);
    rewrite(file(folder), change);
    expect(await withLedger(folder, summarize)).toMatchObject({ head, sealed: true, results: { length: 4 } });
  });

  test("moved, by its file's name, and packed by assay or by tar", async () => {
    const [folder, there] = [writeRun(), scratch()];
    const head = await verify(folder);
    renameSync(folder, join(there, "moved"));
    execFileSync("tar", ["czf", "outside.tgz", "moved"], { cwd: there });
    execFileSync("tar", ["czf", "../inside.tgz", "."], { cwd: join(there, "moved") });
    await assay(["archive", "moved", "--out", "ours.tgz"], { cwd: there });
    for (const name of ["moved", "moved/ledger.jsonl", "outside.tgz", "inside.tgz", "ours.tgz"]) {
      expect(await verify(join(there, name))).toBe(head);
    }
  });

  test("checked out by a git that turns line ends into CRLF", async () => {
    const [folder, there] = [writeRun(), scratch()];
    const git = (...args) =>
      execFileSync(
        "git",
        ["-c", "core.autocrlf=true", "-c", "user.name=a", "-c", "user.email=a@example.com", ...args],
        { cwd: there, stdio: "pipe" },
      );
    cpSync(folder, join(there, "run"), { recursive: true });
    writeFileSync(join(there, "control.txt"), "a\n");
    for (const args of [["init"], ["add", "-f", "."], ["commit", "-m", "evidence"], ["clone", ".", "clone"]])
      git(...args);
    expect(readFileSync(join(there, "clone/control.txt"), "utf8")).toBe("a\r\n");
    expect(await verify(join(there, "clone/run"))).toBe(await verify(folder));
  });

  test("with lines that cross the blocks it is read in", async () => {
    const events = () =>
      Array.from({ length: 3 }, (_, at) => ({ kind: "declared", what: "é".repeat(300_000 * at + 7) }));
    const folder = writeRun({ events });
    const head = sha(linesOf(folder).at(-1));
    rewrite(file(folder), (text) => text.replaceAll("\n", "\r\n"));
    expect(await verify(folder)).toBe(head);
  });
});

test("lines of any length are read as they were written", () => {
  const path = join(scratch(), "lines");
  const line = fc.oneof(fc.nat(140_000), fc.integer({ min: 65_530, max: 65_540 }), fc.nat(3));
  const property = fc.property(fc.array(line, { maxLength: 6 }), fc.constantFrom("\n", "\r\n"), (lengths, ending) => {
    const all = lengths.map((length) => (length % 2 ? "a".repeat(length) : "é".repeat(length / 2)));
    writeFileSync(path, all.map((one) => one + ending).join(""));
    expect(Array.from(readLines(path), ({ bytes }) => bytes.toString())).toEqual(all);
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

test("a killed run is readable up to its last whole line", async () => {
  const folder = writeRun({ sealed: false });
  rewrite(file(folder), (text) => text.slice(0, -20));
  expect(await withLedger(folder, summarize)).toMatchObject({
    sealed: false,
    results: { length: 4 },
    cleanup: undefined,
  });
});

describe("what is no ledger is refused with its cause", () => {
  const holding = (name, content) => {
    const path = join(scratch(), name);
    writeFileSync(path, content);
    return path;
  };
  const archiveWith = (entry) => {
    const header = new Header({ type: "File", size: 0, mode: 0o644, ...entry });
    header.encode();
    return holding("a.tgz", gzipSync(Buffer.concat([header.block, Buffer.alloc(1024)])));
  };
  const packed = (prepare) => {
    const folder = writeRun();
    prepare(folder);
    return create({ cwd: folder, gzip: true, sync: true }, ["."]).read();
  };
  const twice = (folder) => {
    mkdirSync(join(folder, "other"));
    cpSync(file(folder), join(folder, "other/ledger.jsonl"));
  };

  test.each([
    ["nothing has that name", "not-a-ledger", () => join(scratch(), "absent")],
    ["holds no ledger.jsonl", "not-a-ledger", scratch],
    ["has no records", "not-a-ledger", () => holding("ledger.jsonl", "")],
    ["first line is not a UTF-8 JSON object", "not-a-ledger", () => holding("ledger.jsonl", '{"a":1}\n{"a":2}\n')],
    [
      "has format 99",
      "not-a-ledger",
      () => holding("ledger.jsonl", '{"seq":0,"type":"run","prev":null,"format":99}\n'),
    ],
    ["neither a ledger.jsonl nor a .tgz", "not-a-ledger", () => holding("notes.txt", "hello")],
    ["leaves its folder", "not-a-ledger", () => archiveWith({ path: "../ledger.jsonl" })],
    [
      "neither a file nor a folder",
      "not-a-ledger",
      () =>
        holding(
          "a.tgz",
          packed((folder) => symlinkSync("blobs", join(folder, "link"))),
        ),
    ],
    ["holds 2 ledger.jsonl", "not-a-ledger", () => holding("a.tgz", packed(twice))],
    ["damaged or cut short", "damaged", () => holding("a.tgz", packed(() => {}).subarray(0, -200))],
    ["limit of 2048 MiB", "limit", () => archiveWith({ path: "ledger.jsonl", size: limits.archiveBytes + 1 })],
    ["limit of 16 MiB", "limit", () => holding("ledger.jsonl", "x".repeat(limits.lineBytes + 1))],
  ])("%s", async (message, kind, make) => {
    await expect(verify(make())).rejects.toMatchObject({ kind, message: expect.stringContaining(message) });
  });

  test("with exit code 2 and no stack, where damage has 4", async () => {
    const [absent, damaged] = await Promise.all([
      assay(["verify", scratch()]),
      assay(["verify", edited((all) => all.toSpliced(8, 1)), "--json"]),
    ]);
    expect(absent).toMatchObject({ exitCode: 2, stderr: expect.not.stringContaining("    at ") });
    expect(damaged.exitCode).toBe(4);
    expect(JSON.parse(damaged.stdout).error.message).toContain("Record 8");
  });
});
