// What the built-in checks found, as every format gives it.
import { isPluginCheck, sortByHarm } from "../gate/harm.js";
import { isFault } from "../gate/outcomes.js";
import { subjectOf } from "../ledger/lifted.js";
import type { Result } from "../ledger/records.js";
import type { Summary } from "../ledger/summary.js";
import type { Finding } from "../ledger/values.js";

export interface PlacedFinding extends Finding {
  result: Result;
}

/** The findings of each failed result, and each warning. A case that has only a sentence gets a finding made of that. */
export function listFindings({ results, warnings }: Summary): PlacedFinding[] {
  return sortByHarm(results).flatMap((result) => {
    const typed = findingsAt("failure", result);
    const failures: Finding[] =
      typed.length > 0 ? typed : [{ level: "failure", message: result.reason ?? result.outcome }];
    const warned = warnings
      .filter(({ id }) => id === result.id)
      .map(
        ({ text }): Finding =>
          findingsAt("warning", result).find(({ message }) => message === text) ?? { level: "warning", message: text },
      );
    return [...(isFault(result.outcome) ? failures : []), ...warned].map((finding) => ({ ...finding, result }));
  });
}

/** The `findings` of `--json`. */
export const findingsDocument = (summary: Summary) =>
  listFindings(summary).map(({ result, level, message, history }) => ({
    subject: subjectOf(result, summary.subjects) ?? result.subjects?.join(" + ") ?? result.suite,
    host: result.host,
    check: result.case,
    level,
    message,
    history,
  }));

/** Where to read about the check that failed. The default folder is for a report that is read on another machine. */
export function locateDocs(result: Result, folder = "node_modules/opencode-assay"): string | undefined {
  if (!isFault(result.outcome) || !isPluginCheck(result)) return undefined;
  return `${folder}/docs/checks.md#${result.case.toLowerCase().replaceAll("'", "").replaceAll(" ", "-")}`;
}

export const findingsAt = (level: Finding["level"], { findings = [] }: Result): Finding[] =>
  findings.filter((finding) => finding.level === level);

export const hasCode = (result: Result | undefined, code: Finding["code"]): boolean =>
  result?.findings?.some((finding) => finding.code === code) ?? false;

export const joinMessages = (findings: Finding[]): string =>
  [...new Set(findings.map(({ message }) => message))].join(";\n");

/** How to see these findings and to mend them. Of several stories and cases, those of one finding are enough. */
export function explainFindings(findings: Finding[]): Record<"story" | "fix" | "case", string | undefined> {
  const remedies = findings.flatMap(({ remedy }) => remedy?.replace(/\.?$/, ".") ?? []);
  const told = findings.find(({ story }) => story?.length);
  return {
    story: told?.story?.join("\n"),
    fix: [...new Set(remedies)].join(" ") || undefined,
    case: told?.example ?? findings.find(({ example }) => example)?.example,
  };
}
