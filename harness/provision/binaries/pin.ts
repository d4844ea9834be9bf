import { AssayError, ExitCode, usageError } from "../../errors.js";
import { exclusively } from "../cache/cache.js";
import { parseSpec } from "../packages/spec.js";
import { checkSignature, lookUp } from "../registry.js";
import type { Binary, Progress } from "../types.js";
import { ifUnreachable, REGISTRY_REMEDY, Unreachable } from "../unreachable.js";
import { provideBd } from "./bd.js";
import { moduleHash } from "./bd-module.js";
import { releasedArchives } from "./bd-release.js";
import { packagesOf, provideHost, resolveHostSpecs, unknownHost } from "./host.js";
import { type BdPin, loadLock, type Pin, type Pins, readPins, writePins } from "./lock.js";
import { bdPlatform, hostPlatform } from "./platform.js";

export interface Pinned extends Pick<Binary, "name" | "version"> {
  platforms: string[];
  /** The platforms that the release names, but that the registry does not serve and the lock does not have. */
  missing: string[];
  /** The platforms whose package carries a registry signature that is valid. */
  signed: string[];
  /** Whether the hash of bd's Go module is pinned. */
  module: boolean;
}

/** Adds these versions to the folder's lock: all of them, or none. A digest that is pinned is never replaced. */
export async function pin(root: string, wanted: { hosts: string[]; bd: string[] }, progress: Progress) {
  const known = await loadLock(root);
  const added: Pins = { format: 1, opencode: {}, bd: {} };
  const pinned: Pinned[] = [];
  for (const version of (await resolveHostSpecs(wanted.hosts)).map((spec) => versionToPin("opencode", spec))) {
    const { platforms, signed, missing } = await pinHost(version, known.opencode[version] ?? {}, progress);
    added.opencode[version] = platforms;
    pinned.push({ name: "opencode", version, platforms: namesOf(platforms), missing, signed, module: false });
  }
  for (const version of wanted.bd.map((spec) => versionToPin("bd", spec))) {
    const found = await pinBd(version, known.bd[version], progress);
    added.bd[version] = found;
    pinned.push({
      name: "bd",
      version,
      platforms: namesOf(found.archives),
      missing: [],
      signed: [],
      module: !!found.module,
    });
  }
  await exclusively(`pin ${root}`, { title: "writing the lock", progress }, async () => {
    const own = await readPins(root);
    await writePins(root, { ...own, opencode: { ...own.opencode, ...added.opencode }, bd: { ...own.bd, ...added.bd } });
  });
  return pinned;
}

const namesOf = (platforms: Record<string, Pin>) => Object.keys(platforms).sort();

function versionToPin(name: Binary["name"], spec: string): string {
  const { version, path } = parseSpec(name, spec);
  if (path === undefined) return version;
  throw usageError("A local binary cannot be pinned.", `Pin the published release: leave out "=${path}".`);
}

async function pinHost(version: string, known: Record<string, Pin>, progress: Progress) {
  const step = progress.step(`Looking up opencode ${version} for every platform`);
  const offered = await offeredPlatforms(version)
    .catch(ifUnreachable)
    .finally(() => step.done());
  if (offered instanceof Unreachable) {
    throw undecided(
      `The npm registry did not describe opencode ${version} (${offered.message}).`,
      `${REGISTRY_REMEDY}.`,
    );
  }
  const platforms = mergePins(`opencode ${version}`, known, offered.platforms);
  const here = platforms[hostPlatform()];
  if (here) {
    const binary = await provideHost(version, { format: 1, opencode: { [version]: platforms }, bd: {} }, progress);
    if ("unavailable" in binary) throw undecided(binary.unavailable, "The lock is unchanged.");
    platforms[hostPlatform()] = { ...here, executable: binary.sha256 };
  }
  return { platforms, signed: offered.signed, missing: offered.named.filter((name) => !platforms[name]) };
}

async function offeredPlatforms(version: string) {
  const { launcher, prefix } = packagesOf(version);
  const listed = await lookUp(launcher);
  const siblings = Object.keys(listed.release(version)?.optionalDependencies ?? {});
  const names = new Set([prefix + hostPlatform(), ...siblings.filter((name) => name.startsWith(prefix))]);
  const platforms: Record<string, Pin> = {};
  const signed: string[] = [];
  const look = async (name: string) => {
    const release = (await lookUp(name)).release(version);
    if (!release?.dist.integrity) return;
    platforms[name.slice(prefix.length)] = { integrity: release.dist.integrity };
    if (await checkSignature(release)) signed.push(name.slice(prefix.length));
  };
  await Promise.all([...names].map(look));
  if (Object.keys(platforms).length === 0) throw unknownHost(version, listed.versions);
  return { platforms, signed: signed.sort(), named: [...names].map((name) => name.slice(prefix.length)).sort() };
}

async function pinBd(version: string, known: BdPin | undefined, progress: Progress): Promise<BdPin> {
  const offered = await releasedArchives(version).catch(ifUnreachable);
  if (!(offered instanceof Unreachable)) {
    const found = { ...known, archives: mergePins(`bd ${version}`, known?.archives ?? {}, offered) };
    const here = found.archives[bdPlatform()];
    const only: Pins = { format: 1, opencode: {}, bd: { [version]: { archives: found.archives } } };
    const binary = here && (await provideBd(version, only, progress));
    if (here && binary && "sha256" in binary) found.archives[bdPlatform()] = { ...here, executable: binary.sha256 };
    return found;
  }
  if (known?.module) return known;
  const module = await exclusively(`bd ${version}`, { title: `fetching bd ${version}`, progress }, (scratch) =>
    moduleHash(version, scratch, progress).catch(ifUnreachable),
  );
  if (!(module instanceof Unreachable)) return { archives: known?.archives ?? {}, module };
  if (known) return known;
  const cause = `its release is out of reach (${offered.message}), and ${module.message}`;
  if (offered.status === 404)
    throw usageError(`bd ${version} is an unknown version: ${cause}.`, "Name a released version.");
  throw undecided(`bd ${version} cannot be pinned: ${cause}.`, "Set ASSAY_BD_RELEASES to a mirror, or install Go.");
}

function mergePins(title: string, known: Record<string, Pin>, offered: Record<string, Pin>): Record<string, Pin> {
  for (const [platform, { integrity: expected }] of Object.entries(known)) {
    const observed = offered[platform]?.integrity ?? expected;
    if (observed === expected) continue;
    throw new AssayError(`The published archive of ${title} for ${platform} does not match its digest in the lock.`, {
      exitCode: ExitCode.digestMismatch,
      facts: { expected, observed },
      remedy: "A release should never change. Find out why it did before you edit assay.lock.json.",
    });
  }
  return { ...offered, ...known };
}

const undecided = (message: string, remedy: string) =>
  new AssayError(message, { exitCode: ExitCode.undecided, remedy });
