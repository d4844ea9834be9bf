import { chmodSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "@babel/parser";
import { execaSync } from "execa";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { AssayError } from "../../harness/errors.js";
import { caseFile } from "../../harness/record/imported/case-file.js";
import { rebuildFiles } from "../../harness/record/imported/files.js";
import { importSession } from "../../harness/record/imported/history.js";
import { recordedShell } from "../../harness/record/imported/shell.js";
import { assay, folderWith } from "../support/assay.js";
import { DIRECTORY, FORMATS, saved } from "./exports.js";

const TURNS = [{ text: "Café 雪", calls: [["shell", { command: "ls" }, "a.txt\n"]] }];
const SEEDED = { seed: 28, numRuns: 100 };

describe.each(Object.entries(FORMATS))("an export of %s", (_, format) => {
  const json = JSON.stringify(format(TURNS), null, 2);
  const imported = (turns, directory?) => importSession(saved(format(turns, directory)));
  const filesOf = (...calls) => rebuildFiles(imported([{ text: "Go.", calls }]).history.actions);

  test("becomes a history in the words of a case", () => {
    const call = { tool: "shell", input: { command: "ls" }, recorded: { status: "completed", output: "a.txt\n" } };
    expect(imported(TURNS).history).toEqual({
      isImported: true,
      session: { agent: "build", model: "assay/big" },
      actions: [{ kind: "prompt", text: "Café 雪", steps: [{ calls: [call] }, { say: "Done." }] }],
    });
  });

  test("reads the same with CRLF, a byte-order mark and the host's line above it", () => {
    const text = `\uFEFFExporting session: ses_1\n${json}\n`.replaceAll("\n", "\r\n");
    expect(importSession(saved(text))).toEqual(imported(TURNS));
  });

  test.each([
    ["was exported with --sanitize", format([{ text: "[redacted:text:prt_1]" }])],
    ["cut off", Buffer.from(json).subarray(0, Buffer.from(json).indexOf("雪") + 1)],
    ["not an exported session", { name: "a package" }],
    ["at messages[0]", { ...format(TURNS), messages: [{}] }],
    ["holds no prompt", format([])],
    ["not UTF-8", Buffer.from(`\uFEFF${json}`, "utf16le")],
    ["is empty", "\n"],
  ])("is refused with the cause: %s", (cause, content) => {
    expect(() => importSession(saved(content))).toThrow(cause);
  });

  test("keeps the calls that follow the end of a turn, and not the words", () => {
    const exported = format([...TURNS, { text: "dropped" }, { ...TURNS[0], text: "dropped" }]);
    const messages = exported.messages.filter((each) => !JSON.stringify(each).includes("dropped"));
    const [first] = imported(TURNS).history.actions;
    expect(importSession(saved({ ...exported, messages })).history.actions).toEqual([
      first,
      { ...first, text: "Go on." },
    ]);
  });

  test("names a part of an unknown type, and keeps the rest", () => {
    const exported = format(TURNS);
    const last = exported.messages.at(-1);
    (last.parts ?? last.content).push({ type: "hologram" });
    const notes = [expect.stringContaining("hologram")];
    expect(importSession(saved(exported))).toEqual({ history: imported(TURNS).history, notes });
  });

  test.each([DIRECTORY, "C:\\Users\\ann\\shop"])("loses the folder %s and the keys", (directory) => {
    const keys = [
      `sk-ant-${"x1".repeat(12)}`,
      `ghp_${"aB".repeat(18)}`,
      "hunter22",
      "opensesame",
      "s3cr3t",
      "t0ps3cret",
    ];
    const output = `1: API_KEY=${keys[1]}\n2: "password": "${keys[2]}"\n3: DB_PASSWORD=${keys[3]}\n4: pg://a:${keys[4]}@db`;
    const calls = [
      ["read", { path: `${directory}/.env` }, `${output}\n5: token: string`],
      ["shell", { command: `cd "${directory}" && cat /home/ann/.netrc` }, directory],
      ["deploy", { apiToken: keys[5] }],
    ];
    const source = caseFile(imported([{ text: `In ${directory}, use ${keys[0]}`, calls }], directory));
    for (const hidden of [...keys, "ann\\", "ann/", "shop"]) expect(source).not.toContain(hidden);
    expect(source).toContain("token: string");
  });

  test("has the files that it read and edited, as they were at first", () => {
    expect(
      filesOf(
        ["read", { path: `${DIRECTORY}/a.txt` }, "1: one"],
        ["read", { path: "a.txt" }, "3: three"],
        ["edit", { path: "a.txt", oldString: "one", newString: "1" }],
        ["read", { path: "a.txt" }, "1: 1\n2: later"],
        ["edit", { path: "b.txt", oldString: "old", newString: "new" }],
        ["write", { path: "c.txt", content: "made" }],
        ["read", { path: "c.txt" }, "1: made"],
      ),
    ).toEqual({ "a.txt": "one\n\nthree\n", "b.txt": "old\n" });
  });

  test("has no file outside the project, and none that the host or git would run", () => {
    const paths = ["../up.txt", "/etc/motd", "opencode.json", ".opencode/plugins/a.js", ".git/config"];
    const files = filesOf(...paths.map((path) => ["read", { path }, "1: text"]));
    expect(Object.keys(files)).toEqual(["outside/up.txt", "outside/etc/motd"]);
  });

  test("keeps any text as text in the case", () => {
    const pieces = ['"', "\\", "`", "${", "\n", "\u2028", "*/", "<project>", DIRECTORY, "), evil(", "\ud800", "a"];
    const awkward = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 });
    const namesIn = (text) => {
      const calls = [
        [`tool ${text}`, { [`key ${text}`]: [text] }, text],
        ["shell", { command: text }, text],
      ];
      const { tokens } = parse(caseFile(imported([{ text, calls, answer: text }])), {
        sourceType: "module",
        tokens: true,
      });
      return new Set(tokens?.flatMap(({ type, value }) => (type.label === "name" ? value : [])));
    };
    const usual = namesIn("<project>");
    fc.assert(
      fc.property(awkward, (text) => [...namesIn(text)].every((name) => usual.has(name))),
      SEEDED,
    );
  });

  test("is read or refused with a message, whatever stands in any of its fields", () => {
    const turns = [
      { text: "Go.", calls: [...TURNS[0].calls, ["read", { path: "a" }, "1: a"], ["skill", { name: "a" }]] },
    ];
    const whole = JSON.stringify(format(turns));
    let fields = 0;
    JSON.parse(whole, () => fields++);
    const property = fc.property(fc.nat(fields - 2), fc.option(fc.jsonValue(), { nil: undefined }), (field, other) => {
      let at = 0;
      const changed = JSON.parse(whole, (_, value) => (at++ === field ? other : value));
      try {
        parse(caseFile(importSession(saved(changed))), { sourceType: "module" });
      } catch (error) {
        if (!(error instanceof AssayError)) throw error;
      }
    });
    fc.assert(property, SEEDED);
  });
});

