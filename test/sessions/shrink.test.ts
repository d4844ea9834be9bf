import fc from "fast-check";
import { expect, test } from "vitest";
import { splitHistory, variationsOf } from "../../harness/check/explore/session.js";
import { shrink } from "../../harness/check/explore/shrink.js";
import { ACTIONS } from "../../harness/check/explore/vocabulary.js";
import { nameActions, usesIn } from "../../harness/record/actions.js";
import { importSession } from "../../harness/record/imported/history.js";
import { FORMATS, saved } from "./exports.js";

/** Of three messages a turn. */
function session(messages) {
  const turns = Array.from({ length: messages / 3 }, (_, at) => ({
    text: `Private words, then word-${at}. And more.`,
    calls: [["shell", { command: `job-${at}.` }, "Private output"]],
    answer: "Private answer",
  }));
  return importSession(saved(FORMATS["2.x"](turns))).history;
}

test("300 messages shrink to the call and the word that matter, wherever they are", async () => {
  const [, history] = variationsOf(session(300), ACTIONS.probe);
  const property = fc.asyncProperty(fc.nat(99), fc.nat(99), async (one, other) => {
    const shows = async ({ actions }) =>
      actions.flatMap(usesIn).some(({ input }) => input.command === `job-${one}.`) &&
      actions.some(({ text }) => text?.includes(`word-${other}.`)) &&
      actions.some(({ kind }) => kind === "restart");

    const { actions } = await shrink(history, 80, shows);

    expect(actions).toHaveLength(one === other ? 3 : 4);
    expect(actions.flatMap(usesIn)).toHaveLength(1);
    expect(JSON.stringify(actions)).not.toMatch(/Private|more/);
  });
  await fc.assert(property, { seed: 28, numRuns: 30 });
});

test("shrinking ends after its last try", async () => {
  let tries = 0;
  await shrink(session(300), 7, async () => ++tries < 0);
  expect(tries).toBe(7);
});

test("a restart and an undo are tried at the end of a session", () => {
  expect(variationsOf(session(3), ACTIONS.probe).map(({ actions }) => nameActions(actions).join())).toEqual([
    "prompt,prompt",
    "prompt,restart,prompt",
    "prompt,undo,prompt,prompt",
  ]);
});

test("3,000 messages are played as ten sessions of 300, each with the agent of its time", () => {
  const history = session(3000);
  history.actions.splice(150, 0, { kind: "agent", name: "plan" });

  const parts = splitHistory(history);

  expect(parts.flatMap(({ actions }) => actions)).toEqual(history.actions);
  expect(parts.map(({ session }) => session?.agent)).toEqual(["build", "build", ...Array(8).fill("plan")]);
  expect(Math.max(...parts.map(({ actions }) => actions.length))).toBeLessThan(103);
  expect(splitHistory(session(330))).toHaveLength(1);
});

test("an error in a try is no finding", async () => {
  await expect(shrink(session(30), 7, () => Promise.reject(new Error("No host")))).rejects.toThrow("No host");
});
