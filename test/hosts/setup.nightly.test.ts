import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { lineOf } from "../../harness/hosts/features.js";
import { findUserCode } from "../../harness/hosts/setup/setup.js";
import { loadLock, provideHost } from "../../harness/provision/index.js";
import { outerLayer } from "../../harness/sandbox/namespaces.js";
import { recordProgress } from "../provision/support.js";
import { assayJson, bothLines, folderWith, HOSTS, repository } from "../support/assay.js";

// Each plugin says its own name when the host sets it up. A listed one is a folder, which both lines take.
const CASE = `import { hash } from "node:crypto";
import { basename } from "node:path";
import { expect, say, test } from "opencode-assay";
import { findRelease } from ${JSON.stringify(join(repository, "dist/harness/hosts/setup/releases.js"))};
import { findUserCode } from ${JSON.stringify(join(repository, "dist/harness/hosts/setup/setup.js"))};

const json = JSON.stringify;
const source = (name) => \`const say = (options) => void console.log("LOADED \${name}" + (options?.a ?? ""));
  export default { id: "\${name}", server: async (_, o) => say(o) ?? {}, setup: (ctx) => ctx.session && say(ctx.options) };\`;
const loose = (path) => ({ [path]: source(basename(path)) });
const tool = (path) => ({ [path]: \`console.log("LOADED \${basename(path)}");
  export default { description: "A tool", args: {}, execute: async () => "" };\` });
const folder = (path, said = basename(path), version = "1.0.0") => ({
  [path + "/index.js"]: source(said),
  [path + "/package.json"]: json({ name: basename(path), version, type: "module", main: "index.js" }),
});
const listed = (at, file, lists) => ({
  [at + file]: json(Object.fromEntries(Object.entries(lists).map(([key, name]) => [key, ["./" + name]]))),
  ...Object.fromEntries(Object.values(lists).map((name) => [at + name + "/index.js", source(name)])),
});
const cached = (at, version) => folder(\`.cache/opencode/\${at}/node_modules/x-npm\`, "x-npm@" + version, version);
const GIT = "x-git@git+file:///nowhere/repo.git#main";
const GLOBAL = ".config/opencode/";
const SOME = {
  files: { ...listed("", "opencode.json", { plugin: "x-project" }), ...tool(".opencode/tools/x-tool.js") },
  home: loose(GLOBAL + "plugins/x-global.js"),
};

const SETUPS = {
  "every folder": {
    files: {
      ...listed("", "opencode.json", { plugin: "x-project", plugins: "x-new-key" }),
      ...listed("", "opencode.jsonc", { plugin: "x-commented" }),
      ...listed(".opencode/", "opencode.json", { plugin: "x-hidden" }),
      ...loose(".opencode/plugins/x-loose.js"),
      ...loose(".opencode/plugins/x-module.mjs"),
      ".opencode/plugins/x-folder/index.js": source("x-folder"),
      ...tool(".opencode/tools/x-tool.js"),
      ...tool(".opencode/tools/x-module-tool.mjs"),
    },
    ancestor: listed("", "opencode.json", { plugin: "x-above" }),
    home: {
      ...listed(GLOBAL, "config.json", { plugin: "x-replaced" }),
      ...listed(GLOBAL, "opencode.jsonc", { plugin: "x-global" }),
      ...loose(GLOBAL + "plugin/x-global.ts"),
      ...loose(".opencode/plugins/x-home.js"),
      ...tool(GLOBAL + "tool/x-global-tool.ts"),
    },
  },
  "a key that is given twice, and a plugins object": {
    files: {
      "opencode.json": '{ "plugin": ["./x-first"], "plugins": { "a": 1 }, "plugin": ["./x-last"] }',
      ...folder("x-first"),
      ...folder("x-last"),
    },
  },
  "a bad entry among the plugins": {
    files: { "opencode.json": json({ plugin: ["./x-a"], plugins: [5, "./x-b"] }), ...folder("x-a"), ...folder("x-b") },
  },
  "references in specs and options": {
    files: {
      "opencode.json": '{ "plugin": [["{file:./spec.txt}", { "a": "{file:~/a.txt}" }], ["./{env:B}", { "a": {env:N} }]] }',
      "spec.txt": "./x-a\\n",
      ...folder("x-a"),
      ...folder("x-b"),
    },
    home: { "a.txt": '"quoted"\\n' },
    env: { B: "x-b", N: "7" },
  },
  "npm's spellings of a folder": {
    files: { ".opencode/opencode.json": json({ plugin: ["~/x-home", "file:./x-here"] }), ...folder("x-here") },
    home: folder("x-home"),
  },
  "releases in the cache": {
    files: { "opencode.json": json({ plugin: ["x-npm", GIT] }) },
    home: {
      ...cached("packages/x-npm@latest", "1.0.0"),
      ...cached("npm/x-npm@latest/9", "2.0.0"),
      ...cached("npm/x-npm@latest/10", "3.0.0"),
      ...folder(\`.cache/opencode/packages/\${GIT}/node_modules/x-git\`),
      ...folder(\`.cache/opencode/npm/git-repo-\${hash("sha256", GIT).slice(0, 12)}/1/node_modules/x-git\`),
    },
  },
  OPENCODE_PURE: { ...SOME, env: { OPENCODE_PURE: "1" } },
  OPENCODE_CONFIG_PROJECT_DISABLE: { ...SOME, env: { OPENCODE_CONFIG_PROJECT_DISABLE: "1" } },
};

for (const [title, { files, ...host }] of Object.entries(SETUPS)) {
  test(title, async ({ open, cell }) => {
    const expects = { loadFailure: true, ignoredConfig: true };
    const project = await open({ files, host: { ...host, inProject: true }, expects });
    await (await project.session()).prompt("Hello.", [say("Hello.")]);

    const around = { directory: project.directory, home: project.home, env: host.env };
    const names = findUserCode(cell.line, around)
      .map((plugin) => basename(findRelease(cell.line, plugin, around).source) + (plugin.options?.a ?? ""))
      .filter((name) => name.startsWith("x-"));

    expect(names).not.toEqual([]);
    await expect.poll(() => project.output().stdout.match(/(?<=LOADED )\\S+/g)?.join()).toBe(names.join());
  });
}`;

