import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { usageError } from "../errors.js";

/** Where OpenCode would be started. Without `home`, the global and the system's config are left out. */
export interface Surroundings {
  directory: string;
  home?: string;
  env?: Record<string, string | undefined>;
}

/** A plugin as a config names it. `loose` is one that lies in a `plugins/` folder and is named nowhere. */
export interface ConfiguredPlugin {
  spec: string;
  /** The package's, the file's or the folder's name. */
  name: string;
  kind: "package" | "file" | "folder" | "loose";
  /** Absolute. Every kind but `package` has one, whether or not it exists. */
  path?: string;
  options?: Record<string, unknown>;
  /** The config file or variable that names it, or the folder that holds it. */
  from: string;
}

/** The plugin lists of one config file. A list that the file lacks is undefined. */
export interface PluginLists {
  plugin?: ConfiguredPlugin[];
  plugins?: ConfiguredPlugin[];
}

export const CONFIG_NAMES = ["opencode.json", "opencode.jsonc"];
const LARGEST_CONFIG = 10 * 2 ** 20;

const options = z.record(z.string(), z.unknown());
const spec = z.string().min(1);
const ENTRIES = {
  plugin: { schema: z.union([spec, z.tuple([spec, options])]), form: '"name" or ["name", { options }]' },
  plugins: {
    schema: z.union([spec, z.object({ package: spec, options: options.optional() })]),
    form: '"name" or { "package": "name", "options": { … } }',
  },
};

export function readConfigFile(path: string | undefined, { env }: Surroundings): PluginLists {
  const stats = path ? statSync(path, { throwIfNoEntry: false }) : undefined;
  if (!path || !stats?.isFile()) return {};
  if (stats.size > LARGEST_CONFIG) throw usageError(`${path} is over the limit of 10 MB for a config.`, "Shorten it.");
  return parseLists(new TextDecoder().decode(readFileSync(path)), path, dirname(resolve(path)), env);
}

export const readConfigFolder = (folder: string, around: Surroundings): PluginLists[] =>
  CONFIG_NAMES.map((name) => readConfigFile(join(folder, name), around));

export const readInlineConfig = ({ directory, env }: Surroundings): PluginLists =>
  parseLists(env?.OPENCODE_CONFIG_CONTENT ?? "", "OPENCODE_CONFIG_CONTENT", directory, env);

export const loosePlugin = (path: string): ConfiguredPlugin => ({
  spec: path,
  name: basename(path),
  kind: "loose",
  path,
  from: dirname(path),
});

export const globalFolder = ({ home, env }: Surroundings): string[] =>
  home ? [join(env?.XDG_CONFIG_HOME || join(home, ".config"), "opencode")] : [];

export const systemFolder = ({ home }: Surroundings): string[] =>
  home ? [process.platform === "darwin" ? "/Library/Application Support/opencode" : "/etc/opencode"] : [];

/** The project's folder and those above it, nearest first, up to the one for which `isLast` holds. */
export function projectFolders({ directory, env }: Surroundings, isLast = (_: string) => false): string[] {
  if (/^(1|true)$/i.test(env?.OPENCODE_DISABLE_PROJECT_CONFIG ?? "")) return [];
  const upFrom = (folder: string): string[] =>
    isLast(folder) || dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
  return upFrom(resolve(directory));
}

// An error names the line and never quotes it, because a config holds keys.
function parseLists(text: string, from: string, folder: string, env: Surroundings["env"]): PluginLists {
  const errors: ParseError[] = [];
  const tree = parseTree(withoutBareVariables(text), errors, { allowTrailingComma: true, allowEmptyContent: true });
  const refuse = (offset: number, fault: string, remedy: string) =>
    usageError(`${from}, line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${fault}.`, remedy);
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    const remedy = "OpenCode cannot read this config either. Correct it, and save it as UTF-8.";
    throw refuse(errors[0].offset, `the config is not valid JSON (${cause.toLowerCase()})`, remedy);
  }
  if (tree && tree.type !== "object") throw refuse(tree.offset, "the config is not an object", "Enclose it in { }.");
  const read = (key: keyof PluginLists) => {
    const list = tree && findNodeAtLocation(tree, [key]);
    const { schema, form } = ENTRIES[key];
    const remedy = `Write "${key}" as a list, each entry as ${form}.`;
    if (list && list.type !== "array") throw refuse(list.offset, `"${key}" is not a list`, remedy);
    return list?.children?.map((node) => {
      const entry = schema.safeParse(getNodeValue(node)).data;
      if (!entry) throw refuse(node.offset, `an entry of "${key}" names no plugin`, remedy);
      const [written, options] =
        typeof entry === "string" ? [entry] : Array.isArray(entry) ? entry : [entry.package, entry.options];
      const spec = written.replace(/\{env:([^}]+)\}/g, (_, name) => env?.[name] ?? "");
      return { ...locate(spec, folder), options, from };
    });
  };
  return { plugin: read("plugin"), plugins: read("plugins") };
}

/** The hosts replace `{env:NAME}` and `{file:path}` before they parse, so one can stand outside a string. */
const withoutBareVariables = (text: string): string =>
  text.replace(/"(?:\\.|[^"\\\n])*"|\/\/.*|(\{(?:env|file):[^}\n]+\})/g, (match, bare) =>
    bare ? "null".padEnd(bare.length) : match,
  );

function locate(spec: string, folder: string): Pick<ConfiguredPlugin, "spec" | "name" | "kind" | "path"> {
  const isUrl = spec.startsWith("file:///");
  if (!isUrl && !spec.startsWith(".") && !isAbsolute(spec)) {
    return { spec, name: /^(@[^/@]+\/)?[^@:/]+(?=@|$)/.exec(spec)?.[0] ?? spec, kind: "package" };
  }
  const path = resolve(folder, isUrl ? fileURLToPath(spec.replace(/%(?![\da-f]{2})/gi, "%25")) : spec);
  return { spec, name: basename(path), kind: existsSync(`${path}/`) ? "folder" : "file", path };
}
