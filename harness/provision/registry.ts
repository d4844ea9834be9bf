import fetch from "npm-registry-fetch";
import pacote from "pacote";
import compare from "semver/functions/compare.js";
import { z } from "zod";
import { AssayError, ExitCode } from "../errors.js";
import { requestOptions } from "./http.js";
import { defaultRegistry, npmSettings } from "./npm.js";
import { Unreachable } from "./unreachable.js";

export const REGISTRY_TIMEOUT_MS = 30_000;

export type Release = pacote.AbbreviatedManifest;

const keyList = z.object({ keys: z.array(z.looseObject({ key: z.string() })) });

/** What the registry publishes under a name: releases only, oldest first. A name that it does not know has none. */
export async function lookUp(
  name: string,
): Promise<{ versions: string[]; release(version: string): Release | undefined }> {
  const { versions = {} } = await pacote.packument(name, await requestOptions(REGISTRY_TIMEOUT_MS)).catch((cause) => {
    if (cause.code === "E404") return { versions: undefined };
    throw new Unreachable(cause);
  });
  const releases = Object.keys(versions).filter((version) => /^\d+\.\d+\.\d+$/.test(version));
  return {
    versions: releases.sort(compare),
    release: (version) => (versions[version]?.dist ? versions[version] : undefined),
  };
}

/** As npm does, takes an address on the public registry to mean the registry that the user chose. */
export async function tarballUrl({ name, dist }: Release): Promise<string> {
  const { hostname, pathname } = new URL(dist.tarball);
  if (hostname !== defaultRegistry().hostname) return dist.tarball;
  return fetch.pickRegistry(name, await npmSettings()).replace(/\/$/, "") + pathname;
}

/** True if the registry's signature is valid, false if it offers no signature or no keys. Throws if it is invalid. */
export async function checkSignature({ name, version, dist }: Release): Promise<boolean> {
  if (!(dist as { signatures?: unknown[] }).signatures?.length) return false;
  const options = await requestOptions(REGISTRY_TIMEOUT_MS);
  const listed = await fetch
    .json("/-/npm/v1/keys", { ...options, spec: name })
    .then(keyList.parse)
    .catch((cause) => {
      if (!(cause.statusCode < 500)) throw new Unreachable(cause);
    });
  if (!listed) return false;
  const keys = listed.keys.map((each) => ({
    ...each,
    pemkey: `-----BEGIN PUBLIC KEY-----\n${each.key}\n-----END PUBLIC KEY-----`,
  }));
  const { host, pathname } = new URL(fetch.pickRegistry(name, options));
  const verifying = { verifySignatures: true, integrity: dist.integrity, [`//${host}${pathname}:_keys`]: keys };
  await pacote.manifest(`${name}@${version}`, { ...options, ...verifying }).catch((cause) => {
    if (!/SIGNATURE|EINTEGRITY/.test(cause.code)) throw new Unreachable(cause);
    throw new AssayError(`The registry's signature on ${name}@${version} is invalid (${cause.code}).`, {
      exitCode: ExitCode.digestMismatch,
      remedy: "The lock is unchanged. Ask whoever runs the registry before you trust this package.",
    });
  });
  return true;
}
