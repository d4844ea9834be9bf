import { describe, expect, test } from "vitest";
import { withEach, withEvidence } from "../../harness/gate/evidence.js";
import { readEvents } from "../../harness/ledger/read.js";
import { compareLedgers } from "../../harness/report/differences.js";
import { findDifferences } from "../../harness/report/observations.js";
import { assay, cell, known, lines, oneResult, request, writeRun } from "../ledger/fixture.js";

const diff = (before, after) => withEach([writeRun(before), writeRun(after)], (both) => compareLedgers(...both));
const sending = (...texts) => ({ events: () => texts.map((text, index) => request(index + 1, text)) });
const nothing = { inputs: [], outcomes: [], requests: [] };

test.each([
  ["2026-03-01T10:11:12.345Z", "2027-11-30T23:59:01Z"],
  ["Today's date: Sun Mar 01 2026", "Today's date: Tue Nov 30 2027"],
  ["ses_3f2a9c1b7ffeAbCdEfGhIjKlMn", "ses_0b77d2e41ffeZyXwVuTsRqPoNm"],
  ["7c9e6679-7425-40de-944b-e07fc1f90ae7", "16fd2706-8baf-433b-82eb-8c7fada847da"],
  ['"created":1772359872345', '"created":1827619141000'],
  ["opencode:build:3ca13dc8a3e6", "opencode:build:86bb8949739b"],
  ["claimed p-4kx.1", "claimed p-zq0.1"],
  ["http://127.0.0.1:41234/v1", "http://127.0.0.1:5021/v1"],
  ["[main ae0e63b] mine", "[main 9686039] mine"],
  ["HEAD is now at 680bb8c", "HEAD is now at 06d39c4"],
  ["kill: (526) - No such process", "kill: (76) - No such process"],
  ['{"pid": 526}', '{"pid": 76}'],
  ["Iss…6-12-29T05:14:02Z", "Iss…6-12-30T05:16:56Z"],
])("%s is no different from %s", async (before, after) => {
  expect(await diff(sending(`a ${before} b`), sending(`a ${after} b`))).toEqual(nothing);
});

test.each([
  ["version 1.0.5", "version 1.3.1"],
  ["at most 2000 lines", "at most 3000 lines"],
  ["tool_description", "tool_instructions"],
  ["oc-beads", "oc-beans"],
  ["call_function", "call_procedure"],
  ["1234567 bytes", "7654321 bytes"],
  ["#ff00aa80", "#ff00bb80"],
  ["0.08786636857430885", "0.18786636857430885"],
])("%s differs from %s", async (before, after) => {
  expect((await diff(sending(before), sending(after))).requests).toMatchObject([
    { patch: [" model scripted", `-${before}`, `+${after}`] },
  ]);
});

test("requests that only came in another order, and a title that came too late, are no difference", async () => {
  const titled = { events: () => [request(1, "b"), request(2, "name it", { purpose: "title" }), request(3, "a")] };
  expect(await diff(sending("a", "b"), titled)).toEqual(nothing);
});

test("a change that every request of every case repeats is told once", async () => {
  const withSystem = (word) => sending(`${word}\n${lines(300)}one`, `${word}\n${lines(300)}one\ntwo`);
  const { requests } = await diff(withSystem("old"), withSystem("new"));
  expect(requests).toMatchObject([
    { request: "request 1 to model scripted", patch: expect.arrayContaining(["-old", "+new"]), cases: { length: 4 } },
  ]);
});

test("an extra request, a changed input and a changed outcome are each named, and exit 1", async () => {
  const [before, after] = [
    writeRun(sending("a")),
    writeRun({ ...sending("a", "b"), subject: "mended", result: oneResult({ outcome: "failed" }) }),
  ];
  const [changed, same] = await Promise.all([
    assay(["diff", before, after, "--json"]),
    assay(["diff", before, writeRun(sending("a"))]),
  ]);
  expect([changed.exitCode, same.exitCode]).toEqual([1, 0]);
  expect(JSON.parse(changed.stdout)).toMatchObject({
    inputs: [{ name: "subject demo" }],
    outcomes: [{ case: "opens", cell: "opencode 2.2.5", before: "passed", after: "failed" }],
    requests: [{ request: "only after: request 2 to model scripted" }],
  });
});

