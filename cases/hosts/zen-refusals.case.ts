import { expect, test } from "opencode-assay";
import { GO, inOneDialect, ZEN } from "./support.js";

const upstream = (cause: string) => ({ error: { type: "server_error", message: `Upstream request failed: ${cause}` } });

// The bodies are those that users have reported from the real services.
const REFUSALS = [
  ["an invalid key", ZEN, 401, { type: "error", error: { type: "AuthError", message: "Invalid API key." } }],
  ["a disabled model", ZEN, 403, upstream("Model access is disabled")],
  ["Go without a subscription", GO, 403, upstream("An active OpenCode Go subscription is required to use Go models.")],
] as const;

for (const [what, model, status, body] of REFUSALS) {
  test(`${what} fails the run with the service's cause`, {
    proves: ["HOST-14"],
    timeout: 300_000,
  }, async (fixtures) => {
    const { open, figure, simulated } = fixtures;
    inOneDialect(fixtures);
    simulated("a service of the case answered in place of Zen and Go");
    const times: number[] = [];
    const refuse = () => {
      times.push(performance.now());
      return Response.json(body, { status });
    };
    // With these other keys the host could turn to another provider.
    const credentials = {
      opencode: "made-up-zen-key",
      "opencode-go": "made-up-go-key",
      anthropic: "made-up-other-key",
    };
    const project = await open({ credentials, services: { "opencode.ai": refuse } });

    const run = await project.cli("hello", [], { model });

    figure("requests", times.length);
    figure("time from the first request to the last", Math.round((Math.max(...times) - times[0]) / 1000), {
      unit: "s",
    });
    expect([run.exit, run.text]).toEqual([1, ""]);
    expect(JSON.stringify(run.events.findLast(({ type }) => type === "error"))).toContain(body.error.message);
    expect(project.requests, "no other provider is asked").toEqual([]);
    const asked = project.traffic.map(
      ({ url, body }) => `${url.includes("/go/") ? "opencode-go" : "opencode"}/${JSON.parse(body).model}`,
    );
    expect([...new Set(asked)], "no other model is asked").toEqual([model]);
    expect(times.length).toBeLessThanOrEqual(6);
    expect(times.length, "the refusal is not retried").toBe(1);
  });
}
