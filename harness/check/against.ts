// The release that `--against` names.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { usageError } from "../errors.js";
import { type Subject, SubjectError } from "../provision/index.js";
import type { Against } from "./comparer.js";

/** A bare version, range or tag is of the same package. */
export const isBare = (spec: string, cwd: string): boolean =>
  /^[\w^~][\w.+-]*$/.test(spec) && !/\.(tgz|tar\.gz|[cm]?[jt]s)$/.test(spec) && !existsSync(resolve(cwd, spec));

export async function prepareAgainst(
  spec: string,
  { name, file }: Subject & { file?: string },
  cwd: string,
  prepare: (spec: string) => Promise<Subject>,
): Promise<Against> {
  if (!isBare(spec, cwd)) return prepare(spec);
  if (file)
    throw usageError(`${file} is a single file, and has no release "${spec}".`, "Give --against the other file.");
  const isMissing = (error: unknown) => error instanceof SubjectError && error.reason === "not-found";
  const ifMissing = (error: unknown) => (isMissing(error) ? undefined : Promise.reject(error));
  const found = await prepare(`${name}@${spec}`).catch(ifMissing);
  if (found) return found;
  // A mistyped version must not pass for a first release.
  const latest = spec === "latest" ? undefined : await prepare(`${name}@latest`).catch(ifMissing);
  if (!latest) return { missing: `${name} is not published yet, so there is no release to compare with.` };
  throw usageError(
    `${name} has no release "${spec}".`,
    `The latest is ${latest.version}. For another package, give name@version.`,
  );
}
