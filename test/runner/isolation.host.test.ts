import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { assayJson, bothLines, folderWith, HOSTS, recordsOf } from "../support/assay.js";

const header = `import { beforeEach, describe, expect, say, shell, test } from "opencode-assay";
const run = async (project, command) => (await (await project.session()).prompt("go", [shell(command), say("done")])).calls[0];
`;

const planning = `${header}
const onFirstLine = async (open, line) => { await open(); expect(line).toBe(1); };
const body = ({ open, cell }) => onFirstLine(open, cell.line);
test("nested", ({ cell: { line }, open }) => onFirstLine(open, line));
test("wrapped", (...args) => body(...args));
test("arguments", function () { return body(arguments[0]); });
test.extend({ project: async ({ open }, use) => use(await open()) })("fixture", ({ project, cell }) => expect(cell.line).toBe(1));
describe("hook", () => {
  test("below", ({ cell }) => expect(cell.line).toBe(1));
  beforeEach(({ open }) => open());
});
test("wrapped, with no host", (...args) => expect(args).toHaveLength(1));
let kept;
test("keeps its fixtures", ({ open }) => { kept = open; return onFirstLine(open, 1); });
test("borrows", async () => expect(await kept()).toBeDefined());
`;

const leaks = `${header}
const PLACES = "$HOME/state $HOME/.config/opencode/state $HOME/.local/share/opencode/state $HOME/.cache/state $TMPDIR/state /tmp/state";
const storing = { source: \`import { writeFileSync } from "node:fs";
  export default { id: "storing", server: async () => ({}), async setup(ctx) { if (!ctx.session) return;
    writeFileSync(ctx.location.directory + "/stored", String(await ctx.storage.get("key"))); await ctx.storage.set("key", "old"); } };\` };
let earlier;
for (const title of ["leaves files", "finds none"]) test(title, async ({ open, cell }) => {
  earlier = await open({ plugins: [storing] });
  expect((await run(earlier, \`sh -c 'ls \${PLACES} 2>/dev/null; touch \${PLACES} && echo made'\`)).output.trim()).toBe("made");
  if (cell.line === 2) expect(await earlier.read("stored")).toBe("undefined");
});
test("an earlier case's project is dead", async ({ open }) => {
  const project = await open();
  for (const use of [() => earlier.session(), () => earlier.shutdown(), () => earlier.write({ a: "" })]) {
    await expect(use()).rejects.toThrow('"finds none" has ended');
  }
  expect((await run(project, "git config --global user.name other")).exit).toBe(0);
});
let resume, resumed;
test("times out", { timeout: 100 }, async ({ open }) => {
  resumed = new Promise((resolve) => { resume = resolve; }).then(open);
  await resumed;
});
test("after the time-out", async ({ open }) => {
  const project = await open();
  resume();
  await expect(resumed).rejects.toThrow('"times out" has ended');
  expect((await run(project, "git config --global user.name")).output.trim()).toBe("assay");
});
`;

const globals = `${header}
const plugin = (code) => ({ source: \`import { writeFileSync } from "node:fs";
  const seen = String([globalThis.left, process.env.LEFT]); \${code};
  const note = (directory) => void writeFileSync(directory + "/seen", seen);
  export default { id: "p", server: async ({ directory }) => (note(directory), {}), setup: (ctx) => ctx.session && note(ctx.location.directory) };\` });
test("is traced", async ({ open }) => expect((await open({ trace: true })).trace.calls).not.toEqual([]));
for (const [title, code] of [["sets a global", "globalThis.left = 1"], ["sets a variable", "process.env.LEFT = 1"], ["finds neither", ""]]) {
  test(title, async ({ open }) => expect(await (await open({ plugins: [plugin(code)] })).read("seen")).toBe(","));
}
`;

test("what a plugin leaves in the host's process does not reach the next case, and tracing costs no host", async () => {
  const subject = 'export default { id: "s", server: async () => ({}), setup() {} };';
  const cwd = folderWith({ "globals.case.ts": globals, "subject.js": subject });
  const run = await assayJson(cwd, ["run", ...bothLines, "--subject", "./subject.js", "--workers", "1"]);
  expect(run.results.map(({ reason }) => reason)).toEqual(Array(8).fill(null));
  expect(recordsOf(cwd, run.ledger).find(({ type }) => type === "cleanup").hostsStarted).toBe(3 * HOSTS.length);
});

describe("on both lines", () => {
  let run: Awaited<ReturnType<typeof assayJson>>;
  let cwd: string;
  beforeAll(async () => {
    cwd = folderWith({ "planning.case.ts": planning, "leaks.case.ts": leaks });
    run = await assayJson(cwd, ["run", ...bothLines, "--workers", "1"]);
  });
  const outcomes = (title) => HOSTS.map((host) => run.result(title, host)?.outcome);

  test.each(["nested", "wrapped", "arguments", "fixture", "hook > below"])(
    "the case %j runs on every host",
    (title) => {
      expect(outcomes(title)).toEqual(["passed", "failed"]);
    },
  );

  test("a case that opens no project says so, and cannot borrow a host", () => {
    expect(run.result("wrapped, with no host")).toMatchObject({
      outcome: "passed",
      reason: expect.stringContaining("opened no project"),
    });
    expect(run.result("borrows", null)).toMatchObject({
      outcome: "failed",
      reason: expect.stringMatching(/has ended/),
    });
  });

  test.each(["leaves files", "finds none", "an earlier case's project is dead", "after the time-out"])(
    "%j passes",
    (title) => expect(HOSTS.map((host) => run.result(title, host).reason)).toEqual([null, null]),
  );

  test("a host is replaced only after a case has changed a file that was there before", () => {
    expect(recordsOf(cwd, run.ledger).find(({ type }) => type === "cleanup").hostsStarted).toBe(2 * HOSTS.length);
  });
});

test("what a sandbox may read is an input", async () => {
  const data = 'const data = fileURLToPath(new URL("data.txt", import.meta.url));';
  const top = `${header}import { fileURLToPath } from "node:url"; ${data}`;
  const cwd = folderWith({
    "data.txt": "good",
    "host.case.ts": `${top} test("host", async ({ open }) =>
      expect((await run(await open({ host: { readable: [data] } }), \`cat "\${data}"\`)).output).toContain("good"));`,
    "box.case.ts": `${top} test("box", async ({ box }) =>
      expect((await box().run(["cat", data], { readable: [data] })).stdout).toBe("good"));`,
  });
  const outcomes = async () => (await assayJson(cwd, ["run", "--host", "2.2.5"])).results.map(({ outcome }) => outcome);
  expect(await outcomes()).toEqual(["passed", "passed"]);
  writeFileSync(join(cwd, "data.txt"), "bad");
  expect(await outcomes()).toEqual(["failed", "failed"]);
});
