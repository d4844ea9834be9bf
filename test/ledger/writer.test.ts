import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { chunk } from "../../harness/ledger/chunks.js";
import { limits } from "../../harness/ledger/layout.js";
import { readRecords, readText } from "../../harness/ledger/read.js";
import { verifyLedger } from "../../harness/ledger/verify.js";
import { createRunFolder, LedgerWriter } from "../../harness/ledger/writer.js";
import { lines, request, runRecord, scratch } from "./fixture.js";

function start(options = {}) {
  const writer = new LedgerWriter(createRunFolder(scratch()), options);
  writer.append(runRecord());
  const record = (event) => writer.append({ type: "event", id: "a", attempt: 1, ms: 0, event });
  const logs = () =>
    [...readRecords(writer.folder)].flatMap(({ event }) => (event ? readText(writer.folder, event.text) : []));
  return { writer, record, log: (text) => record({ kind: "log", source: "host", text }), logs };
}

const everything = (folder) =>
  ["ledger.jsonl", ...readdirSync(join(folder, "blobs")).map((blob) => `blobs/${blob}`)]
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join("");

test("run folders count on from the highest", () => {
  const parent = scratch();
  expect(basename(createRunFolder(parent))).toBe("run-0001");
  mkdirSync(join(parent, "run-0041"));
  expect(basename(createRunFolder(parent))).toBe("run-0042");
});

test("any text comes back as it went in, and verifies", async () => {
  const pieces = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("\n", "\r\n", "\\n", "},{", '{"blobs":["', '{"blob":"'),
  );
  const texts = fc
    .sample(fc.array(pieces, { maxLength: 1500, size: "max" }), { seed: 7, numRuns: 40 })
    .map((parts) => parts.join(""));
  const { writer, log, logs } = start();
  for (const text of [...texts, '{"blob":"x", {"blobs":["y"]}']) log(text);
  expect(writer.seal()).toBe((await verifyLedger(writer)).head);
  expect(logs().slice(0, -1)).toEqual(texts);
  expect(texts.some((text) => chunk(text).length > 1)).toBe(true);
});

test("what requests repeat is stored once, wherever it stands", () => {
  const { writer, record } = start();
  const shared = lines(2000);
  for (let index = 0; index < 100; index++) record(request(index, `${"a".repeat(index)}\n${shared}${index}`));
  const stored = readdirSync(join(writer.folder, "blobs")).reduce(
    (sum, blob) => sum + statSync(join(writer.folder, "blobs", blob)).size,
    0,
  );
  expect(stored).toBeLessThan((100 * 2 * shared.length) / 5);
});

test("paths and registries become placeholders, and digests stay whole", () => {
  const { writer, log, logs } = start({
    placeholders: [
      ["/home/me/x", "<project>"],
      [/1111/, "<port>"],
    ],
  });
  log("/home/me/x/a 1111 1111 https://npm.example.com/mirror/@a/b/-/b-1.0.0.tgz https://registry.a.example/b");
  expect(logs()).toEqual(["<project>/a <port> <port> <registry>/@a/b/-/b-1.0.0.tgz <registry>/b"]);
  expect([...readRecords(writer.folder)][0].lock).toBe("1".repeat(64));
});

test("a malformed record, one past the limit and one after the seal are refused, and harm nothing", async () => {
  const { writer, record } = start();
  expect(() => writer.append({ type: "result", outcome: "fine" })).toThrow("malformed result");
  expect(() => record({ kind: "declared", what: "x".repeat(limits.lineBytes) })).toThrow("limit of 16 MiB");
  const head = writer.seal();
  expect(() => record({ kind: "declared", what: "x" })).toThrow("after the seal");
  expect(await verifyLedger(writer)).toMatchObject({ head, records: 3, sealed: true });
});

describe("a secret", () => {
  const secret = 'sk-live/Zx+9"é<q>_0123456789';
  const base64 = (text) => Buffer.from(text).toString("base64");
  const sse = (...parts) =>
    parts.map((content) => `data: ${JSON.stringify({ id: "c", choices: [{ delta: { content } }] })}\n\n`).join("");
  const forms = [
    ["plain", secret],
    ["in base64", base64(secret)],
    ["in base64 after one byte", base64(`:${secret}!`)],
    ["in base64 after two bytes", base64(`u:${secret}!`)],
    ["in base64url", Buffer.from(secret).toString("base64url")],
    ["URL-encoded", encodeURIComponent(secret)],
    ["JSON-escaped", JSON.stringify(secret)],
    ["JSON-escaped twice", JSON.stringify(JSON.stringify(secret))],
    ["JSON-escaped into ASCII", JSON.stringify(secret).replace("é", "\\u00e9")],
  ];

  test.each(forms)("%s is redacted on the way in", (_name, form) => {
    const { writer, log, record, logs } = start({ secrets: [secret] });
    log(`${lines(300)}key=${form};`);
    expect(logs()[0]).toMatch(/key=.{0,4}<secret>.{0,6};$/);
    record({ kind: "declared", what: form });
    writer.seal();
    expect(everything(writer.folder)).not.toContain(form.slice(6, -6));
  });

  test("split over the chunks of a stream is withheld, wherever the cut", () => {
    const { writer, log, logs } = start({ secrets: [secret] });
    for (let at = 1; at < secret.length; at++) log(sse(`key ${secret.slice(0, at)}`, `${secret.slice(at)}.`));
    log(sse("harmless ", "words"));
    writer.seal();
    expect([...new Set(logs())]).toEqual(["<withheld: its pieces spell a secret>", sse("harmless ", "words")]);
  });

  test.each(forms)("%s in a kept file stops the seal, and the folder goes", (_name, form) => {
    const { writer } = start({ secrets: [secret] });
    writer.append({
      type: "source",
      path: "a.case.ts",
      content: writer.putBytes(Buffer.from(`a ${form} b`)),
      usedBy: [],
    });
    expect(() => writer.seal()).toThrow("A secret was found in the file a.case.ts");
    expect(existsSync(writer.folder)).toBe(false);
  });

  test("inside a packed subject stops the seal", () => {
    const { writer } = start({ secrets: [secret] });
    const archive = writer.putBytes(gzipSync(`${lines(50)}KEY=${secret}`));
    writer.append({ type: "subject", suites: [], name: "demo", version: "1.0.0", archive, dependencies: null });
    expect(() => writer.seal()).toThrow("the subject demo");
  });

  test("split over two events stops the seal", () => {
    const { writer, record } = start({ secrets: [secret] });
    for (const delta of [secret.slice(0, 9), secret.slice(9)])
      record({ kind: "host-event", name: "text.delta", data: JSON.stringify({ delta }) });
    expect(() => writer.seal()).toThrow("in pieces");
  });
});
