import { count } from "../gate/words.js";
import { diffOf } from "./diff.js";
import type { Drift } from "./drift.js";
import type { BuildPlan, FileChange } from "./plan.js";
import { formatProblem, printable } from "./problems.js";

/** What a command has to say: `text` for standard output or `json` in its place, and `notes` for standard error. */
export interface Printout {
  ok: boolean;
  notes: string;
  text: string;
  json: object;
}

export function printBuild(plan: BuildPlan, { dryRun = false }: { dryRun?: boolean }): Printout {
  const { errors } = plan.problems;
  if (errors > 0) return printout(plan, false, [`${count(errors, "error")}. Nothing was written.`], { changes: [] });
  const changes = plan.changes.map((change) => ({
    path: change.path,
    change: verbOf(change),
    diff: dryRun ? diffOf(change) : undefined,
  }));
  const total = `${count(plan.components.length, "component")}, ${count(changes.length, "file")}`;
  const lines = dryRun
    ? [
        ...changes.map(({ diff = "" }) => diff.replace(/\n$/, "").replace(/[^\P{Cc}\t\r\n]/gu, printable)),
        `${total} to change. Nothing was written. To apply exactly this, pass the digest to --approve.`,
        `digest ${plan.digest}`,
      ]
    : [...changes.map(({ path, change }) => `${change.padEnd(8)} ${printable(path)}`), `${total} changed.`];
  return printout(plan, true, lines, { changes, digest: plan.digest });
}

export function printDrift(plan: BuildPlan, drift: Drift[]): Printout {
  const { errors } = plan.problems;
  const lines = drift.map(({ path, state, message }) => `${state.padEnd(8)} ${printable(path)}: ${message}`);
  if (errors > 0) lines.push(`${count(errors, "error")}. The project does not build.`);
  else if (drift.length > 0) lines.push(`${count(drift.length, "file")} drifted.`);
  else lines.push(`${count(plan.components.length, "component")}, no drift.`);
  return printout(plan, errors === 0 && drift.length === 0, lines, { drift });
}

const printout = ({ problems, components }: BuildPlan, ok: boolean, lines: string[], fields: object): Printout => ({
  ok,
  notes: problems.all.map((problem) => `${formatProblem(problem)}\n`).join(""),
  text: `${lines.join("\n")}\n`,
  json: { ok, components: components.length, ...fields, problems: problems.all },
});

function verbOf({ before, after }: FileChange): string {
  if (!after) return "removed";
  return before ? "updated" : "created";
}
