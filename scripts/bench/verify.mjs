// Times `assay verify` on a large ledger against a program that only hashes the same files.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LedgerWriter } from "../../dist/harness/ledger/writer.js";

const assay = fileURLToPath(new URL("../../bin/assay.js", import.meta.url));

/** Where a ledger's bytes are. Each adds some to it, and returns how many of them went into blobs. */
export const shapes = {
  lines: (log) => log(randomBytes(600).toString("base64")) ?? 0,
  chunks: (log) => log(randomBytes(150_000).toString("base64").replace(/.{99}/g, "$&\n")) ?? 202_020,
  files: (_log, keep) => keep(randomBytes(8_000_000)),
};

/** Both programs run as whole processes, in turn, with the files in the page cache; the best of three counts. */
export async function benchVerify({ shape = "lines", bytes = 1e9 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "assay-bench-"));
  try {
    build(folder, shapes[shape], bytes);
    const rounds = [0, 1, 2].map(() => ({
      hashing: measure(["-e", HASH_ALL, folder]),
      verify: measure([assay, "verify", folder]),
    }));
    const best = (name) => Math.round(Math.min(...rounds.map((round) => round[name].ms)));
    const peakMB = Math.round(Math.max(...rounds.map(({ verify }) => verify.peakMB)));
    return {
      shape,
      bytes,
      verifyMs: best("verify"),
      hashMs: best("hashing"),
      ratio: best("verify") / best("hashing"),
      peakMB,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function build(folder, grow, bytes) {
  const writer = new LedgerWriter(folder);
  const checkout = { commit: null, clean: null };
  writer.append({
    type: "run",
    format: 1,
    command: "run",
    startedAt: new Date().toISOString(),
    harness: { version: "0.0.0", ...checkout },
    project: checkout,
    platform: process.platform,
    node: process.version,
    isolation: "process",
    lock: "0".repeat(64),
    suites: [],
    requirements: [],
    optional: { hosts: [], bd: [] },
    knownFailures: [],
    policy: {},
    selection: { files: [], name: null, shard: null, hosts: [], bd: [] },
  });
  const record = (event) => writer.append({ type: "event", id: "1", attempt: 1, ms: 0, event });
  const log = (text) => record({ kind: "log", source: "host", text });
  const keep = (content) =>
    record({ kind: "screenshot", title: "", image: writer.putBytes(content) }) ?? content.length;
  for (let inBlobs = 0; inBlobs + statSync(join(folder, "ledger.jsonl")).size < bytes; ) inBlobs += grow(log, keep);
  writer.seal();
}

const HASH_ALL = `
  const fs = require("node:fs"), block = Buffer.alloc(1 << 20);
  process.chdir(process.argv[1]);
  for (const path of ["ledger.jsonl", ...fs.readdirSync("blobs").map((name) => "blobs/" + name)]) {
    const file = fs.openSync(path), hash = require("node:crypto").createHash("sha256");
    for (let size; (size = fs.readSync(file, block)); ) hash.update(block.subarray(0, size));
    hash.digest();
    fs.closeSync(file);
  }`;

const REPORT_MEMORY = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS));';

function measure(args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ["--import", REPORT_MEMORY, ...args], { encoding: "utf8" });
  if (status !== 0) throw new Error(`The measured program failed:\n${stderr}`);
  return { ms: performance.now() - start, peakMB: (Number(stderr) * 1024) / 1e6 };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const shape of Object.keys(shapes)) console.log(await benchVerify({ shape }));
}
