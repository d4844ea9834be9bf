import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { Document } from "yaml";
import { z } from "zod";
import { readContent } from "../../components/content.js";
import { parseJson } from "../../components/json.js";
import { compare } from "../../components/paths.js";
import { formatProblem, Problems, silent } from "../../components/problems.js";
import { readDefinition } from "../../components/source/definition.js";
import { type Frontmatter, isMap, type ParsedFields, parseFrontmatter } from "../../components/source/frontmatter.js";
import { readRules, type WrittenRule } from "../../components/source/rules.js";
import { warnOfSurprises } from "../../components/source/surprises.js";
import { typoOf } from "../../components/source/typos.js";
import { AssayError, ExitCode } from "../../errors.js";
import { internalAgents } from "../../hosts/definitions.js";
import { effects } from "../../hosts/rules.js";
import { excerptsOf, type Inventory, type Item, itemOf } from "./item.js";

// The first two segments of each are the folder below which the hosts name a file.
const places: [Item["kind"], string[]][] = [
  ["agent", [".opencode/{agent,agents}/**/*.md", ".opencode/{mode,modes}/*.md"]],
  ["command", [".opencode/{command,commands}/**/*.md"]],
  ["skill", ["{.opencode/skill,.opencode/skills,.agents/skills,.claude/skills}/**/[Ss][Kk][Ii][Ll][Ll].md"]],
];

type ConfigFile = ParsedFields & { file: string };

/** What a repository's author meant the hosts to find, sound or not. */
export function takeInventory(root: string): Inventory {
  const configs = find(root, ["{,.opencode/}opencode.{json,jsonc}"]).map((file) => readConfig(root, file));
  const markdown = places.flatMap(([kind, patterns]) => find(root, patterns).map((file) => readItem(root, kind, file)));
  // A Markdown file's fields win over those of a config entry with its name.
  const merge = (item: Item): Item =>
    markdown.some(({ kind, names }) => kind === item.kind && names[2] === item.names[2])
      ? { ...item, fields: {}, excerpts: [] }
      : item;
  return {
    items: [...markdown, ...configs.flatMap(configuredItems).map(merge)].filter((item) => !isInternal(item)),
    instructions: findInstructions(root, configs),
    shared: configs.map((config) => ({
      file: config.file,
      rules: [...readRules(config, silent), ...misplacedRules(config)],
    })),
    hasPlugins:
      find(root, [".opencode/{plugin,plugins}/**"]).length > 0 ||
      configs.some(({ data }) => data.plugin || data.plugins),
  };
}

const isInternal = ({ kind, names }: Item) => kind === "agent" && internalAgents.includes(names[2] ?? "");

const find = (root: string, patterns: string[]): string[] =>
  globSync(patterns, { cwd: root, dot: true, expandDirectories: false }).sort(compare);

function readItem(root: string, kind: Item["kind"], file: string): Item {
  const problems = new Problems();
  const report = problems.about(file);
  const parsed = parseFrontmatter(readFileSync(join(root, file), "utf8"), report);
  const frontmatter = parsed ?? asFrontmatter({ data: {}, lineOf: () => 1 }, "");
  const definition = readDefinition(kind, file.split("/").slice(2).join("/"), frontmatter, report);
  if (parsed) warnOfSurprises(definition, report);
  return {
    ...itemOf(kind, definition, file),
    rules: kind === "agent" ? [...definition.rules, ...misplacedRules(frontmatter)] : [],
    faults: problems.all.map(formatProblem),
    readable: parsed !== undefined,
  };
}

function readConfig(root: string, file: string): ConfigFile {
  const problems = new Problems();
  const content = readContent(join(root, file));
  const json = content.bytes.length === 0 ? undefined : parseJson(content, problems.about(file), "");
  const [fault] = problems.all;
  if (fault) {
    throw new AssayError(formatProblem(fault).trim(), {
      exitCode: ExitCode.notQualified,
      remedy: "Fix the file: OpenCode refuses such a config, or drops a part of it in silence.",
    });
  }
  return { file, data: isMap(json?.value) ? { ...json.value } : {}, lineOf: json?.lineOf ?? (() => 1) };
}

function configuredItems({ file, data, lineOf }: ConfigFile): Item[] {
  return (["agent", "command"] as const).flatMap((kind) =>
    [kind, `${kind}s`].flatMap((section) =>
      Object.entries(isMap(data[section]) ? data[section] : {}).map(([name, value]): Item => {
        const entry = isMap(value) ? { ...value } : {};
        const settings: ParsedFields = { data: entry, lineOf: (...path) => lineOf(section, name, ...path) };
        // The host fills in `{file:…}` and `{env:…}`.
        const body = String(entry.prompt ?? entry.system ?? entry.template ?? "").replace(
          /\{(file|env):[^}]*\}/g,
          "\n",
        );
        const definition = readDefinition(kind, `${name}.md`, asFrontmatter(settings, body), silent);
        const item = itemOf(kind, definition, file);
        const disabled = item.disabled || entry.disabled === true;
        return { ...item, disabled, unknownKeys: [], rules: [...item.rules, ...misplacedRules(settings)] };
      }),
    ),
  );
}

function findInstructions(root: string, configs: ConfigFile[]): Inventory["instructions"] {
  const read = (file: string) => ({ file, excerpts: excerptsOf(readFileSync(join(root, file), "utf8")) });
  // Where there is no AGENTS.md, one of these was meant as it.
  const [main] = existsSync(join(root, "AGENTS.md")) ? ["AGENTS.md"] : find(root, ["{agents,Agents,AGENT,CLAUDE}.md"]);
  const named = configs
    .flatMap(({ data }) => (Array.isArray(data.instructions) ? data.instructions.map(String) : []))
    .filter((pattern) => !/^(https?:|~|\/|\.\.\/)/.test(pattern))
    .flatMap((pattern): Inventory["instructions"] => {
      const files = find(root, [pattern]);
      return files.length > 0 || /[*?{]/.test(pattern) ? files.map(read) : [{ file: pattern, excerpts: null }];
    });
  return [...(main ? [read(main)] : []), ...named].filter(({ excerpts }) => excerpts?.length !== 0);
}

const asFrontmatter = (settings: ParsedFields, body: string): Frontmatter => ({
  ...settings,
  document: new Document(),
  body,
  repaired: [],
  without: () => body,
});

const ruleList = z.array(z.object({ action: z.string(), resource: z.string(), effect: z.enum(effects) }));

/** The rules under `permissions` or another typo of `permission`. Their author relies on them, whatever a host does. */
function misplacedRules({ data, lineOf }: ParsedFields): WrittenRule[] {
  const keys = Object.keys(data).filter((key) => typoOf(key, ["permission"]));
  return keys.flatMap((key) => {
    const list = ruleList.safeParse(data[key]).data;
    if (list)
      return list.map(({ action: tool, resource: pattern, effect }, at) => ({
        tool,
        pattern,
        effect,
        line: lineOf(key, at),
      }));
    return readRules({ data: { permission: data[key] }, lineOf: (_, ...path) => lineOf(key, ...path) }, silent);
  });
}
