import { dirname } from "node:path";
import { isBelow } from "./namespaces.js";
import { isMarked, listProcesses, type Process, readWorkingFolder, withRelatives } from "./processes.js";

/** The services that macOS starts on demand look like orphans. */
const SYSTEM_SERVICE = /^\/(System|usr\/libexec|Library\/Apple)\//;

/**
 * The processes of one launch. A namespace keeps them all below its first. Without one they are known by descent and
 * group, by having been seen before, and by working in the sandbox's `folder`. None of that needs their environment.
 */
export class Family {
  /** Whether an orphan has appeared since the launch that nothing ties to the run, when it was last looked for. */
  hasUnexplained = false;
  /** By process id, when it started: ids are used again. */
  #seen = new Map<number, number>();
  #since = Number.POSITIVE_INFINITY;

  constructor(
    private readonly owner: string,
    private readonly folder?: string,
  ) {}

  find(): Process[] {
    const all = listProcesses();
    const isKnown = (each: Process) => isMarked(each, this.owner) || this.#seen.get(each.pid) === each.started;
    this.#since = Math.min(this.#since, ...all.filter(isKnown).map(({ started }) => started));
    const adopted = this.folder ? this.#adoptOrphans(all, this.folder, isKnown) : [];
    const found = withRelatives(all, (each) => isKnown(each) || adopted.includes(each));
    this.#seen = new Map(found.map(({ pid, started }) => [pid, started]));
    return found;
  }

  #adoptOrphans(all: Process[], folder: string, isKnown: (each: Process) => boolean): Process[] {
    const explained = new Set(withRelatives(all, (each) => isKnown(each) || each.owner !== undefined));
    const reapers = findReapers(all);
    // A shell that the user opens in a kept sandbox has a terminal.
    const orphans = all
      .filter((each) => reapers.has(each.parent) && each.started >= this.#since && !explained.has(each))
      .filter(({ hasTerminal, command }) => !hasTerminal && !SYSTEM_SERVICE.test(command))
      .map((orphan) => ({ orphan, cwd: readWorkingFolder(orphan.pid) }));
    this.hasUnexplained = orphans.some(({ cwd }) => cwd !== undefined && !isBelow(cwd, dirname(folder)));
    return orphans.filter(({ cwd }) => cwd && isBelow(cwd, folder)).map(({ orphan }) => orphan);
  }
}

/** An orphan goes to the first process, or on Linux to any ancestor that has asked for orphans. */
function findReapers(all: Process[]): Set<number> {
  const reapers = new Set([1]);
  if (process.platform !== "linux") return reapers;
  reapers.add(process.ppid);
  for (const pid of reapers) reapers.add(all.find((each) => each.pid === pid)?.parent || 1);
  return reapers;
}
