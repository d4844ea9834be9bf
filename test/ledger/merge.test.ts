import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withEach } from "../../harness/gate/evidence.js";
import { mergeShards } from "../../harness/ledger/merge.js";
import { readEvents, withLedger } from "../../harness/ledger/read.js";
import { summarize } from "../../harness/ledger/summary.js";
import { assay, cell, gate, judged, oneResult, rewrite, scratch, writeRun } from "./fixture.js";

const shard = (part, { run, ...options } = {}) =>
  writeRun({
    ran: [cell(part.startsWith("1") ? "1.19.5" : "2.2.5")],
    events: (one) => [{ kind: "prompt", session: null, text: `${one.case} on ${one.host}\n`.repeat(200) }],
    run: { selection: { shard: part }, ...run },
    ...options,
  });

async function merge(...paths) {
  const out = join(scratch(), "merged");
  await withEach(paths, (shards) => mergeShards(shards, out));
  return out;
}

test("shards that are undecided alone qualify together, with their own chains and events", async () => {
  const shards = [shard("1/2"), shard("2/2")];
  expect((await gate(shards[0])).reasons).toContain("Missing shard: 2/2.");
  const merged = await merge(...shards);
  expect(await gate(merged)).toMatchObject({ verdict: "qualified", counts: { passed: 4 } });
  await withLedger(merged, async (ledger) => {
    const summary = await summarize(ledger);
    const kept = summary.shards.map((one) => readFileSync(ledger.blobPath(one.ledger.blob)));
    expect(kept).toEqual(shards.map((folder) => readFileSync(join(folder, "ledger.jsonl"))));
    for (const { id, case: title, host } of summary.results) {
      const texts = readEvents(ledger, [id])
        .get(id)
        .map(({ event }) => ledger.text(event.text));
      expect(texts).toEqual([`${title} on ${host}\n`.repeat(200)]);
    }
  });
});

test("a missing shard is named, even one that had nothing to run, and can be merged in later", async () => {
  const merged = await merge(shard("1/3"), shard("2/3"));
  expect(await gate(merged)).toMatchObject({ verdict: "undecided", reasons: ["Missing shard: 3/3."] });
  expect((await judged(merged)).verdict).toBe("undecided");
  expect((await gate(await merge(merged, shard("3/3", { ran: [] })))).verdict).toBe("qualified");
});

test.each([
  ["no seal", { sealed: false }],
  ["no record of its clean-up", { edit: (drafts) => drafts.filter(({ type }) => type !== "cleanup") }],
])("the merged seal does not vouch for a shard with %s", async (what, options) => {
  const { verdict, reasons } = await gate(await merge(shard("1/2"), shard("2/2", options)));
  expect([verdict, reasons]).toEqual(["undecided", [expect.stringContaining(`2/2 has ${what}`)]]);
});

test("merging in a later pass erases no failure", async () => {
  const merged = await merge(writeRun({ result: oneResult({ outcome: "failed" }) }), writeRun());
  expect((await gate(merged)).verdict).toBe("not-qualified");
});

test("the merged run claims the least of its shards", async () => {
  const weak = shard("2/2", { run: { isolation: "process", project: { commit: "c".repeat(40), clean: false } } });
  const { gaps } = await gate(await merge(shard("1/2"), weak), {
    policy: { namespaceIsolation: true, cleanCommit: true },
  });
  expect(gaps).toHaveLength(2);
});

test.each([
  ["differ in the subject", () => shard("2/2", { subject: "another archive" })],
  ["differ in the lock", () => shard("2/2", { run: { lock: "9".repeat(64) } })],
  ["differ in the declared suites", () => shard("2/2", { cells: [cell("2.2.5")] })],
  ["differ in the policy", () => shard("2/2", { run: { policy: { noReuse: true } } })],
  ["hold the same shard", () => shard("1/2")],
])("shards that %s are refused", async (message, other) => {
  await expect(merge(shard("1/2"), other())).rejects.toMatchObject({
    kind: "mismatch",
    message: expect.stringContaining(message),
  });
});

test("the command names a damaged shard, refuses a mismatch and a used folder, and writes nothing", async () => {
  const [good, bad, out] = [shard("1/2"), shard("2/2"), join(scratch(), "merged")];
  rewrite(join(bad, "ledger.jsonl"), (text) => text.replace("passed", "failed"));
  const runs = await Promise.all(
    [
      [good, bad, "--out", out],
      [good, good, "--out", out],
      [good, "--out", bad],
    ].map((args) => assay(["merge", ...args])),
  );
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([4, 2, 2]);
  expect(runs[0].stderr).toContain(`${bad}: Record 5`);
  expect(existsSync(out)).toBe(false);
});
