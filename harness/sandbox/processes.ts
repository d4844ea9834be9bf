import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

/** Marks every process that assay starts. Its value is a path, so that a run's mark covers those of its hosts. */
export const OWNER_VARIABLE = "ASSAY_OWNER";

export interface Process {
  pid: number;
  parent: number;
  command: string;
  owner: string | undefined;
}

const OWNER = new RegExp(`(?:^|[\\0 ])${OWNER_VARIABLE}=([^\\0 ]*)`);

/** The living processes that carry this mark, and their descendants, which may have dropped it. */
export function findOwned(owner: string): Process[] {
  const all = listProcesses();
  const owned = new Set(all.filter((each) => `${each.owner}/`.startsWith(`${owner}/`)));
  for (const { pid } of owned) for (const each of all) if (each.parent === pid) owned.add(each);
  return [...owned].filter(({ pid }) => pid !== process.pid);
}

/** Kills what `find` finds until it finds nothing. Returns what would not end. */
export function endAll(find: () => Process[]): Promise<Process[]> {
  return awaitGone(() => {
    const found = find();
    for (const { pid } of found) signal(pid, "SIGKILL");
    return found;
  }, 10_000);
}

/** Returns what `find` still finds after `graceMs`. It polls, since only a parent hears of a process's end. */
export async function awaitGone(find: () => Process[], graceMs: number): Promise<Process[]> {
  const deadline = Date.now() + graceMs;
  for (;;) {
    const found = find();
    if (found.length === 0 || Date.now() > deadline) return found;
    await delay(15);
  }
}

/** Returns whether the process was there. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** The real path of a program on this process's PATH. */
export function findProgram(name: string): string | undefined {
  const found = process.env.PATH?.split(delimiter)
    .map((folder) => resolve(folder, name))
    .find((path) => existsSync(path));
  return found && realpathSync(found);
}

const listProcesses = (): Process[] => (process.platform === "linux" ? readProc() : readPs());

function readProc(): Process[] {
  return readdirSync("/proc").flatMap((pid) => {
    if (!/^\d+$/.test(pid)) return [];
    const [state, parent] = readEntry(pid, "stat").split(") ").at(-1)?.split(" ") ?? [];
    if (!parent || state === "Z") return [];
    const command = readEntry(pid, "cmdline").replaceAll("\0", " ").trim();
    return [{ pid: Number(pid), parent: Number(parent), command, owner: OWNER.exec(readEntry(pid, "environ"))?.[1] }];
  });
}

// A process can end while it is read, and another user's environment is not readable.
function readEntry(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

// `-E` appends the environment to the command, so it is asked for separately and never reaches a ledger.
function readPs(): Process[] {
  const list = (...flags: string[]): RegExpExecArray[] => {
    const args = ["-axww", ...flags, "-o", "pid=,ppid=,stat=,command="];
    const table = execFileSync("ps", args, { encoding: "utf8", maxBuffer: 2 ** 28 });
    return [...table.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)];
  };
  const owners = new Map(list("-E").map(([, pid, , line = ""]) => [pid, OWNER.exec(line)?.[1]]));
  return list().flatMap(([, pid, parent, command = ""]) =>
    owners.has(pid) ? [{ pid: Number(pid), parent: Number(parent), command, owner: owners.get(pid) }] : [],
  );
}
