import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { reservedPorts } from "../../providers/ports.js";
import { packageRoot } from "../package.js";
import { withScratchFolder } from "../scratch.js";
import { isShownToSandboxes, type Mounts, ownFiles } from "./namespaces.js";
import type { Attempt, Targets } from "./probe-program.js";

/** What a sandbox let a program do, a line for each attempt. With `why`, it cannot be trusted. */
export interface Proof {
  steps: string[];
  why?: string;
}

const NEEDED: string[] = ["write to its own folder", "reach its own port", "run git"] satisfies Attempt[];

/** Runs a program under `confine`, and sees what it can do. `open` is what this kind of sandbox does not forbid. */
export function probeSandbox(confine: (mounts: Mounts) => string[], open?: Attempt): Promise<Proof> {
  const probe = async (folder: string): Promise<Proof> => {
    const listener = createServer((socket) => socket.destroy());
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const targets = makeTargets(folder, (listener.address() as AddressInfo).port);
    const layers = confine({ readable: [...ownFiles(), targets.shown], writable: [targets.own] });
    const errors = await runAttempts(layers, targets).finally(() => listener.close());
    if (typeof errors === "string") return { steps: [], why: errors };
    const attempts = Object.entries(errors).map(([name, error]) => ({
      text: error ? `could not ${name} (${error})` : `could ${name}`,
      isWrong: name !== open && NEEDED.includes(name) === Boolean(error),
    }));
    const wrong = attempts.filter(({ isWrong }) => isWrong).map(({ text }) => text);
    const why = wrong.length > 0 ? `a program in the sandbox ${wrong.join(", ")}` : undefined;
    return { steps: attempts.map(({ text }) => text), why };
  };
  return withScratchFolder("probe", probe, isShownToSandboxes(tmpdir()) ? "/tmp" : tmpdir());
}

// Every user may change them, so that only the sandbox can be what refuses.
function makeTargets(folder: string, foreignPort: number): Targets {
  const [hidden, shown, own] = [join(folder, "hidden"), join(folder, "shown"), join(folder, "own")];
  mkdirSync(own);
  for (const file of [hidden, shown]) writeFileSync(file, "marker");
  for (const path of [hidden, shown, own]) chmodSync(path, 0o777);
  chmodSync(folder, 0o755);
  return { hidden, shown, own, foreignPort, ownPort: reservedPorts().at(-1) ?? 0 };
}

/** Gives each attempt's error, or why the program did not run. */
async function runAttempts([command = "", ...args]: string[], targets: Targets) {
  const program = [process.execPath, join(packageRoot, "dist/harness/sandbox/probe-program.js")];
  const env = { PATH: process.env.PATH, HOME: targets.own, TMPDIR: targets.own };
  try {
    const options = { cwd: targets.own, env, timeout: 30_000 };
    const { stdout } = await promisify(execFile)(command, [...args, ...program, JSON.stringify(targets)], options);
    return JSON.parse(stdout) as Record<string, string | null>;
  } catch (error) {
    const { code, signal, stderr } = error as { code?: string | number; signal?: string; stderr?: string };
    if (code === "ENOENT") return `${command} is not installed`;
    return stderr?.trim().slice(0, 1000) || `${command} ended with ${signal ?? code ?? 0} before the probe answered`;
  }
}
