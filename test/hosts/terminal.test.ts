import fc from "fast-check";
import { expect, test } from "vitest";
import { partsOf } from "../../harness/hosts/entry.js";
import { encodeKey } from "../../harness/hosts/tui/keys.js";
import { menuNames, permissionText, promptText } from "../../harness/hosts/tui/layout.js";
import { RECORDING_LIMIT, Recording } from "../../harness/hosts/tui/recording.js";
import { findStrayOutput } from "../../harness/hosts/tui/stray.js";
import { folderWith } from "../support/assay.js";

const SIZE = { columns: 80, rows: 24 };
const frame = (text) => `\x1b[?2026h\x1b[1;1H\x1b[38;2;1;2;3m${text}\x1b[0m\x1b[?2026l`;
const castEvents = (recording) =>
  recording
    .toAsciicast()
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

test("only what prints outside a frame is stray, wherever the stream is cut off", () => {
  const own = `\x1b]10;?\x07\x1bP+q4d73\x1b\\\x1b]66;w=1; \x1b\\\x1b_Gi=1;AAAA\x1b\\\x1b[>4;1m${frame("a reply")}\x07\x1b]0;Title\x07${frame("b")}`;

  for (let end = 0; end <= own.length; end++) expect(findStrayOutput(own.slice(0, end)), `cut at ${end}`).toEqual([]);
  expect(findStrayOutput(`early\r\n${own}\x1b[31mcafé 雪\x1b[0m${frame("c")}no line end`)).toEqual([
    "early",
    "café 雪",
    "no line end",
  ]);
  expect(findStrayOutput(frame("\x1b[0min the middle\r\n\x1b[2;1Hmore"))).toEqual(["in the middle"]);
});

test("no five characters of a secret are in a recording, however it is wrapped and cut into chunks", () => {
  const secrets = fc.stringMatching(/^[A-Z]{12,40}$/);
  const property = fc.property(secrets, fc.nat(12), fc.integer({ min: 1, max: 30 }), (secret, wrap, chunk) => {
    const recording = new Recording(SIZE);
    const stream = `key: ${secret.slice(0, wrap)}\x1b[2;1f${secret.slice(wrap)} 🦀 done`;
    for (let at = 0; at < stream.length; at += chunk) recording.output(stream.slice(at, at + chunk));
    recording.addSecret(secret);

    const played = castEvents(recording)
      .slice(1)
      .map(([, , data]) => data)
      .join("");
    expect(played).not.toMatch(/[A-Z]{5}/);
    expect(played.replace(/[A-Z]/g, "*")).toBe(stream.replace(/[A-Z]/g, "*"));
  });
  fc.assert(property, { seed: 19, numRuns: 200 });
});

test("a secret is masked across spans of different colours", () => {
  const recording = new Recording(SIZE);
  recording.addSecret("ABCDEFGH");

  expect(recording.maskRows([[{ text: "key ABC" }, { text: "DEFGH!", bold: true }]])).toEqual([
    [{ text: "key ***" }, { text: "*****!", bold: true }],
  ]);
});

test("an asciicast holds the size and each resize, and says where a flood was cut off", () => {
  const recording = new Recording(SIZE);
  recording.resize({ columns: 60, rows: 40 });
  recording.output("x".repeat(RECORDING_LIMIT + 1));
  recording.output("lost");

  const [header, ...events] = castEvents(recording);
  expect(header).toMatchObject({ version: 2, width: 80, height: 24 });
  expect(events.map(([, code, data]) => `${code} ${data.slice(0, 21)}`)).toEqual([
    "r 60x40",
    `o ${"x".repeat(21)}`,
    "m The recording is full",
  ]);
});

test("the prompt box, the menu and a dialog are read from beside a sidebar", () => {
  const box = (...lines) => [
    ...["┃", ...lines.map((line) => `┃  ${line}`), "┃", "┃  Build · m"].map((line) => `  ${line.padEnd(24)}  side`),
    `  ╹${"▀".repeat(22)}`,
  ];
  const menu = ["  ┃  /said in a message", "  ┃ /ready   Lists work ┃"];

  expect(promptText(box("").join("\n"))).toBe("");
  expect(promptText([...menu, ...box("one", "two")].join("\n"))).toBe("one\ntwo");
  expect(menuNames([...menu, ...box("/re")].join("\n"))).toEqual(["ready"]);
  const dialog = "  ┃  △ Permission required\n  ┃\n  ┃  $ ls\n  ┃   Allow once   Reject";
  expect([promptText(dialog), permissionText(dialog)]).toEqual([undefined, "△ Permission required\n$ ls"]);
});

test("keys go by Playwright's names too, and an unknown one lists the names", () => {
  expect(["ArrowDown", "Control+P", "alt+Enter", "雪"].map(encodeKey)).toEqual(["\x1b[B", "\x10", "\x1b\r", "雪"]);
  expect(() => encodeKey("constructor")).toThrow(/no key "constructor".*enter, escape/);
});

test.each([
  [{ exports: { "./tui": "./tui.js" } }, 1, { server: false, tui: "tui.js" }],
  [
    { main: "tui.js", exports: { ".": "./tui.js", "./tui": { import: "./tui.js" } } },
    2,
    { server: false, tui: "tui.js" },
  ],
  [{ exports: { ".": "./main.js", "./tui": "./tui.js" } }, 1, { server: true, tui: "tui.js" }],
  [{ main: "main.js", exports: { "./tui": "./not-built.js" } }, 1, { server: true, tui: "not-built.js" }],
  [{ main: "main.js" }, 2, { server: true, tui: "tui.js" }],
  [{ main: "main.js" }, 1, { server: true }],
  [{ exports: { ".": "./main.js" } }, 2, { server: true }],
])("the parts of %j on %i.x are %j", (manifest, line, parts) => {
  const folder = folderWith({ "package.json": JSON.stringify(manifest), "main.js": "", "tui.js": "" });

  expect(partsOf(folder, line)).toEqual(parts);
});
