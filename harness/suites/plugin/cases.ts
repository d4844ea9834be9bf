import { statSync } from "node:fs";
import { join } from "node:path";
import { type CaseRun, currentCase } from "../../api/case-run.js";
import type { CellContext } from "../../api/context.js";
import type { Fixtures } from "../../api/fixtures.js";
import { test } from "../../api/test.js";
import { blameFor, haltFinding, isBefore } from "./blame.js";
import { recordInputs } from "./inputs.js";
import { excludingRange } from "./package.js";
import { paramsSchema } from "./params.js";
import { ROWS } from "./rows.js";
import { PHASES } from "./survey/recording.js";
import { newSurvey, type Survey, takeSurvey } from "./survey/survey.js";
import { CHECK_NAMES, CHECKS, type CheckName, type Finding } from "./table.js";

const TIMEOUT_MS = 600_000;

/** One survey for each host, taken by whichever check runs first. */
const surveys = new Map<string | null, Promise<Survey>>();

/** Declares the built-in checks as cases. */
export function declareChecks(): void {
  for (const name of CHECK_NAMES) test(name, { timeout: TIMEOUT_MS }, (fixtures) => runCheck(name, fixtures));
}

async function runCheck(name: CheckName, fixtures: Fixtures): Promise<void> {
  const caseRun = currentCase.getStore() as CaseRun;
  const { context, journal } = caseRun;
  const params = paramsSchema.parse(context.params);
  caseRun.usedHost = true;
  const range = params.hostsNamed ? undefined : excludingRange(fixtures.subject.manifest, fixtures.cell.line ?? 0);
  if (range) fixtures.notApplicable(`Its manifest declares OpenCode ${range} only.`);

  const survey = await surveyFor(caseRun, fixtures);
  const { evidence, needs, judge } = ROWS[name];
  const { subject, baseline } = survey;
  const blamed = blameFor(subject);
  // The check that a halt belongs to keeps everything up to it, the host's log included.
  const phases = blamed === name ? [...PHASES] : evidence;
  baseline.recording.copyTo(journal, evidence);
  subject.recording.copyTo(journal, phases);
  const blockedBy = `It could not run, because "${blamed}" failed.`;
  if (blamed && blamed !== name && ["loads", "starts"].includes(blamed)) fixtures.blocked(blockedBy);

  const findings = [...haltFinding(subject, name), ...(await judge(survey, fixtures, context))];
  if (findings.length === 0 && subject.halted && !isBefore(needs, subject.halted.phase)) fixtures.blocked(blockedBy);
  const cited = findings.flatMap((finding) => finding.requests ?? []);
  subject.recording.copyTo(journal, [], cited);
  conclude(caseRun, name, findings);
}

function surveyFor(caseRun: CaseRun, { blocked }: Fixtures): Promise<Survey> {
  const { context } = caseRun;
  const params = paramsSchema.parse(context.params);
  const absent = params.bin.find(({ name }) => !statSync(join(context.root, "bin", name), { throwIfNoEntry: false }));
  if (absent) blocked(`The program ${absent.name} (sha256 ${absent.sha256}) is too large for a ledger to hold.`);
  recordInputs(caseRun, params);
  const survey = surveys.get(context.cell.host) ?? take(context, caseRun);
  surveys.set(context.cell.host, survey);
  return survey;
}

async function take(context: CellContext, { journal }: CaseRun): Promise<Survey> {
  const survey = newSurvey(context);
  await takeSurvey(survey, context.root, paramsSchema.parse(context.params)).catch((error) => {
    for (const { recording } of [survey.subject, survey.baseline]) recording.copyTo(journal, [...PHASES]);
    throw error;
  });
  return survey;
}

/** Ends the check. Unlike a known failure in a config, `--allow` does not promise that it fails on every host. */
function conclude(caseRun: CaseRun, name: CheckName, findings: Finding[]): void {
  const { expected, why } = CHECKS[name];
  const held = findings.length === 0;
  caseRun.assertions++;
  caseRun.journal.record({ kind: "assertion", matcher: "check", name, held });
  const [allowed] = caseRun.knownFailures.splice(0);
  if (held) return;
  const actual = [...new Set(findings.map(({ observed }) => observed))].join(";\n");
  const mend = [...new Set(findings.map((finding) => finding.mend))].join(" ");
  if (!allowed) throw Object.assign(new Error(`${why}\nTo mend it: ${mend.replace(/\.$/, "")}`), { expected, actual });
  const known = { ...allowed, reason: `${allowed.reason} Seen: ${actual}` };
  caseRun.knownFailures.push(known);
  caseRun.confirmed.add(known);
}
