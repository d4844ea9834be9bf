import { lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { create } from "tar";
import type { Fixtures } from "../../index.js";
import { hashFile } from "../../provision/digest.js";
import type { Subject } from "../../provision/types.js";
import { listPaths, snapshot, snapshotDigest } from "../../sandbox/tree.js";
import type { Inventory } from "./item.js";

/** The files under test, as the cases get them. */
export interface RepositoryCopy extends Inventory {
  /** The folder of the files. */
  tree: string;
  /** Each link's target. Links are kept apart, because no archive may unpack one. */
  links: Record<string, string>;
}

/**
 * Has `fill` put the files into a folder, and packs them as a run's subject. The ledger keeps that archive, so a
 * replay needs nothing else. The subject's version names the tree's digest.
 */
export async function packCopy(scratch: string, name: string, fill: (tree: string) => Inventory): Promise<Subject> {
  const modules = join(scratch, "node_modules");
  const folder = join(modules, name);
  const tree = join(folder, "tree");
  mkdirSync(tree, { recursive: true });
  const inventory = fill(tree);
  const manifest = {
    name,
    version: `0.0.0-tree-${snapshotDigest(snapshot(tree, undefined, { folders: true })).slice(0, 12)}`,
  };
  const paths = listPaths(tree).filter((path) => lstatSync(join(tree, path)).isSymbolicLink());
  const links = Object.fromEntries(paths.map((path) => [path, readlinkSync(join(tree, path))]));
  for (const path of paths) rmSync(join(tree, path));
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "inventory.json"), JSON.stringify({ ...inventory, links }));
  const archive = join(scratch, "package.tgz");
  const files = listPaths(folder);
  const options = { file: archive, cwd: folder, prefix: "package", gzip: true, portable: true, noMtime: true };
  await create({ ...options, noDirRecurse: true }, files);
  return { ...manifest, manifest, archive, sha256: await hashFile(archive), modules, dependencies: null };
}

export const readCopy = ({ subject: { directory } }: Fixtures): RepositoryCopy => ({
  ...JSON.parse(readFileSync(join(directory, "inventory.json"), "utf8")),
  tree: join(directory, "tree"),
});
