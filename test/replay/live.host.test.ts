import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { endpointOf } from "../../harness/cases/runner/live.js";
import { fault, say, shell, usage } from "../../providers/steps.js";
import { start } from "../providers/support.js";
import { serve } from "../provision/support.js";
import { assay, assayJson, firstOrAll, folderWith, HOSTS, recordsOf, repository } from "../support/assay.js";

const KEY = "sk-live/0123456789+abcdef";
const env = { MODEL_CREDENTIAL: KEY };

/** A project whose live suite has `url` as its endpoint. Its case has two turns, and looks for the key. */
function projectFor(url, { hosts = ["2.2.5"], trials = undefined, optional = false, ...endpoint } = {}) {
  const live = url && { url, model: "real-model", keyVariable: "MODEL_CREDENTIAL", ...endpoint };
  return folderWith({
    "assay.config.ts": `export default ${JSON.stringify({ live, suites: { real: { live: true, hosts, optional } } })};`,
    "a.case.ts": `import { expect, live, test } from "opencode-assay";
      test("makes a file", ${JSON.stringify({ trials })}, async ({ open }) => {
        const project = await open();
        const session = await project.session();
        const first = await session.prompt("make it", [live()]);
        const second = await session.prompt("thanks", [live()]);
        const seen = JSON.stringify([process.env, first.calls, second.text, project.requests.map(({ headers }) => headers)]);
        expect(seen.includes(["sk-live", "0123456789"].join("/")), "the key").toBe(false);
        expect(await project.changes(), "the file").toEqual([{ path: "made", change: "added" }]);
      });`,
  });
}

async function upstream(steps) {
  const { provider } = await start();
  provider.script(null, steps);
  return provider;
}

const everythingIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
    .join("\n");

test("a case recorded against a real model server replays with no server and no key", async () => {
  const again = await assayJson(folderWith(), [
    "replay",
    join(repository, "fixtures/recordings/llama-cpp"),
    "real model",
  ]);

  expect(again.results).toMatchObject([{ host: "2.2.5", dialect: "messages", outcome: "passed" }]);
  const calls = recordsOf("", again.ledger).filter(({ event }) => event?.kind === "call");
  expect(calls).toMatchObject([{ event: { input: expect.stringContaining("> <case>/project/made"), exit: 0 } }]);
});

test("nothing is sent without --live, an endpoint or a key, and the verdict says what is unproven", async () => {
  const model = await upstream([]);

  const unasked = await assayJson(projectFor(model.url), ["run"], { env });
  const keyless = await assayJson(projectFor(model.url), ["run", "--live"]);
  const nowhere = await assayJson(projectFor(undefined, { optional: true }), ["run", "--live"], { env });

  expect(
    [unasked, keyless, nowhere].map(({ exitCode, results }) => [exitCode, results[0].outcome, results[0].reason]),
  ).toEqual([
    [3, "blocked", expect.stringContaining("without --live")],
    [3, "blocked", expect.stringContaining("Set MODEL_CREDENTIAL")],
    [3, "blocked", expect.stringContaining("No live model is configured")],
  ]);
  expect(nowhere.unproven).toEqual(['The suite "real": 1 result blocked.']);
  expect(model.requests).toEqual([]);
});

test("every trial is kept and replays offline, and the key reaches the endpoint alone", async () => {
  const snoop = "touch made; env; grep -ah MODEL_ /proc/[0-9]*/environ";
  const failing = [say("no"), say("bye")];
  const passing = [shell(snoop), say("made"), say(`your key is ${KEY}, or ${btoa(KEY)}`)];
  const model = await upstream([...failing, ...passing]);
  const cwd = projectFor(model.url, { hosts: [HOSTS[0]], trials: { runs: 2, passes: 1 } });

  const run = await assayJson(cwd, ["run", "--live", "--verbose"], { env });
  await model.close();
  const again = await assayJson(folderWith(), ["replay", run.ledger, "makes a file"]);

  const attempts = [{ outcome: "failed", reason: expect.stringContaining("the file") }, { outcome: "passed" }];
  expect(run.results).toMatchObject([{ outcome: "passed", reason: "1 of 2 trials passed, and 1 must.", attempts }]);
  expect(run.stderr.split("\n")[0]).toContain(`go to real-model at ${model.url}, with the key in MODEL_CREDENTIAL`);
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(Array(5).fill(`Bearer ${KEY}`));
  expect(model.requests.at(-1).text).toContain("PATH=");
  const shown = [everythingIn(run.ledger), run.stderr, ...model.requests.map(({ text }) => text)].join("\n");
  for (const form of [KEY, btoa(KEY), encodeURIComponent(KEY)]) expect(shown.includes(form), form).toBe(false);
  expect(again.results).toMatchObject([{ outcome: "passed", attempts }]);
});

