import { resolve } from "node:path";
import type { Judgement } from "../gate/verdict.js";
import { subjectOf } from "../ledger/lifted.js";
import type { Ledger } from "../ledger/read.js";
import type { Summary } from "../ledger/summary.js";
import { findingsDocument } from "./findings.js";
import { profileDocument } from "./profile.js";
import { isBuiltIn } from "./steps.js";

/** The document that `--json` prints for a judged ledger. */
export function verdictDocument(ledger: Ledger, summary: Summary, judgement: Judgement) {
  const {
    verdict,
    meaning,
    hosts,
    bd,
    requirements,
    reasons,
    unmet,
    unproven,
    notes,
    details,
    limitations,
    weaknesses,
    counts,
  } = judgement;
  const isCheck = isBuiltIn(summary.run) || summary.results.some(({ check }) => check);
  return {
    verdict,
    meaning,
    covers: { hosts, bd },
    ledger: ledger.unpacked ? resolve(ledger.path) : ledger.folder,
    head: summary.head,
    sealed: summary.sealed,
    reasons,
    unmet,
    requirements,
    unproven,
    notes: [...details, ...notes],
    limitations,
    weaknesses,
    counts,
    subjects: summary.subjects.map(({ name, version, archive }) => ({ name, version, sha256: archive.blob })),
    coverage: summary.coverage.map(({ ids: _ids, ...coverage }) => coverage),
    warnings: summary.warnings,
    findings: isCheck ? findingsDocument(summary) : undefined,
    ...profileDocument(summary),
    results: summary.results.map(({ seq: _seq, type: _type, prev: _prev, failure, ...result }) => ({
      subject: subjectOf(result, summary.subjects),
      ...result,
      failure: failure && {
        ...failure,
        expected: failure.expected && ledger.text(failure.expected),
        observed: failure.observed && ledger.text(failure.observed),
      },
    })),
  };
}
