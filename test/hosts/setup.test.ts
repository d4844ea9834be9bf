import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findPlugins, findUserCode } from "../../harness/hosts/setup/setup.js";
import { folderWith } from "../support/assay.js";

const json = JSON.stringify;

function find(line, files, env = {}) {
  const root = folderWith({ "home/work/app/.git/HEAD": "", ...files });
  const variables = Object.entries(env).map(([name, value]) => [name, String(value).replace("<root>", root)]);
  const around = { directory: join(root, "home/work/app"), home: join(root, "home") };
  return findPlugins(line, { ...around, env: Object.fromEntries(variables) });
}
const names = (line, files, env = {}) => find(line, files, env).map(({ name }) => name);

const EVERYWHERE = {
  "home/.config/opencode/opencode.json": json({ plugin: ["global"] }),
  "home/.config/opencode/plugins/global.ts": "",
  "home/.opencode/plugin/home.js": "",
  "home/work/opencode.json": json({ plugin: ["above-git"] }),
  "home/work/app/opencode.jsonc": '{ // mine\n "plugin": ["old-key",], "plugins": ["new-key"] }',
  "home/work/app/.opencode/opencode.json": json({ plugin: ["hidden"] }),
  "home/work/app/.opencode/plugins/loose.js": "",
  "home/work/app/.opencode/plugins/module.mjs": "",
  "home/work/app/.opencode/plugins/folder/index.js": "",
  "home/work/app/.opencode/plugins/lib/helper.js": "",
};

test("1.x reads one key, stops at the git root, and loads each folder's files after its config", () => {
  expect(names(1, EVERYWHERE)).toEqual(["global", "old-key", "global.ts", "hidden", "loose.js", "home.js"]);
});

test("2.x reads both keys and every folder above, and loads loose files and folders first", () => {
  const loose = ["global.ts", "home.js", "folder", "loose.js"];
  expect(names(2, EVERYWHERE)).toEqual([...loose, "global", "above-git", "old-key", "new-key", "hidden"]);
});

test("of two global files, 1.x takes the later list and 2.x both", () => {
  const files = {
    "xdg/opencode/opencode.json": json({ plugin: ["first"] }),
    "xdg/opencode/opencode.jsonc": json({ plugin: ["second"] }),
  };
  expect(names(1, files, { XDG_CONFIG_HOME: "<root>/xdg" })).toEqual(["second"]);
  expect(names(2, files, { XDG_CONFIG_HOME: "<root>/xdg" })).toEqual(["first", "second"]);
});

test("OPENCODE_CONFIG_DIR adds to the global folder on 1.x, and replaces it on 2.x", () => {
  const files = { "home/.config/opencode/plugins/global.js": "", "other/plugins/other.js": "" };
  expect(names(1, files, { OPENCODE_CONFIG_DIR: "<root>/other" })).toEqual(["global.js", "other.js"]);
  expect(names(2, files, { OPENCODE_CONFIG_DIR: "<root>/other" })).toEqual(["other.js"]);
});

test("1.x keeps the last mention of a package, with its version and options", () => {
  const found = find(1, {
    "home/.config/opencode/opencode.json": json({ plugin: ["@a/b@1.0.0", "c"] }),
    "home/work/app/opencode.json": json({ plugin: [["@a/b@2.0.0", { level: 2 }]] }),
  });
  expect(found).toMatchObject([{ spec: "c" }, { name: "@a/b", spec: "@a/b@2.0.0", options: { level: 2 } }]);
});

test("on 2.x an entry can switch a plugin off, and names no package when it selects by id", () => {
  const plugins = ["a", { package: "b", options: { x: 1 } }, "-a", "-opencode.provider.vllm", "opencode.tool.*"];
  expect(find(2, { "home/work/app/opencode.json": json({ plugins }) })).toMatchObject([
    { name: "b", options: { x: 1 } },
  ]);
});

test.each([
  ['{\n"plugin": "sk-very-secret", "plugins": ["a"]\n}', /line 2: "plugin" is not a list/],
  ['{"plugin": [\n"a",\n{ "sk-very-secret": 1 }]}', /line 3: an entry of "plugin" names no plugin/],
])("1.x refuses a bad plugin list, where 2.x goes on: %j", (config, message) => {
  const files = { "home/work/app/opencode.json": config };
  expect(() => find(1, files)).toThrow(message);
  expect(() => find(1, files)).not.toThrow(/sk-very-secret/);
  expect(names(2, files)).toEqual(["a"]);
});

