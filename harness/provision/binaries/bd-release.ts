import ssri from "ssri";
import { usageError } from "../../errors.js";
import { getText } from "../http.js";
import { Unreachable } from "../unreachable.js";
import type { Pin } from "./lock.js";
import { bdPlatform } from "./platform.js";

const RELEASES = "https://github.com/gastownhall/beads/releases/download";
const timeoutMs = 10_000;

export const archiveSource = (version: string) => ({
  url: releaseUrl(version, `beads_${version}_${bdPlatform()}.tar.gz`),
  title: `bd ${version}`,
  timeoutMs,
});

/** The archives of a release by platform, as its own `checksums.txt` lists them. */
export async function releasedArchives(version: string): Promise<Record<string, Pin>> {
  const archives = parseChecksums(await getText(releaseUrl(version, "checksums.txt"), timeoutMs), version);
  if (Object.keys(archives).length === 0) throw new Unreachable("its checksums.txt lists no archive");
  return archives;
}

function parseChecksums(text: string, version: string): Record<string, Pin> {
  const rows = text.matchAll(/^([0-9a-f]{64}) [ *]beads_([^_\s]+)_(\w+)\.tar\.gz\s*?$/gm);
  return Object.fromEntries(
    [...rows]
      .filter((row) => row[2] === version)
      .map(([, hex = "", , platform]) => [platform, { integrity: String(ssri.fromHex(hex, "sha256")) }]),
  );
}

function releaseUrl(version: string, file: string): string {
  const base = process.env.ASSAY_BD_RELEASES || RELEASES;
  if (base === "off") throw new Unreachable("ASSAY_BD_RELEASES is off");
  if (/^https?:\/\//.test(base) && URL.canParse(base)) return `${base.replace(/\/+$/, "")}/v${version}/${file}`;
  throw usageError(
    `ASSAY_BD_RELEASES is ${JSON.stringify(base)}, which is neither an http(s) address nor "off".`,
    "Set it to the address under which a mirror keeps v<version>/beads_<version>_<platform>.tar.gz.",
  );
}
