import { constants, copyFileSync, lstatSync, mkdirSync, readlinkSync, type Stats, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { compare, findCollisions, isInside } from "../../components/paths.js";
import { quote } from "../../components/problems.js";
import { usageError } from "../../errors.js";
import { listPaths } from "../../sandbox/tree.js";
import { listFromGit } from "./git.js";

const MAX_FILES = 50_000;
const MAX_BYTES = 512 * 1024 * 1024;

// The hosts read these whether or not git ignores them.
const configuration = ["AGENTS.md", "opencode.json", "opencode.jsonc", ".opencode", ".agents/skills", ".claude/skills"];

// The copy goes into the ledger, which must hold neither secrets nor earlier ledgers.
const isLeftOut = (path: string) =>
  /(^|\/)(\.git|node_modules|\.env(\.(?!example$)[^/]+)?)(\/|$)|^ledgers\/run-\d+/.test(path);

/** The files and links that a check copies. Whatever would make the copy unfaithful is refused here, before any copy. */
export async function chooseFiles(root: string, { committed }: { committed: boolean }): Promise<string[]> {
  const fromGit = await listFromGit(root, { untracked: !committed });
  const starts = committed ? (fromGit ?? []) : [...(fromGit ?? [""]), ...configuration];
  // On a disk that folds names, only git's index still knows both spellings.
  refuseCollisions(fromGit ?? []);
  const paths = new Set(starts.flatMap((start) => listPaths(root, start, isLeftOut)));
  refuseCollisions(paths);
  const entries = [...paths].sort(compare).map((path): [string, Stats] => [path, lstatSync(join(root, path))]);
  const links = new Set(entries.filter(([, stats]) => stats.isSymbolicLink()).map(([path]) => path));
  for (const link of links) refuseEscape(root, link);
  const isBelowLink = (path: string): boolean =>
    path.includes("/") && (links.has(dirname(path)) || isBelowLink(dirname(path)));
  const files = entries.filter(([path, stats]) => (stats.isFile() || links.has(path)) && !isBelowLink(path));
  if (files.length > MAX_FILES || files.reduce((sum, [, { size }]) => sum + size, 0) > MAX_BYTES) {
    const remedy = "Let git ignore what is generated, or check a folder that holds only the OpenCode files.";
    throw usageError("The repository exceeds the limit of 50,000 files or 512 MiB.", remedy);
  }
  return files.map(([path]) => path);
}

export function copyFiles(root: string, files: string[], copy: string): void {
  for (const path of files) {
    const [from, to] = [join(root, path), join(copy, path)];
    mkdirSync(dirname(to), { recursive: true });
    if (lstatSync(from).isSymbolicLink()) symlinkSync(portableTarget(root, from), to);
    else copyFileSync(from, to, constants.COPYFILE_FICLONE);
  }
}

// An absolute link into the repository would lead from the copy back to the original.
function portableTarget(root: string, link: string): string {
  const target = readlinkSync(link);
  return isAbsolute(target) && isInside(root, target) ? relative(dirname(link), target) || "." : target;
}

function refuseCollisions(paths: Iterable<string>): void {
  const pairs = findCollisions(paths).map((pair) => pair.map(showMarks).join(" and "));
  if (pairs.length === 0) return;
  throw usageError(
    `These paths collide under Unicode normalisation (NFC) or case folding: ${pairs.slice(0, 5).join("; ")}.`,
    "On macOS or Windows one would replace the other. Rename one of each pair.",
  );
}

/** Shows combining marks, without which two spellings look alike. */
const showMarks = (path: string) =>
  quote(path).replace(/\p{M}/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

// A host writes into its config folder, and must not reach the user's own files through a link.
function refuseEscape(root: string, link: string): void {
  const isRead = configuration.some((path) => `${link}/`.startsWith(`${path}/`) || path.startsWith(`${link}/`));
  if (!isRead || isInside(root, resolve(root, dirname(link), readlinkSync(join(root, link))))) return;
  throw usageError(
    `${quote(link)} is a link that leaves the repository.`,
    "Copy what it points to into the repository.",
  );
}
