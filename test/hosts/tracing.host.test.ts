import { join } from "node:path";
import { expect, test } from "vitest";
import { assayJson, bothLines, folderWith, repository } from "../support/assay.js";

const CASE = `import { call, expect, say, test } from "opencode-assay";
import { Clock } from ${JSON.stringify(join(repository, "dist/harness/hosts/tracing/clock.js"))};
test("observed", async ({ open, cell }) => {
  const clock = await Clock.start();
  const project = await open({ trace: true, host: { env: { ...clock.env, ASSAY_TRACE_MADE_UP: "OBSERVED_KEY" } } });
  const session = await project.session();
  const turn = await session.prompt("work", [call("work", {}), say("done")]);
  for (let first = true; (await clock.advance({ first })).busy; first = false);
  clock.close();

  const isV1 = cell.host.startsWith("1.");
  const { calls, changedErrorHandlers } = project.trace;
  const named = (name) => calls.find((each) => each.name === name);
  const deedsOf = ({ deeds }) => deeds.map(({ kind, target }) => kind + " " + target.replace(project.directory, "."));
  expect(deedsOf(named("work"))).toEqual([
    ...(isV1 ? ["asked ask"] : []),
    ...["wrote ./note", "read ./note", "listed .", "not found ./missing", "wrote ./copy", "started /bin/sh -c true"],
    ...["not found ./later", "started no-such-program a", "unset OBSERVED_KEY", "unset OBSERVED_OTHER"],
  ]);
  expect(named("work")).toMatchObject({
    toolCall: turn.calls[0].id,
    output: expect.stringMatching(/^TypeError assay-\\S+ undefined$/),
    caught: [{ origin: "absent" }, { origin: "text" }, { origin: "bug", frames: { 0: { source: "    return nothing.word;" } } }],
  });
  expect([named("import").deeds, named("set-up").deeds, changedErrorHandlers]).toEqual([[], [], false]);
  expect(named("background work").error.origin).toBe("bug");

  const idle = calls.find(({ name, deeds }) => name === "event" && deeds.length > 0);
  expect(await project.read("timers")).toBe("tick tick tick tick tick 11 ");
  expect([idle.session, deedsOf(idle)]).toEqual([session.id, ["wrote ./timers", "asked session.get"]]);
  expect(idle.error?.origin).toBe(isV1 ? undefined : "bug");
});`;

test("a trace has a plugin's deeds and errors and none of the host's, and the clock brings its timers forward", async () => {
  const subject = join(repository, "fixtures/tracing/observed.js");

  const { results } = await assayJson(folderWith({ "a.case.ts": CASE }), ["run", "--subject", subject, ...bothLines]);

  expect(results.map(({ outcome, failure }) => failure ?? outcome)).toEqual(["passed", "passed"]);
});
