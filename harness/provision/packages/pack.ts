import { copyFile, readFile, stat } from "node:fs/promises";
import { basename, extname, resolve } from "node:path";
import { usageError } from "../../errors.js";
import { packFiles } from "../archive.js";
import { isNetworkFailure, REGISTRY_REMEDY, Unreachable } from "../unreachable.js";
import type { FolderOptions } from "./pack-folder.js";
import { SubjectError } from "./subject-error.js";

const SOURCE_FILE = /\.(js|mjs|cjs|ts|mts|cts|jsx|tsx)$/;

/** Writes the archive that users would get, from a folder, a single file, a `.tgz` or an npm spec, into a scratch folder. */
export async function pack(spec: string, archive: string, options: FolderOptions & { cwd: string }): Promise<void> {
  const path = resolve(options.cwd, spec);
  const found = await stat(path).catch(() => undefined);
  if (!found) return fetchPackage(spec, options.cwd, archive);
  if (found.isDirectory()) return (await import("./pack-folder.js")).packFolder(path, archive, options);
  if (SOURCE_FILE.test(path)) return packFile(path, archive);
  if (/\.(tgz|tar\.gz)$/.test(path)) return copyFile(path, archive);
  throw usageError(
    `${path} is neither a JavaScript or TypeScript file nor a .tgz.`,
    "Name the plugin's folder, its single file, a .tgz from `npm pack`, or an npm spec.",
  );
}

/** Hosts give a loose file `@opencode-ai/plugin` and nothing else, so its package depends on no more. */
async function packFile(file: string, archive: string): Promise<void> {
  const source = await readFile(file);
  const entry = `index${extname(file)}`;
  const stem = basename(file, extname(file)).toLowerCase();
  const manifest = {
    name: stem.replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "") || "plugin",
    version: "0.0.0",
    type: "module",
    main: entry,
    assay: { singleFile: true },
    ...(/["']@opencode-ai\/plugin["'/]/.test(String(source)) && { dependencies: { "@opencode-ai/plugin": "^1.0.0" } }),
  };
  await packFiles({ "package.json": JSON.stringify(manifest, null, 2), [entry]: source }, archive);
}

async function fetchPackage(spec: string, cwd: string, archive: string): Promise<void> {
  const type = await registrySpecType(spec);
  if (!type) {
    throw new SubjectError(
      "not-found",
      `${resolve(cwd, spec)} does not exist, and "${spec}" is not the name of a package on npm.`,
      {
        remedy:
          "Name the plugin's folder, its single file, a .tgz, or a spec such as name@1.2.3. Clone a git repository first.",
      },
    );
  }
  const [{ default: pacote }, { npmSettings }] = await Promise.all([import("pacote"), import("../npm.js")]);
  // A published version never changes, while a tag or a range must be looked up again.
  const freshness = type === "version" ? { preferOffline: true } : { preferOnline: true };
  const download = (options: object) =>
    pacote.tarball.file(spec, archive, { ...settings, ...options, retry: { retries: 0 } });
  const settings = await npmSettings(cwd);
  await download(freshness)
    // npm's cached list of versions may be older than this release.
    .catch((error) =>
      error.code === "ETARGET" && type === "version" ? download({ preferOnline: true }) : Promise.reject(error),
    )
    .catch((cause) => Promise.reject(notFetched(spec, cause)));
}

function notFetched(spec: string, cause: NodeJS.ErrnoException): SubjectError {
  if (["E404", "ETARGET", "ENOVERSIONS"].includes(cause.code ?? "")) {
    const lack = cause.code === "E404" ? "no such package" : "no such version of that package";
    return new SubjectError(
      "not-found",
      `"${spec}" does not exist: there is no such file or folder, and the npm registry has ${lack}.`,
      {
        remedy: "Check the spelling; `npm view <name> versions` lists what is published.",
      },
    );
  }
  const reason = cause.code === "EINTEGRITY" ? "integrity" : isNetworkFailure(cause.code) ? "registry" : "other";
  return new SubjectError(
    reason,
    `${spec} could not be fetched from the npm registry (${new Unreachable(cause).message}).`,
    {
      cause,
      remedy: reason === "registry" ? `${REGISTRY_REMEDY}.` : `Run \`npm pack ${spec}\` to see npm's own account.`,
    },
  );
}

async function registrySpecType(spec: string): Promise<string | undefined> {
  const { default: parse } = await import("npm-package-arg");
  try {
    const { registry, name, type } = parse(spec);
    return registry && name && !name.startsWith("-") ? type : undefined;
  } catch {
    return undefined;
  }
}
