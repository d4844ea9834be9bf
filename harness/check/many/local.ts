// A plugin on the user's disk runs from where it lies, unbuilt and unpacked. This copies it as it is, and runs nothing.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import { create } from "tar";
import { globSync } from "tinyglobby";
import { usageError } from "../../errors.js";
import type { ConfiguredPlugin } from "../../hosts/setup/setup.js";

type Manifest = Record<string, unknown> & { dependencies?: Record<string, string> };

const MOST_FILES = 5000;
const MOST_BYTES = 100 * 2 ** 20;
const CODE = /\.[cm]?[jt]sx?$/;
const ENDINGS = ["", ...["ts", "tsx", "js", "mjs", "cjs"].flatMap((ending) => [`.${ending}`, `/index.${ending}`])];
const IMPORT = /(?:\bfrom\s*|\bimport\s*\(?\s*|\brequire\s*\(\s*)["']([^"'\n]+)["']/g;
const TEXT_FILE = /["'`](\.\.?\/[^"'`\n]+\.(?:md|txt|jsonc?|ya?ml|toml))["'`]/g;
const HOLDS_KEYS = /^(\.env.*|.*\.env|\.npmrc|(mcp-)?auth\.json|opencode\.(jsonc?|db.*)|.*\.(pem|key))$/;
const TOOL_ENTRY = "assay-tools.js";
const BY_ITSELF = "Check the plugin by itself: assay check <its folder>.";

/** Makes a package of a plugin's file or folder and of what that imports, in `scratch`. Gives the archive's path. */
export async function archiveLocal(path: string, scratch: string, part?: ConfiguredPlugin["part"]): Promise<string> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw usageError(`${path} does not exist.`, "Correct its path in the config, or take it out.");
  const { root, files, manifest } = stats.isDirectory() ? describeFolder(path) : describeFile(path, part);
  const kept = [...new Set(files)].filter((file) => !HOLDS_KEYS.test(basename(file)));
  if (kept.length > MOST_FILES || kept.reduce((sum, file) => sum + statSync(file).size, 0) > MOST_BYTES) {
    throw usageError(`${path} is over the limit of ${MOST_FILES} files and 100 MB for a copy.`, BY_ITSELF);
  }
  const cwd = mkdtempSync(join(scratch, "local-"));
  mkdirSync(join(cwd, "package"));
  for (const file of kept) cpSync(file, join(cwd, "package", relative(root, file)), { dereference: true });
  writeFileSync(join(cwd, "package/package.json"), JSON.stringify(manifest, null, 2));
  if (part === "tool") writeFileSync(join(cwd, "package", TOOL_ENTRY), toolEntry(relative(root, path)));
  const file = join(cwd, "local.tgz");
  await create(
    { file, cwd, gzip: true, portable: true, noMtime: true },
    globSync("package/**", { cwd, dot: true }).sort(),
  );
  return file;
}

/** A plugin that registers a file's custom tools as 1.x does, which treats both kinds of tool alike from then on. */
const toolEntry = (file: string): string => `import * as exported from ${JSON.stringify(`./${file}`)};
const stem = ${JSON.stringify(parse(file).name)};
const tools = Object.entries(exported)
  .filter(([, value]) => typeof value === "object" && value && "args" in value && "description" in value && "execute" in value)
  .map(([name, tool]) => [name === "default" ? stem : stem + "_" + name, tool]);
export default async () => ({ tool: Object.fromEntries(tools) });
`;

function describeFile(path: string, part: ConfiguredPlugin["part"]) {
  const { files, dependencies } = followImports([path]);
  const root = foldersAbove(path).find((folder) => files.every((file) => isIn(folder, file))) as string;
  const main = relative(root, path);
  const entry = part === "tui" ? { exports: { "./tui": `./${main}` } } : { main: part === "tool" ? TOOL_ENTRY : main };
  const manifest = { ...identity(path), type: "module", ...entry, dependencies };
  return { root, files, manifest };
}

function describeFolder(root: string) {
  const { name, version, type, main, exports, imports, engines, dependencies } = readManifest(root);
  const declared = JSON.stringify([main, exports]).match(/(?<=")[^"]+(?=")/g) ?? [];
  const entries = ["index", "server", "tui", ...declared].flatMap((entry) => findFile(join(root, entry)) ?? []);
  const imported = followImports(entries.filter((entry) => !entry.endsWith(".d.ts")));
  const outside = imported.files.find((file) => !isIn(root, file));
  if (outside)
    throw usageError(`${root} imports ${outside}, from outside its folder, so it cannot be copied.`, BY_ITSELF);
  const rest = globSync("**", {
    cwd: root,
    absolute: true,
    followSymbolicLinks: false,
    ignore: ["**/node_modules", "ledgers"],
  });
  const manifest = {
    ...identity(root, name, version),
    ...{ type, main, exports, imports, engines },
    dependencies: { ...dependencies, ...imported.dependencies },
  };
  return { root, files: [...imported.files, ...rest], manifest };
}

/** The files that these import or name, themselves included, and the packages, each at the version that the user has. */
function followImports(entries: string[]): { files: string[]; dependencies: Record<string, string> } {
  const files = new Set(entries);
  const dependencies: Record<string, string> = {};
  for (const file of files) {
    if (!CODE.test(file) || files.size > MOST_FILES) continue;
    const source = readFileSync(file, "utf8").replace(/^\s*import\s+type\b[^"']*["'].*?["']/gm, "");
    for (const [, specifier = ""] of [...source.matchAll(IMPORT), ...source.matchAll(TEXT_FILE)]) {
      const name = isBuiltin(specifier) ? undefined : /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier)?.[0];
      const version = name && versionAt(file, name);
      if (version) dependencies[name] = version;
      const found = specifier.startsWith(".") && findFile(resolve(dirname(file), specifier));
      if (found) files.add(found);
    }
  }
  return { files: [...files], dependencies };
}

function versionAt(file: string, name: string): string | undefined {
  for (const folder of foldersAbove(file)) {
    const version =
      readManifest(join(folder, "node_modules", name)).version ?? readManifest(folder).dependencies?.[name];
    if (typeof version === "string") return version;
  }
  // OpenCode installs this one into each of its config folders.
  return name === "@opencode-ai/plugin" ? "^1.0.0" : undefined;
}

function identity(path: string, name?: unknown, version?: unknown) {
  const stem = basename(path).replace(CODE, "").toLowerCase();
  return { name: name ?? (stem.match(/[a-z0-9]+/g)?.join("-") || "plugin"), version: version ?? "0.0.0" };
}

function readManifest(folder: string): Manifest {
  const path = join(folder, "package.json");
  try {
    return existsSync(path) ? { ...JSON.parse(new TextDecoder().decode(readFileSync(path))) } : {};
  } catch {
    throw usageError(`${path} is not valid JSON.`, "Correct it.");
  }
}

// TypeScript names a file by the ending that it would have once compiled.
const findFile = (path: string): string | undefined =>
  [...ENDINGS.map((ending) => path + ending), path.replace(/\.([cm]?)js$/, ".$1ts")].find(
    (each) => existsSync(each) && statSync(each).isFile(),
  );

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];

const isIn = (folder: string, file: string): boolean => relative(folder, file).split(sep)[0] !== "..";
