import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { detect } from "package-manager-detector/detect";

export type PackageManager = "npm" | "pnpm" | "bun" | "yarn";
/** Those that assay packs with. */
export type Packer = Exclude<PackageManager, "yarn">;

/** The package manager of a folder, by the nearest lock file or `packageManager` field in its repository. */
export async function packageManagerOf(folder: string): Promise<PackageManager> {
  const found = await detect({ cwd: folder, stopDir: isRepository });
  return (["pnpm", "bun", "yarn"] as const).find((name) => name === found?.name) ?? "npm";
}

/** The root of the pnpm workspace around a folder, within its repository. */
export function findPnpmWorkspace(folder: string): string | undefined {
  const isWorkspace = (each: string) => existsSync(join(each, "pnpm-workspace.yaml"));
  const found = foldersAbove(folder).find((each) => isWorkspace(each) || isRepository(each));
  return found && isWorkspace(found) ? found : undefined;
}

/** Uses the libraries of `npm pack`, which give the same bytes without the second that npm takes to start. */
export async function packAsNpm(folder: string, prefix: string, archive: string): Promise<void> {
  const { default: pacote } = await import("pacote");
  const spec = `file:${folder}`;
  // In a workspace, the ignore files of the folders above count too.
  const options = {
    ignoreScripts: true,
    cache: dirname(archive),
    ...(prefix !== folder && { prefix, workspaces: [folder] }),
  };
  const manifest = await pacote.manifest(spec, options);
  // Reading all of node_modules takes seconds, and matters only for these fields.
  const tree = ["bundleDependencies", "bundledDependencies", "workspaces"].some((field) => field in manifest)
    ? { Arborist: (await import("@npmcli/arborist")).default }
    : { tree: { path: folder, package: manifest, isProjectRoot: true } };
  await pacote.tarball.file(spec, archive, { ...options, ...tree } as object);
}

/** The folder itself, and each one above it. */
export const foldersAbove = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersAbove(dirname(folder))];

const isRepository = (folder: string): boolean => existsSync(join(folder, ".git"));
