import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { compareResults } from "../../harness/cases/replay/compare.js";
import { withEach, withEvidence } from "../../harness/gate/evidence.js";
import { mergeShards } from "../../harness/ledger/merge.js";
import { readEvents } from "../../harness/ledger/read.js";
import { compareLedgers } from "../../harness/report/differences.js";
import { junitReport } from "../../harness/report/junit.js";
import { markdownReport } from "../../harness/report/markdown.js";
import { overviewOf } from "../../harness/report/overview.js";
import { packTimelines } from "../../harness/report/packs.js";
import { request, scratch, writeRun } from "./fixture.js";

/** Four failed cases, each of which shows these positions of one recording. */
function recordedRun(word, positions = [1, 2]) {
  const recorded = [
    { kind: "prompt", session: null, text: "not judged" },
    { kind: "prompt", session: null, text: word },
    request(1, word),
  ].map((event, at) => ({ type: "event", id: "recording", attempt: 1, ms: 1000 + 10 * at, event }));
  return writeRun({
    events: () => [{ kind: "shows", recording: "recording", heading: "with the plugin", events: positions }],
    result: () => ({ outcome: "failed" }),
    edit: ([run, ...rest]) => [run, ...recorded, ...rest],
  });
}

const eventsOf = (folder, id) => withEvidence(folder, ({ ledger }) => readEvents(ledger, [id]).get(id));

test("a case shows a heading and the events that it judged, timed from the first", async () => {
  expect(await eventsOf(recordedRun("hello"), "c3")).toMatchObject([
    { id: "c3", ms: 0, event: { kind: "action", title: "with the plugin", heading: true } },
    { id: "c3", ms: 0, event: { kind: "prompt", text: "hello" } },
    { id: "c3", ms: 10, event: { kind: "request" } },
  ]);
});

test("a heading says when events are missing, and there is none over nothing", async () => {
  const [heading] = await eventsOf(recordedRun("hello", [1, 7]), "c0");

  expect(heading.event.title).toBe("with the plugin (the ledger lacks 1 of these events)");
  expect(await eventsOf(recordedRun("hello", []), "c0")).toEqual([]);
});

test("every report has them, for every case", () =>
  withEvidence(recordedRun("hello"), (evidence) => {
    const { cases } = JSON.parse(gunzipSync(Buffer.from(packTimelines(evidence).packs[0], "base64")).toString());

    expect(cases.map(({ steps }) => steps[1]?.title)).toEqual(Array(4).fill("hello"));
    for (const report of [markdownReport, junitReport])
      expect(report(overviewOf(evidence)).match(/prompt: hello/g)).toHaveLength(4);
  }));

test("diff and replay compare them", () =>
  withEach([recordedRun("old"), recordedRun("new")], (both) => {
    const results = both.map(({ ledger, summary }) => ({ ledger, result: summary.results[0] }));

    expect(compareLedgers(...both).requests).toMatchObject([{ patch: [" model scripted", "-old", "+new"] }]);
    expect(compareResults(...results)).toMatchObject({ same: false, observations: 2 });
  }));

test("after a merge, each case still shows the recording of its own shard", async () => {
  const merged = join(scratch(), "merged");
  await withEach([recordedRun("first"), recordedRun("second")], (shards) => mergeShards(shards, merged));

  expect((await eventsOf(merged, "1.c0"))[1]?.event.text).toBe("first");
  expect((await eventsOf(merged, "2.c0"))[1]?.event.text).toBe("second");
});
