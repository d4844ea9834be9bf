import { execa } from "execa";
import { usageError } from "../../errors.js";

// The evidence of an earlier check does not make a checkout unclean.
const scope = ["--", ".", ":(exclude)ledgers/run-*"];

/** The paths that git tracks in a folder, with or without the untracked ones that it does not ignore. Nothing outside git. */
export async function listFromGit(root: string, { untracked }: { untracked: boolean }): Promise<string[] | undefined> {
  const listed = await git(
    root,
    "ls-files",
    "-z",
    "--cached",
    ...(untracked ? ["--others", "--exclude-standard"] : []),
  );
  return listed
    ?.split("\0")
    .filter(Boolean)
    .map((path) => path.replace(/\/$/, ""));
}

/** Refuses a folder that is not exactly that commit, and gives its whole hash. */
export async function demandCommit(root: string, wanted: string): Promise<string> {
  if (!/^[0-9a-f]{7,64}$/i.test(wanted)) {
    throw usageError(`--commit takes a commit's hash, not "${wanted}".`, "Pass what `git rev-parse HEAD` prints.");
  }
  const head = await git(root, "rev-parse", "--verify", "HEAD");
  if (head === undefined) throw usageError(`${root} is at no git commit.`, "Commit it, or leave out --commit.");
  if (!head.startsWith(wanted.toLowerCase())) {
    throw usageError(
      `The repository is at commit ${head}, not ${wanted}.`,
      "Check out that commit, or leave out --commit.",
    );
  }
  const status = await git(
    root,
    "status",
    "--porcelain",
    "--untracked-files=all",
    "--ignore-submodules=none",
    ...scope,
  );
  // Git's status says nothing of a file that is marked assume-unchanged or skip-worktree.
  const hidden = (await git(root, "ls-files", "-v"))?.split("\n").filter((line) => /^[a-zS] /.test(line)) ?? [];
  if (status !== "" || hidden.length > 0) {
    const changes = status?.split("\n").filter(Boolean) ?? ["git status failed"];
    const named = [
      ...changes.map((line) => line.trim()),
      ...hidden.map((line) => `${line.slice(2)} is hidden from git status`),
    ];
    throw usageError(
      `The repository is not clean, so it is not commit ${wanted}: ${named.slice(0, 5).join(", ")}.`,
      "Commit or stash the changes, or leave out --commit.",
    );
  }
  return head;
}

// A repository's config can name a program as its file monitor, and a status would otherwise rewrite the index.
async function git(cwd: string, ...args: string[]): Promise<string | undefined> {
  const options = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
  const { failed, stdout } = await execa("git", [...options, ...args], { cwd, reject: false });
  return failed ? undefined : stdout;
}
