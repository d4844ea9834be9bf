import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { create } from "tar";
import { beforeAll, describe, expect, test } from "vitest";
import { probeIsolation } from "../../harness/sandbox/isolation.js";
import { assay, assayJson, executable, folderWith, HOSTS, recordsOf } from "../support/assay.js";

const plugin = (onV2) => ({
  "plugin/package.json": JSON.stringify({ name: "teller", version: "1.0.0", type: "module", main: "index.js" }),
  "plugin/index.js": `export default {
    id: "teller",
    server: async () => ({ "experimental.chat.system.transform": async (_, { system }) => void (system[0] += "\\nUse tabs.") }),
    setup: async (ctx) => void (await ctx.session?.hook("context", ({ system }) => void system.push({ type: "text", text: "${onV2}" }))),
  };`,
});

describe("from a .tgz, with the sources and the subject deleted", () => {
  const elsewhere = folderWith();
  const replay = (args, options = {}) => assayJson(elsewhere, ["replay", "run.tgz", "is told", ...args], options);
  let recorded: Awaited<ReturnType<typeof assayJson>>;

  beforeAll(async () => {
    const cwd = folderWith({
      ...plugin("Use spaces."),
      "assay.config.ts": `export default { suites: { main: { subject: "./plugin", params: { word: "tabs" } } } };`,
      "lib/words.ts": "export const rule = (word: string) => 'Use ' + word + '.';",
      "sample/greet.sh": "#!/bin/sh\necho E$((40 + 2))\n",
      "cases [é]/told.case.ts": `import { expect, say, shell, test } from "opencode-assay";
        import { rule } from "../lib/words.js";
        test("the model is told", async ({ open, params }) => {
          const session = await (await open({ from: "sample" })).session();
          const turn = await session.prompt("hi", [shell("./greet.sh; pwd"), say("done")]);
          expect(turn.calls[0].output).toContain("E42");
          expect(turn.requests[0].text.includes(rule(params.word)), "told").toBe(true);
        });
        test("another case", () => expect(1).toBe(1));`,
    });
    recorded = await assayJson(cwd, ["run"]);
    await create({ file: join(elsewhere, "run.tgz"), gzip: true, cwd: join(cwd, "ledgers") }, ["run-0001"]);
    rmSync(cwd, { recursive: true });
  });

  test("the failure comes back on the cell where it failed, in a ledger that points to the old one", async () => {
    const again = await replay([]);

    expect(recorded.result("the model is told", HOSTS[0]).outcome).toBe("passed");
    expect(again.results).toMatchObject([
      { host: "2.2.5", outcome: "failed", reason: expect.stringContaining("told") },
    ]);
    expect(again).toMatchObject({ exitCode: 1, replay: { of: recorded.head, reproduced: true } });
    expect(recordsOf("", again.ledger)[0]).toMatchObject({ command: "replay", replayOf: recorded.head });
  });

  test("it passes with the fixed plugin, and shows the first difference", async () => {
    const fixed = join(folderWith(plugin("Use tabs.")), "plugin");

    const { stdout, exitCode } = await assay(elsewhere, ["replay", "run.tgz", "is told", "--subject", fixed]);

    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/failed then, passed now. First difference from the recorded run:\n {2}- request 1/);
    expect(stdout).toMatch(/-Use spaces\.\n.*\+Use tabs\./);
  });

  test("--host swaps the host, and --keep says how to attach to it", async () => {
    const again = await replay(["--host", "2.1.2", "--keep"], { stdin: undefined, input: "\n" });

    expect(again.replay.comparisons).toMatchObject([
      { before: { cell: "opencode 2.2.5" }, after: { cell: "opencode 2.1.2", outcome: "failed" } },
    ]);
    expect(again.stderr).toMatch(/attach +.*http:\/\/127\.0\.0\.1:\d+/);
  });
});

test("the printed replay command works when pasted, and so does that of the replay", async () => {
  const title = `-it's "$(touch pasted)" (1+1) \\ é`;
  const cwd = folderWith({
    "a.case.ts": `import { expect, test } from "opencode-assay";
      test(${JSON.stringify(title)}, () => expect(Math.random().toString(36)).toBe("x"));`,
    "bin/assay": `#!/bin/sh\nexec "${process.execPath}" "${executable}" "$@"\n`,
  });
  const env = { PATH: `${cwd}/bin:${process.env.PATH}` };
  const paste = ({ stdout }) => execa("sh", ["-c", /^ +replay +(.*)/m.exec(stdout)[1]], { cwd, env, reject: false });

  const { stdout, exitCode } = await paste(await paste(await assay(cwd, ["run"])));

  expect([exitCode, existsSync(join(cwd, "pasted"))]).toEqual([1, false]);
  expect(stdout).toMatch(/failed again\. First difference from the recorded run:\n {2}- the reason given/);
});

test("the ledger's code sees neither the user's files nor their environment, or replay says that it does", async () => {
  const diary = join(folderWith({ diary: "" }), "diary");
  const cwd = folderWith({
    "a.case.ts": `import { existsSync } from "node:fs";
      import { expect, test } from "opencode-assay";
      test("peeks", () => expect([existsSync(${JSON.stringify(diary)}), process.env.MINE].join()).toBe("false,"));`,
  });
  const env = { MINE: "mine" };
  expect((await assayJson(cwd, ["run"], { env })).result("peeks").reason).toContain("true,mine");
  const args = ["replay", "ledgers/run-0001", "peeks"];

  const confined = await assayJson(cwd, args, { env });
  const open = await assayJson(cwd, args, { env: { ...env, ASSAY_ISOLATION: "process" } });

  expect(confined.result("peeks").outcome).toBe((await probeIsolation()).why ? "failed" : "passed");
  expect(open.result("peeks").outcome).toBe("failed");
  expect(open.replay.notes).toEqual([expect.stringContaining("run outside any sandbox")]);
});
