// From recordings to the outcome of each check. Nothing here has a side effect.

import { Unjudged } from "../driver/case-run.js";
import { groupBy } from "../ledger/cells.js";
import type { Finding as StoredFinding } from "../ledger/values.js";
import { nameActions, tellAction } from "../record/actions.js";
import { caseText, historyBody } from "../record/case-text.js";
import type { Check, Finding, HistoryFinding, Sides } from "../record/check.js";
import { CUT_SHORT, isLoaded, type Recording, seenIn } from "../record/recording.js";
import { CHECKS } from "./registry.js";
import { isFailure, type Suspect, suspectsIn } from "./suspects.js";
/** What one check says of a plugin on one host. */
export interface Verdict {
  check: Omit<Check, "order" | "needs">;
  outcome: "passed" | "failed" | "blocked" | "not-applicable" | "error";
  /** Why it was not judged. */
  reason?: string;
  blockedBy?: string;
  findings: Told[];
  /** The one that it rests on. */
  recording?: Recording;
  /** In a set of plugins: the fewest that show it, and the smaller sets that were tried. */
  subjects?: string[];
  tried?: string[];
}

/** A finding, with the history that shows it. */
export interface Told extends Finding, Pick<StoredFinding, "history" | "story"> {}

const MOST_OF_A_HISTORY = 3;
const NOT_ALONE =
  "These actions alone did not show it again. Look for state that the plugin shares between sessions, or for a race.";

/** `recordings` are the first, any second after a time-out, and the same with made-up keys. */
export function judgeAll(recordings: Recording[], baseline: Recording): Verdict[] {
  const [asItIs = [], woken] = [...groupBy(recordings, ({ madeUp }) => madeUp.join()).values()].map(
    ([first, second]) => {
      const once = judge({ plugin: first, baseline });
      const again = second && judge({ plugin: second, baseline });
      return once.map((verdict, at) => (again?.[at] ? seenTwice(verdict, again[at]) : verdict));
    },
  );
  // A plugin may refuse a made-up key, which is no fault.
  if (woken?.[0]?.outcome !== "passed") return asItIs;
  return asItIs.map((verdict, at) => {
    const other = woken[at] as Verdict;
    if (verdict.outcome === "failed" || (verdict.outcome === "passed" && other.outcome === "blocked")) return verdict;
    const note = `with a made-up ${other.recording?.madeUp.join(" and ")}, `;
    const isKnown = ({ observed }: Finding) => verdict.findings.some((each) => each.observed === observed);
    const findings = other.findings.map((each) => (isKnown(each) ? each : { ...each, observed: note + each.observed }));
    return other.outcome === "not-applicable" ? verdict : { ...other, findings };
  });
}

/** A plugin that does not load is judged without one. */
export const needsBaseline = ({ main }: Recording): boolean => isLoaded(main);

export const restsOnTime = ({ findings }: Verdict): boolean => findings.some(({ timed }) => timed);

function seenTwice(first: Verdict, second: Verdict): Verdict {
  const stands = ({ findings }: Verdict) => findings.some((each) => isFailure(each) && !each.timed);
  if (stands(second) || (restsOnTime(first) && restsOnTime(second))) return second;
  if (stands(first)) return first;
  const once = [first, second].flatMap(({ findings }) => findings.find(({ timed }) => timed) ?? [])[0];
  if (!once) return second;
  const observed = `${once.observed}. That happened in one of two runs, so it may be this machine's doing`;
  if (restsOnTime(first)) return { ...second, findings: [...second.findings, { observed, mayBeMeant: true }] };
  return { ...second, outcome: "blocked", findings: [], reason: `Not judged: ${observed}. Run the check again.` };
}

export function judge(sides: Sides): Verdict[] {
  const { plugin } = sides;
  const untouched = plugin.untouched ?? plugin.main;
  const loading = CHECKS.find(({ name }) => name === (untouched.startError?.overran ? "starts" : "loads")) as Check;
  const loaded = judgeOne(loading, sides);
  const verdicts = CHECKS.map((check): Verdict => {
    if (check === loading) return loaded;
    const unjudged = { check, outcome: "blocked", findings: [] as Told[], recording: plugin } as const;
    if (loaded.outcome === "failed")
      return {
        ...unjudged,
        blockedBy: loading.name,
        reason: `Nothing can be judged while the check "${loading.name}" fails.`,
      };
    if (isLoaded(plugin.main) || check.name === "starts") return judgeOne(check, sides);
    // A hook that crashes on the user's config ends the start.
    const verdict = check.name === "hooks hold" ? judgeOne(check, sides) : undefined;
    const cause = plugin.main.startError?.message ?? plugin.main.plugins.find(({ error }) => error)?.error;
    const reason = `The plugin loads in an empty project, but not in assay's test project, which has a user's config and records the plugin's calls: ${cause ?? "the host skipped it"}`;
    return verdict?.outcome === "failed" ? verdict : { ...unjudged, reason };
  });
  const blockedBy = verdicts.find(({ outcome }) => outcome === "failed")?.check.name;
  return verdicts.map((verdict) => (verdict.reason === CUT_SHORT ? { ...verdict, blockedBy } : verdict));
}

function judgeOne(check: Check, sides: Sides): Verdict {
  const { plugin } = sides;
  const findings: Told[] = Object.entries(plugin.scenarios).flatMap(([name, { failure, sessions }]) =>
    failure?.check === check.name
      ? { observed: `in the scenario "${name}", ${failure.message}`, timed: failure.timed, sessions }
      : [],
  );
  let unjudged: Unjudged | undefined;
  try {
    findings.push(...(check.judge?.(sides) ?? []));
    for (const name of check.needs) seenIn(plugin, name);
  } catch (error) {
    if (!(error instanceof Unjudged)) throw error;
    unjudged = error;
  }
  if (!findings.some(isFailure)) findings.push(...tell(check, suspectsIn(check, sides)));
  const verdict = { check, findings, recording: plugin };
  // A check that has a failure to report is not blocked by what that failure kept from running.
  if (findings.some(isFailure)) return { ...verdict, outcome: "failed" };
  return { ...verdict, outcome: unjudged?.outcome ?? "passed", reason: unjudged?.message };
}

/** The findings of the one history that shows the worst of them best. */
export function tell(check: Check, suspects: Suspect[]): Told[] {
  const told = suspects.flatMap(({ histories: [{ history }], findings, isSettled, showedAgain }) => {
    const [first] = findings as [HistoryFinding];
    // Two plays can differ by chance.
    if (!isSettled && check.control) return [];
    const actions = history.actions.slice(0, first.at + 1);
    const same = findings.filter(({ at, mayBeMeant }) => at === first.at && !mayBeMeant === !first.mayBeMeant);
    const isDoubted = !isSettled && !first.isCertain;
    const place = history.place ? [`The project is ${history.place}.`] : [];
    const body = [...historyBody({ ...history, actions }), ...first.assertion];
    const finding: Told = {
      ...first,
      observed: [
        ...[...new Set(same.map(({ observed }) => observed))].slice(0, MOST_OF_A_HISTORY),
        ...(isDoubted ? ["this was seen only once"] : []),
      ].join("; "),
      mayBeMeant: first.mayBeMeant || isDoubted,
      history: nameActions(actions),
      story: [...place, ...actions.map(tellAction), ...(showedAgain === false ? [NOT_ALONE] : [])],
      example: showedAgain === false ? undefined : caseText(check.name, body),
    };
    return finding;
  });
  return [told.find(isFailure) ?? told[0] ?? []].flat();
}
