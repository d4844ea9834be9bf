import { expect, test } from "vitest";
import { child, compute, maybe, say, shell, subagent, summary, together, unreached } from "../../providers/steps.js";
import { start } from "./support.js";

test("steps answer in order, in the host's format, and each reply is recorded", async () => {
  const { provider, ask, replies } = await start();
  provider.script("a", [together(say("first"), shell("ls"), shell("pwd", { workdir: "sub" })), say("done")]);

  expect(await ask()).toMatchObject({
    text: "first",
    calls: [
      { name: "bash", arguments: '{"command":"ls"}' },
      { name: "bash", arguments: '{"command":"pwd","workdir":"sub"}' },
    ],
  });
  const last = await ask();

  expect(replies[1]).toEqual({ index: 2, step: 'say("done")', status: 200, raw: last.raw });
  expect(provider.problems()).toEqual([]);
});

test("sessions keep their own scripts, and a title takes no step", async () => {
  const { provider, ask } = await start();
  provider.script("a", [say("for a")]);
  provider.script("b", [say("for b")]);

  const answers = await Promise.all([ask({ session: "b", purpose: "title" }), ask({ session: "b" }), ask()]);

  expect(answers.map(({ text }) => text)).toEqual(["A title", "for b", "for a"]);
});

test("an unused step and an unscripted request are problems", async () => {
  const { provider, ask } = await start();
  provider.script("a", [say("never")]);

  expect((await ask({ session: "b" })).status).toBe(400);

  expect(provider.problems()).toEqual([
    {
      guard: "unscripted-request",
      message: expect.stringContaining("The host made request 1, for a turn, but the script has no step left."),
    },
    {
      guard: "unused-step",
      message: expect.stringContaining('The turn ended before step 1, say("never"): the host made 0 requests'),
    },
  ]);
});

test("a step that one turn left cannot answer the next", async () => {
  const { provider, ask, guards } = await start();
  provider.script("a", [shell("left")]);
  provider.finish("a");
  provider.script("a", [say("next")]);

  expect((await ask()).text).toBe("next");
  expect(guards()).toEqual(["unused-step"]);
});

test("a compaction does not take a turn's step, nor a turn a summary", async () => {
  const { provider, ask } = await start();
  provider.script("a", [say("turn"), summary("gist")]);

  expect((await ask({ purpose: "compaction" })).raw).toContain("but the script's next step is say");
  expect((await ask()).text).toBe("turn");
  expect((await ask()).status).toBe(400);
  expect((await ask({ purpose: "compaction" })).text).toContain("## Objective\n- gist");
});

test("a native compaction gets a compaction item", async () => {
  const { provider, ask } = await start();
  provider.script("a", [summary("opaque")]);

  const body = JSON.stringify({ model: "m", input: [{ type: "compaction_trigger" }] });
  const { events } = await ask({ dialect: "responses", body });

  expect(events.at(-1).response.output).toMatchObject([{ type: "compaction", encrypted_content: "opaque" }]);
});

test("optional and forbidden steps are declared, and only a reached forbidden one is a problem", async () => {
  const { provider, ask, guards } = await start();
  provider.script("a", [maybe(summary()), say("one"), unreached(say("two"))]);

  expect((await ask()).text).toBe("one");
  expect(guards()).toEqual([]);
  await ask();

  expect(guards()).toEqual(["reached-step"]);
  expect(provider.declarations()).toEqual([
    'the step summary("The work goes on.") is optional',
    'the turn must end before the step say("two")',
  ]);
});

test("children get the script of their prompt, in whatever order they ask", async () => {
  const { provider, ask, guards } = await start();
  provider.script("a", [together(subagent("x", "task", [say("short")]), subagent("x", "task two", [say("long")]))]);
  await ask();

  expect((await ask({ session: "c2", parent: "a", text: "Do this:\ntask two" })).text).toBe("long");
  expect(guards()).toEqual(["unused-step"]);
  expect((await ask({ session: "c1", parent: "a", text: "Do this:\ntask" })).text).toBe("short");
  expect(guards()).toEqual([]);
});

test("a child that asks too often does not take its sibling's script", async () => {
  const { provider, ask } = await start();
  provider.script("a", [together(subagent("x", "one", [say("1")]), subagent("x", "two", [say("2")]))]);
  await ask();
  await ask({ session: "c1", parent: "a", text: "one" });

  expect((await ask({ session: "c1", parent: "a", text: "one" })).status).toBe(400);
});

test("a script without a session goes to the first new one, with its child", async () => {
  const { provider, ask } = await start();
  provider.script(null, [child([say("child")]), say("parent")]);

  expect((await ask({ session: "c", parent: "new" })).text).toBe("child");
  expect((await ask({ session: "new" })).text).toBe("parent");
  expect((await ask({ session: "newer" })).status).toBe(400);
});

test("a computed step sees its request, and one that throws is a problem", async () => {
  const { provider, ask, replies } = await start();
  provider.script("a", [compute(({ text }) => say(text.toUpperCase())), compute(() => JSON.parse("{"))]);

  expect((await ask({ text: "café 雪 🦀" })).text).toBe("CAFÉ 雪 🦀");
  expect(replies[0].step).toBe('compute(say("CAFÉ 雪 🦀"))');
  expect((await ask()).status).toBe(400);
  expect(provider.problems()[0].message).toMatch("compute(…) could not answer request 2: ");
});

test("a step that is left over is named with its place in the script", async () => {
  const { provider, ask } = await start();
  provider.script("a", [say("first"), say("done")]);

  await ask();

  expect(provider.problems()[0].message).toContain(
    'The turn ended before step 2, say("done"): the host made 1 request, and the script has 2 steps.',
  );
});

test("a tolerant provider answers what no step does, and says so", async () => {
  const { provider, ask } = await start();
  provider.tolerate();

  expect((await ask()).text).toBe("Done.");
  expect(provider.problems()).toEqual([]);
  expect(provider.declarations()).toHaveLength(1);
});
