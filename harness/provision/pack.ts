import { copyFile, mkdir, readdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, extname, join, resolve } from "node:path";
import { AssayError, ExitCode, usageError } from "../errors.js";
import { readManifest } from "./manifest.js";
import { isNetworkFailure, npm } from "./npm.js";

const SOURCE_FILE = /\.(js|mjs|cjs|ts|mts|cts|jsx|tsx)$/;

/** Makes the archive that users would get, in `scratch`, from a folder, a single file, a `.tgz` or an npm spec. */
export async function pack(spec: string, cwd: string, scratch: string): Promise<string> {
  const path = resolve(cwd, spec);
  const found = await stat(path).catch(() => undefined);
  if (!found) return fetchPackage(spec, cwd, scratch);
  if (found.isDirectory()) return packFolder(path, scratch);
  if (SOURCE_FILE.test(path)) return packFile(path, scratch);
  if (!/\.(tgz|tar\.gz)$/.test(path)) {
    throw usageError(
      `${path} is neither a JavaScript or TypeScript file nor a .tgz.`,
      "Name the plugin's folder, its single file, a .tgz from `npm pack`, or an npm spec.",
    );
  }
  await copyFile(path, join(scratch, "given.tgz"));
  return join(scratch, "given.tgz");
}

async function packFolder(folder: string, scratch: string): Promise<string> {
  const { name } = await readManifest(folder, folder);
  // With the user's `ignore-scripts`, an old build would be packed and could qualify.
  const result = await npm(["pack", "--ignore-scripts=false", "--pack-destination", scratch], folder);
  if (!result.failed) return archiveIn(scratch);
  throw usageError(
    `The build of ${name} failed while \`npm pack\` ran its scripts:\n${result.output}`,
    `Install its dependencies and run \`npm pack --dry-run\` in ${folder} until that succeeds.`,
  );
}

/** Hosts give a loose file `@opencode-ai/plugin` and nothing else, so its package depends on no more. */
async function packFile(file: string, scratch: string): Promise<string> {
  const { create } = await import("tar");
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
  await mkdir(join(scratch, "package"));
  await writeFile(join(scratch, "package", entry), source);
  await writeFile(join(scratch, "package/package.json"), JSON.stringify(manifest, null, 2));
  const archive = join(scratch, "file.tgz");
  const options = { file: archive, cwd: scratch, gzip: true, portable: true, noMtime: true };
  await create(options, ["package/package.json", `package/${entry}`]);
  return archive;
}

async function fetchPackage(spec: string, cwd: string, scratch: string): Promise<string> {
  const type = await registrySpecType(spec);
  if (!type) {
    throw usageError(
      `${resolve(cwd, spec)} does not exist, and "${spec}" is no spec of a package on npm.`,
      "Name the plugin's folder, its single file, a .tgz, or a spec such as name@1.2.3. Clone a git repository first.",
    );
  }
  const freshness = type === "version" ? ["--prefer-offline"] : [];
  const flags = ["--ignore-scripts", "--fetch-retries=0", "--pack-destination", scratch, ...freshness];
  const result = await npm(["pack", spec, ...flags], cwd);
  if (!result.failed) return archiveIn(scratch);
  if (result.code === "E404" || result.code === "ETARGET") {
    const lack = result.code === "E404" ? "no such package" : "no such version of that package";
    throw usageError(
      `"${spec}" does not exist: there is no such file or folder, and the npm registry has ${lack}.`,
      "Check the spelling; `npm view <name> versions` lists what is published.",
    );
  }
  throw new AssayError(`npm could not fetch ${spec}:\n${result.output}`, {
    exitCode: result.code === "EINTEGRITY" ? ExitCode.digestMismatch : ExitCode.undecided,
    remedy: isNetworkFailure(result) ? "Check the network and `npm config get registry`." : `Try \`npm pack ${spec}\`.`,
  });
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

async function archiveIn(scratch: string): Promise<string> {
  const [archive, ...more] = (await readdir(scratch)).filter((file) => file.endsWith(".tgz"));
  if (archive && more.length === 0) return join(scratch, archive);
  throw usageError(
    "`npm pack` did not make exactly one archive.",
    "Name the folder of one package, not of a workspace.",
  );
}
