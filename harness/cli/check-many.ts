import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import compare from "semver/functions/compare.js";
import { versionOf } from "../cases/runner/matrix.js";
import { checkMany, type ManyRequest } from "../check/many/check.js";
import { entriesOf, entriesOfSetup } from "../check/many/entries.js";
import { readList } from "../check/many/list.js";
import { type ExitCode, usageError } from "../errors.js";
import { chooseIsolation } from "../hosts/isolation.js";
import { findHostOnPath } from "../provision/binaries/identify.js";
import { loadLock, newestOfEachLine, type Progress } from "../provision/index.js";
import { oneLine } from "../report/text.js";
import { confinesPlugins, unconfinedError } from "../sandbox/isolation.js";
import { conclude } from "./conclude.js";
import { createProgress } from "./progress.js";

export interface ManyOptions
  extends Omit<ManyRequest, "entries" | "refusesBadSubjects" | "setup" | "cwd" | "progress" | "hosts" | "coverage"> {
  host?: string[];
  from?: string;
  setup?: string | true;
  json?: boolean;
}

/** `assay check` with several subjects, a list or a set-up. */
export async function checkSeveral(
  subjects: string[],
  { host, from, setup, json = false, ...options }: ManyOptions,
): Promise<ExitCode> {
  refuseMixed(subjects, { from, setup, ...options });
  const progress = createProgress();
  const cwd = process.cwd();
  const chosen = setup
    ? await fromSetup(setup === true ? cwd : setup, host, progress)
    : await fromSpecs(subjects, from, progress, { ...options, host });
  const folder = await checkMany({
    ...{ ...options, hosts: host, cwd, progress },
    ...chosen,
    onResult: ({ case: check, suite, host }) =>
      check === "loads" && progress.note(oneLine(`Played ${suite} on opencode ${host}`)),
  });
  return conclude(folder, { json });
}

function refuseMixed(subjects: string[], { from, setup, together, shard, options }: ManyOptions): void {
  if (setup && (from || subjects.length > 0 || options)) {
    throw usageError(
      "--setup takes the plugins and their options from your config.",
      "Leave out the subjects, --from and --options.",
    );
  }
  if (shard && (setup || together)) {
    throw usageError(
      "--shard splits the plugins, and a set needs them all.",
      `Leave out --shard or ${setup ? "--setup" : "--together"}.`,
    );
  }
}

async function fromSpecs(subjects: string[], list: string | undefined, progress: Progress, options: ManyOptions) {
  const listed = list === undefined ? [] : readList(list);
  const entries = entriesOf([
    ...subjects.map((spec) => ({ spec, cwd: "." })),
    ...listed.map((spec) => ({ spec, cwd: dirname(list ?? "") })),
  ]);
  if (entries.length < (options.together ? 2 : 1)) {
    const fault = options.together ? "--together needs two plugins or more." : "No plugin is named.";
    throw usageError(fault, "Name them as subjects, or in a list with --from.");
  }
  if (list && !options.riskFilesAndNetwork && !confinesPlugins(await chooseIsolation(progress, true, options.host)))
    throw unconfinedError("the plugins of the list");
  return { entries: () => entries, refusesBadSubjects: list === undefined };
}

async function fromSetup(folder: string, named: string[] | undefined, progress: Progress) {
  const around = { directory: resolve(folder), home: homedir(), env: process.env };
  const isConfined = confinesPlugins(await chooseIsolation(progress, true, named));
  const entries = (hosts: string[]) => entriesOfSetup(around, hosts, isConfined);
  if (named) return { entries, together: true, setup: {} };
  const pins = newestOfEachLine(await loadLock(process.cwd()));
  const yours = await findHostOnPath(existsSync(`${around.directory}/`) ? around.directory : undefined);
  if (!yours)
    progress.note("There is no opencode on PATH, so the newest pins of both lines are compared. --host names others.");
  const newest = pins.toSorted(compare).slice(-1);
  const hosts = yours ? [yours, ...newest.filter((pin) => compare(pin, versionOf(yours)) > 0)] : pins;
  return { entries, hosts, together: true, setup: { yours: yours && versionOf(yours) } };
}