test("a file over the limit is refused unread", () => {
  const path = saved("{");
  truncateSync(path, 201 * 2 ** 20);
  expect(() => importSession(path)).toThrow("over the limit of 200 MB");
});

test("the recorded shell gives each command's outputs in order, and runs nothing", () => {
  const command = "touch ran; echo '$(touch ran)' <project>/a";
  const folder = folderWith(
    recordedShell([
      { command: "touch", output: "shorter" },
      { command, output: "first", exit: 3 },
      { command, output: "second" },
    ]).host?.bin,
  );
  const shell = join(folder, "assay-shell");
  chmodSync(shell, 0o755);
  const run = (line) => {
    const { stdout, exitCode } = execaSync(shell, ["-c", line], {
      cwd: folder,
      env: { TMPDIR: folder },
      reject: false,
    });
    return [stdout, exitCode];
  };
  const real = command.replace("<project>", folder);
  expect([real, `wrapper ${real}`, real, ": > ran"].map(run)).toEqual([
    ["first", 3],
    ["second", 0],
    ["second", 0],
    ["", 0],
  ]);
  expect(() => readFileSync(join(folder, "ran"))).toThrow("ENOENT");
});

test("assay import says that the conversation is in the case, and overwrites nothing", async () => {
  const folder = dirname(saved(FORMATS["1.x"](TURNS)));
  const file = join(folder, "cases/export.case.ts");
  expect((await assay(folder, ["import", "export.json"])).stdout).toContain("conversation is in this file");
  writeFileSync(file, "mine");

  const { exitCode, stderr } = await assay(folder, ["import", "export.json"]);

  expect([exitCode, readFileSync(file, "utf8")]).toEqual([2, "mine"]);
  expect(stderr).toContain("exists already");
});
