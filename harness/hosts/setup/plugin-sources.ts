import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { type AssayError, usageError } from "../../errors.js";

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
  /** What `{env:…}` and `{file:…}` in its entry stood for. */
  substituted?: string[];
  /** Set for a plugin of the TUI and for a custom tool, which the server's plugin loader never sees. */
  part?: "tui" | "tool";
  /** The config file or variable that names it, or the folder that holds it. */
  from: string;
}

/** The plugin lists of one config file. A list that the file lacks is undefined. */
export interface PluginLists {
  plugin?: ConfiguredPlugin[];
  plugins?: ConfiguredPlugin[];
  /** What is wrong with `plugin`. 1.x refuses the whole file for it, and 2.x only the bad entry. */
  fault?: AssayError;
}

export const CONFIG_NAMES = ["opencode.json", "opencode.jsonc"];
const LARGEST_CONFIG = 10 * 2 ** 20;
const CREDENTIAL_STORE = /\/opencode\/((mcp-)?auth\.json|opencode[^/]*\.db[^/]*)$/;
const PLUGIN_FORM = 'Write "plugin" as a list, each entry as "name" or ["name", { options }].';

const options = z.record(z.string(), z.unknown());
const ENTRIES = {
  plugin: z.union([z.string(), z.tuple([z.string(), options])]),
  plugins: z.union([z.string(), z.object({ package: z.string(), options: options.optional() })]),
};

/** Without `around`, `{env:…}` and `{file:…}` stay as they are. */
export function readConfigFile(path: string | undefined, around?: Surroundings): PluginLists {
  const stats = path ? statSync(path, { throwIfNoEntry: false }) : undefined;
  if (!path || !stats?.isFile()) return {};
  if (stats.size > LARGEST_CONFIG) throw usageError(`${path} is over the limit of 10 MB for a config.`, "Shorten it.");
  return parseLists(new TextDecoder().decode(readFileSync(path)), path, dirname(resolve(path)), around);
}

export const readConfigFolder = (folder: string, around: Surroundings): PluginLists[] =>
  CONFIG_NAMES.map((name) => readConfigFile(join(folder, name), around));

export const readInlineConfig = (around: Surroundings): PluginLists =>
  parseLists(around.env?.OPENCODE_CONFIG_CONTENT ?? "", "OPENCODE_CONFIG_CONTENT", around.directory, around);

/** Both lines pass over a TUI config that they cannot read. */
export function readTuiConfig(read: () => PluginLists): PluginLists {
  try {
    const lists = read();
    return lists.fault ? {} : lists;
  } catch {
    return {};
  }
}

/** The text of a file of the user's, unless it is missing, huge, or a file of the host's credential store. */
export function readUserFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    const isStore = [path, realpathSync(path)].some((each) => CREDENTIAL_STORE.test(each));
    if (isStore || !stats.isFile() || stats.size > LARGEST_CONFIG) return undefined;
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}

export const isOn = (variable: string | undefined): boolean => /^(1|true)$/i.test(variable ?? "");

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
  if (isOn(env?.OPENCODE_DISABLE_PROJECT_CONFIG)) return [];
  const upFrom = (folder: string): string[] =>
    isLast(folder) || dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
  return upFrom(resolve(directory));
}

// An error names the line and never quotes it, because a config holds keys.
export function parseLists(text: string, from: string, folder: string, around?: Surroundings): PluginLists {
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
  let fault: AssayError | undefined;
  const read = (key: keyof typeof ENTRIES) => {
    const list = tree?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
    const skip = ({ offset }: Node, what: string) => {
      if (key === "plugin") fault ??= refuse(offset, `${what}, so OpenCode 1.x refuses this config`, PLUGIN_FORM);
      return [];
    };
    if (list && list.type !== "array") return skip(list, `"${key}" is not a list`);
    return list?.children?.flatMap((node) => {
      const { value, substituted } = substitute(text.slice(node.offset, node.offset + node.length), folder, around);
      const entry = ENTRIES[key].safeParse(value).data;
      if (entry === undefined) return skip(node, `an entry of "${key}" names no plugin`);
      const [spec, options] =
        typeof entry === "string" ? [entry] : Array.isArray(entry) ? entry : [entry.package, entry.options];
      return spec ? { ...locate(spec, folder), options, substituted, from } : [];
    });
  };
  return { plugin: read("plugin"), plugins: read("plugins"), fault };
}

/** The hosts replace `{env:NAME}` and `{file:path}` before they parse, so one can stand outside a string. */
const withoutBareVariables = (text: string): string =>
  text.replace(/"(?:\\.|[^"\\\n])*"|\/\/.*|(\{(?:env|file):[^}\n]+\})/g, (match, bare) =>
    bare ? `"${" ".repeat(bare.length - 2)}"` : match,
  );

/** Parses one entry as the hosts do. The rest of a config is left alone, so no provider's key is read. */
function substitute(text: string, folder: string, around?: Surroundings): { value: unknown; substituted: string[] } {
  const substituted: string[] = [];
  if (!around) return { value: parse(text), substituted };
  const { env = {}, home = "~" } = around;
  const take = (value = "") => {
    if (value) substituted.push(value);
    return value;
  };
  const readFile = (path: string) => readUserFile(resolve(folder, path.replace(/^~(?=\/)/, home)))?.trim();
  const parseWith = (encode: (value: string) => string, errors?: ParseError[]): unknown => {
    const whole = text
      .replace(/\{env:([^}]+)\}/g, (_, name) => encode(take(env[name])))
      .replace(/\{file:([^}]+)\}/g, (_, path) => escapeJson(take(readFile(path))));
    return parse(whole, errors, { allowTrailingComma: true });
  };
  const errors: ParseError[] = [];
  const value = parseWith(String, errors);
  // 2.x tries again with the variables escaped.
  return { value: errors.length > 0 ? parseWith(escapeJson) : value, substituted };
}

const escapeJson = (text: string): string => JSON.stringify(text).slice(1, -1);

function locate(spec: string, folder: string): Pick<ConfiguredPlugin, "spec" | "name" | "kind" | "path"> {
  const isUrl = spec.startsWith("file:///");
  if (!isUrl && !spec.startsWith(".") && !isAbsolute(spec)) {
    return { spec, name: /^(@[^/@]+\/)?[^@:/]+(?=@|$)/.exec(spec)?.[0] ?? spec, kind: "package" };
  }
  const path = resolve(folder, isUrl ? fileURLToPath(spec.replace(/%(?![\da-f]{2})/gi, "%25")) : spec);
  return { spec, name: basename(path), kind: existsSync(`${path}/`) ? "folder" : "file", path };
}
