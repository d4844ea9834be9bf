// A program, so that Arborist's memory is given back after each install. It prints an InstallFailure if it fails.
import Arborist from "@npmcli/arborist";
import { npmSettings } from "../npm.js";
import type { InstallFailure, InstallRequest } from "./install.js";

type ArboristError = InstallFailure & {
  pkgid?: string;
  name: string;
  wanted?: string;
  dep?: InstallFailure["current"];
};

const { folder, add, force }: InstallRequest = JSON.parse(process.argv[2] ?? "");

// Hosts take these from their user's npm settings. The author's settings must not hide what the defaults would refuse.
const npmDefaults = {
  force: false,
  legacyPeerDeps: false,
  strictPeerDeps: false,
  engineStrict: false,
  omit: [],
  installStrategy: "hoisted",
  installLinks: false,
  packageLock: true,
  packageLockOnly: false,
  lockfileVersion: 3,
  dryRun: false,
  global: false,
};
const hostOptions = { binLinks: true, savePrefix: "", ignoreScripts: true, audit: false, save: true, saveType: "prod" };

try {
  const options = {
    ...(await npmSettings(folder)),
    ...npmDefaults,
    ...hostOptions,
    ...(force && { force, allowGit: "none" }),
    path: folder,
    omitLockfileRegistryResolved: true,
    retry: { retries: 1, minTimeout: 200 },
  } as Arborist.Options;
  const arborist = new Arborist(options);
  if (!add) await requireCompleteLock(arborist, options);
  await arborist.reify({ ...options, add });
} catch (error) {
  const { code, message, pkgid, wanted, name, edge, current, dep } = error as ArboristError;
  const failure: InstallFailure = {
    code,
    message,
    dependency: wanted ? `${name}@${wanted}` : pkgid,
    edge,
    current: current ?? dep,
  };
  process.stdout.write(JSON.stringify(failure));
  process.exitCode = 1;
}

/** As `npm ci` does, refuses to install anything that the lock does not have. */
async function requireCompleteLock(arborist: Arborist, options: Arborist.Options): Promise<void> {
  const locked = (await new Arborist(options).loadVirtual()).inventory;
  for (const [path, { name, version }] of (await arborist.buildIdealTree(options as object)).inventory.entries()) {
    if (locked.get(path)?.version !== version) throw new Error(`the recorded lock does not have ${name}@${version}`);
  }
}
