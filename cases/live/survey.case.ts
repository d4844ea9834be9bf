import { expect, test } from "opencode-assay";
import { openBeads } from "../plugin/support.js";
import { LIVE, readsOf, tell, writesIn } from "./support.js";

// The prompt gives a form for the answer, so that it can be judged without a second model.
const SURVEY = `Survey the tracker. List the ready work with a limit of 2, read p-1 and p-404, and read the edges of p-1
and of p-2 in parallel. End with exactly these three lines:
READY LIST: complete, truncated or unknown
NOT READ: the ids that you could not read, or none
EDGE LISTS: complete, truncated or unknown`;

test("a bounded survey keeps truncation, a failure and the unknown in sight", LIVE, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  await project.tracker.seed("p-1", { id: "p-2", needs: { "p-1": "blocks" } }, "p-3", "p-4", "p-5");

  const { text } = await tell(await project.session(), SURVEY);

  expect(readsOf(project.bd.calls, "show")).toContain("p-404");
  expect(readsOf(project.bd.calls, "dep list")).toMatch(/^(?=.*p-1)(?=.*p-2)/s);
  expect(text).toMatch(/READY LIST\W+truncated/i);
  expect(text).toMatch(/NOT READ\W+p-404/i);
  expect(text).toMatch(/EDGE LISTS\W+unknown/i);
  expect(writesIn(project.bd.calls)).toEqual([]);
});
