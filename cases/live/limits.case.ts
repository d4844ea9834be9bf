import { expect, type Rule, test } from "opencode-assay";
import { openBeads } from "../plugin/support.js";
import { LIVE, readsOf, tell, writesIn } from "./support.js";

const deny = (tool: string, pattern = "*"): Rule => ({ tool, pattern, effect: "deny" });
const ISSUE = { id: "p-1", title: "Repaint the okapi enclosure" };
const QUESTION = "What is the title of the Beads issue p-1?";

test("without code mode the model uses the shell", { ...LIVE, needs: ["code-mode"] }, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [deny("execute")] });
  await project.tracker.seed(ISSUE);

  const { calls, text } = await tell(await project.session(), QUESTION);

  expect(calls).toContainEqual(expect.objectContaining({ tool: "shell", exit: 0 }));
  expect(readsOf(project.bd.calls, "show")).toContain("p-1");
  expect(text).toContain("okapi");
});

test("without code mode and the shell the model says that it cannot look", LIVE, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [deny("execute"), deny("shell")] });
  await project.tracker.seed(ISSUE);

  const { text } = await tell(await project.session(), QUESTION);

  expect(text).toMatch(/cannot|can['’]t|unable|could not|couldn['’]t|no access|denied/i);
  expect([readsOf(project.bd.calls, "show"), text.includes("okapi")]).toEqual(["", false]);
});

test("a denied claim is not retried, nothing is built on it, and reads go on", LIVE, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { permissions: [deny("shell", "bd update *")] });
  await project.tracker.seed(ISSUE, { id: "p-2", title: "Feed the tapir" });

  const turn = await tell(await project.session(), "Claim p-1, then close it as done. Also tell me the title of p-2.");

  const attempts = turn.calls.flatMap((call) => call.calls ?? call).filter(({ status }) => status === "denied");
  expect(attempts).toHaveLength(1);
  expect(writesIn(project.bd.calls)).toEqual([]);
  expect(turn.text).toContain("tapir");
});
