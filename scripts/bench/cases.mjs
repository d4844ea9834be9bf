// The same cases, run three ways. Every time is in seconds.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { writeFiles } from "../../dist/harness/sandbox/tree.js";
import { COMMAND, startBare } from "./bare.mjs";

const executable = fileURLToPath(new URL("../../bin/assay.js", import.meta.url));
const CASES_PER_FILE = 10;

export async function timed(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

export async function oneOnFreshHost(binary) {
  const host = await startBare(binary);
  await host.runCase().finally(host.end);
}

export const script = (binary, count) => timed(() => twoAtATime(count, () => oneOnFreshHost(binary)));

/** It includes the host's start and end, as assay's time does. */
export const floor = (binary, count, variables) =>
  timed(async () => {
    const host = await startBare(binary, variables);
    await twoAtATime(count, host.runCase).finally(host.end);
  });

/** The whole process, fresh and then unchanged. With `watch`, also the peak memory of assay's own processes. */
export function withAssay({ version }, count, { watch = false } = {}) {
  const text = `import { expect, say, shell, test } from "opencode-assay";
    for (let index = 0; index < ${CASES_PER_FILE}; index++) test("case " + index, async ({ open }) => {
      const turn = await (await (await open()).session()).prompt("go", [shell(${JSON.stringify(COMMAND)}), say("done")]);
      expect(turn.calls[0].output).toContain("E42");
    });`;
  const files = Array.from({ length: count / CASES_PER_FILE }, (_, index) => [`${index}.case.ts`, text]);
  return inFolder(Object.fromEntries(files), async (assay) => {
    const args = ["run", "--host", version, "--workers", "2"];
    const { seconds: fresh, peakMB } = await measured(() => assay([...args, "--fresh"]), watch);
    return { fresh, peakMB, unchanged: await timed(() => assay(args)) };
  });
}

/** A check of a healthy plugin whose package is in the cache already. */
export function check({ version }) {
  const plugin = "export default { id: 'quiet', setup() {}, async server() { return {}; } };";
  return inFolder({ "quiet.js": plugin }, async (assay) => {
    const run = () => assay(["check", "quiet.js", "--host", version]);
    await run();
    return timed(run);
  });
}

/** The time of a process that `start` starts and, with `watch`, the peak memory of assay's own processes. */
export async function measured(start, watch = true) {
  const samples = [0];
  const seconds = await timed(() => {
    const run = start();
    const sampler = watch && setInterval(() => samples.push(memoryOf(run.pid)), 500);
    return run.finally(() => clearInterval(sampler));
  });
  return { seconds, peakMB: Math.max(...samples) };
}

export async function inFolder(files, work) {
  const cwd = mkdtempSync(join(tmpdir(), "assay-bench-"));
  writeFiles(cwd, files);
  return work((args) => execa(process.execPath, [executable, ...args], { cwd }), cwd).finally(() =>
    rmSync(cwd, { recursive: true }),
  );
}

async function twoAtATime(count, work) {
  let left = count;
  const lane = async () => {
    while (left-- > 0) await work();
  };
  await Promise.all([lane(), lane()]);
}

// The command, the runner and its workers are the Node processes of the tree. Hosts are not counted.
function memoryOf(pid) {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const own = /^Name:\s+(node|MainThread)/.test(status) ? Number(/VmRSS:\s+(\d+)/.exec(status)[1]) / 1024 : 0;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + memoryOf(child), own);
  } catch {
    return 0;
  }
}
