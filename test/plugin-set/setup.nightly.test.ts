import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { cacheFolder, loadLock, provideHost } from "../../harness/provision/index.js";
import { snapshot } from "../../harness/sandbox/tree.js";
import { recordProgress, setUp, tgz } from "../provision/support.js";
import { assay, assayJson, bothLines, folderWith, HOSTS, repository } from "../support/assay.js";
import { conflictsOf, plugin } from "./support.js";

const KEY = "sk-user-0123456789abcdefghij";
const TIMEOUT_MS = 1_800_000;

test("a set-up gets the right answer for the OpenCode on PATH, and is only read", { timeout: TIMEOUT_MS }, async () => {
  const yours = await provideHost(HOSTS[0], await loadLock(repository), recordProgress());
  const cache = cacheFolder();
  const { publish } = await setUp();
  const release = (name, version, source) =>
    publish(
      name,
      version,
      tgz({
        "package/package.json": JSON.stringify({ name, version, type: "module", main: "index.js" }),
        "package/index.js": source,
      }),
    );
  release("notes", "1.0.0", plugin("notes", { text: "Keep notes in NOTES.md.", only1: true }));
  release("notes", "2.0.0", plugin("notes", { text: "Keep notes in NOTES.md." }));
  release("finder", "1.0.0", plugin("finder", { tools: ["lookup"] }));
  const home = folderWith({
    ".config/opencode/opencode.jsonc": `{ // mine\n"plugin": ["notes@1.0.0", ["finder", { "apiKey": "${KEY}" }]], "provider": { "x": { "options": { "apiKey": "${KEY}" } } } }`,
    ".local/share/opencode/auth.json": JSON.stringify({ x: { type: "api", key: KEY } }),
    "app/.git/HEAD": "",
    "app/opencode.json": JSON.stringify({ plugin: ["./guard.js"] }),
    "app/guard.js": plugin("guard", { guards: true }),
    "app/.opencode/plugins/slow.js": `import "../lib/shared.js";${plugin("slow", { waitMs: 2500, tools: ["lookup"] })}`,
    "app/.opencode/lib/shared.js": "",
  });
  const cwd = folderWith();
  mkdirSync(join(cwd, "bin"));
  symlinkSync(yours.path, join(cwd, "bin/opencode"));
  const env = {
    HOME: home,
    XDG_CONFIG_HOME: "",
    ASSAY_CACHE: cache,
    PATH: join(cwd, "bin") + delimiter + process.env.PATH,
  };
  const before = snapshot(home);

  const run = await assayJson(cwd, ["check", "--setup", join(home, "app")], { env });
  const { stdout } = await assay(cwd, ["show", run.ledger]);

  expect(stdout).toMatch(/1\.\S+ \(yours\) +2\.\S+ +start-up +per request/);
  expect(stdout).toMatch(/^notes@1\.0\.0 +ok\b.* does not load\b/m);
  expect(stdout).toMatch(/^finder@1\.0\.0 +ok\b.* ok\b/m);
  expect(stdout).toMatch(/^guard\.js +ok\b.* does not load, silently/m);
  expect(stdout).toMatch(/^slow\.js +ok\b.* ok\b.*\+\d+\.\d s/m);
  expect(stdout).toMatch(/^together +1 conflict +1 conflict/m);
  expect(conflictsOf(run)).toEqual([
    [HOSTS[0], "slow.js takes no name of another plugin", ["finder", "slow.js"]],
    ["2.2.5", "finder takes no name of another plugin", ["slow.js", "finder"]],
  ]);
  expect(run.advice).toMatchObject([
    {
      upgrade: "no",
      sentence: expect.stringMatching(
        /^Do not upgrade yet: guard\.js, which can refuse tool calls, silently does not load on 2\.2\.5/,
      ),
      news: [
        expect.stringMatching(/^guard\.js/),
        expect.stringMatching(/^notes does not load.*newer release 2\.0\.0 fixes this\.$/),
      ],
    },
  ]);
  expect(snapshot(home)).toEqual(before);
  const stored = readdirSync(run.ledger, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(stored.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(KEY))).toEqual([]);
});

test("each host is judged with its own release, and with the plugin's own settings", {
  timeout: TIMEOUT_MS,
}, async () => {
  const cache = cacheFolder();
  const { publish } = await setUp();
  const manifest = (version) => JSON.stringify({ name: "notes", version, type: "module", main: "index.js" });
  const demands = `import { readFileSync } from "node:fs";
if (!readFileSync(process.env.HOME + "/.config/opencode/notes.json", "utf8") || !process.env.NOTES_TEAM) throw new Error("no settings");`;
  const release = (version, source) =>
    publish("notes", version, tgz({ "package/package.json": manifest(version), "package/index.js": source }));
  release("1.0.0", demands + plugin("notes", { tools: ["note"], only1: true }));
  release("2.0.0", `${demands}${plugin("notes", { tools: ["note"] }).replace('id: "notes", server,', 'id: "notes",')}`);
  const home = folderWith({
    ".config/opencode/opencode.json": JSON.stringify({ plugin: ["notes"] }),
    ".config/opencode/notes.json": "{}",
    ".cache/opencode/packages/notes@latest/node_modules/notes/package.json": manifest("1.0.0"),
  });
  const env = { HOME: home, XDG_CONFIG_HOME: "", XDG_CACHE_HOME: "", ASSAY_CACHE: cache, NOTES_TEAM: "blue-team" };
  const cwd = folderWith();

  const run = await assayJson(cwd, ["check", "--setup", ...bothLines], { env });
  const { stdout } = await assay(cwd, ["show", run.ledger]);

  expect(stdout).toMatch(/^notes@1\.0\.0 → 2\.0\.0 +ok +ok\b/m);
  expect(run.advice).toMatchObject([{ upgrade: "yes" }]);
});

test("a failing set is reduced to the plugins that cause it, and can be replayed", {
  timeout: TIMEOUT_MS,
}, async () => {
  const tools = (prefix) => Array.from({ length: 62 }, (_, index) => `${prefix}_${index}`);
  const cwd = folderWith({
    "a.js": plugin("a", { tools: tools("a"), text: "Write dates as YYYY-MM-DD." }),
    "b.js": plugin("b", { text: "Answer in one sentence.", replaces: true }),
    "c.js": plugin("c", { tools: tools("c") }),
  });

  const run = await assayJson(cwd, ["check", "a.js", "b.js", "c.js", "--together", "--host", HOSTS[0]]);
  const again = await assayJson(cwd, ["replay", run.ledger, "what a.js adds is kept", "--suite", "together"]);

  expect(conflictsOf(run)).toEqual([
    [HOSTS[0], "valid tools", ["a.js", "c.js"]],
    [HOSTS[0], "what a.js adds is kept", ["a.js", "b.js"]],
  ]);
  expect(again.results).toMatchObject([{ outcome: "failed", reason: expect.stringContaining("YYYY-MM-DD") }]);
});
