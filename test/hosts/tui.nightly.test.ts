import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { assay, assayJson, folderWith, HOSTS, repository } from "../support/assay.js";

const onBoth = (body) =>
  `const run = () => { ${body} }; export default { id: "p", setup: run, tui: async () => run() };`;
const PLUGINS = {
  throws: onBoth('throw new Error("no theme");'),
  imports: `import "./gone.js"; ${onBoth("")}`,
  shape: "export default 1;",
  leaks: `import { spawn } from "node:child_process"; ${onBoth('spawn("sleep", ["987"], { stdio: "ignore" }).unref();')}`,
  exits: onBoth("process.exit(7);"),
};

const CASES = `import { expect, fault, say, test } from "opencode-assay";
const tuiOf = async (open, settings, options) => (await (await open(settings)).session()).tui(options);
for (const name of ${JSON.stringify(Object.keys(PLUGINS))}) {
  test(name, async ({ open }) => void expect(await tuiOf(open, { plugins: [name] })).toBeDefined());
}
test("waits", async ({ open }) => {
  const tui = await tuiOf(open);
  expect(await tui.start("my words", [fault.badRequest()]).done).toMatchObject({ outcome: "failed" });
  await tui.until("my words");
  await tui.until("never drawn", { timeout: 100 });
});
test("prints", async ({ open, cell }) => {
  const source = 'const run = async () => (console.log("from the server"), {}); export default { id: "p", setup: async (ctx) => void (ctx.session && run()), server: run };';
  const tui = await tuiOf(open, { plugins: [{ source }] }, { alone: true });
  await tui.start("go", [say("ok")]).done;
  expect([...new Set(tui.strayOutput)]).toEqual(cell.line === 1 ? ["from the server"] : []);
});`;

test.each(HOSTS)("the guards of the TUI hold on %s, and a failed wait prints the screen", async (host) => {
  const packages = Object.entries(PLUGINS).flatMap(([name, source]) => [
    [`${name}/package.json`, JSON.stringify({ name, type: "module", exports: { "./tui": "./tui.js" } })],
    [`${name}/tui.js`, source],
  ]);
  const folder = folderWith({ ...Object.fromEntries(packages), "a.case.ts": CASES });

  const { results, ledger } = await assayJson(folder, ["run", "--host", host]);

  expect(Object.fromEntries(results.map((each) => [each.case, `${each.outcome}: ${each.reason}`]))).toEqual({
    throws: expect.stringMatching(/^failed: The plugin throws did not load in the TUI: .*no theme/),
    imports: expect.stringMatching(/^failed: The plugin imports did not load in the TUI: .*gone\.js/),
    shape: expect.stringMatching(/^failed: The plugin shape did not load in the TUI: .*default export/),
    leaks: expect.stringMatching(/^failed: .*sleep 987/),
    exits: expect.stringMatching(/^failed: The TUI exited with code 7/),
    waits: expect.stringMatching(/^failed: The TUI did not show "never drawn" within 0\.1 s\. Its screen:.*my words/s),
    prints: expect.stringMatching(/^passed/),
  });
  expect((await assay(folder, ["show", ledger, "waits"])).stdout).toMatch(/screen: at the failure.*│ +┃ +my words/s);
});

test.each(HOSTS)("a key that is typed into the TUI of %s is in no file of the ledger", async (host) => {
  const journey = readFileSync(join(repository, "cases/hosts/tui-providers.case.ts"), "utf8");
  const source = journey
    .replace(/const KEY = .*/, 'const KEY = "zk-hidden-word".toUpperCase();')
    .replaceAll("{ proves }", "{}");
  const folder = folderWith({ "a.case.ts": source });

  const { results, ledger } = await assayJson(folder, ["run", "--host", host, "-t", "a new user"]);

  expect(results).toMatchObject([{ outcome: "passed" }]);
  const kept = globSync("**", { cwd: ledger, absolute: true }).map((path) => readFileSync(path, "utf8"));
  expect(kept.join("")).toContain("*".repeat("ZK-HIDDEN-WORD".length));
  expect(kept.join("")).not.toMatch(/ZK-HI|HIDDEN-|N-WORD/);
});
