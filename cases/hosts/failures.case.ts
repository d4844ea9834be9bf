import { expect, fault, say, test, unreached } from "opencode-assay";

const proves = ["HOST-10"];

// 2.x waits two seconds before a retry, whatever the provider says, unless a plugin decides otherwise.
const source = `export default { id: "no-delay", server: async () => ({}), async setup(ctx) {
  await ctx.session?.hook("retry", (event) => { if (event.decision.retry) event.decision = { retry: true, delay: 0 }; });
} };`;
const plugins = [{ source }];

test("an unknown model fails the turn before any request", { proves }, async ({ open }) => {
  const session = await (await open()).session({ model: "nothing" });

  const turn = await session.prompt("go", []);
  await session.switchModel("m");

  expect(turn).toMatchObject({ outcome: "failed", error: expect.stringContaining("assay/nothing"), requests: [] });
  expect((await session.prompt("go", [say("done")])).outcome).toBe("completed");
});

test("a permanent error fails the turn at once", { proves }, async ({ open }) => {
  const session = await (await open()).session();

  const key = await session.prompt("go", [fault.unauthorized(), unreached(say("retried"))]);
  const request = await session.prompt("go", [fault.badRequest(), unreached(say("retried"))]);

  expect(key).toMatchObject({ outcome: "failed", error: expect.stringContaining("Incorrect API key") });
  expect(request).toMatchObject({ outcome: "failed", error: expect.stringContaining("refuses this request") });
});

test("a rate limit and a server error are retried with the same request", { proves }, async ({ open }) => {
  const session = await (await open({ plugins })).session();

  const turn = await session.prompt("go", [fault.rateLimit(), fault.serverError(), say("done")]);

  expect(turn).toMatchObject({ outcome: "completed", text: "done" });
  expect(turn.requests.map(({ text }) => text)).toEqual(Array(3).fill(turn.requests[0].text));
});

test("a transient error that lasts fails the turn after a fixed number of tries", { proves }, async ({
  open,
  cell,
}) => {
  const session = await (await open({ plugins })).session();
  const tries = cell.line === 1 ? 6 : 11;

  const turn = await session.prompt("go", Array.from({ length: tries }, fault.serverError));

  expect(turn).toMatchObject({ outcome: "failed", error: expect.stringContaining("The server had an error") });
});

for (const [what, broken] of [
  ["reports an error", fault.streamError],
  ["is cut", fault.cut],
  ["stalls", fault.stall],
] as const) {
  test(`a stream that ${what} is retried`, { proves }, async ({ open }) => {
    const session = await (
      await open({ plugins, chunkTimeoutMs: broken === fault.stall ? 1000 : undefined })
    ).session();

    const turn = await session.prompt("go", [broken(), say("done")]);

    expect(turn).toMatchObject({ outcome: "completed", text: "done" });
  });
}