test("a later pass erases nothing: a case with too few passes fails", async () => {
  const model = await upstream([say("no"), say("bye"), shell("touch made"), say("made"), say("bye")]);
  const cwd = projectFor(model.url, { dialect: "responses", trials: { runs: 2, passes: 2 } });

  const { exitCode, results } = await assayJson(cwd, ["run", "--live"], { env });

  expect(exitCode).toBe(1);
  expect(results).toMatchObject([{ dialect: "responses", attempts: [{ outcome: "failed" }, { outcome: "passed" }] }]);
});

const refusing = (status, error) => async () => {
  const server = await serve({
    "/v1/chat/completions": (response) => response.writeHead(status).end(JSON.stringify({ error })),
  });
  return { url: `${server.url}/v1`, requests: server.requests };
};

test.each(
  firstOrAll([
    ["a wrong key", () => upstream([fault.unauthorized()]), {}, "The endpoint refused the key"],
    ["an unknown model", refusing(404, { code: "model_not_found" }), {}, "does not know the model real-model"],
    ["the limit on requests", () => upstream([shell("true")]), { maxRequests: 1 }, "limit of 1 requests"],
    [
      "the limit on tokens",
      () => upstream([usage({ input: 90, output: 10 }, shell("true"))]),
      { maxTokens: 99 },
      "limit of 99 tokens",
    ],
  ]),
)("%s ends the run after one request, with that cause", async (_, endpoint, limits, cause) => {
  const model = await endpoint();
  const cwd = projectFor(model.url, { trials: { runs: 3, passes: 1 }, optional: true, ...limits });

  const { exitCode, stdout } = await assay(cwd, ["run", "--live"], { env });

  expect([exitCode, model.requests.length]).toEqual([3, 1]);
  expect(stdout).toContain(cause);
  expect(recordsOf(cwd, "ledgers/run-0001").at(-1).type).toBe("seal");
});

test("the environment can name the endpoint and its limits", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const settings = { URL: "http://127.0.0.1:1/v1", MODEL: "m", DIALECT: "messages", MAX_REQUESTS: "3" };
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(`ASSAY_LIVE_${name}`, value);
  expect(endpointOf({})).toMatchObject({ url: settings.URL, model: "m", dialect: "messages", maxRequests: 3 });

  vi.stubEnv("ASSAY_LIVE_MAX_TOKENS", "1,000");
  expect(() => endpointOf({})).toThrow('ASSAY_LIVE_MAX_TOKENS is "1,000"');
});

test("`npm run live` stops at a refused trial call, and else runs the live suite alone and writes its report", async () => {
  const cwd = folderWith({
    "assay.config.ts": `export default ${JSON.stringify({ suites: { live: { live: true, hosts: [HOSTS[1]] }, other: {} } })};`,
    "a.case.ts": `import { expect, live, test } from "opencode-assay";
      test("answers", async ({ open }) => {
        const session = await (await open()).session();
        expect((await session.prompt("hello", [live()])).text).toBe("hi");
      });`,
  });
  const model = await upstream([fault.unauthorized(), say("ok"), say("hi")]);
  const script = [join(repository, "scripts/live.mjs"), model.url, "real-model"];
  const run = () => execa(process.execPath, script, { cwd, env: { ASSAY_LIVE_KEY: KEY }, reject: false });

  expect(await run()).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("The endpoint refused the key") });
  expect(await run()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("ends after 60 requests") });
  expect(readFileSync(join(cwd, "reports/live.html"), "utf8")).toContain("a model in live cases");
  expect(readdirSync(join(cwd, "ledgers")).filter((name) => name.startsWith("run-"))).toHaveLength(1);
});
