import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { familySync, MUSL } from "detect-libc";

export interface Machine {
  os: string;
  arch: string;
  avx2: boolean;
  musl: boolean;
}

/** The suffix of OpenCode's npm package for a machine, such as `linux-x64-baseline-musl`. */
export function hostPlatform({ os, arch, avx2, musl }: Machine = thisMachine()): string {
  return [os, arch, arch === "x64" && !avx2 && "baseline", musl && "musl"].filter(Boolean).join("-");
}

/** The suffix of bd's release archive for this machine, such as `linux_amd64`. */
export const bdPlatform = (): string => `${system()}_${process.arch === "x64" ? "amd64" : process.arch}`;

const system = () => (process.platform === "win32" ? "windows" : process.platform);

let machine: Machine | undefined;

function thisMachine(): Machine {
  machine ??= {
    os: system(),
    arch: process.arch,
    avx2: process.arch === "x64" && hasAvx2(),
    musl: familySync() === MUSL,
  };
  return machine;
}

// When in doubt the answer is no, because the baseline build runs everywhere.
function hasAvx2(): boolean {
  try {
    if (process.platform === "linux") return /\bavx2\b/.test(readFileSync("/proc/cpuinfo", "utf8"));
    return execFileSync("/usr/sbin/sysctl", ["-n", "hw.optional.avx2_0"], { encoding: "utf8" }).trim() === "1";
  } catch {
    return false;
  }
}
