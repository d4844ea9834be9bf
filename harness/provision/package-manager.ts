import { existsSync } from "node:fs";
import { join } from "node:path";
import { detect } from "package-manager-detector/detect";

export type PackageManager = "npm" | "pnpm" | "bun" | "yarn";

/** The package manager of a folder, by the nearest lock file or `packageManager` field in its repository. */
export async function packageManagerOf(folder: string): Promise<PackageManager> {
  const found = await detect({ cwd: folder, stopDir: (each) => existsSync(join(each, ".git")) });
  return (["pnpm", "bun", "yarn"] as const).find((name) => name === found?.name) ?? "npm";
}
