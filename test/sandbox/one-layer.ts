import { readlinkSync } from "node:fs";
import { findProgram } from "../../harness/sandbox/processes.js";

const namespace = process.platform === "linux" ? readlinkSync("/proc/self/ns/pid") : "";

/** The real bubblewrap, but for a start from inside another, as under Ubuntu's AppArmor profile. */
export const ONE_LAYER_BWRAP = `#!/bin/sh
if [ "$(readlink /proc/self/ns/pid)" != "${namespace}" ]; then
  echo "bwrap: no second layer" >&2; exit 1
fi
exec "${findProgram("bwrap")}" "$@"
`;
