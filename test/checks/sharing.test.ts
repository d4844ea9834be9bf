import { describe, expect, test } from "vitest";
import keepsProjectsApart from "../../harness/check/checks/keeps-projects-apart.js";
import { judgeSharing } from "../../harness/check/checks/shares-the-host.js";
import { NEIGHBOUR } from "../../harness/hosts/neighbour.js";
import { findCarried } from "../../harness/record/carried.js";

const observed = (findings) => findings.map((finding) => finding.observed);
const judgeProjects = (projects, visits = []) =>
  keepsProjectsApart.judge({ plugin: { seen: { "other projects": projects, "folders outside git": { visits } } } });
const visit = (mark, text = "", { headers = {}, tools = ["read"], shell = "PWD=/p", ...more } = {}) => ({
  mark,
  effects: [
    ...`Working in /tmp/${mark}\n${text}`.split("\n").map((value) => ({ kind: "text", name: "", value })),
    ...Object.entries(headers).map(([name, value]) => ({ kind: "header", name, value })),
    ...tools.map((name) => ({ kind: "tool", name, value: "" })),
    { kind: "call", name: "shell", value: shell },
  ],
  ...more,
});
const beside = (mark, text = "", more = {}) =>
  visit(mark, [text, NEIGHBOUR.system, NEIGHBOUR.part, NEIGHBOUR.message].join("\n"), {
    headers: { [NEIGHBOUR.header]: "1" },
    shell: `PWD=/p\n${NEIGHBOUR.variable}=1\n${NEIGHBOUR.edit}`,
    ...more,
  });
const projects = (text, changes = {}) => ({
  alone: visit("ash", text),
  beside: [beside("beech", text), beside("cedar", text)],
  control: visit("elm", text),
  tools: [],
  ...changes,
});

test.each([
  ["a word of the file", "Terms: gasket.", "", 1],
  ["a word that the plugin says with no file too", "Terms: none.", "Terms: none.", 0],
  ["new words that are not in the file", "Tip: rebase often.", "Tip: commit often.", 0],
  ["a short word or a number of the file", "a 2026", "", 0],
])("a project without a supplied file is told %s", (_, told, usual, found) => {
  const files = { "TERMS.md": "# Terms of 2026\ngasket: a seal" };

  expect(findCarried(files, visit("ash", told), visit("ash", usual))).toHaveLength(found);
});

describe("keeps projects apart", () => {
  test.each([
    [{ alone: visit("ash", "Notes go to /tmp/cedar") }, /"ash" holds .* of "cedar": "Notes go to/],
    [{ control: visit("elm", "", { headers: { "x-project": "ash" } }) }, /"elm" holds .* "x-project: ash"/],
    [{ tools: [visit("beech", "# ash")] }, /"beech" holds .* of "ash"/],
  ])("another project's text is found in any request", (changes, expected) => {
    expect(observed(judgeProjects(projects("", changes)))).toEqual([expect.stringMatching(expected)]);
  });

  test("what a tool was given may be shared between all projects, but not only between those outside git", () => {
    const shared = [visit("ash"), visit("beech", "Saved: example-ash")];

    expect(judgeProjects(projects("", { tools: shared }), shared)).toMatchObject([{ mayBeMeant: true }]);
    expect(judgeProjects(projects(""), shared)).toEqual([
      { observed: expect.stringMatching(/^outside git/), remedy: expect.stringContaining('"global"') },
    ]);
  });

  test("a project's own path is no leak", () => {
    expect(judgeProjects(projects("Keep notes."))).toEqual([]);
  });

  test("a plugin that works in one project only fails this check, and not the other", () => {
    const failed = (mark) => ({ mark, failure: "port 80 is in use", effects: [] });
    const seen = projects("", { beside: [failed("beech"), failed("cedar")], control: failed("elm") });

    expect(observed(judgeProjects(seen))).toEqual(["in a second project of the same host, port 80 is in use"]);
    expect(judgeSharing(seen, null)).toEqual([]);
  });
});

describe("shares the host", () => {
  const TEXT = "Tools in use: read, write, edit and shell.";
  const judge = (first, changes = {}) =>
    observed(judgeSharing(projects(TEXT, { beside: [first, beside("cedar", TEXT)], ...changes }), null));

  test.each([
    [beside("beech"), `its text is lost: "${TEXT}"`],
    [beside("beech", TEXT, { tools: [] }), 'its tools are lost: "read"'],
    [beside("beech", TEXT, { failure: "the turn fails" }), "the turn fails"],
    [
      beside("beech", TEXT, { headers: {}, shell: "PWD=/p" }),
      "it removes that one's header, shell variable, change to a command",
    ],
  ])("a loss on either side names the order", (first, expected) => {
    expect(judge(first)).toEqual([`listed after a second plugin, ${expected}`]);
  });

  test("a line may change a little, and one that a later project lacks too is not lost to the second plugin", () => {
    expect(judge(beside("beech", "Tools in use: read, write, ping, edit and shell."))).toEqual([]);
    expect(judge(beside("beech"), { control: visit("elm") })).toEqual([]);
  });

  test("a result that the plugin turns into JSON may hold the second plugin's variable", () => {
    const json = (output) => JSON.stringify({ status: "completed", exit: 0, output });
    const seen = projects(json("PWD=/p\n"), {
      beside: [beside("beech", json(`${NEIGHBOUR.variable}=1\nPWD=/p\n${NEIGHBOUR.edit}`))],
    });

    expect(judgeSharing(seen, null)).toEqual([]);
  });

  test("a guard may refuse the command that shows the second plugin's variable", () => {
    expect(judge(beside("beech", TEXT, { shell: "[hidden]" }))).toEqual([]);
  });

  test("a host that ends on another's error fails, even where no other project could be opened", () => {
    expect(observed(judgeSharing(undefined, "The host exited with code 1. Its last output:\n…"))).toEqual([
      expect.stringMatching(/ends the host: The host exited with code 1\.$/),
    ]);
  });
});
