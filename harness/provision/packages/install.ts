import { createRequire } from "node:module";
import { join } from "node:path";
import { packageRoot } from "../../package.js";
import { hostPlatform } from "../binaries/platform.js";
import { isNetworkFailure, REGISTRY_REMEDY, Unreachable } from "../unreachable.js";
import { SubjectError } from "./subject-error.js";

export interface InstallRequest {
  /** It must hold a package.json. */
  folder: string;
  /** The specs to install. Without them, exactly the folder's package-lock.json is installed. */
  add?: string[];
  /** For versions that a ledger has recorded: lets conflicting peers through, and fetches nothing with git. */
  force?: boolean;
}

interface Requirement {
  name: string;
  spec: string;
  from?: { name?: string };
}

/** The fields of Arborist's error that a message is made of. */
export interface InstallFailure {
  code?: string;
  message: string;
  dependency?: string;
  edge?: Requirement;
  current?: { name: string; version: string; dependents?: Requirement[] };
}

/** What decides an install besides the package itself, for the keys of the cache. */
export const describeInstaller = (): string =>
  `${hostPlatform()} arborist ${createRequire(import.meta.url)("@npmcli/arborist/package.json").version}`;

/**
 * Installs as both lines of OpenCode do: with their release of Arborist and their options, and with no scripts.
 * Releases differ in the peers that they refuse, so package.json names theirs exactly.
 */
export async function install(request: InstallRequest): Promise<InstallFailure | undefined> {
  const { execa } = await import("execa");
  const program = join(packageRoot, "dist/harness/provision/packages/installer.js");
  const options = { cwd: request.folder, stdin: "ignore", reject: false } as const;
  const { failed, stdout, stderr, signal } = await execa(process.execPath, [program, JSON.stringify(request)], options);
  if (!failed) return undefined;
  return stdout ? JSON.parse(stdout) : { message: `the installer ended early: ${signal ?? stderr.slice(-1_000)}` };
}

/** Words a failed install of `name`. The result may go into a ledger, so it names no registry. */
export function explainInstall(name: string, failure: InstallFailure): SubjectError {
  const { code = "", dependency } = failure;
  const detail = failure.message.replace(/https?:\/\/\S+/g, "<address>");
  const start = `The dependencies of ${name} could not be installed`;
  const refused = `${start}: OpenCode's installer ends with "${detail}"`;
  if (["E404", "ETARGET", "ENOVERSIONS"].includes(code)) {
    return new SubjectError(
      "missing-dependency",
      `${start}: the npm registry does not have ${dependency ?? "one of them"}.`,
      {
        dependency,
        remedy: "Check that it is published, and that your registry (`npm config get registry`) serves it.",
      },
    );
  }
  if (code === "ERESOLVE") {
    return new SubjectError("conflict", `${refused}.${describeConflict(failure)}`, {
      remedy:
        "Change peerDependencies so that one version satisfies all of them, or drop the peers that are not needed.",
    });
  }
  if (/^E(UNSUPPORTEDPROTOCOL|BADPLATFORM|INVALID(TAGNAME|PACKAGENAME))$/.test(code)) {
    return new SubjectError("unsupported", `${refused}.`, {
      remedy:
        "Depend on published versions that install on this platform. Only pnpm and Bun resolve workspace: ranges when they pack.",
    });
  }
  if (isNetworkFailure(code)) {
    const { message } = new Unreachable({ code });
    return new SubjectError("registry", `${start}: the npm registry did not deliver them (${message}).`, {
      remedy: `${REGISTRY_REMEDY}.`,
    });
  }
  return new SubjectError(code === "EINTEGRITY" ? "integrity" : "other", `${start}: ${detail}`, {
    remedy: "To see npm's own account, run `npm install --ignore-scripts` on the plugin's archive in an empty folder.",
  });
}

function describeConflict({ edge, current }: InstallFailure): string {
  const requirements = [...(current?.dependents ?? []), ...(edge ? [edge] : [])];
  const lines = requirements.map(({ name, spec, from }) => `\n  ${from?.name ?? "the plugin"} needs ${name}@${spec}`);
  return [...new Set(lines)].join("");
}
