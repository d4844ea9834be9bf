// What the plugin makes of bd's replies. The shapes marked 1.3.1 are those that 1.0.5 cannot be made to give.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Sessions } from "../src/context/sessions.js";
import { readCall } from "../src/operations/inputs.js";
import { account, resultOf } from "../src/operations/results.js";

const actor = "opencode:build:5e72e18da24c";
const issue = { id: "p-a1b", title: "Fix it", status: "open", priority: 2, issue_type: "task" };
const ok = (reply, stderr = "") => ({ end: "exit", code: 0, stdout: JSON.stringify(reply, null, 2), stderr });
const error = (stderr, stdout = "") => ({ end: "exit", code: 1, stdout, stderr });
const read = (operation, input, ...runs) => resultOf(readCall(operation, input), actor, runs);
const rows = (count) => Array.from({ length: count }, (_, index) => ({ ...issue, id: `p-${index}` }));

// 1.3.1's `update` ends stderr with one line of JSON.
const failedUpdate = (text) =>
  error(
    `Warning: something else\n${JSON.stringify({
      error: "1 of 1 issues failed to update",
      failed: [{ id: "p-a1b", error: text }],
      schema_version: 1,
    })}\n`,
  );

describe("a refusal", () => {
  const indented = (text) => error(`warning: role unset\n${JSON.stringify({ error: text }, null, 2)}\n`);
  const onStdout = (text) => error("", JSON.stringify({ error: text, schema_version: 1 }));
  const places = {
    "1.3.1's last line": failedUpdate,
    stdout: onStdout,
    "indented JSON": indented,
    "a plain line": (text) => error(`${text}\n`),
    "behind Error:": (text) => error(`Error: ${text}\r\n`),
    "behind Error claiming": (text) => error(`Error claiming p-a1b: ${text}\n`),
  };
  const wordings = [
    ['issue already claimed: already assigned to "Ada L"', "held-by-other", "Ada L"],
    ["issue already claimed by opencode:plan:0123456789ab", "held-by-other", "opencode:plan:0123456789ab"],
    ['cannot close p-a1b: assignee is "ada", actor is "x"; reclaim or use --force', "held-by-other", "ada"],
    ["issue not claimable: status deferred", "not-claimable"],
    ['no issue found matching "p-a1b"', "not-found"],
    ["parent issue p-9 not found", "not-found"],
    ['ambiguous issue ID: "a" matches p-a1, p-a2', "ambiguous-id"],
    ["cannot close blocked issue: p-a1b", "blocked"],
    ["cannot close epic p-a1b: 1 open child issue(s)", "blocked"],
    ["cannot close p-a1b: gate condition not satisfied", "blocked"],
    ["cannot close pinned issue p-a1b", "policy"],
    ["operation 'update' is not allowed in read-only mode", "policy"],
    ["cannot modify pinned issue p-a1b (use --force to override)", "policy"],
    ["database not initialized", "store-unavailable"],
    ["⛔ ERROR: workspace is frozen for migration.", "store-unavailable"],
    ["schema version mismatch: database is at v66, binary knows up to v49", "store-unavailable"],
  ];

  test.each(Object.entries(places))("is found in %s", (_, place) => {
    for (const [text, reason, holder] of wordings) {
      const result = read("close", { id: "p-a1b", reason: "done" }, place(text));
      expect([text, result.status, result.reason, result.holder]).toEqual([text, "refused", reason, holder]);
    }
  });

  test("of a claim is not-claimed", () => {
    const result = read("claim", { id: "p-a1b" }, failedUpdate("issue already claimed by ada"));
    expect(result).toMatchObject({ status: "not-claimed", operation: "claim", target: "p-a1b", actor, holder: "ada" });
  });

  test.each([
    ["an unlisted error", failedUpdate("disk full")],
    ["a commit error with a listed cause", failedUpdate("dolt commit: failed to open database")],
    ["an error beside a record", error("issue not found", JSON.stringify([issue]))],
    ["an error beside half a record", error("issue not found", '[{"id": "p-a')],
    ["a warning", error("Warning: issue not found in the export")],
    ["a process that timed out", { ...error("issue not found"), end: "timeout", code: null }],
    ["a process that was killed", { ...error("issue not found"), end: "signal", code: null }],
    ["exit 0", { ...error("issue not found"), code: 0 }],
  ])("is not read into %s", (_, run) => {
    expect(read("note", { id: "p-a1b", text: "x" }, run).status).toBe("uncertain");
  });

  test("is never read into an echo of the caller's text, whole or cut short", () => {
    const echoes = fc.tuple(fc.constantFrom(...wordings), fc.constantFrom(...Object.values(places).slice(0, 5)));
    fc.assert(
      fc.property(echoes, fc.string(), fc.nat(200), fc.constantFrom(" ", "\n"), ([[words], place], rest, cut, gap) => {
        const text = `${words}${gap}${rest}`;
        const result = read("remember", { key: "k", text }, place(`too long:${gap}${text.slice(0, cut)}`));
        expect(result.status).toBe("uncertain");
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  test("stands when the caller happens to use bd's words", () => {
    const run = error("cannot close p-a1b: blocked by open issues [p-2]");
    expect(read("close", { id: "p-a1b", reason: "no longer blocked by open issues" }, run).reason).toBe("blocked");
  });
});

describe("a write", () => {
  const create = { title: "Fix it", type: "task", priority: 2 };
  const memory = { key: "k", value: "v", action: "remembered", schema_version: 1 };
  const held = { ...issue, status: "in_progress", assignee: actor };

  test.each([
    ["claim", { id: "a1" }, [held], [{ ...held, assignee: "ada" }]],
    ["claim", { id: "p-a1b" }, [held], [{ ...held, status: "open" }]],
    ["claim", { id: "p-a1b" }, [held], [{ ...held, id: "p-zzz" }]],
    ["claim", { id: "p-a1b" }, [held], [held, held]],
    ["note", { id: "p-a1b", text: "b\n" }, [{ ...issue, notes: "a\nb\n" }], [{ ...issue, notes: "a\nb" }]],
    ["update", { id: "p-a1b", set: { priority: 0 } }, [{ ...issue, priority: 0 }], [issue]],
    ["update", { id: "p-a1b", set: { status: "open" } }, [issue], [held]],
    ["update", { id: "p-a1b", set: { addLabels: ["a"] } }, [{ ...issue, labels: ["a"] }], [issue]],
    ["update", { id: "p-a1b", set: { removeLabels: ["a"] } }, [issue], [{ ...issue, labels: ["a"] }]],
    ["close", { id: "p-a1b", reason: "r" }, [{ ...issue, status: "closed" }], [issue]],
    ["create", create, { ...issue, labels: ["inherited"] }, { ...issue, assignee: "ada" }],
    ["create", create, issue, { ...issue, title: "Other" }],
    ["remember", { key: "k", text: "v" }, memory, { ...memory, value: "w" }],
    ["remember", { key: "k", text: "v" }, { ...memory, action: "updated" }, { ...memory, action: "skipped" }],
  ])("%s %j is acknowledged on its evidence alone", (operation, input, proof, contradiction) => {
    expect(read(operation, input, ok(proof, "Warning: slow")).status).toBe("acknowledged");
    expect(read(operation, input, ok(contradiction)).status).toBe("uncertain");
    expect(read(operation, input, { ...ok(proof), code: 1 }).status).toBe("uncertain");
    expect(read(operation, input, { ...ok(proof), end: "timeout" }).status).toBe("uncertain");
  });

  test("that closes a closed issue says that 1.3.1 kept the first reason", () => {
    const closed = ok([{ ...issue, status: "closed", close_reason: "first" }]);
    expect(read("close", { id: "p-a1b", reason: "second" }, closed).reasonRecorded).toBe(false);
    expect(read("close", { id: "p-a1b", reason: "first" }, closed).reasonRecorded).toBe(true);
  });

  test.each([{ committed: false }, { commit_error: "no space" }, { commit_indeterminate: true }])(
    "of a memory with 1.3.1's %j is landed-uncommitted",
    (doubt) => {
      expect(read("remember", { key: "k", text: "v" }, ok({ ...memory, ...doubt }))).toMatchObject({
        status: "landed-uncommitted",
        reference: "k",
        commitIndeterminate: "commit_indeterminate" in doubt,
      });
    },
  );

  test("of a discovered issue is linked only where that is known", () => {
    const linked = (discoveredFrom, stderr) => read("create", { ...create, discoveredFrom }, ok(issue, stderr)).linked;
    expect([linked("p-1"), linked("q-1"), linked("1")]).toEqual([true, null, null]);
    expect(linked("p-1", "Warning: failed to add dependency")).toBe(false);
  });

  test("keeps its status when it cannot be recorded", () => {
    const sessions = new Sessions("/project", { once() {} });
    const session = sessions.open("s");
    Object.freeze(session);
    const result = read("claim", { id: "p-a1b" }, ok([held]));
    expect(account(sessions, session, readCall("claim", { id: "p-a1b" }), result)).toMatchObject({
      status: "acknowledged",
      detail: expect.stringContaining("could not record"),
    });
  });
});

describe("a read", () => {
  test.each([
    [{ view: "ready", limit: 2 }, 3, false],
    [{ view: "ready", limit: 2 }, 2, true],
    [{ view: "list" }, 0, true],
    [{ view: "list", parent: "p-1" }, 0, null],
    [{ view: "list", parent: "p-1" }, 1, true],
    [{ view: "search", text: "x" }, 1, null],
    [{ view: "blocked" }, 20, null],
    [{ view: "blocked" }, 21, false],
  ])("find %j with %i rows has complete %s", (input, count, complete) => {
    const result = read("find", input, ok(rows(count)));
    expect([result.complete, result.records.length]).toEqual([complete, Math.min(count, input.limit ?? 20)]);
  });

  test.each([
    [{}, 30, 2, null, 2],
    [{ limit: 1 }, 30, 2, false, 1],
    [{}, 499, 1, false, 1],
    [{ status: "closed" }, 3, 0, null, 3],
  ])("search %j, where 1.3.1 gives %i closed rows and then %i open", (input, closed, open, complete, shown) => {
    const found = rows(closed + open).map((row, index) => (index < closed ? { ...row, status: "closed" } : row));

    const { records, ...result } = read("find", { view: "search", text: "x", ...input }, ok(found));

    expect([result.complete, records.map(({ status }) => status)]).toEqual([
      complete,
      Array(shown).fill(input.status ?? "open"),
    ]);
  });

  test("takes null for an empty list, and passes custom values through", () => {
    expect(read("find", { view: "ready" }, ok(null)).records).toEqual([]);
    expect(
      read("find", { view: "list" }, ok([{ id: "p-1", status: "review", issue_type: "spike" }])).records,
    ).toStrictEqual([{ id: "p-1", status: "review", type: "spike" }]);
  });

  test("of edges is capped at 50", () => {
    const edges = (count) => ok(rows(count).map((row) => ({ ...row, dependency_type: "blocks" })));
    const input = { id: "p-1", direction: "up" };
    expect(read("edges", input, edges(50)).complete).toBe(null);
    expect(read("edges", input, edges(51))).toMatchObject({ complete: false, records: { length: 50 } });
  });

  test("of several ids keeps 1.3.1's further fields, and each failure", () => {
    const leased = { ...issue, lease_expires_at: "2026-01-01T00:00:00Z" };
    expect(read("get", { ids: ["a1", "p-9", "constructor"] }, ok([leased]), error("gone"), ok([issue]))).toMatchObject({
      status: "partial",
      issues: { a1: leased },
      failed: [{ id: "p-9", detail: "gone" }, { id: "constructor" }],
      complete: false,
    });
  });

  test("of a memory is missing only on bd's word about that key", () => {
    const recall = (reply, code) => read("recall", { key: "k" }, { ...ok(reply), code }).status;
    expect(recall({ key: "k", found: false, value: "" }, 1)).toBe("missing");
    expect(recall({ key: "k", found: true, value: "" }, 0)).toBe("found");
    expect(recall({ key: "K", found: false, value: "" }, 1)).toBe("failed");
    expect(recall({ error: "not found" }, 1)).toBe("failed");
  });
});

test("no output breaks the reader, overruns `detail` or proves a write", () => {
  const calls = [
    ["find", { view: "ready" }],
    ["get", { ids: ["p-a1b"] }],
    ["edges", { id: "p-a1b", direction: "down" }],
    ["memories", {}],
    ["recall", { key: "k" }],
    ["claim", { id: "p-a1b" }],
    ["create", { title: "t", type: "bug", priority: 1 }],
    ["remember", { key: "k", text: "v" }],
  ];
  const output = fc.oneof(fc.json(), fc.string({ unit: "binary" }), fc.constant("🦀".repeat(3000)));
  const runs = fc.record({ end: fc.constantFrom("exit", "timeout"), code: fc.nat(1), stdout: output, stderr: output });
  fc.assert(
    fc.property(fc.constantFrom(...calls), runs, ([operation, input], run) => {
      const result = read(operation, input, run);
      expect(Object.keys(result)[0]).toBe("status");
      expect(result.detail?.length ?? 0).toBeLessThanOrEqual(2000);
      if (result.actor) expect(result.status).toBe("uncertain");
    }),
    { seed: 2, numRuns: 1000 },
  );
});
