import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { assay, assayJson, folderWith, oneLineOrBoth, recordsOf, repository } from "../support/assay.js";

const tickets = readFileSync(join(repository, "fixtures/probes/tickets/index.js"), "utf8");

// One OAuth method for Anthropic, which trades the user's code for tokens.
const login = `
const url = "https://login.test/authorize";
async function trade(code) {
  const response = await fetch("https://login.test/token", { method: "POST", body: code });
  if (!response.ok) throw new Error("no such code");
  return response.json();
}
export default {
  id: "login",
  server: async () => ({ auth: {
    provider: "anthropic",
    loader: async (stored) => ({ apiKey: (await stored()).access }),
    methods: [{ type: "oauth", label: "Own login", authorize: async () => ({
      url, instructions: "Paste", method: "code", callback: async (code) => ({ type: "success", ...(await trade(code)) }),
    }) }],
  } }),
  async setup(ctx) {
    if (!ctx.session) return;
    await ctx.integration.transform((editor) => editor.method.update({
      integrationID: "anthropic",
      method: { id: "own", type: "oauth", label: "Own login" },
      authorize: async () => ({
        url, instructions: "Paste", mode: "code", callback: async (code) => ({ type: "oauth", methodID: "own", ...(await trade(code)) }),
      }),
    }));
  },
};`;

const cases = `
import { call, expect, say, test } from "opencode-assay";
const plugins = ["tickets.js"];
const ask = async (project, client) =>
  (await (await project.session()).prompt("go", [call("ticket", { id: "T-1", client }), say("done")])).calls[0].output;

test("answered", async ({ open }) => {
  const echo = (request) => Response.json({ title: "Old title", saw: request.headers.get("authorization") });
  const project = await open({ plugins, services: { "api.tickets.test": echo } });
  expect(await ask(project, project.seesAllTraffic ? "agent" : "fetch")).toContain("title");
});
test("service throws", async ({ open }) => {
  const project = await open({ plugins, services: { "api.tickets.test": function broken() { return null.id; } } });
  expect(await ask(project)).toBe("a ticket");
});
test("name mistyped", async ({ open }) => {
  expect(await ask(await open({ plugins, services: { "api.ticket.test": () => new Response() } }))).toBeDefined();
});
test("signs in", async ({ open }) => {
  const tokens = { access: "own-access", refresh: "own-refresh", expires: 4e12 };
  const services = { "login.test": async (request) => Response.json(tokens, { status: (await request.text()) === "good" ? 200 : 400 }) };
  const project = await open({ plugins: ["login.js"], services, credentials: {}, model: "anthropic/claude-sonnet-4-6" });
  const method = (await project.signInMethods("anthropic")).find(({ label }) => label === "Own login");
  await expect(project.signIn(method, { code: "bad" })).rejects.toThrow();
  expect(await project.signIn(method, { code: "good" })).toMatchObject({ credential: tokens, instructions: "Paste" });
  const turn = await (await project.session()).prompt("go", [say("done")]);
  expect(JSON.stringify(turn.requests[0].headers)).toContain("own-access");
});
test("inherits no credential", async ({ open }) => {
  expect(await (await open({ credentials: {} })).credentials()).toEqual({});
});
test("provider mistyped", async ({ open }) => {
  expect(await open({ credentials: { antropic: "made-up" } })).toBeDefined();
});`;

describe.each(oneLineOrBoth("2.2.5"))("on %s", (host) => {
  const cwd = folderWith({ "a.case.ts": cases, "tickets.js": tickets, "login.js": login });
  let run: Awaited<ReturnType<typeof assayJson>>;
  beforeAll(async () => {
    run = await assayJson(cwd, ["run", "--host", host]);
  }, 300_000);

  test("a service that throws, a name with no service and an unknown provider each fail their case, and say why", () => {
    const reasons = ["service throws", "name mistyped", "provider mistyped"].map((title) => run.result(title));

    expect(reasons.map(({ outcome }) => outcome)).toEqual(["failed", "failed", "failed"]);
    expect(reasons[0].reason).toMatch(
      /^The service "api.tickets.test" failed on GET .*null.*\n +at .*broken .*a\.case\.ts:13:/s,
    );
    expect(reasons[1].reason).toContain('Add "api.tickets.test" to `services`');
    expect(reasons[2].reason).toContain('The host has no provider "antropic"');
  });

  test("a sign-in's tokens serve the next turn and not the next case, on hosts that stay warm", () => {
    const outcomes = ["signs in", "inherits no credential"].map((title) => run.result(title));

    expect(outcomes).toMatchObject([{ outcome: "passed" }, { outcome: "passed" }]);
    expect(recordsOf(cwd, run.ledger).find(({ type }) => type === "cleanup").hostsStarted).toBe(2);
  });

  test("traffic is in the ledger without its key, and shows in the timeline, in a replay and in a diff", async () => {
    writeFileSync(join(cwd, "a.case.ts"), cases.replace("Old title", "New title"));
    const changed = await assayJson(cwd, ["run", "--host", host, "-t", "answered"]);

    const events = recordsOf(cwd, run.ledger).filter(({ event }) => event?.kind === "traffic");
    expect(events[0].event).toMatchObject({ response: '{"title":"Old title","saw":"Bearer <redacted>"}' });
    expect(JSON.stringify(events)).not.toContain("made-up-ticket-key");
    const shown = await assay(cwd, ["show", run.ledger, "answered"]);
    expect(shown.stdout).toContain("GET https://api.tickets.test/tickets/T-1: HTTP 200");
    const again = await assayJson(cwd, ["replay", run.ledger, "answered"]);
    expect(again.replay.comparisons).toMatchObject([{ same: true }]);
    const diff = await assay(cwd, ["diff", run.ledger, changed.ledger]);
    expect(diff.stdout).toMatch(/GET https:\/\/api.tickets.test.*\+\{"title":"New title"/s);
  });
});
