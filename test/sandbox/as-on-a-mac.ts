import { spawnSync } from "node:child_process";
import { join } from "node:path";

const folder = join(import.meta.dirname, "stand-in");

/** The variables that have assay use Seatbelt, through a stand-in for `sandbox-exec`. */
export const AS_ON_A_MAC = { ASSAY_ISOLATION: "seatbelt", PATH: `${folder}:${process.env.PATH}` };

/** The stand-in needs Python and Linux 6.7. */
export const hasStandIn = spawnSync(join(folder, "sandbox-exec"), ["-p", "", "true"]).status === 0;
