// The same cases, run with and without assay. Every time is in seconds.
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

/** It includes the host's start and end, as assay's time does. */
export const floor = (binary, count, variables) =>
  timed(async () => {
    const host = await startBare(binary, variables);
    await twoAtATime(count, host.runCase).finally(host.end);
  });

/** The whole process, fresh and then unchanged. With `watch`, also the peak memory of assay's own processes. */
export function withAssay({ version }, count, { watch = false, program } = {}) {
  const text = `import { expect, say, shell, test } from "opencode-assay";
    for (let index = 0; index < ${CASES_PER_FILE}; index++) test("case " + index, async ({ open }) => {
      const turn = await (await (await open()).session()).prompt("go", [shell(${JSON.stringify(COMMAND)}), say("done")]);
      expect(turn.calls[0].output).toContain("E42");
    });`;
  const files = Array.from({ length: count / CASES_PER_FILE }, (_, index) => [`${index}.case.ts`, text]);
  return inFolder(
    Object.fromEntries(files),
    async (assay) => {
      const args = ["run", "--host", version, "--workers", "2"];
      const { seconds: fresh, peakMB } = await measured(() => assay([...args, "--fresh"]), watch);
      return { fresh, peakMB, unchanged: await timed(() => assay(args)) };
    },
    program,
  );
}

/** The median time of a case whose plugin calls a service, and of one with a shell call and the same plugin. */
export function serviceCases({ version }) {
  const text = `import { call, expect, say, shell, test } from "opencode-assay";
    const plugins = [${JSON.stringify(fileURLToPath(new URL("../../fixtures/probes/tickets", import.meta.url)))}];
    const services = { "api.tickets.test": () => new Response("E42") };
    const steps = { shell: shell(${JSON.stringify(COMMAND)}), service: call("ticket", { id: "T-1", client: "fetch" }) };
    for (let index = 0; index < 9; index++) for (const [kind, step] of Object.entries(steps)) test(kind + index, async ({ open }) => {
      const project = await open(kind === "service" ? { plugins, services } : { plugins });
      expect((await (await project.session()).prompt("go", [step, say("done")])).calls[0].output).toContain("E42");
    });`;
  return inFolder({ "a.case.ts": text }, async (assay) => {
    const { results } = JSON.parse((await assay(["run", "--host", version, "--json"])).stdout);
    const median = (kind) =>
      results
        .flatMap((result) => (result.case.startsWith(kind) ? result.durationMs / 1000 : []))
        .sort((a, b) => a - b)[4];
    return { service: median("service"), shell: median("shell") };
  });
}

/** The time of a process that `start` starts and, with `watch`, the peak memory of assay's own processes. */
export async function measured(start, watch = true) {
  const samples = [0];
  let notes;
  const seconds = await timed(async () => {
    const run = start();
    const sampler = watch && setInterval(() => samples.push(memoryOf(run.pid)), 500);
    ({ stderr: notes } = await run.finally(() => clearInterval(sampler)));
  });
  return { seconds, samples, peakMB: Math.max(...samples), notes };
}

export async function inFolder(files, work, program = executable) {
  const cwd = mkdtempSync(join(tmpdir(), "assay-bench-"));
  writeFiles(cwd, files);
  return work((args) => execa(process.execPath, [program, ...args], { cwd }), cwd).finally(() =>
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

// The command, the runner and its workers are the Node processes of the tree. Hosts count only with `hosts`.
export function memoryOf(pid, { hosts = false } = {}) {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const own =
      hosts || /^Name:\s+(node|MainThread)/.test(status) ? Number(/VmRSS:\s+(\d+)/.exec(status)[1]) / 1024 : 0;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + memoryOf(child, { hosts }), own);
  } catch {
    return 0;
  }
}
