// Makes a fresh clone ready: dependencies, the build, and the system packages that can be had without asking.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";

const installed = "node_modules/.package-lock.json";
const stale = !existsSync(installed) || statSync(installed).mtimeMs < statSync("package-lock.json").mtimeMs;
// `npm ci` builds too, through the `prepare` script.
if (!run("npm", stale ? ["ci"] : ["run", "--silent", "build"])) process.exit(1);

const wanted = { bubblewrap: ["bwrap"], chromium: ["chromium", "chromium-browser", "google-chrome"] };
const missing = Object.keys(wanted).filter((name) => !wanted[name].some(isOnPath));
if (process.platform === "linux" && missing.length > 0 && !installWithApt(missing)) {
  console.error(`Could not install ${missing.join(" and ")}. \`npx assay doctor\` says what that costs.`);
}

function installWithApt(packages) {
  if (!isOnPath("apt-get")) return false;
  console.error(`Installing ${packages.join(" and ")} with apt-get`);
  const asRoot = process.getuid() === 0 ? [] : ["sudo", "--non-interactive"];
  const [command, ...apt] = [...asRoot, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  return (
    run(command, [...apt, "update"]) && run(command, [...apt, "install", "-y", "--no-install-recommends", ...packages])
  );
}

function isOnPath(name) {
  return process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, name)));
}

// Standard output stays free for the command that follows, which may print JSON.
function run(command, args) {
  return spawnSync(command, args, { stdio: ["ignore", 2, 2] }).status === 0;
}
