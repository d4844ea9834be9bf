import { execa } from "execa";
import { packageManagerOf } from "../../provision/packages/package-manager.js";

// npm 12 refuses a git URL without this flag, and earlier releases accept it.
const ALLOW_GIT = "--allow-git=root";

/** For the project's own package manager: the commands that install it in CI, and the one that adds assay to it. */
export async function installSteps(cwd: string): Promise<{ install: string[]; add: string }> {
  const manager = await packageManagerOf(cwd);
  if (manager === "npm" || manager === "yarn") {
    return {
      install: [`npm install ${ALLOW_GIT}`],
      add: `npm install --save-dev ${ALLOW_GIT} <assay's git URL or archive>`,
    };
  }
  // A lock file belongs to a major version.
  const { stdout = "" } = await execa(manager, ["--version"], { cwd, reject: false, timeout: 30_000 });
  const major = /^\d+(?=\.)/.exec(stdout)?.[0] ?? "latest";
  // npm 12 runs no install script unless it is named, and both fetch their executable in one.
  const setUp = `npm install --global --allow-scripts=${manager} ${manager}@${major}`;
  // Neither builds a dependency from git unless it is told to trust it.
  return { install: [setUp, `${manager} install`], add: `${manager} add -D <assay's archive>` };
}
