import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import compare from "semver/functions/compare.js";
import valid from "semver/functions/valid.js";
import { z } from "zod";
import { packageRoot } from "../../package.js";
import { hashText } from "../digest.js";
import { parseJson } from "../json-file.js";

export const LOCK_FILE = "assay.lock.json";

const version = z.string().refine((text) => valid(text) === text, "not an exact version");
const pin = z.strictObject({
  /** The archive's SRI. */
  integrity: z.string().regex(/^sha(256|384|512)-[A-Za-z0-9+/]+={0,2}$/, "not a sha256, sha384 or sha512 SRI"),
  /** The executable's hex SHA-256. */
  executable: z
    .string()
    .regex(/^[0-9a-f]{64}$/, "not a lowercase hex SHA-256")
    .optional(),
});
const bdPin = z.strictObject({
  archives: z.record(z.string(), pin).default({}),
  /** The hash of the Go module, as `go.sum` writes it. */
  module: z.string().startsWith("h1:").optional(),
});
const pins = z.strictObject({
  format: z.literal(1, "this version of assay reads format 1 only"),
  opencode: z.record(version, z.record(z.string(), pin)).default({}),
  bd: z.record(version, bdPin).default({}),
  /** The Node of OpenCode Desktop. `assay pin` does not write it: a project takes it from assay's own lock. */
  node: z.record(version, z.record(z.string(), pin)).optional(),
});

export type Pin = z.infer<typeof pin>;
export type BdPin = z.infer<typeof bdPin>;
export type Pins = z.infer<typeof pins>;
/** `digest` depends on the pins alone, not on the file's layout or line endings. */
export type Lock = Pins & { digest: string };

/** The project's pins over the package's own. */
export async function loadLock(projectRoot: string): Promise<Lock> {
  const [own, project] = await Promise.all([readPins(packageRoot), readPins(projectRoot)]);
  const merged: Pins = {
    format: 1,
    opencode: { ...own.opencode, ...project.opencode },
    bd: { ...own.bd, ...project.bd },
    node: project.node ?? own.node,
  };
  return { ...merged, digest: hashText(serialize(merged)) };
}

export const pinnedHosts = (lock: Pins): string[] => Object.keys(lock.opencode).sort(compare);

export const newestOfEachLine = (lock: Pins): string[] => newestByLine(pinnedHosts(lock));

/** The last version of each major line, from a sorted list. */
export const newestByLine = (sorted: string[]): string[] => [
  ...new Map(sorted.map((each) => [each.split(".")[0], each])).values(),
];

/** The pins of this folder alone; none if it has no lock. */
export async function readPins(folder: string): Promise<Pins> {
  const path = join(folder, LOCK_FILE);
  if (!existsSync(path)) return { format: 1, opencode: {}, bd: {} };
  return parsePins(await readFile(path, "utf8"), path);
}

export const parsePins = (text: string, path: string): Pins =>
  parseJson(text, pins, path, "Restore it from version control, or delete it and run `assay pin`.");

export async function writePins(folder: string, content: Pins): Promise<void> {
  const path = join(folder, LOCK_FILE);
  await writeFile(`${path}.${process.pid}`, serialize(content));
  await rename(`${path}.${process.pid}`, path);
}

export function serialize({ format, opencode, bd, node }: Pins): string {
  return `${JSON.stringify({ format, opencode: sorted(opencode), bd: sorted(bd), node: sorted(node) }, null, 2)}\n`;
}

function sorted(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const order = (a: string, b: string) => (valid(a) && valid(b) ? compare(a, b) : a < b ? -1 : 1);
  const entries = Object.entries(value).sort(([a], [b]) => order(a, b));
  return Object.fromEntries(entries.map(([key, inner]) => [key, sorted(inner)]));
}
