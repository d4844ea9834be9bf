import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call, compute, say, together } from "../../providers/steps.js";
import { assayJson, HOSTS, repository } from "../support/assay.js";
import { start } from "./support.js";

const KEY = "sk-real-0123456789abcdef";

// It knows the journeys only by their prompts, as a real model would.
const model = compute(({ messages, tools }) => {
  const { role, text } = messages.findLast((message) => message.role !== "system");
  const run = (command) => call(tools.find(({ name }) => /^(bash|shell)$/.test(name)).name, { command });
  if (role === "tool") return say(/TOKEN-\w+/.exec(text)?.[0] ?? "done");
  if (text.includes("token.txt")) return run("cat token.txt");
  if (text.includes("two shell calls")) return together(run("touch a"), run("touch b"));
  return say(/nothing else: (.*)/.exec(text)?.[1] ?? "ready");
});

const vocabulary = { identify: () => ({ session: "any", parent: null, purpose: "turn" }), formatCall: (call) => call };

async function runZen(args, env = {}) {
  const run = await assayJson(repository, ["run", "--suite", "zen", ...args], { env });
  onTestFinished(() => rmSync(resolve(repository, run.ledger), { recursive: true }));
  return run;
}

test.each([
  [HOSTS[0], "/inference/go/anthropic/v1", "minimax-m3", "messages"],
  [HOSTS[1], "/inference/openai/v1", "gpt-5", "responses"],
])(
  "on %s the live journeys reach a server at %s through the relay, which alone has the key",
  async (host, path, name, dialect) => {
    const { provider } = await start({ vocabulary });
    provider.script("any", [{ ...model, repeats: true }]);
    const env = {
      ASSAY_LIVE_URL: provider.url + path,
      ASSAY_LIVE_MODEL: name,
      ASSAY_LIVE_DIALECT: dialect,
      ASSAY_LIVE_KEY: KEY,
    };

    const run = await runZen(["--live", "--host", host], env);

    expect(run.results.map(({ outcome, reason }) => reason ?? outcome)).toEqual(Array(6).fill("passed"));
    expect(provider.requests).toHaveLength(6);
    for (const { headers } of provider.requests) {
      expect(headers).toMatchObject({ "x-opencode-session": expect.stringMatching(/^ses_/) });
      expect(headers.authorization ?? headers["x-api-key"]).toContain(KEY);
    }
    const files = readdirSync(resolve(repository, run.ledger), { recursive: true, withFileTypes: true }).filter(
      (each) => each.isFile(),
    );
    const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), "utf8")).join("\n");
    expect(stored.match(new RegExp(`${KEY}|sk-zen-[0-9a-f]{24}`))).toBeNull();
  },
  600_000,
);

test("without --live the journeys are blocked", async () => {
  const run = await runZen(["--host", HOSTS[1]]);

  expect(run.results.map(({ outcome }) => outcome)).toEqual(Array(6).fill("blocked"));
});