test("runs on different hosts are compared case by case", async () => {
  const { outcomes } = await diff(
    { cells: [cell("1.19.5"), cell("2.1.2")] },
    { result: oneResult({ outcome: "failed" }) },
  );
  expect(outcomes).toMatchObject([
    { case: "opens", cell: "opencode 2.1.2 → opencode 2.2.5", before: "passed", after: "failed" },
  ]);
});

test("a host's own version is no difference between hosts, and another version is", async () => {
  const on = (host, other) => ({ cells: [cell(host)], ...sending(`on ${host}, tested on 2.2.5\nwith ${other}`) });

  expect((await diff(on("2.1.2", "1.0.5"), on("2.2.5", "1.0.5"))).requests).toEqual([]);
  expect((await diff(on("2.1.2", "1.0.5"), on("2.2.5", "2.2.50"))).requests).toHaveLength(1);
});

test("where every request changed, each is set against the one that is like it", async () => {
  const asking = (system, ...prompts) => sending(...prompts.map((prompt) => `${system}\n[user]\n${prompt}`));

  expect((await diff(asking("old", "a", "b"), asking("new", "b", "a"))).requests).toMatchObject([
    { patch: [" model scripted", "-old", "+new", " [user]"] },
  ]);
});

test("two runs of a case part at the first thing that one saw and the other did not", async () => {
  const call = (status) => ({ kind: "call", session: null, tool: "shell", input: "{}", output: "", status });
  const events = ({ host }) => [
    { kind: "log", source: "host", text: host },
    request(1, "a"),
    call(host === "2.2.5" ? "denied" : "completed"),
    request(2, host),
  ];
  await withEvidence(writeRun({ events }), ({ ledger }) => {
    const [one, same, other] = [...readEvents(ledger, ["c0", "c1", "c2"]).values()].map((events) => ({
      ledger,
      host: null,
      events,
    }));
    expect(findDifferences(one, same)).toEqual([]);
    expect(findDifferences(one, other)[0]).toMatchObject({
      kind: "call",
      before: "shell {}: completed",
      after: "shell {}: denied",
    });
  });
});

describe("--hosts newest", () => {
  const nightly = (options) => writeRun({ ran: ["1.19.5", "2.2.5", "2.10.0"].map((host) => cell(host)), ...options });
  const onNewest = (changes) => (one) => (one.host === "2.10.0" && one.case === "opens" ? changes : {});

  const knownBefore = (name) => ({
    result: (one) =>
      one.host === "2.10.0" ? { outcome: "failed" } : { outcome: "known-failure", knownFailures: [known] },
    events: () => [{ kind: "assertion", matcher: "toBe", name, held: false }],
  });

  test.each([
    ["a known failure that goes on", 0, "0 outcomes differ", knownBefore(known.assertion)],
    ["another failure in the place of a known one", 1, "known-failure → failed", knownBefore("another")],
    [
      "a failure on the newest alone",
      1,
      "passed → failed  opens  (opencode 2.2.5 → opencode 2.10.0)",
      { result: onNewest({ outcome: "failed" }) },
    ],
    [
      "a failure on both",
      0,
      "0 outcomes differ",
      { result: (one) => (one.case === "opens" ? { outcome: "failed" } : {}) },
    ],
    ["a new system prompt", 0, "+line 2.10", { events: ({ host }) => [request(1, `line ${host.slice(0, -2)}`)] }],
    ["no new release", 0, "No line has a second host", { ran: [cell("2.2.5")] }],
    [
      "a new release with no pin beside it",
      3,
      "2.10.0 is not pinned",
      { ran: [cell("2.10.0")], edit: (drafts) => drafts.map((draft) => ({ ...draft, pinned: false })) },
    ],
    ["a lost result", 3, "Not run on both hosts", { result: onNewest(null) }],
    ["a lost shard", 3, "Missing shard: 2/2", { run: { selection: { shard: "1/2" } } }],
    ["a night on which nothing could run", 3, "Nothing passed or failed", { result: () => ({ outcome: "blocked" }) }],
  ])("for %s exits %i", async (_name, exitCode, sentence, options) => {
    expect(await assay(["diff", nightly(options), "--hosts", "newest"])).toMatchObject({
      exitCode,
      stdout: expect.stringContaining(sentence),
    });
  });
});