test("only 1.x obeys OPENCODE_PURE, and only 2.x OPENCODE_CONFIG_PROJECT_DISABLE", () => {
  const files = { "home/work/app/opencode.json": json({ plugin: ["a"] }) };
  const onBoth = (env) => [names(1, files, env), names(2, files, env)];
  expect(onBoth({ OPENCODE_PURE: "true" })).toEqual([[], ["a"]]);
  expect(onBoth({ OPENCODE_CONFIG_PROJECT_DISABLE: "1" })).toEqual([["a"], []]);
});

test("2.x keeps no custom tool, and of the TUI's plugins only the global folders and packages", () => {
  const files = {
    ".config/opencode/tui.json": json({ plugin: ["./file.js", "global"] }),
    "app/tui.jsonc": json({ plugin: ["project"] }),
    "app/.opencode/tui.json": "{ damaged",
    "app/.opencode/tools/db.js": 'import "./helper.js"; export default { execute() {} };',
    "app/.opencode/tools/helper.js": "",
  };
  const parts = (line, more = {}) => {
    const home = folderWith({ ...files, ...more });
    return findUserCode(line, { directory: join(home, "app"), home }).map(({ part, name }) => `${part} ${name}`);
  };
  expect(parts(1)).toEqual(["tui file.js", "tui global", "tui project", "tool db.js"]);
  expect(parts(2)).toEqual(["tui global"]);
  expect(parts(2, { ".config/opencode/cli.json": json({ plugins: ["own"] }) })).toEqual(["tui own"]);
});

describe.each([1, 2])("on %i.x", (line) => {
  test("a path starts from the file that names it", () => {
    const elsewhere = join(folderWith(), "é.js");
    const plugin = ["./a.js", "../dir", pathToFileURL(elsewhere).href, "{env:PLACE}/b.ts"];
    const files = { "home/work/app/.opencode/opencode.json": json({ plugin }), "home/work/app/dir/index.js": "" };
    expect(find(line, files, { PLACE: "/opt" })).toMatchObject([
      { kind: "file", path: expect.stringMatching(/app\/\.opencode\/a\.js$/) },
      { kind: "folder", path: expect.stringMatching(/app\/dir$/) },
      { kind: "file", path: elsewhere },
      { kind: "file", path: "/opt/b.ts" },
    ]);
  });

  test("of two lists the last counts, and a plugins object is passed over", () => {
    const config = '{ "plugin": ["first"], "plugins": { "a": 1 }, "plugin": ["last"] }';
    expect(names(line, { "home/work/app/opencode.json": config })).toEqual(["last"]);
  });

  test("references are resolved in specs and options, but never from the credential store", () => {
    const options = '{ "a": "{file:~/a}", "n": {env:N}, "key": "{file:~/.local/share/opencode/auth.json}" }';
    const files = {
      "home/work/app/opencode.json": `{ "plugin": [["{file:spec}", ${options}]] }`,
      "home/work/app/spec": "p@1\n",
      "home/a": 'two\n"lines"\n',
      "home/.local/share/opencode/auth.json": "stored",
    };
    expect(find(line, files, { N: 7 })).toMatchObject([{ spec: "p@1", options: { a: 'two\n"lines"', n: 7, key: "" } }]);
  });

  test("a byte order mark, CRLF and a variable outside a string change nothing", () => {
    const config = '\uFEFF{\r\n"port": {env:PORT}, // "\r\n"plugin": ["a"]\r\n}\r\n';
    expect(names(line, { "home/work/app/opencode.json": config })).toEqual(["a"]);
  });

  test.each([
    ['{\n"apiKey": "sk-very-secret"\n"plugin": []\n}', /opencode\.json, line 3: .*not valid JSON \(comma expected\)/],
    ["[]", /line 1: the config is not an object/],
  ])("a bad config is refused with its line, which is not quoted: %j", (config, message) => {
    const run = () => find(line, { "home/work/app/opencode.json": config });
    expect(run).toThrow(message);
    expect(run).not.toThrow(/sk-very-secret/);
  });

  test("any text gives plugins or a usage error", () => {
    const pieces = fc.constantFrom(
      "{",
      "}",
      "[",
      "]",
      '"plugin":',
      '"plugins":',
      '"a"',
      ",",
      "{env:X}",
      "//",
      "\n",
      "1",
    );
    const texts = fc.oneof(
      fc.array(pieces).map((all) => all.join("")),
      fc
        .array(
          fc.oneof(
            fc.jsonValue(),
            fc.webPath().map((path) => `file://${path}`),
          ),
        )
        .map((plugin) => json({ plugin })),
    );
    const directory = folderWith();
    const property = fc.property(texts, (OPENCODE_CONFIG_CONTENT) => {
      try {
        for (const { spec } of findPlugins(line, { directory, env: { OPENCODE_CONFIG_CONTENT } }))
          expect(spec).toBeTypeOf("string");
      } catch (error) {
        expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(/line \d+/) });
      }
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});
