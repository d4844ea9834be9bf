import { expect, fault, type ModelRequest, say, shell, subagent, summary, test, usage } from "opencode-assay";
import { context } from "./support.js";

const proves = ["HOST-9"];
const plugins = [context("HOOK-TEXT")];
const marks = ({ system }: ModelRequest) => system.join("\n").split("HOOK-TEXT").length - 1;
const purposes = (requests: ModelRequest[]) => requests.map(({ purpose }) => purpose);

test("context from a hook is in every request once, and is not stored", { proves }, async ({ open }) => {
  const project = await open({ plugins });
  const session = await project.session();

  await session.prompt("USER-TEXT", [shell("true"), say("done")]);
  await session.prompt("again", [say("done")]);

  expect(project.requests.map(marks)).toEqual([1, 1, 1]);
  expect(JSON.stringify(await session.messages())).toContain("USER-TEXT");
  expect(JSON.stringify(await session.messages())).not.toContain("HOOK-TEXT");
});

test("context from a hook goes when its plugin does", { proves }, async ({ open }) => {
  const project = await open({ plugins });
  const session = await project.session();

  await session.prompt("go", [say("done")]);
  await project.reconfigure({ plugins: [] });
  await session.prompt("again", [say("done")]);

  expect(project.requests.map(({ text }) => text.includes("HOOK-TEXT"))).toEqual([true, false]);
});

test("context from a hook reaches a child session and a fork", { proves }, async ({ open }) => {
  const session = await (await open({ plugins })).session();

  const turn = await session.prompt("go", [subagent("general", "help", [say("helped")]), say("done")]);
  const forked = await (await session.fork()).prompt("again", [say("done")]);

  expect([...turn.children[0].requests, ...forked.requests].map(marks)).toEqual([1, 1]);
});

test("context from a hook survives two manual compactions", { proves }, async ({ open }) => {
  const session = await (await open({ plugins })).session();
  await session.prompt("go", [say("OLD-ANSWER")]);

  await session.compact();
  await session.prompt("go on", [say("done")]);
  const compaction = await session.compact([summary("THE-GIST")]);
  const [request] = (await session.prompt("again", [say("done")])).requests;

  expect(compaction).toMatchObject({ outcome: "completed", requests: [{ purpose: "compaction" }] });
  expect(request.text).toContain("THE-GIST");
  expect(marks(request)).toBe(1);
});

test("context from a hook survives a compaction in mid-turn, which usage sets off", { proves }, async ({ open }) => {
  const project = await open({ plugins, models: { m: { context: 50_000 } } });
  const session = await project.session();

  const turn = await session.prompt("go", [usage({ input: 50_000 }, shell("true")), summary("THE-GIST"), say("done")]);

  expect(purposes(turn.requests)).toEqual(["turn", "compaction", "turn"]);
  expect(turn.requests[2].text).toContain("THE-GIST");
  expect(marks(turn.requests[2])).toBe(1);
});

test("context from a hook survives a compaction that an overflow sets off", { proves }, async ({ open }) => {
  const session = await (await open({ plugins })).session();

  const turn = await session.prompt("go", [shell("true"), fault.overflow(), summary("THE-GIST"), say("done")]);

  expect(turn).toMatchObject({ outcome: "completed", text: "done" });
  expect(turn.requests[3].text).toContain("THE-GIST");
  expect(marks(turn.requests[3])).toBe(1);
});

test("context from a hook survives a provider-native compaction", { proves, needs: ["native-compaction"] }, async ({
  open,
}) => {
  const models = { "native/m": { dialect: "responses" as const, nativeCompaction: true } };
  const session = await (await open({ plugins, models, model: "native/m" })).session();
  await session.prompt("go", [say("OLD-ANSWER")]);

  await session.compact([summary("OPAQUE")]);
  const [request] = (await session.prompt("again", [say("done")])).requests;

  expect(request.body.input).toContainEqual(
    expect.objectContaining({ type: "compaction", encrypted_content: "OPAQUE" }),
  );
  expect(request.text).not.toContain("OLD-ANSWER");
  expect(marks(request)).toBe(1);
});

test("a compaction that the provider refuses fails, and the history stays", async ({ open }) => {
  const session = await (await open()).session();
  await session.prompt("go", [say("OLD-ANSWER")]);

  const refused = await session.compact([fault.badRequest()]);
  const control = await session.compact();

  expect([refused.outcome, control.outcome]).toEqual(["failed", "completed"]);
  expect(control.requests[0].text).toContain("OLD-ANSWER");
});
