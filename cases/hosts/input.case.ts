import { expect, question, say, summary, test, unreached } from "opencode-assay";
import { statuses, textsOf } from "./support.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("an attached image and an attached text reach the model", { proves: ["HOST-INPUT"] }, async ({ open }) => {
  const project = await open({ files: { "a #1.png": Buffer.from(PIXEL, "base64"), "café.md": "token-7Q" } });

  const turn = await (await project.session()).prompt("look", [say("seen")], { files: ["a #1.png", "café.md"] });

  expect(turn.requests[0].raw.toString()).toContain(PIXEL);
  expect(turn.requests[0].text).toContain("token-7Q");
});

test("replies to questions reach the model, and a dismissal ends the turn", { proves: ["HOST-INPUT"] }, async ({
  open,
}) => {
  const session = await (await open()).session();
  const steps = [
    question("Which store?", ["sqlite", "dolt"]),
    question("Which systems?", ["linux", "mac", "bsd"], { multiple: true }),
    question("Go on?", ["yes"]),
    unreached(say("done")),
  ];

  const turn = await session.prompt("plan", steps, { replies: ["my own 雪", ["linux", "bsd"], null] });

  expect(turn.questions[1]).toEqual({ text: "Which systems?", choices: ["linux", "mac", "bsd"], multiple: true });
  expect(textsOf(turn.requests[2], "tool")).toEqual([
    expect.stringContaining("my own 雪"),
    expect.stringContaining("linux, bsd"),
  ]);
  expect([turn.outcome, ...statuses(turn)]).toEqual(["declined", "completed", "completed", "declined"]);
});

const REWRITES_SYSTEM = `export default {
  id: "rewrites-system",
  async setup(ctx) {
    for (const hook of ctx.session ? ["context", "title", "compaction"] : []) {
      await ctx.session.hook(hook, ({ system }) => void system.unshift({ type: "text", text: "Mine." }));
    }
  },
  server: async () => ({
    "experimental.chat.system.transform": async (_, { system }) => void system.splice(0, system.length, "Mine."),
  }),
};`;

test("a title and a compaction are known after a plugin has changed the system text", { proves: ["HOST-9"] }, async ({
  open,
}) => {
  const project = await open({ plugins: [{ source: REWRITES_SYSTEM }] });
  const session = await project.session({ title: null });

  await session.prompt("hello", [say("hi")]);
  await expect.poll(() => project.requests.length, { timeout: 30_000 }).toBe(2);
  await session.compact([summary()]);

  expect(project.requests.map(({ purpose }) => purpose).sort()).toEqual(["compaction", "title", "turn"]);
  expect(project.requests.filter(({ system }) => !system[0].startsWith("Mine."))).toEqual([]);
});
