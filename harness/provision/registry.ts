import { createPublicKey, verify } from "node:crypto";
import fetch from "npm-registry-fetch";
import compare from "semver/functions/compare.js";
import { z } from "zod";
import { AssayError, ExitCode } from "../errors.js";
import { getText } from "./http.js";
import { defaultRegistry, npmSettings } from "./npm.js";
import { ifUnreachable, Unreachable } from "./unreachable.js";

export const REGISTRY_PATIENCE_MS = 30_000;

const release = z.object({
  optionalDependencies: z.record(z.string(), z.string()).default({}),
  dist: z.object({
    tarball: z.url(),
    integrity: z.string().optional(),
    signatures: z.array(z.object({ keyid: z.string(), sig: z.string() })).default([]),
  }),
});
const packument = z.object({
  versions: z.record(z.string(), z.unknown()).default({}),
  time: z.record(z.string(), z.unknown()).default({}),
});
const keyList = z.object({
  keys: z.array(z.object({ keyid: z.string(), key: z.string(), expires: z.string().nullish() })),
});

export type Release = z.infer<typeof release> & { name: string; version: string };
export interface Package {
  /** Releases only, oldest first: no snapshots or pre-releases. */
  versions: string[];
  release(version: string): Release | undefined;
}

/** What the registry publishes under a name. A name that it does not know has no versions. */
export async function lookUp(name: string): Promise<Package> {
  const { versions } = await getPackument(name, "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8");
  return {
    versions: Object.keys(versions)
      .filter((version) => /^\d+\.\d+\.\d+$/.test(version))
      .sort(compare),
    release: (version) => (versions[version] ? { ...readAs(release, versions[version]), name, version } : undefined),
  };
}

/** As npm does, takes an address on the public registry to mean the registry that the user chose. */
export async function tarballUrl({ name, dist }: Release): Promise<string> {
  const { hostname, pathname } = new URL(dist.tarball);
  if (hostname !== defaultRegistry().hostname) return dist.tarball;
  return fetch.pickRegistry(name, await npmSettings()).replace(/\/$/, "") + pathname;
}

/** True if the registry's signature holds, false if it offers no signature or no keys. Throws if it does not hold. */
export async function checkSignature({ name, version, dist }: Release): Promise<boolean> {
  if (dist.signatures.length === 0) return false;
  const listed = await getJson("/-/npm/v1/keys", name, keyList).catch(ifUnreachable);
  if (listed instanceof Unreachable) {
    if (listed.status && listed.status < 500) return false;
    throw listed;
  }
  const message = Buffer.from(`${name}@${version}:${dist.integrity}`);
  for (const { keyid, sig } of dist.signatures) {
    const found = listed.keys.find((key) => key.keyid === keyid);
    if (!found || (found.expires && !(await publishedBefore(name, version, found.expires)))) continue;
    const key = createPublicKey({ key: Buffer.from(found.key, "base64"), format: "der", type: "spki" });
    if (verify("sha256", message, key, Buffer.from(sig, "base64"))) return true;
  }
  throw new AssayError(`The registry's signature on ${name}@${version} does not hold under any of its valid keys.`, {
    exitCode: ExitCode.digestMismatch,
    remedy: "The lock is unchanged. Ask whoever runs the registry before you trust this package.",
  });
}

async function publishedBefore(name: string, version: string, moment: string): Promise<boolean> {
  const { time } = await getPackument(name, "application/json");
  return Date.parse(String(time[version])) < Date.parse(moment);
}

const getPackument = (name: string, accept: string) =>
  getJson(`/${name.replace("/", "%2f")}`, name, packument, accept).catch((error) => {
    if (ifUnreachable(error).status === 404) return packument.parse({});
    throw error;
  });

async function getJson<Value>(path: string, spec: string, shape: z.ZodType<Value>, accept = "application/json") {
  const text = await getText(path, { spec, headers: { accept }, patienceMs: REGISTRY_PATIENCE_MS });
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    throw notARegistry();
  }
}

function readAs<Value>(shape: z.ZodType<Value>, value: unknown): Value {
  const { data } = shape.safeParse(value);
  if (!data) throw notARegistry();
  return data;
}

const notARegistry = () => new Unreachable("its answer is not that of an npm registry");
