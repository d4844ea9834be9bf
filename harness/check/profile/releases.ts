// What a release changes for the users of another, and whether its version number allows that.
import parse from "semver/functions/parse.js";
import { groupBy } from "../../ledger/cells.js";
import { EFFECT_KINDS, type ReleaseChange } from "../../ledger/profile.js";
import type { Check, Finding } from "../../record/check.js";
import { describeChange, quoteText } from "../../report/effects.js";
import { compareProfiles, type Difference, fromDifference, type Plays, shownOf } from "./differences.js";
import { BLOCKED } from "./guards.js";
import { CODE_MODE } from "./places.js";

export const NO_BREAKING_CHANGE: Omit<Check, "order" | "needs"> = {
  name: "no breaking change",
  why: "Users install a minor release or a patch without reading its notes, and lose what they rely on.",
  expected: "no breaking change, or a version number that announces one",
  remedy: "Restore what the last release did, or raise the major version (before 1.0.0, the minor one).",
  mayBeDeliberate: true,
};

/** Breaking changes come first. The lines of one text are one change. */
export function listChanges(before: Plays, after: Plays): ReleaseChange[] {
  const all = compareProfiles(before, after);
  // A path or a date in a text changes its size a little.
  const isCostExplained = all.some(({ kind }) => ["tool", "argument", "agent", "text", "setting"].includes(kind));
  const wanted = all.filter(({ kind }) => kind !== "cost" || isCostExplained);
  const changes = [...groupBy(wanted, ({ kind, name }) => `${kind} ${name}`).values()].map((same): ReleaseChange => {
    const [{ kind, name, change, before: one, after: other }] = same;
    if (kind === "text") return changeOfText(same, before, after);
    return { kind, name, change, breaking: isBreaking(same[0]), before: one?.value, after: other?.value };
  });
  const rank = ({ kind, breaking }: ReleaseChange) => EFFECT_KINDS.indexOf(kind) - (breaking ? EFFECT_KINDS.length : 0);
  return changes.sort((one, other) => rank(one) - rank(other));
}

function isBreaking({ kind, change, before, after }: Difference): boolean {
  // The new release may only have seen that the key is no real one.
  if (before?.madeUp && change === "removed") return false;
  if (kind === "guard") return before?.value === BLOCKED;
  if (kind === "tool" && after?.value === CODE_MODE) return change === "changed";
  if (kind === "argument")
    return change === "removed" || (!!after?.value.startsWith("required") && !before?.value.startsWith("required"));
  return ["tool", "command", "agent"].includes(kind) && change === "removed";
}

/** Each side is given by its size, and its first line that the other lacks. */
function changeOfText(same: [Difference, ...Difference[]], [older]: Plays, [newer]: Plays): ReleaseChange {
  const [{ kind, name }] = same;
  const describe = ({ effects }: Plays[0], own: string): string | undefined => {
    const lines = effects.filter((each) => each.kind === kind && each.name === name);
    const size = Buffer.byteLength(lines.map((line) => shownOf(line)).join("\n"));
    if (size === 0) return lines.length > 0 ? "" : undefined;
    return own ? `${size} bytes with ${quoteText(own)}` : `${size} bytes`;
  };
  const [one, other] = fromDifference(shownOf(same[0].before), shownOf(same[0].after));
  const [before, after] = [describe(older, one), describe(newer, other)];
  const change = before === undefined ? "added" : after === undefined ? "removed" : "changed";
  return { kind, name, change, breaking: false, before, after };
}

export function judgeRelease(changes: ReleaseChange[], newlyFailing: string[], from: string, to: string): Finding[] {
  const breaks = [
    ...changes.filter(({ breaking }) => breaking).map(describeChange),
    ...newlyFailing.map((name) => `the check "${name}" passed, and now fails`),
  ];
  const allowed = { mayBeMeant: true, remedy: `Version ${to} allows that. Say it in the release notes.` };
  return breaks.map((text) => ({
    observed: `from ${from} to ${to}, ${text}`,
    ...(allowsBreaking(from, to) && allowed),
  }));
}

/** By semver, the first number that is not zero announces it. A pre-release promises nothing. */
export function allowsBreaking(from: string, to: string): boolean {
  const [older, newer] = [parse(from), parse(to)];
  if (!older || !newer || newer.compare(older) <= 0) return false;
  if (older.prerelease.length > 0 || newer.major > older.major) return true;
  return older.major === 0 && (newer.minor > older.minor || older.minor === 0);
}
