import { usageError } from "../../errors.js";
import { exclusively } from "../cache/cache.js";
import { type BinaryOptions, findStored, requireExecutable, type Stored, store } from "../cache/store.js";
import { parseSpec } from "../packages/spec.js";
import type { Binary, Progress, Unavailable } from "../types.js";
import { ifUnreachable, Unreachable } from "../unreachable.js";
import { localBinary } from "./identify.js";
import { type BdPin, LOCK_FILE, type Pins } from "./lock.js";
import { bdPlatform } from "./platform.js";

/** The verified bd for `<version>` or `<version>=<path>`: from the cache, the release archive, or the Go module. */
export async function provideBd(
  spec: string,
  lock: Pins,
  progress: Progress,
  options?: BinaryOptions,
): Promise<Binary | Unavailable> {
  const { version, path } = parseSpec("bd", spec);
  const pin = lock.bd[version];
  const executable = pin?.archives[bdPlatform()]?.executable;
  if (path !== undefined) return localBinary("bd", version, path, executable);
  const obtain = () =>
    exclusively(`bd ${version}`, { title: `fetching or building bd ${version}`, progress }, async (scratch) => {
      return (await cached(version, pin)) ?? fetchOrBuild(version, pin, scratch, progress);
    });
  const stored = (await cached(version, pin, options)) ?? (await obtain().catch(ifUnreachable));
  if (stored instanceof Unreachable) return unavailable(version, lock, stored.message);
  if (stored.origin === "archive") requireExecutable(`bd ${version}`, stored.sha256, executable);
  return { ...stored, pinned: pin !== undefined };
}

const keyOf = (version: string, integrity = "unpinned") => `bd ${version} ${bdPlatform()} ${integrity}`;

async function cached(version: string, pin: BdPin | undefined, options?: BinaryOptions): Promise<Stored | undefined> {
  const origins = pin ? [pin.archives[bdPlatform()]?.integrity, pin.module].filter(Boolean) : [undefined];
  for (const integrity of origins) {
    const found = await findStored(keyOf(version, integrity), options);
    if (found) return found;
  }
  return undefined;
}

// Only an origin that did not deliver gives way to the next. Any other failure, a wrong digest above all, is thrown.
async function fetchOrBuild(version: string, pin: BdPin | undefined, scratch: string, progress: Progress) {
  const fetched = await fromArchive(version, pin, scratch, progress).catch(ifUnreachable);
  if (!(fetched instanceof Unreachable)) return fetched;
  const noArchive = `its release archive is out of reach (${fetched.message})`;
  if (!pin?.module) throw new Unreachable(`${noArchive}, and the lock has no hash of its Go module`);
  const { buildBd } = await import("./bd-module.js");
  const built = await buildBd(version, pin.module, scratch, progress).catch(ifUnreachable);
  if (built instanceof Unreachable) throw new Unreachable(`${noArchive}, and ${built.message}`);
  const facts = { name: "bd", version, origin: "module", integrity: pin.module, sha256: built.sha256 } as const;
  return store(built.file, facts, [keyOf(version, pin.module)]);
}

async function fromArchive(version: string, pin: BdPin | undefined, scratch: string, progress: Progress) {
  if (process.env.ASSAY_BD_RELEASES === "off") throw new Unreachable("ASSAY_BD_RELEASES is off");
  const { archiveSource, releasedArchives } = await import("./bd-release.js");
  const { fetchExecutable } = await import("./executable.js");
  const archive = (pin?.archives ?? (await releasedArchives(version)))[bdPlatform()];
  if (!archive) throw new Unreachable(`no digest is known for ${bdPlatform()}`);
  const { integrity, executable } = archive;
  const source = { ...archiveSource(version), integrity, statedBy: pin ? LOCK_FILE : "the release's checksums.txt" };
  const { file, sha256 } = await fetchExecutable(
    source,
    { name: "bd", version, entry: "bd", executable },
    scratch,
    progress,
  );
  const keys = [keyOf(version, integrity), keyOf(version)];
  return store(file, { name: "bd", version, origin: "archive", integrity, sha256 }, keys);
}

function unavailable(version: string, lock: Pins, cause: string): Unavailable {
  const others = Object.keys(lock.bd).filter((other) => other !== version);
  const local = `name a local binary with --bd ${version}=<path>`;
  const otherPins = others.map((other) => `--bd ${other}`).join(" or ");
  if (!lock.bd[version]) {
    throw usageError(
      `bd ${version} is an unknown version: it is not in the lock, ${cause}.`,
      `Use a pinned version (${otherPins}), add this one with \`assay pin --bd ${version}\`, or ${local}.`,
    );
  }
  const remedies = [
    "Set ASSAY_BD_RELEASES to a mirror of the release archives",
    `install Go and a C compiler${lock.bd[version].module ? "" : ` and run \`assay pin --bd ${version}\``} to build it`,
    ...(otherPins ? [`use another pin (${otherPins})`] : []),
    `or ${local}`,
  ];
  return { name: "bd", version, unavailable: `bd ${version} is not available: ${cause}. ${remedies.join(", ")}.` };
}
