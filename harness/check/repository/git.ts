import { execa } from "execa";
import { usageError } from "../../errors.js";

// The evidence of an earlier check does not make a checkout unclean.
const STATUS = "status --porcelain --untracked-files=all --ignore-submodules=none -- . :(exclude)ledgers/run-*";

/** The paths that git tracks in a folder, with or without the untracked ones that it does not ignore. Undefined if it has none. */
export async function listFromGit(root: string, { untracked }: { untracked: boolean }): Promise<string[] | undefined> {
  const listed = await git(root, `ls-files -z --cached${untracked ? " --others --exclude-standard" : ""}`);
  return listed?.match(/[^\0]+/g)?.map((path) => path.replace(/\/$/, ""));
}

/** Refuses a folder that is not exactly that commit, and gives its whole hash. */
export async function demandCommit(root: string, wanted: string): Promise<string> {
  if (!/^[0-9a-f]{7,64}$/i.test(wanted)) {
    throw usageError(`--commit takes a commit's hash, not "${wanted}".`, "Pass what `git rev-parse HEAD` prints.");
  }
  const head = await git(root, "rev-parse --verify HEAD");
  if (head === undefined) throw usageError(`${root} has no git commit.`, "Commit it, or leave out --commit.");
  if (!head.startsWith(wanted.toLowerCase())) {
    throw usageError(
      `The repository is at commit ${head}, not ${wanted}.`,
      "Check out that commit, or leave out --commit.",
    );
  }
  const changes = (await git(root, STATUS))?.split("\n").filter(Boolean) ?? ["git status failed"];
  // Git's status says nothing of a file that is marked assume-unchanged or skip-worktree.
  const hidden = (await git(root, "ls-files -v"))?.match(/(?<=^[a-zS] ).*/gm) ?? [];
  const named = [...changes.map((line) => line.trim()), ...hidden.map((path) => `${path} is hidden from git status`)];
  if (named.length === 0) return head;
  throw usageError(
    `The repository is not clean, so it is not commit ${wanted}: ${named.slice(0, 5).join(", ")}.`,
    "Commit or stash the changes, or leave out --commit.",
  );
}

// A repository's config can name a program as its file monitor, and a status would otherwise rewrite the index.
async function git(cwd: string, command: string): Promise<string | undefined> {
  const options = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
  const { failed, stdout } = await execa("git", [...options, ...command.split(" ")], { cwd, reject: false });
  return failed ? undefined : stdout;
}
