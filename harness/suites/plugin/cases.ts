// The case file of every check ledger imports `declareChecks` from here, as "opencode-assay/checks".
import { statSync } from "node:fs";
import { join } from "node:path";
import { type CaseRun, currentCase, Unjudged } from "../../api/case-run.js";
import { isListener } from "../../hosts/hooks.js";
import { type Fixtures, test } from "../../index.js";
import { coverageOf } from "./coverage.js";
import { describeError } from "./crashes.js";
import type { Check, Comparison, Finding } from "./define.js";
import { attachEvidence } from "./evidence.js";
import { recordFigures } from "./figures.js";
import { recordInputs } from "./inputs.js";
import { isLoaded, type Observations } from "./observations.js";
import { observe } from "./observe.js";
import { excludingRange } from "./package.js";
import { paramsSchema } from "./params.js";
import { CHECKS, SCENARIOS, WARNINGS } from "./registry.js";
import type { Scenario } from "./scenario.js";

const TIMEOUT_MS = 1_800_000;
const TURN_CHECK = "keeps the turn";

/** The scenarios are played once for each plugin and host, by whichever check runs first. */
let latest: { key: string; comparison: Promise<Comparison> } | undefined;

/** Declares the built-in checks as cases. */
export function declareChecks(checks = CHECKS): void {
  for (const check of checks) test(check.name, { timeout: TIMEOUT_MS }, (fixtures) => runCheck(check, fixtures));
}

async function runCheck(check: Check, fixtures: Fixtures): Promise<void> {
  const caseRun = currentCase.getStore() as CaseRun;
  const { context, journal } = caseRun;
  const comparison = await comparisonFor(caseRun, fixtures);
  const { plugin, baseline } = comparison;
  requireLoaded(check, plugin, fixtures);

  const failed = failedScenarios(check, plugin);
  const findings: Finding[] = failed.slice(0, 1).map((scenario) => ({
    observed: `in the scenario "${scenario.name}", ${plugin.resultOf(scenario)?.failure}${thrownIn(scenario, plugin)}`,
    remedy: "Catch the errors of every hook, and give anything that a hook awaits a time limit.",
  }));
  const warn = (text: string) => journal.record({ kind: "warning", text });
  try {
    findings.push(...(await check.judge({ ...comparison, fixtures, options: context.options, warn })));
  } catch (error) {
    // A check that has a failure to report is not blocked by what that failure kept from running.
    if (findings.length === 0 || !(error instanceof Unjudged)) throw error;
  }
  const unfinished = check.scenarios.map((scenario) => plugin.whyUnfinished(scenario)).find(Boolean);
  if (findings.length === 0 && unfinished) fixtures.blocked(unfinished);

  const keepsRequests = ({ when, failsCheck }: Scenario) => when !== "use" || failsCheck === check.name;
  const shown = SCENARIOS.filter((scenario) =>
    findings.some(({ observed }) => observed.includes(`scenario "${scenario.name}"`)),
  );
  const evidence = { scenarios: [...check.scenarios, ...shown], events: check.events, keepsRequests };
  if (check.scenarios.some((scenario) => scenario.baseline !== false))
    attachEvidence(
      baseline,
      `without the plugin${baseline.isReused ? " (reused from an earlier check)" : ""}`,
      evidence,
    );
  attachEvidence(plugin, "with the plugin", {
    ...evidence,
    events: [...(check.events ?? []), ...(findings.length > 0 ? (["log"] as const) : [])],
    requests: findings.flatMap((finding) => finding.requests ?? []),
  });
  if (check.name === "loads" && findings.length === 0 && isLoaded(plugin.host())) {
    recordFigures(comparison, fixtures);
    journal.record({ kind: "coverage", parts: coverageOf(comparison, context.cell.host ?? "") });
    for (const text of WARNINGS.flatMap((warning) => warning(comparison))) warn(text);
  }
  conclude(caseRun, check, findings);
}

function comparisonFor(caseRun: CaseRun, { subject, cell, blocked, notApplicable }: Fixtures): Promise<Comparison> {
  const { context } = caseRun;
  const params = paramsSchema.parse(context.params);
  caseRun.usedHost = true;
  const range = params.hostsNamed ? undefined : excludingRange(subject.manifest, cell.line ?? 0);
  if (range) notApplicable(`The plugin's package.json declares OpenCode ${range} only.`);
  const absent = params.bin.find(({ name }) => !statSync(join(context.root, "bin", name), { throwIfNoEntry: false }));
  if (absent) blocked(`The program ${absent.name} (sha256 ${absent.sha256}) is too large for a ledger to hold.`);
  recordInputs(caseRun, params);
  const key = `${context.suite} ${cell.host}`;
  if (latest?.key !== key) latest = { key, comparison: observe(context, params) };
  return latest.comparison;
}

/** Where the plugin did not start, "loads" or "starts" fails, and every other check is blocked. */
function requireLoaded({ name, canJudgeUnloaded }: Check, plugin: Observations, { blocked }: Fixtures): void {
  const untouched = plugin.host("untouched");
  const failing = isLoaded(untouched) ? undefined : untouched.startError?.overran ? "starts" : "loads";
  if (failing && failing !== name) blocked(`Nothing can be judged while the check "${failing}" fails.`);
  const main = plugin.host();
  if (failing || isLoaded(main) || canJudgeUnloaded?.(plugin)) return;
  const cause = main.startError?.message ?? main.plugins.find(({ error }) => error)?.error ?? "the host skipped it";
  blocked(`The plugin loads in a bare project, but not traced in the project of the scenarios: ${cause}`);
}

// A plugin that breaks plain turns breaks the other scenarios too, and one check reports that.
function failedScenarios({ name }: Check, plugin: Observations): Scenario[] {
  const failed = SCENARIOS.filter((scenario) => plugin.resultOf(scenario)?.failure);
  const essential = failed.filter((scenario) => scenario.essential);
  return (essential.length > 0 ? essential : failed).filter(({ failsCheck = TURN_CHECK }) => failsCheck === name);
}

/** What the plugin threw in a scenario's sessions, or in a loader, which a host reports as a bare 500. */
function thrownIn(scenario: Scenario, plugin: Observations): string {
  const { sessions = [] } = plugin.resultOf(scenario) ?? {};
  const { kind, name, error } =
    plugin.trace.calls.find(
      (call) =>
        call.error &&
        !isListener(call.name) &&
        (call.session ? sessions.includes(call.session) : call.kind !== "setup"),
    ) ?? {};
  return error ? `; the ${kind} "${name}" threw ${describeError(error)}` : "";
}

/** Ends the check. Unlike a known failure in a config, `--allow` does not promise that it fails on every host. */
function conclude(caseRun: CaseRun, { name, expected, why, remedy }: Check, findings: Finding[]): void {
  const held = findings.length === 0;
  caseRun.assertions++;
  caseRun.journal.record({ kind: "assertion", matcher: "check", name, held });
  const [allowed] = caseRun.knownFailures.splice(0);
  if (held) return;
  const actual = [...new Set(findings.map(({ observed }) => observed))].join(";\n");
  const fix = [...new Set(findings.map((finding) => finding.remedy ?? remedy))].join(" ");
  const example = findings.find((finding) => finding.example)?.example;
  const message = `${why}\nTo fix it: ${example ? `${fix}\nThis case repeats it:\n${example}` : fix.replace(/\.$/, "")}`;
  if (!allowed) throw Object.assign(new Error(message), { expected, actual });
  const known = { ...allowed, reason: `${allowed.reason} Seen: ${actual}` };
  caseRun.knownFailures.push(known);
  caseRun.confirmed.add(known);
}
