import { createReadStream, existsSync, statSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { basename, delimiter, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { usageError } from "../../errors.js";
import { withScratchFolder } from "../../scratch.js";
import { hashFile } from "../digest.js";
import type { Binary } from "../types.js";

type Name = Binary["name"];

const programs = {
  opencode: { title: "OpenCode", args: ["--version"], reply: /^(?:opencode v?)?(\d+\.\d+\.\d+\S*)$/m },
  bd: { title: "bd", args: ["version"], reply: /^bd version (\d+\.\d+\.\d+\S*)/m },
  node: { title: "Node", args: ["--version"], reply: /^v(\d+\.\d+\.\d+)$/m },
};

/** A binary that the user named by its path. It counts as pinned when it is the very executable of the lock. */
export async function localBinary(name: Name, version: string, named: string, pinned?: string): Promise<Binary> {
  const found = await stat(resolve(named)).catch(() => undefined);
  if (!found?.isFile()) {
    throw usageError(
      `${resolve(named)}, named as ${name} ${version}, ${found ? "is not a file" : "does not exist"}.`,
      `Give the path of the executable itself. PATH is never searched: \`${version}=$(command -v ${name})\` does that.`,
    );
  }
  const path = await realpath(named);
  const sha256 = await hashFile(path);
  await requireIdentity(name, version, path, resolve(named));
  return { name, version, path, sha256, origin: "local", pinned: sha256 === pinned, integrity: null };
}

/**
 * The OpenCode that the user's shell would start in that folder, as a host's spec. npm's script and a version manager's
 * shim would not work in a sandbox, so the release that they start is fetched instead.
 */
export async function findHostOnPath(cwd = process.cwd()): Promise<string | undefined> {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(folder, "opencode"));
  const path = candidates.find((each) => existsSync(each) && statSync(each).isFile() && statSync(each).mode & 0o111);
  if (!path) return undefined;
  const ask = async (asUser?: { cwd: string }) =>
    programs.opencode.reply.exec((await runInScratchHome(path, programs.opencode.args, asUser)).stdout.trim())?.[1];
  const isLinkToManager = !basename(await realpath(path)).includes("opencode");
  const byItself = isLinkToManager ? undefined : await ask();
  // A shim finds the release through the user's home, variables and folder.
  const version = byItself ?? (await ask({ cwd }));
  if (!version) throw usageError(`${path} does not print a version of OpenCode.`, "Name the hosts with --host.");
  const isScript = (await text(createReadStream(path, { end: 1 }))) === "#!";
  return isScript || !byItself ? version : `${version}=${path}`;
}

/** Throws unless the executable says that it is this program, in this version. `label` names it to the user. */
export async function requireIdentity(name: Name, version: string, path: string, label: string): Promise<void> {
  const { title, args, reply } = programs[name];
  const { stdout, stderr, failed, code, exitCode, timedOut } = await runInScratchHome(path, args);
  const reported = failed ? undefined : reply.exec(stdout.trim())?.[1];
  if (reported === version) return;
  if (reported) {
    throw usageError(
      `${label} reports version ${reported}, not ${version}.`,
      `Name a binary of ${title} ${version}, or ask for ${reported}.`,
    );
  }
  const printed = JSON.stringify((stdout || stderr).trim().slice(0, 120));
  const answer = timedOut ? "gave no answer" : code ? `could not be run (${code})` : `printed ${printed}`;
  throw usageError(
    `${label} is not ${title}: \`${args.join(" ")}\` ${answer}${exitCode ? ` and exited with ${exitCode}` : ""}.`,
    `Name an executable of ${title} that is built for this machine.`,
  );
}

// Even to print its version, OpenCode writes to HOME and TMPDIR.
async function runInScratchHome(path: string, args: string[], asUser?: { cwd: string }) {
  const { execa } = await import("execa");
  const limits = { timeout: 30_000, killSignal: "SIGKILL", maxBuffer: 65_536 } as const;
  return withScratchFolder("identify", async (home) => {
    const env = { HOME: home, TMPDIR: home, PATH: process.env.PATH, DO_NOT_TRACK: "1", BD_DISABLE_METRICS: "1" };
    const place = asUser ? { ...asUser, env: { ...process.env, TMPDIR: home } } : { cwd: home, env };
    return execa(path, args, { ...place, extendEnv: false, stdin: "ignore", reject: false, ...limits });
  });
}
