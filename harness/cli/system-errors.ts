import { statSync } from "node:fs";
import { resolve } from "node:path";
import { cacheFolder } from "../provision/cache/cache.js";
import { sandboxParent } from "../sandbox/root.js";
import { freeBytes, nearestExisting } from "../upkeep/disk.js";

const CAUSES: Record<string, string> = {
  ENOSPC: "The disk is full",
  EDQUOT: "The disk quota is used up",
  EROFS: "The file system is read-only",
  EACCES: "You lack the permission",
  EPERM: "You lack the permission",
};

/** The folders that assay writes to, each with the way to put it somewhere else. */
const places = () => [
  { folder: resolve("ledgers"), holds: "ledgers", move: "run assay in another folder, or make ledgers/ a link to one" },
  { folder: cacheFolder(), holds: "the cache", move: "point ASSAY_CACHE at another folder" },
  { folder: sandboxParent(), holds: "sandboxes", move: "point ASSAY_SANDBOX and TMPDIR at another folder" },
];
type Place = ReturnType<typeof places>[number];

/** The remedy for a disk that is full or closed, for the folder that is at fault. Nothing for other errors. */
export function systemRemedy({ code = "", path }: NodeJS.ErrnoException): string | undefined {
  const cause = CAUSES[code];
  if (!cause || (code === "EPERM" && !path)) return undefined;
  const isFull = code === "ENOSPC" || code === "EDQUOT";
  const fix = isFull ? "Free some space there" : "Make it writable";
  // A failed write names no path.
  const suspects = path ? holding(resolve(path)) : fullest();
  if (suspects.length === 0)
    return `${cause} at ${path}. ${isFull ? fix : "Change its permissions"}, or name another path.`;
  return suspects
    .map(({ folder, holds, move }) => `${cause} at ${folder}, which holds ${holds}. ${fix}, or ${move}.`)
    .join("\n");
}

// A project may itself be under the folder for temporary files, of which only assay's own entries are meant.
const holding = (path: string): Place[] =>
  places()
    .filter(({ folder, holds }) => `${path}/`.startsWith(holds === "sandboxes" ? `${folder}/assay-` : `${folder}/`))
    .slice(0, 1);

function fullest(): Place[] {
  const measured = places().map((place) => {
    const existing = nearestExisting(place.folder);
    return { place, device: statSync(existing).dev, free: freeBytes(existing) };
  });
  const least = measured.reduce((one, other) => (other.free < one.free ? other : one));
  return measured.filter(({ device }) => device === least.device).map(({ place }) => place);
}
