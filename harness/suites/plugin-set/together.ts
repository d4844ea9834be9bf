import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { holds, isFault } from "../../gate/outcomes.js";
import { readRecords } from "../../ledger/read.js";
import type { Result } from "../../ledger/records.js";
import { versionOf } from "../../runner/matrix.js";
import type { Stage } from "../plugin/check.js";
import { FEWEST_FIGURE } from "./effects.js";
import { SET } from "./entries.js";
import type { Plugin } from "./install.js";
import { pluginOn } from "./plan.js";
import { fewestThatFail } from "./reduce.js";
import type { Rounds, Task } from "./rounds.js";

/** For each result of the set: the fewest plugins that show it, and the smaller sets that were tried. */
export type Reductions = Map<string, { subjects: string[]; tried: string[] }>;

const CASE_FILE = "together.case.js";
const CASE_SOURCE = 'import { declareSetChecks } from "opencode-assay/set-checks";\n\ndeclareSetChecks();\n';

/** Checks the plugins as a set on each host where two or more ran alone, and reduces each failure. */
export async function checkTogether(
  plugins: Plugin[],
  hosts: string[],
  stage: Stage,
  rounds: Rounds,
): Promise<{ task: Task; reductions: Reductions }> {
  writeFileSync(join(stage.run.root, CASE_FILE), CASE_SOURCE);
  const place = (plugin: Plugin, host: string) => plugin.configured?.hosts.get(host)?.place ?? 0;
  const sets = hosts
    .map((host) => ({
      host,
      set: plugins
        .filter(({ label }) => ranToTheEnd(rounds.results(label, host)))
        .sort((a, b) => place(a, host) - place(b, host)),
    }))
    .filter(({ set }) => set.length > 1);
  const task = taskFor(sets, stage);
  if (sets.length > 0) stage.run.progress.note("Checking the plugins together");
  await rounds.run([task]);
  const reductions: Reductions = new Map();
  for (const { host, set } of sets) {
    const results = rounds.results(SET, host);
    const named = namedByCases(rounds, host);
    const failed = results.filter(({ id, outcome }) => isFault(outcome) && !named.has(id));
    const reduce = reducer(host, stage, rounds);
    for (const result of results) {
      const subjects = named.get(result.id) ?? set.map(({ name }) => name);
      reductions.set(result.id, failed.includes(result) ? await reduce(result.case, set) : { subjects, tried: [] });
    }
  }
  return { task, reductions };
}

/** A plugin that does not load, or that cuts its own check short, would hide whatever the others do to each other. */
function ranToTheEnd(results: Result[]): boolean {
  const wasCutShort =
    results.some(({ outcome }) => outcome === "blocked") &&
    results.some((result) => isFault(result.outcome) && ["starts", "keeps the turn"].includes(result.case));
  return results.some((result) => result.case === "loads" && holds(result.outcome)) && !wasCutShort;
}

function reducer(host: string, stage: Stage, rounds: Rounds) {
  const runs = new Map<string, Result[]>();
  const fails = (results: Result[], check: string) =>
    results.some((result) => result.case === check && isFault(result.outcome));
  return async (check: string, whole: Plugin[]) => {
    const tried: string[] = [];
    const failsAsSet = async (set: Plugin[]) => {
      const names = set.map(({ name }) => name).join(" + ");
      if (!runs.has(names)) stage.run.progress.note(`Looking for the cause on opencode ${host}: ${names}`);
      const results = runs.get(names) ?? (await rounds.try(taskFor([{ host, set }], stage)));
      runs.set(names, results);
      tried.push(`${names}: ${results.find((result) => result.case === check)?.outcome ?? "not run"}`);
      return fails(results, check);
    };
    const alone = whole.filter(({ label }) => fails(rounds.results(label, host), check));
    const sound = whole.filter((plugin) => !alone.includes(plugin));
    const isConflict = alone.length === 0 || (sound.length > 1 && (await failsAsSet(sound)));
    const fewest = isConflict ? await fewestThatFail(sound, failsAsSet) : alone.slice(0, 1);
    return { subjects: fewest.map(({ name }) => name), tried };
  };
}

/** The cases that look for conflicts reduce their own failures, on a warm host, and record the names as a figure. */
function namedByCases({ pieces }: Rounds, host: string): Map<string, string[]> {
  const piece = pieces.find(({ wants }) => wants(SET, host));
  const records = piece ? [...readRecords(piece.folder, (_, { kind }) => kind === "figure")] : [];
  return new Map(
    records.flatMap((record) =>
      record.type === "event" && record.event.kind === "figure" && record.event.name === FEWEST_FIGURE
        ? [[record.id, JSON.parse(String(record.event.value))]]
        : [],
    ),
  );
}

function taskFor(sets: { host: string; set: Plugin[] }[], { suite }: Stage): Task {
  const plugins = sets.flatMap(({ host, set }) => set.map((plugin) => pluginOn(host, plugin, suite.options)));
  const hosts = sets.map(({ host }) => host);
  return {
    name: SET,
    hosts,
    suite: {
      files: CASE_FILE,
      // Each of them has loaded on that host, whatever its manifest says.
      params: { ...suite.params, hostsNamed: true },
      hosts: suite.hosts?.filter((spec) => hosts.includes(versionOf(spec))),
      subject: plugins[0]?.subject,
      plugins,
    },
  };
}
