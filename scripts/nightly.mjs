// All that is too slow for .ci/run. Every part runs, whatever the earlier ones did. `npm run nightly -- <part…>` runs some.
import { execa } from "execa";
import { loadLock, newestOfEachLine, pinnedHosts, resolveHostSpecs } from "../dist/harness/provision/index.js";
import { askAssay, assay, interruption, passGate } from "./assay.mjs";

const run = execa({ stdio: "inherit", preferLocal: true, cancelSignal: interruption.signal });

/** Each throws if it has news, and may give a remark for the summary. */
const parts = {
  async matrix() {
    const { verdict, meaning } = await passGate(await runCases("matrix"));
    return `${verdict}. ${meaning}`;
  },
  async hosts() {
    const lock = await loadLock(process.cwd());
    const unpinned = (await resolveHostSpecs(["latest"])).filter((version) => !pinnedHosts(lock).includes(version));
    if (unpinned.length === 0) return "The latest release of each line is pinned.";
    const pins = newestOfEachLine(lock).filter((pin) => unpinned.some((host) => lineOf(host) === lineOf(pin)));
    const hosts = [...pins, ...unpinned].map((version) => `--host=${version}`);
    const ledger = await runCases("hosts", ...hosts, "--options", '{"allowUnqualifiedHost":true}');
    await assay("diff", ledger, "--hosts", "newest");
    return `No outcome differs on ${unpinned.join(" and ")}, which can be pinned.`;
  },
  async tests() {
    await run({ env: { ASSAY_NIGHTLY: "1" } })`vitest run`;
  },
  async mutants() {
    await run`node scripts/mutate.mjs`;
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
const unknown = chosen.find((name) => !Object.hasOwn(parts, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(parts).join(", ")}.`);
  process.exit(2);
}
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

const summary = [];
for (const name of chosen) summary.push(interruption.signal.aborted ? `not run  ${name}` : await runPart(name));
console.log(`\n${summary.join("\n")}`);
if (interruption.signal.aborted) process.exitCode = 130;

async function runPart(name) {
  const started = Date.now();
  const line = (state, remark = "") =>
    `${state}   ${name} (${((Date.now() - started) / 60_000).toFixed(1)} min)  ${remark}`.trimEnd();
  try {
    return line("passed", await parts[name]());
  } catch (error) {
    process.exitCode = 1;
    return line("FAILED", error.shortMessage?.split("\n")[0] ?? error.message);
  }
}

/** Keeps the ledger as an archive whatever its verdict, so that a failure can be replayed on another machine. */
async function runCases(part, ...options) {
  const { ledger } = await askAssay("run", "--fresh", ...options);
  await assay("archive", ledger, "--out", `ledgers/nightly/${part}.tgz`);
  return ledger;
}

function lineOf(version) {
  return version.split(".")[0];
}
