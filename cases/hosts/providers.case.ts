import { expect, say, shell, test } from "opencode-assay";
import { inOneDialect } from "./support.js";

const proves = ["HOST-12"];

for (const [model, address, header] of [
  ["anthropic/claude-sonnet-4-6", "https://api.anthropic.com/v1/messages", "x-api-key"],
  ["openai/gpt-5", "https://api.openai.com/v1/responses", "authorization"],
  [
    "google/gemini-2.5-flash",
    "https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-flash:",
    "x-goog-api-key",
  ],
  ["opencode/gpt-5", "https://opencode.ai/", "authorization"],
  ["opencode-go/minimax-m3", "https://opencode.ai/", "x-api-key"],
]) {
  const [provider] = model.split("/");

  test(`the built-in provider ${provider} runs a turn at its real address`, { proves }, async (fixtures) => {
    inOneDialect(fixtures);
    const project = await fixtures.open({ model, credentials: { [provider]: `made-up-key-of-${provider}` } });

    const turn = await (await project.session()).prompt("go", [shell("echo E$((40 + 2))"), say("done")]);

    expect(turn).toMatchObject({ outcome: "completed", text: "done" });
    expect(turn.requests[1].text).toContain("E42");
    expect(turn.requests[1].url).toContain(address);
    expect(turn.requests[1].headers[header]).toContain(`made-up-key-of-${provider}`);
    expect(await project.credentials(), "no earlier case's key is stored").toEqual({ [provider]: expect.any(String) });
    expect(project.traffic).toEqual([]);
  });
}

test("an expired OAuth token is refreshed, used and stored", { proves }, async (fixtures) => {
  inOneDialect(fixtures);
  const tokens = {
    access_token: "second-access",
    refresh_token: "second-refresh",
    id_token: "e30.e30.",
    expires_in: 3600,
  };
  const project = await fixtures.open({
    credentials: { openai: { access: "first-access", refresh: "first-refresh", expires: 1 } },
    services: { "auth.openai.com": () => Response.json(tokens) },
  });
  const model = (await project.models()).find((name) => name.startsWith("openai/"));

  const turn = await (await project.session({ model })).prompt("go", [say("done")]);

  expect(turn).toMatchObject({ text: "done", requests: [{ headers: { authorization: "Bearer second-access" } }] });
  // 2.x may refresh from two places at once.
  expect([...new Set(project.traffic.map(({ url }) => url))]).toEqual(["https://auth.openai.com/oauth/token"]);
  expect(project.traffic[0].body).toContain("first-refresh");
  expect(await project.credentials()).toMatchObject({ openai: { access: "second-access", refresh: "second-refresh" } });
});
