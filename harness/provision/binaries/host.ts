import { AssayError, ExitCode, usageError } from "../../errors.js";
import { type BinaryOptions, findOrFetch, requireExecutable, type Stored } from "../cache/store.js";
import { parseSpec } from "../packages/spec.js";
import type { Binary, Progress, Unavailable } from "../types.js";
import { ifUnreachable, REGISTRY_REMEDY, Unreachable } from "../unreachable.js";
import { localBinary } from "./identify.js";
import { newestByLine, type Pin, type Pins } from "./lock.js";
import { hostPlatform } from "./platform.js";

const lines = [
  { major: "1", launcher: "opencode-ai", prefix: "opencode-" },
  { major: "2", launcher: "@opencode/cli", prefix: "@opencode/cli-" },
];
type Line = (typeof lines)[number];

const noted = new Set<string>();

/** The verified executable for `<version>` or `<version>=<path>`. Once it is cached, this needs no network. */
export async function provideHost(
  spec: string,
  lock: Pins,
  progress: Progress,
  options?: BinaryOptions,
): Promise<Binary | Unavailable> {
  const { version, path } = parseSpec("opencode", spec);
  const pin = lock.opencode[version]?.[hostPlatform()];
  if (path !== undefined) return localBinary("opencode", version, path, pin?.executable);
  const fetch = (scratch: string) => fetchHost(version, pin, scratch, progress);
  const stored = await findOrFetch(
    keyOf(version, pin?.integrity),
    `opencode ${version}`,
    progress,
    fetch,
    options,
  ).catch(ifUnreachable);
  if (stored instanceof Unreachable) {
    const cause = `opencode ${version} is not in the cache, and the npm registry did not deliver it (${stored.message}).`;
    const remedy = `${REGISTRY_REMEDY}, or name a local binary with --host ${version}=<path>.`;
    return { name: "opencode", version, unavailable: `${cause} ${remedy}` };
  }
  requireExecutable(`opencode ${version}`, stored.sha256, pin?.executable);
  if (!pin && !noted.has(version)) {
    noted.add(version);
    const verified = `was verified against the digest that the registry states. \`assay pin --host ${version}\` pins it`;
    progress.note(`opencode ${version} has no pin for ${hostPlatform()}, and ${verified}.`);
  }
  return { ...stored, pinned: pin !== undefined };
}

/** Replaces `latest` by the newest published release of each line, and `latest-1` or `latest-2` by that of one. */
export async function resolveHostSpecs(specs: string[]): Promise<string[]> {
  const resolved = specs.map(async (spec) => {
    const meant = lines.filter(({ major }) => spec === "latest" || spec === `latest-${major}`);
    return meant.length > 0 ? newestByLine(await releasesOf(meant)) : [spec];
  });
  return [...new Set((await Promise.all(resolved)).flat())];
}

/** Every release of both lines for this platform, oldest first. */
export const publishedHosts = (): Promise<string[]> => releasesOf(lines);

/** The npm packages of a version's line: the launcher that lists the platforms, and the prefix of each platform's. */
export function packagesOf(version: string): Line {
  const line = lines.find(({ major }) => version.startsWith(`${major}.`));
  if (line) return line;
  throw usageError(
    `opencode ${version} is an unknown version: assay drives the 1.x and 2.x lines.`,
    "Name a release of one of them, or `latest`.",
  );
}

export function unknownHost(version: string, published: string[]): AssayError {
  const newest = published.length > 0 ? ` The newest of that line are ${published.slice(-3).join(", ")}.` : "";
  return usageError(
    `opencode ${version} is an unknown version: the registry has no such release for ${hostPlatform()}.`,
    `Name a published release, or \`latest\`.${newest}`,
  );
}

const keyOf = (version: string, integrity = "unpinned") => `opencode ${version} ${hostPlatform()} ${integrity}`;

async function fetchHost(version: string, pin: Pin | undefined, scratch: string, progress: Progress): Promise<Stored> {
  const [{ lookUp }, { fetchFromRegistry }] = await Promise.all([import("../registry.js"), import("./executable.js")]);
  const published = await lookUp(packagesOf(version).prefix + hostPlatform());
  const release = published.release(version);
  if (!release) throw pin ? new Unreachable("it has no such release") : unknownHost(version, published.versions);
  const keysOf = (integrity: string) => [keyOf(version, integrity), keyOf(version)];
  return fetchFromRegistry({ name: "opencode", release, pin, keysOf }, scratch, progress);
}

async function releasesOf(meant: Line[]): Promise<string[]> {
  const { lookUp } = await import("../registry.js");
  const listed = meant.map(async ({ major, prefix }) => {
    const versions = (await lookUp(prefix + hostPlatform())).versions.filter((each) => each.startsWith(`${major}.`));
    if (versions.length === 0) throw new Unreachable(`it has no ${major}.x release for ${hostPlatform()}`);
    return versions;
  });
  const versions = await Promise.all(listed).catch(ifUnreachable);
  if (!(versions instanceof Unreachable)) return versions.flat();
  throw new AssayError(`The npm registry did not list OpenCode's releases (${versions.message}).`, {
    exitCode: ExitCode.undecided,
    remedy: `${REGISTRY_REMEDY}.`,
  });
}
