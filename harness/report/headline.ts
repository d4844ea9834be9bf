// The sentences at the top of the HTML and Markdown reports.
import { holds, isFault } from "../gate/outcomes.js";
import { provenOnlyBySimulation, requirementsOf } from "../gate/requirements.js";
import { byVersion, count } from "../gate/words.js";
import type { Result } from "../ledger/records.js";
import type { Overview } from "./overview.js";

const wasJudged = ({ outcome }: Result) => holds(outcome) || isFault(outcome);

/** What the verdict means. */
export function meaningOf({ gate, ran, summary }: Overview): string {
  const failed = summary.results.filter(({ outcome }) => isFault(outcome)).length;
  if (failed > 0) return `${failed} of ${count(summary.results.length, "result")} did not pass.`;
  if (gate.verdict === "not-qualified") return "No case failed, but something else below counts as a failure.";
  if (gate.verdict === "undecided") {
    const start = ran.verdict === "qualified" ? "What ran is qualified" : "Nothing failed";
    return `${start}, but not all that is declared could be judged.`;
  }
  const limits = gate.weaknesses.length;
  if (limits === 0) return "Every required case passed.";
  return `Every required case ran, and none failed unexpectedly. The verdict has ${count(limits, "limit")}.`;
}

/** The versions of bd that cases ran with, and what answered for the model. */
export function besideHosts({ summary: { run, results } }: Overview): string[] {
  const judged = results.filter(wasJudged);
  const bd = [...new Set(judged.flatMap((one) => one.bd ?? []))].sort(byVersion);
  const isLive = judged.some(({ suite }) => run.suites.some(({ name, live }) => live && name === suite));
  return [...(bd.length > 0 ? [`bd ${bd.join(", ")}`] : []), isLive ? "a model in live cases" : "scripted model"];
}

export function hostsText(overview: Overview): string {
  const { hosts } = overview.gate;
  return [hosts.length > 0 ? `opencode ${hosts.join(", ")}` : "none", ...besideHosts(overview)].join("; ");
}

/** Empty where the config lists no requirements. */
export function requirementsLine({ summary }: Overview): string[] {
  const all = requirementsOf(summary);
  const proven = all.filter(({ proofs, results }) => proofs.length > 0 && !results.some((one) => isFault(one.outcome)));
  const simulated = proven.filter(provenOnlyBySimulation).length;
  const line = `${proven.length} of ${count(all.length, "requirement")} proven`;
  return all.length > 0 ? [simulated > 0 ? `${line}, ${simulated} only by simulation` : line] : [];
}
