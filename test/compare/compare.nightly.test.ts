import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { assayJson, folderWith, HOSTS } from "../support/assay.js";

const fixture = (name) => fileURLToPath(new URL(`../../fixtures/compare/${name}`, import.meta.url));
const ofLines = ({ findings }) => findings.filter(({ check }) => check === "same on both lines");

test("a sound port is the same on both lines, and the same as itself", async () => {
  const run = await assayJson(folderWith(), ["check", fixture("ported.js"), "--against", fixture("ported.js")]);

  expect(run.results).toContainEqual(expect.objectContaining({ case: "same on both lines", outcome: "passed" }));
  expect([ofLines(run), run.changes, run.exitCode]).toEqual([[], [], 0]);
});

test("a guard and a listener that are dead on 2.x fail", async () => {
  const run = await assayJson(folderWith(), ["check", fixture("dead-port.js")]);

  expect(ofLines(run)).toMatchObject([
    { level: "failure", message: expect.stringContaining('"shell git branch -D" is blocked on 1.x') },
    { level: "failure", message: expect.stringContaining("runs the program true on 1.x") },
  ]);
  expect(run.exitCode).toBe(1);
});

test("text for one provider, and text that waits for a key, are compared too", async () => {
  const source = readFileSync(fixture("choosy.js"), "utf8");
  const folder = folderWith({ "whole.js": source, "lost.js": source.replace(/^.*system\.push.*$/gm, "") });

  const [whole, lost] = [await assayJson(folder, ["check", "whole.js"]), await assayJson(folder, ["check", "lost.js"])];

  expect([ofLines(whole), whole.exitCode]).toEqual([[], 0]);
  expect(ofLines(lost)).toMatchObject([
    { level: "failure", message: expect.stringContaining('a turn with a model of anthropic has "Put long answers') },
    { level: "failure", message: expect.stringContaining("notes are connected") },
  ]);
});

test("init writes a case for each kind of effect, and they pass", async () => {
  const folder = folderWith();

  const { cases, skipped } = await assayJson(folder, ["init", fixture("busy.js"), "--host", HOSTS[0]]);

  expect(skipped).toEqual([]);
  expect(cases).toEqual(
    expect.arrayContaining([
      'the guard on "shell git status" holds',
      "the program true is started",
      "the service status.example.test is contacted",
      "the plugin sends a toast",
      "the plugin's text is in a subagent's turn",
    ]),
  );
  expect(await assayJson(folder, ["run"])).toMatchObject({ verdict: "qualified" });
});
