// Adds the checks that compare a plugin with itself: on the other line of OpenCode, and in another release.
import type { CellContext } from "../driver/context.js";
import { HarnessError } from "../hosts/errors.js";
import { lineOf } from "../hosts/features.js";
import { listUnported } from "../hosts/porting.js";
import type { Trace } from "../hosts/tracing/types.js";
import type { Subject } from "../provision/types.js";
import type { Finding } from "../record/check.js";
import { deedsOf } from "../record/crashes.js";
import type { Checked, Checker } from "./checker.js";
import type { Verdict } from "./judge.js";
import { compareProfiles, mayBeNoise, type Plays } from "./profile/differences.js";
import { findLineDifferences, judgeLines, SAME_ON_BOTH_LINES, warnOfUnported } from "./profile/lines.js";
import { PROFILE_SCENARIOS, WORKING } from "./profile/places.js";
import { makeProfile } from "./profile/profile.js";
import { judgeRelease, listChanges, NO_BREAKING_CHANGE } from "./profile/releases.js";
import { isFailure } from "./suspects.js";

/** The release that `--against` names, or why there is none. */
export type Against = Subject | { missing: string };

export interface Side {
  context: CellContext;
  checked: Checked;
}

export class Comparer {
  readonly #plays = new WeakMap<Checked, Promise<Plays>>();

  constructor(private readonly checker: Checker) {}

  /** `sides` are one plugin's, on all its hosts. Each 2.x host is compared with the newest 1.x host. */
  async compareLines(sides: Side[]): Promise<void> {
    const onLine = (line: number) =>
      sides.filter(({ context, checked }) => checked.profile && lineOf(hostOf(context)) === line);
    const [v1] = onLine(1).sort((one, other) =>
      hostOf(other.context).localeCompare(hostOf(one.context), "en", { numeric: true }),
    );
    // Each plugin of a set is compared alone.
    if (!v1 || recordingOf(v1)?.subject.isSet) return;
    for (const v2 of onLine(2)) {
      const keepsState = traceOf(v2).calls.some((call) => deedsOf(call, "asked").includes("storage.set"));
      await addVerdict(SAME_ON_BOTH_LINES, v2, async () => {
        const findings = judgeLines(...(await this.#playsOf(v1, v2, findLineDifferences)), keepsState);
        return [...findings, ...warnOfUnported(listUnported(traceOf(v1), traceOf(v2)), findings)];
      });
    }
  }

  async compareRelease(side: Side, against: Against): Promise<void> {
    const { context, checked } = side;
    const unjudged = (outcome: Verdict["outcome"], reason: string, blockedBy?: string): void =>
      void checked.verdicts.push({ check: NO_BREAKING_CHANGE, outcome, reason, blockedBy, findings: [] });
    if ("missing" in against) return unjudged("not-applicable", against.missing);
    const label = `${against.name}@${against.version}`;
    const otherContext = { ...context, subject: against };
    const other = { context: otherContext, checked: await this.checker.check(otherContext) };
    const error = other.checked.verdicts.find(({ outcome }) => outcome === "error");
    if (error) return unjudged("error", `${label} could not be checked. ${error.reason}`);
    if (!other.checked.profile) return unjudged("not-applicable", `${label} does not work on this host.`);
    const named = ({ verdicts }: Checked, wanted: string) =>
      verdicts.flatMap(({ check, outcome }) => (outcome === wanted ? check.name : []));
    const isDropped = named(checked, "not-applicable").includes("loads");
    const failing = isDropped ? ["loads"] : named(checked, "failed");
    const newlyFailing = failing.filter((name) => named(other.checked, "passed").includes(name));
    if (!checked.profile && newlyFailing.length === 0)
      return unjudged("blocked", "The plugin did not get through a plain turn.", failing[0]);
    await addVerdict(NO_BREAKING_CHANGE, side, async () => {
      const changes = checked.profile ? listChanges(...(await this.#playsOf(other, side, compareProfiles))) : [];
      // A tool that never worked in the other release could not show its faults there.
      const newFaults = changes.some(({ after }) => after === WORKING) ? [] : newlyFailing;
      checked.release = { against: label, sha256: against.sha256, changes, newlyFailing: newFaults };
      return judgeRelease(changes, newFaults, against.version, context.subject?.version ?? "");
    });
  }

  /** Both sides are played a second time only where they differ in something that may be chance. */
  async #playsOf(one: Side, other: Side, compare: typeof compareProfiles): Promise<[Plays, Plays]> {
    const once = [[one.checked.profile], [other.checked.profile]] as [Plays, Plays];
    if (!compare(...once).some(mayBeNoise)) return once;
    return Promise.all([this.#playTwice(one), this.#playTwice(other)]);
  }

  #playTwice({ context, checked }: Side): Promise<Plays> {
    const playAgain = async (): Promise<Plays> => {
      const recordings = await this.checker.play(context, { only: PROFILE_SCENARIOS });
      const { profile, baseline } = checked;
      const second = baseline && makeProfile(recordings, baseline);
      if (!profile || !second)
        throw new HarnessError(
          `A second run, made to confirm a difference, did not finish on opencode ${hostOf(context)}. Run the check again.`,
        );
      return [profile, second];
    };
    if (!this.#plays.has(checked)) this.#plays.set(checked, playAgain());
    return this.#plays.get(checked) as Promise<Plays>;
  }
}

const hostOf = ({ cell }: CellContext): string => cell.host ?? "";

const recordingOf = ({ checked }: Side) => checked.verdicts[0]?.recording;

const traceOf = (side: Side): Trace => recordingOf(side)?.main.trace ?? { registered: [], calls: [] };

async function addVerdict(check: Verdict["check"], side: Side, judge: () => Promise<Finding[]>): Promise<void> {
  const { verdicts } = side.checked;
  try {
    const findings = await judge();
    const outcome = findings.some(isFailure) ? "failed" : "passed";
    verdicts.push({
      check: { ...check, shows: ["conversation", "probes"] },
      outcome,
      findings,
      recording: recordingOf(side),
    });
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    verdicts.push({ check, outcome: "error", reason: error.message, findings: [] });
  }
}