test("the server of a real host loads what is found, in that order", { timeout: 600_000 }, async () => {
  const { results } = await assayJson(folderWith({ "find.case.ts": CASE }), ["run", ...bothLines]);

  expect(results.filter(({ outcome }) => outcome !== "passed")).toEqual([]);
  expect(results).toHaveLength(16);
});

const SAYS_ITS_NAME = (name) => `import { appendFileSync } from "node:fs";
const say = async () => appendFileSync(process.env.HOME + "/loaded", "${name}\\n");
export default { id: "${name}", tui: say, setup: say };`;
const tuiFolder = (path) => ({
  [`${path}/tui.js`]: SAYS_ITS_NAME(basename(path)),
  [`${path}/package.json`]: JSON.stringify({ name: basename(path), type: "module", exports: { "./tui": "./tui.js" } }),
});

// A case's TUI gets its plugins from assay, so this one is started by hand.
test.runIf(process.platform === "linux").each(HOSTS)("the TUI of %s loads what is found", async (version) => {
  const { path } = await provideHost(version, await loadLock(repository), recordProgress());
  const home = folderWith({
    ".config/opencode/tui.json": JSON.stringify({ plugin: ["./file.js", "./global"] }),
    ".config/opencode/file.js": SAYS_ITS_NAME("file.js"),
    ...tuiFolder(".config/opencode/global"),
    ...tuiFolder(".config/opencode/plugins/loose"),
    "app/.git/HEAD": "",
    "app/tui.json": JSON.stringify({ plugin: ["./project"] }),
    ...tuiFolder("app/project"),
  });
  const directory = join(home, "app");
  const found = findUserCode(lineOf(version), { directory, home }).filter(({ part }) => part === "tui");

  const start = `stty rows 30 cols 100; exec "$OPENCODE" ${lineOf(version) === 2 ? "--standalone" : ""}`;
  const [bwrap, ...args] = [...outerLayer(), "script", "-qc", start, "/dev/null"];
  const offline = { npm_config_offline: "true", OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1" };
  const env = { ...offline, OPENCODE: path, HOME: home, TMPDIR: home, PATH: process.env.PATH, TERM: "xterm" };
  const tui = execa(bwrap, args, { cwd: directory, env, extendEnv: false, reject: false });
  onTestFinished(async () => void (tui.kill("SIGKILL") && (await tui)));

  const log = join(home, "loaded");
  const loaded = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").sort() : []);
  expect(found.length).toBeGreaterThan(1);
  await expect.poll(loaded, { timeout: 90_000 }).toEqual(found.map(({ name }) => name).sort());
});
