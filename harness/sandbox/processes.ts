import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

/** Marks every process that assay starts. Its value is a path, so that a run's mark covers those of its hosts. */
export const OWNER_VARIABLE = "ASSAY_OWNER";

export interface Process {
  pid: number;
  parent: number;
  group: number;
  /** Only for comparing with another process's. */
  started: number;
  hasTerminal: boolean;
  command: string;
  owner: string | undefined;
}

const OWNER = new RegExp(`(?:^|[\\0 ])${OWNER_VARIABLE}=([^\\0 ]*)`);

/** The living processes that carry this mark, and their relatives, which may have dropped it. */
export function findOwned(owner: string): Process[] {
  return withRelatives(listProcesses(), (each) => isMarked(each, owner));
}

export const isMarked = (each: Process, owner: string): boolean => `${each.owner}/`.startsWith(`${owner}/`);

/** The processes that pass a test, their descendants, and the members of the groups that any of them leads. */
export function withRelatives(all: Process[], test: (each: Process) => boolean): Process[] {
  const found = new Set(all.filter(test));
  for (const { pid } of found) for (const each of all) if (each.parent === pid || each.group === pid) found.add(each);
  return [...found].filter(({ pid }) => pid !== process.pid);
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

export const listProcesses = (): Process[] => (process.platform === "linux" ? readProc() : readPs());

/** A process's working folder. It has none to show if it has ended, or is another user's. */
export function readWorkingFolder(pid: number): string | undefined {
  if (process.platform !== "linux") {
    // In another locale, lsof would escape the letters beyond ASCII.
    const env = { PATH: "/usr/sbin:/usr/bin", LC_ALL: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8" };
    const { stdout, error } = spawnSync("lsof", ["-a", "-d", "cwd", "-Fn", "-p", String(pid)], {
      encoding: "utf8",
      env,
    });
    return error ? "" : /^n(.*)$/m.exec(stdout)?.[1];
  }
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return undefined;
  }
}

function readProc(): Process[] {
  return readdirSync("/proc").flatMap((pid) => {
    if (!/^\d+$/.test(pid)) return [];
    const fields = readEntry(pid, "stat").split(") ").at(-1)?.split(" ") ?? [];
    const [state, parent, group, , terminal] = fields;
    if (!parent || state === "Z") return [];
    const command = readEntry(pid, "cmdline").replaceAll("\0", " ").trim();
    const owner = (OWNER.exec(command) ?? OWNER.exec(readEntry(pid, "environ")))?.[1];
    const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    return [{ ...ids, started: Number(fields[19]), hasTerminal: terminal !== "0", command, owner }];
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
    const args = ["-axww", ...flags, "-o", "pid=,ppid=,pgid=,stat=,tty=,lstart=,command="];
    const env = { PATH: process.env.PATH, LC_CTYPE: "UTF-8", TZ: "UTC" };
    const table = execFileSync("ps", args, { encoding: "utf8", maxBuffer: 2 ** 28, env });
    return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(\S+) +(.{24}) +(.*)$/gm)];
  };
  const owners = new Map(list("-E").map(([line, pid]) => [pid, OWNER.exec(line)?.[1]]));
  // Each listing has a `ps` of its own, which the other lacks.
  const inBoth = list().filter(([, pid]) => owners.has(pid));
  return inBoth.map(([, pid, parent, group, terminal = "", started = "", command = ""]) => ({
    ...{ pid: Number(pid), parent: Number(parent), group: Number(group) },
    ...{ started: Date.parse(started), hasTerminal: !terminal.startsWith("?"), command, owner: owners.get(pid) },
  }));
}
