import { expect, test } from "vitest";
import { assayJson, bothLines, folderWith, HOSTS, hostFlags, oneLineOrBoth } from "../support/assay.js";

const DIALECTS = ["chat", "responses", "messages"];

const ONE_SHAPE = `import { expect, fault, reasoning, say, shell, subagent, summary, test, together, usage } from "opencode-assay";
test("one shape", async ({ open, cell }) => {
  const project = await open({ models: { m: { context: 50_000 } } });
  const session = await project.session();
  const turn = await session.prompt("café 雪 🦀", [
    reasoning("hmm", together(say("first"), shell("printf a"), shell("printf b"))),
    fault.malformed(shell("touch never")),
    usage({ input: 50_000 }, subagent("general", "help", [say("helped")])),
    summary("THE-GIST"),
    shell("true"),
    fault.overflow(),
    summary(),
    fault.unauthorized(),
  ]);
  expect(turn.requests[1]).toMatchObject({ dialect: cell.dialect, messages: [
    { role: "user", text: "café 雪 🦀" },
    { role: "assistant", text: "first", calls: [{ input: { command: "printf a" } }, {}] },
    { role: "tool", text: "a" },
    { role: "tool", text: "b" },
  ] });
  expect(turn.calls.map((call) => call.status)).toEqual(["completed", "completed", "error", "completed", "completed"]);
  expect(turn.requests[4].text).toContain("THE-GIST");
  expect(turn).toMatchObject({ outcome: "failed", error: expect.stringContaining("Incorrect API key") });
});`;

test("one case runs under every dialect", async () => {
  const hosts = oneLineOrBoth("2.2.5");
  const dialects = DIALECTS.flatMap((dialect) => ["--dialect", dialect]);

  const { results } = await assayJson(folderWith({ "a.case.ts": ONE_SHAPE }), [
    "run",
    ...hostFlags(hosts),
    ...dialects,
  ]);

  expect(results.map(({ host, dialect, outcome, reason }) => `${host} ${dialect} ${reason ?? outcome}`).sort()).toEqual(
    hosts.flatMap((host) => DIALECTS.map((dialect) => `${host} ${dialect} passed`)).sort(),
  );
});

const IN_A_BROWSER = `import { expect, test } from "opencode-assay";
test("web", async ({ open }) => {
  const web = await (await (await open()).session()).web();
  expect(web.page.url()).toContain("/session/");
});`;

test("without a browser a web case is blocked, and on 1.x it does not apply", async () => {
  const cwd = folderWith({ "a.case.ts": IN_A_BROWSER });

  const run = await assayJson(cwd, ["run", ...bothLines], { env: { ASSAY_CHROMIUM: `${cwd}/missing` } });

  expect(run.result("web", "2.2.5")).toMatchObject({
    outcome: "blocked",
    reason: expect.stringMatching("Install Chromium"),
  });
  expect(run.result("web", HOSTS[0]).outcome).toBe("not-applicable");
  expect(run.exitCode).toBe(3);
});
