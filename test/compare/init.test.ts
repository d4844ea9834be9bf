import { expect, test } from "vitest";
import { parse } from "yaml";
import { listCandidates } from "../../harness/cases/init/candidates.js";
import { workflowText } from "../../harness/cases/init/templates.js";

const effect = (kind, name, value = "") => ({ kind, name, value, seenIn: "conversation" });
const rule = (text) => effect("text", "a turn", text);

test("init tries a case for each effect, and names those that it cannot write", () => {
  const { candidates, skipped } = listCandidates(
    [],
    [[rule('Say "`hi`".'), effect("service", "localhost")]],
    undefined,
  );

  expect(candidates).toMatchObject([{ title: "the plugin's text is in a turn" }]);
  expect(candidates[0].body.at(-1)).toContain(JSON.stringify('Say "`hi`".'));
  expect(skipped).toMatchObject([{ kind: "service", name: "localhost" }]);
});

test("the workflow compares with the latest release, explores on a schedule, and keeps options as text", () => {
  const options = ["{", "{ secrets.KEY }}"].join("");
  const text = workflowText("", ["npm ci"], {
    check: [".", "--options", `$${options}`],
    hosts: ["2.2.5"],
    hasReleases: true,
  });
  const runs = parse(text).jobs.assay.steps.map(({ run }) => run);

  expect(runs).toContainEqual(expect.stringMatching(/--host 2\.2\.5 --against latest$/));
  expect(runs.join()).toContain("--host latest-2 --explore");
  expect(runs.join()).not.toContain(`$${options}`);
});
