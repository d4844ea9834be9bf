import { execaSync } from "execa";

/** Makes the folder a git repository with one commit. */
export function committed(root) {
  const git = (...args) =>
    execaSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.invalid", ...args], { cwd: root }).stdout;
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--no-gpg-sign", "--message", "Start");
  return { git, head: git("rev-parse", "HEAD") };
}
