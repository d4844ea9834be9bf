import { cellName, groupBy } from "../ledger/cells.js";
import type { Summary } from "../ledger/summary.js";

export interface ChangedInput {
  name: string;
  before: string | null;
  after: string | null;
}

/** Which of the things that went into two runs differ. */
export function compareInputs(before: Summary, after: Summary): ChangedInput[] {
  const [left, right] = [inputsOf(before), inputsOf(after)];
  return [...new Set([...left.keys(), ...right.keys()])]
    .map((name) => ({ name, before: left.get(name) ?? null, after: right.get(name) ?? null }))
    .filter((input) => input.before !== input.after);
}

function inputsOf({ run, binaries, subjects, sources, packages }: Summary): Map<string, string> {
  const checkout = ({ commit, clean }: typeof run.project) =>
    `${commit?.slice(0, 12) ?? "no commit"}${clean === false ? ", with changes" : ""}`;
  const short = (digest: string) => digest.slice(0, 16);
  const entries = [
    ["assay", `${run.harness.version} (${checkout(run.harness)})`],
    ["project", checkout(run.project)],
    ["platform", run.platform],
    ["node", run.node],
    ["isolation", run.isolation],
    ["lock", short(run.lock)],
    ["optional", JSON.stringify(run.optional)],
    ["policy", JSON.stringify(run.policy)],
    ...binaries.map(({ name, version, origin, sha256 }) => [`${name} ${version}`, `${short(sha256)} (${origin})`]),
    ...subjects.map(({ name, version, archive }) => [`subject ${name}`, `${version} ${short(archive.blob)}`]),
    ...subjects.flatMap(({ name, dependencies }) =>
      dependencies ? [[`dependencies of ${name}`, short(dependencies.blob)]] : [],
    ),
    ...sources.map(({ path, content }) => [`file ${path}`, short(content.blob)]),
    ...packages.map(({ name, version }) => [`package ${name}`, version]),
    ...run.suites.map(({ name, cells }) => [`matrix of ${name}`, cells.map(cellName).join("; ")]),
    ...run.suites.map(({ name, files: _files, cells: _cells, ...rest }) => [
      `settings of ${name}`,
      JSON.stringify(rest),
    ]),
    ...run.requirements.map(({ id, text, optional }) => [`requirement ${id}`, optional ? `${text} (optional)` : text]),
    ...run.knownFailures.map(({ case: title, ...rest }) => [`known failure of "${title}"`, JSON.stringify(rest)]),
  ] as [string, string][];
  return new Map(
    [...groupBy(entries, ([name]) => name)].map(([name, all]) => [
      name,
      [...new Set(all.map(([, value]) => value))].sort().join("; "),
    ]),
  );
}
