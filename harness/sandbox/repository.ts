import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { writeFiles } from "./tree.js";

/** Makes a folder a git repository and commits what is in it, except for `excluded`. */
export async function createRepository(directory: string, excluded: string[] = []): Promise<void> {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=assay", "-c", "user.email=assay@example.invalid", "-c", "maintenance.auto=false"];
  const git = (...args: string[]) => promisify(execFile)("git", [...identity, ...args], { cwd: directory, env });
  await git("init", "--quiet", "--template=", "--initial-branch=main");
  writeFiles(directory, { ".git/info/exclude": excluded.map((path) => `/${path}\n`).join("") });
  await git("add", "--all");
  // 2.x keys saved grants on the root commit, so no two projects may share one.
  await git("commit", "--quiet", "--allow-empty", "--message", "Start", "--message", randomUUID());
}
