import { afterEach, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { installSteps } from "../../harness/cases/init/install-steps.js";
import { workflowText } from "../../harness/cases/init/templates.js";
import { folderWith } from "../support/assay.js";

afterEach(() => vi.unstubAllEnvs());

test.each([
  [{ "package-lock.json": "{}" }, ["npm install --allow-git=root"]],
  [{ "pnpm-lock.yaml": "" }, ["npm install --global --allow-scripts=pnpm pnpm@10", "pnpm install"]],
  [
    { "package.json": '{ "packageManager": "bun@1.4.4" }' },
    ["npm install --global --allow-scripts=bun bun@latest", "bun install"],
  ],
])("the workflow of a project with %j installs it with its own package manager", async (files, commands) => {
  vi.stubEnv("PATH", folderWith({ pnpm: "#!/bin/sh\necho 10.34.9" }));

  const { install } = await installSteps(folderWith(files));
  const runs = parse(workflowText("", install)).jobs.assay.steps.flatMap(({ run }) => run ?? []);

  expect(runs.slice(1, 1 + commands.length)).toEqual(commands);
});
