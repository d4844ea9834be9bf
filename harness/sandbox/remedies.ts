import { existsSync, readFileSync } from "node:fs";

const RESTRICTING = "/etc/apparmor.d/bwrap-userns-restrict";
const PROFILE = "abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }";
const ADD_PROFILE = `echo '${PROFILE}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`;
const DOCKER_FLAGS = ["seccomp", "apparmor", "systempaths"].map((name) => `--security-opt ${name}=unconfined`);

/** The narrowest step for a Linux on which this many layers work. `read` gives a system file's text, if it exists. */
export function remedyForLinux(layers: 0 | 1, read = readSystemFile): string {
  const setting = (name: string) => read(`/proc/sys/${name}`)?.trim();
  // A container shows its machine's settings, and cannot change them.
  if (read("/.dockerenv") !== undefined) return `Start the container with \`${DOCKER_FLAGS.join(" ")}\`.`;
  if (layers === 1 && read(RESTRICTING) !== undefined) {
    const disable = `sudo ln -s ${RESTRICTING} /etc/apparmor.d/disable/ && sudo apparmor_parser -R ${RESTRICTING}`;
    return `AppArmor's profile for bubblewrap denies the second layer. To replace it, run \`${disable} && ${ADD_PROFILE}\`.`;
  }
  if (layers === 0 && setting("kernel/apparmor_restrict_unprivileged_userns") === "1")
    return `AppArmor denies user namespaces. To allow them to bubblewrap alone, run \`${ADD_PROFILE}\`.`;
  if (setting("kernel/unprivileged_userns_clone") === "0")
    return "Run `sudo sysctl -w kernel.unprivileged_userns_clone=1`.";
  if (Number(setting("user/max_user_namespaces")) < 2) return "Run `sudo sysctl -w user.max_user_namespaces=10000`.";
  return `A container or a security policy may forbid namespaces. Docker allows them with \`${DOCKER_FLAGS.join(" ")}\`.`;
}

export const remedyForSeatbelt = (why: string): string =>
  why.includes("sandbox_apply")
    ? "Seatbelt cannot start inside another sandbox, such as a coding agent's. Run assay from a plain terminal."
    : "Please report this, with the output of `assay doctor`.";

function readSystemFile(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return existsSync(path) ? "" : undefined;
  }
}
