import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasWorkspace, readWorkspace } from "../src/bd/workspace.js";
import { reduceBlocks } from "../src/context/blocks.js";
import { Recovery } from "../src/context/recovery.js";
import { dropUndone, insertUpdates } from "../src/context/updates.js";

const prime = "# Beads\n\nUse bd\nfor everything.\n\nClose with care.";
const block = (body, profile = "full") =>
  `<!-- BEGIN BEADS INTEGRATION v:1 profile:${profile} hash:1a -->\n${body}\n<!-- END BEADS INTEGRATION -->`;

test("of the blocks that prime repeats, the first becomes a pointer and nothing else is touched", () => {
  const repeated = [
    block("Use bd\nfor everything."),
    block("Use bd\r\nfor everything.\r"),
    "<!-- BEGIN BEADS CODEX SETUP: generated -->\nClose with care.\n<!-- END BEADS CODEX SETUP -->",
  ];
  const others = [
    block("Use bd\nfor most things."),
    block("Close with care.", "minimal"),
    block("Close with care.", "full-custom"),
    "<!-- BEGIN BEADS INTEGRATION profile:full -->\nAn unclosed block.",
    "Close with care.",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...repeated, ...others)), (parts) => {
      const first = parts.findIndex((part) => repeated.includes(part));
      const expected = parts.map((part, index) => (index === first ? "POINTER" : repeated.includes(part) ? "" : part));
      const reduced = reduceBlocks(parts.join("\n"), prime).replace(/^.*<beads-context>.*$/m, "POINTER");
      expect(reduced).toBe(expected.join("\n"));
    }),
    { seed: 11, numRuns: 300 },
  );
});

test("a gap is one line of JSON, of at most 500 characters, that closes no element", () => {
  const text = fc.string({
    unit: fc.constantFrom("x", "\n", '"', "🦀", "</beads-recovery>"),
    maxLength: 400,
    size: "max",
  });
  fc.assert(
    fc.property(text, text, (target, detail) => {
      const recovery = new Recovery();
      recovery.record({
        operation: "create",
        target,
        actor: "opencode:build:5e72e18da24c",
        status: "uncertain",
        detail,
      });
      const [, , line, ...rest] = recovery.takeNews([]).split("\n");
      expect(line.length).toBeLessThanOrEqual(500);
      expect(JSON.parse(line)).toMatchObject({ operation: "create", status: "uncertain" });
      expect([line.includes("<"), rest]).toEqual([false, ["</beads-recovery>"]]);
    }),
    { seed: 12, numRuns: 100 },
  );
});

test("a checkpoint closes the gap of a stop, and not that of a write", () => {
  const recovery = new Recovery();
  const write = { operation: "note", target: "p-1", status: "uncertain", detail: "timed out" };
  recovery.record(write);
  recovery.recordStop("execution");
  const told = recovery.gapLines();
  expect(recovery.takeNews(told)).toBeUndefined();

  recovery.recordCheckpoint();
  recovery.record(write);

  expect(recovery.gaps).toEqual([write, write]);
  expect(recovery.takeNews(told).match(/is closed|"uncertain"/g)).toEqual(["is closed", '"uncertain"']);
});

test("updates keep their order and place, and never part a tool call from its result", () => {
  const messages = ["summary", "user", "call", "result", "answer"];
  const updates = [undefined, "u", "c", "c", "a"].map((after, index) => ({ after, text: `${index}` }));

  insertUpdates(messages, [undefined, "u", "c", undefined, "a"], updates, (text) => text);

  expect(messages).toEqual(["summary", "0", "user", "1", "call", "result", "2", "3", "answer", "4"]);
  expect(dropUndone(updates, ["u", "a"])).toEqual(updates.slice(0, 2));
});

test("a subfolder and a git worktree have their project's workspace, and a bare .beads is none", ({
  onTestFinished,
}) => {
  const root = mkdtempSync(join(tmpdir(), "oc-beads-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = {
    ".beads/registry.json": "[]",
    "main/.beads/metadata.json": "{}",
    "tree/.git": `gitdir: ${root}/main/.git/worktrees/tree\n`,
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }

  expect(["main/src", "tree/src", "other"].map((path) => hasWorkspace(join(root, path)))).toEqual([true, true, false]);
});

test("only two answers of the probe mean that there is no workspace", () => {
  const read = (code, reply) => readWorkspace({ end: "exit", code, stdout: JSON.stringify(reply), stderr: "" }, "/p");
  const none = { schema_version: 1, error: "cannot resolve repo context: no .beads directory found" };
  expect([read(1, none), read(0, { beads_dir: "" })]).toEqual(["none", "none"]);
  const others = [read(2, none), read(1, { ...none, schema_version: 2 }), read(1, { beads_dir: "" }), read(0, {})];
  expect(others).toEqual([undefined, undefined, undefined, undefined]);
});

test("the probe of 1.3.1 can name further places for the store", () => {
  const reply = { beads_dir: "/p/.beads", dolt_mode: "proxied-server", data_dir: "/data", proxied_dir: "proxy" };
  expect(readWorkspace({ end: "exit", code: 0, stdout: JSON.stringify(reply), stderr: "" }, "/p")).toMatchObject({
    embedded: false,
    stores: ["/p/.beads/embeddeddolt", "/p/.beads/dolt", "/data", "/p/.beads/proxy"],
  });
});
