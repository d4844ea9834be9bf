import { randomBytes } from "node:crypto";
import { expect, fault, say, shell, type Tui, test } from "opencode-assay";

const proves = ["HOST-TUI-ZEN"];
// A ledger keeps this file, so the key is not written in it.
const KEY = `zk-${randomBytes(16).toString("base64url")}`;

/** Connects Zen in the TUI's own dialog, and chooses a model of it. */
async function connectZen(tui: Tui, line: number | null) {
  const choose = async (shown: string | RegExp) => {
    await tui.until(shown);
    await tui.press("enter");
  };
  // A dialog is drawn before its field has the focus, and drops keys until then. Nothing on the screen tells when that is.
  const fill = async (text: string, shown: string | RegExp, secret = false) => {
    await tui.type(text, { secret });
    await tui.until(shown, { timeout: 10_000 }).catch(async () => {
      for (const _ of text) await tui.press("backspace");
      await tui.type(text, { secret });
    });
    await choose(shown);
  };
  await tui.suggestions("/connect");
  await tui.press("enter");
  // 2.1.2 lists Go first.
  if (/Popular.*\n.*OpenCode Go/.test(await tui.until(/Popular.*\n.*OpenCode .*\n/))) await tui.press("down");
  await tui.press("enter");
  if (line === 2) {
    await tui.until(/API key/);
    await tui.press("down");
    await tui.press("enter");
  }
  await tui.until(/enter submit|submit enter/);
  await fill(KEY, KEY, true);
  await tui.until("Favorite");
  await fill("GPT-5", / GPT-5\n.*\n.*GPT-5/);
  await choose("Select variant");
  await tui.until("Select variant", { gone: true });
}

test("a new user connects Zen in the TUI, chooses a model and finishes a turn", { proves }, async ({ open, cell }) => {
  const project = await open({ credentials: {} });
  expect(await project.credentials()).toEqual({});
  const tui = await (await project.session()).tui({ alone: true });

  await connectZen(tui, cell.line);
  const turn = await tui.start("go", [shell("echo E$((40 + 2))"), say("All done.")]).done;

  expect(await tui.until("All done.")).not.toContain(KEY);
  expect(turn.calls).toMatchObject([{ status: "completed", output: "E42\n" }]);
  expect(turn.requests[1]).toMatchObject({
    url: expect.stringContaining("https://opencode.ai/"),
    model: expect.stringMatching(/^gpt-5/),
    headers: { authorization: `Bearer ${KEY}` },
  });
});

test("the TUI shows why Zen refused a key", { proves }, async ({ open, cell }) => {
  const tui = await (await (await open({ credentials: {} })).session()).tui({ alone: true });

  await connectZen(tui, cell.line);
  const turn = await tui.start("go", [fault.unauthorized()]).done;

  expect(turn.outcome).toBe("failed");
  expect(await tui.until("Incorrect API key")).not.toContain(KEY);
});
