// What a plugin finds around it on the user's machine, beside its options.
import { existsSync } from "node:fs";
import { basename, isAbsolute, join, normalize } from "node:path";
import { escapePath, globSync } from "tinyglobby";
import { CONFIG_FOLDER } from "../user-config.js";
import { globalFolder, projectFolders, readUserFile, type Surroundings } from "./plugin-sources.js";

/** Files by their path from the sandbox's home and project, and variables. */
export type Settings = Record<"home" | "project" | "env", Record<string, string>>;

const DATA_FILE = /(\.(json[c5]?|ya?ml|toml|ini|conf|env|txt|md)|(^|\/)\.[\w-]+rc)$/;
const HOSTS_FILE =
  /^((opencode|tui|cli)\.jsonc?|package(-lock)?\.json|(AGENTS|CLAUDE)\.md|\.npmrc|(mcp-)?auth\.json|service\.json)$/;
const HOSTS_FOLDERS = ["**/node_modules", "**/.git", "{agent,command,mode,skill,theme}{,s}", "config.json"];
/** These describe the machine or steer the host, so the sandbox has its own. */
const SANDBOX_VARIABLE =
  /^(HOME|PATH|PWD|OLDPWD|SHELL|USER|LOGNAME|TERM|LANG|TZ|CI|TE?MP(DIR)?|\w+_PROXY|(XDG|LC|LD|DYLD|NODE|BUN|NPM|GIT|SSL|SSH|ASSAY)_.*|OPENCODE(_(\w*CONFIG\w*|PURE|DB|PID|CLIENT|PERMISSION|PASSWORD|(AUTH|DISABLE|MODELS|SERVER|TEST)_.*))?)$/i;

/**
 * The files and variables that are likely to be a plugin's own: those that its code or its options name, and files that
 * are named after it. No verdict rests on this guess. It only decides what the sandbox is given.
 */
export function findSettings(name: string, code: string, options: string[], around: Surroundings): Settings {
  const { directory, home, env = {} } = around;
  const stem = basename(name).replace(/\.[cm]?[jt]sx?$/, "");
  const names = [...new Set([stem, stem.replace(/^opencode-|-plugin$/g, "")])];
  const mentioned = new Set([...names, ...(`${code} "${options.join('" "')}"`.match(QUOTED_NAME) ?? [])]);
  const isMentioned = (path: string) =>
    mentioned.has(/^\.?[^./]*/.exec(path.replace(/^(plugin|tool)s?\//, ""))?.[0] ?? "");
  const inConfig = (folder: string, to: string) => read(folder, list(folder, ["**"]).filter(isMentioned), to);
  const namedAfter = (folder: string, dot: string) =>
    list(
      folder,
      names.map(escapePath).flatMap((each) => [`{.,}${each}.*`, `.${each}rc{,.*}`, `${dot}${each}/*`]),
    );
  const isInside = (path: string) => !isAbsolute(path) && !/^\.(\.|git\/)/.test(path);
  const paths = options.map((value) => normalize(value)).filter(isInside);
  const inHome = paths.flatMap((path) => (path.startsWith("~/") ? path.slice(2) : []));
  const configHome = env.XDG_CONFIG_HOME || join(home ?? "", ".config");
  const global = [...globalFolder(around), ...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : [])];
  const hidden = projectFolders(around).map((folder) => join(folder, ".opencode"));
  const variables = [...new Set(code.match(/\b[A-Z][A-Z\d_]{2,}\b/g))].filter(
    (each) => !SANDBOX_VARIABLE.test(each) && (each.includes("_") || code.includes(`env.${each}`)),
  );
  return {
    home: Object.fromEntries([
      ...(home ? read(home, [...namedAfter(home, "."), ...inHome]) : []),
      ...(home ? read(configHome, namedAfter(configHome, ""), ".config") : []),
      ...(home ? inConfig(join(home, ".opencode"), ".opencode") : []),
      ...global.flatMap((folder) => inConfig(folder, CONFIG_FOLDER)),
    ]),
    project: Object.fromEntries([
      ...hidden.toReversed().flatMap((folder) => inConfig(folder, ".opencode")),
      ...read(directory, [...namedAfter(directory, "."), ...paths]),
    ]),
    env: Object.fromEntries(variables.flatMap((each) => (env[each] === undefined ? [] : [[each, env[each]]]))),
  };
}

/** The start of a name within a quoted path. */
const QUOTED_NAME = /(?<=["'`/])\.?[\w-]{1,80}(?=[\w.-]{0,80}["'`/])/g;

const list = (cwd: string, patterns: string[]): string[] =>
  existsSync(cwd)
    ? globSync(patterns, { cwd, dot: true, deep: 4, ignore: HOSTS_FOLDERS, expandDirectories: false })
        .filter((path) => DATA_FILE.test(path))
        .sort()
    : [];

const read = (folder: string, paths: string[], to = ""): [string, string][] =>
  paths.flatMap((path) => {
    const text = HOSTS_FILE.test(basename(path)) ? undefined : readUserFile(join(folder, path));
    return text === undefined ? [] : [[join(to, path), text]];
  });
