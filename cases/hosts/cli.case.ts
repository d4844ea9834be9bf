import { expect, fault, maybe, say, shell, test } from "opencode-assay";
import { added, ask, COMMAND, context, statuses, textsOf } from "./support.js";

test("opencode run loads plugins, runs a turn and prints it as JSON", { proves: ["HOST-9"] }, async ({ open }) => {
  const project = await open({ plugins: [context("HOOK-TEXT")] });

  const run = await project.cli("make a file", [shell("touch a"), say("done")]);

  expect(run).toMatchObject({ exit: 0, text: "done", calls: [{ tool: "shell", status: "completed" }] });
  expect(run.events.map(({ type }) => type)).toEqual(expect.arrayContaining(["tool_use", "text"]));
  expect(run.requests[0].text).toContain("HOOK-TEXT");
  expect(textsOf(run.requests[0], "user")).toEqual(["make a file"]);
  expect(await project.changes()).toEqual(added("a"));
});

test("opencode run declines what would ask, and exits 0", { proves: ["HOST-3"] }, async ({ open }) => {
  const project = await open({ permissions: [ask("shell")] });

  const run = await project.cli("go", [shell("touch secret"), maybe(say("done"))]);
  await project.cli("go", [shell("touch control"), say("done")], { auto: true });

  expect([run.exit, ...statuses(run)]).toEqual([0, "declined"]);
  expect(await project.changes()).toEqual(added("control"));
});

test("opencode run exits 1 on a provider's error", { proves: ["HOST-10"] }, async ({ open }) => {
  const project = await open();

  const run = await project.cli("go", [fault.unauthorized()]);

  expect(run.exit).toBe(1);
  expect(JSON.stringify(run.events.find(({ type }) => type === "error"))).toContain("Incorrect API key");
});

test("opencode run --command runs a plugin's command", { proves: ["HOST-7"], needs: ["cli-command"] }, async ({
  open,
}) => {
  const project = await open({ plugins: [COMMAND] });

  const run = await project.cli({ command: "oc-beads:ready", args: "top 5 --all" }, [say("done")]);

  expect(run.exit).toBe(0);
  expect(textsOf(run.requests[0], "user")).toEqual(["plugin got <top 5 --all>"]);
});
