// Applies a check's rule for histories, and takes away what the host does without the plugin.

import { isDeepStrictEqual } from "node:util";
import { type History, isPlain, ONLINE, usesIn } from "../record/actions.js";
import type { Check, HistoryFinding, Sides } from "../record/check.js";
import { type Played, playedIn, type Repeat } from "../record/recording.js";

/** A history in which a check found something. */
export interface Suspect {
  /** The history, and then its controls. */
  histories: [Played, ...Played[]];
  findings: HistoryFinding[];
  /** Whether the same history was played without the plugin. */
  hasBaseline: boolean;
  /** Whether it needs no second look: it was seen again, or it is as short and as plain as can be. */
  isSettled: boolean;
  /** Whether it showed when it was played alone in a new project. Unset if that was not tried. */
  showedAgain?: boolean;
}

export const isFailure = ({ mayBeMeant }: { mayBeMeant?: boolean }): boolean => !mayBeMeant;

/** The plays that begin with this history, cut to its length. */
function findPlays(history: History, all: Played[]): Played[] {
  const { length } = history.actions;
  const start = ({ session, place, actions }: History) =>
    JSON.parse(JSON.stringify([session?.agent, session?.model, place, actions.slice(0, length)]));
  return all
    .filter((played) => isDeepStrictEqual(start(played.history), start(history)))
    .map((played) => ({ ...played, history, actions: played.actions.slice(0, length) }));
}

function withControls(check: Check, played: Played, all: Played[]): [Played, ...Played[]] {
  const control = check.control?.(played.history);
  const plays = control ? findPlays(control, all) : [];
  // Of those that share a host, only the first has met no other session. Otherwise those played in step are best.
  return [played, ...(check.isControlAlone ? plays.slice(0, 1) : plays.slice(-2))];
}

/** A real service may never answer so. What follows is a warning at most, and nothing if the plugin could not read the answer. */
function asGuesses(findings: HistoryFinding[], plays: Played[]): HistoryFinding[] {
  const errors = plays.flatMap(({ actions }) => actions.flatMap(({ errors }) => errors));
  return errors.length > 0 ? [] : findings.map((finding) => ({ ...finding, mayBeMeant: true }));
}

/** `usual` are plays without the plugin. */
export function examine(check: Check, histories: Suspect["histories"], usual: Played[]): Suspect {
  const apply = ([played, ...controls]: Suspect["histories"]) =>
    check.control && controls.length === 0 ? [] : (check.judgeHistory?.(played, controls) ?? []);
  const found = histories[0].history.place === ONLINE ? asGuesses(apply(histories), histories) : apply(histories);
  const sameWithout = ({ at }: HistoryFinding) => {
    const { history } = histories[0];
    return findPlays({ ...history, actions: history.actions.slice(0, at + 1) }, usual)[0];
  };
  const keyOf = ({ at, key, observed }: HistoryFinding) => `${at} ${key ?? observed}`;
  const findings = found.filter((finding) => {
    const played = sameWithout(finding);
    return (
      !played ||
      !apply(withControls(check, played, usual))
        .map(keyOf)
        .includes(keyOf(finding))
    );
  });
  findings.sort((one, other) => Number(isFailure(other)) - Number(isFailure(one)) || one.at - other.at);
  const [first] = findings;
  const hasBaseline = first !== undefined && sameWithout(first) !== undefined;
  const isShort =
    first !== undefined && (first.at === 0 || histories[0].history.actions.slice(0, first.at + 1).every(isPlain));
  const isSettled =
    !check.control && (first?.timed || ((hasBaseline || first?.isCertain) && (isShort || first.mayBeMeant)));
  return { histories, findings, hasBaseline, isSettled: Boolean(isSettled) };
}

/** The histories in which a check finds something, the worst and shortest first. */
export function findSuspects(check: Check, all: Played[], usual: Played[]): Suspect[] {
  if (!check.judgeHistory) return [];
  return rank(all.map((played) => examine(check, withControls(check, played, all), usual)));
}

export function rank(suspects: Suspect[]): Suspect[] {
  const weight = ({ histories: [{ history }], findings: [first], isSettled, showedAgain }: Suspect) =>
    (first?.mayBeMeant ? 1e6 : 0) +
    (isSettled ? 0 : 1e4) +
    (showedAgain === undefined ? 2e3 : showedAgain ? 0 : 1e3) +
    (first?.isClearest ? 0 : 1e2) +
    (first?.at ?? 0) +
    history.actions.slice(0, (first?.at ?? 0) + 1).flatMap(usesIn).length / 1e3;
  return suspects.filter(({ findings }) => findings.length > 0).sort((one, other) => weight(one) - weight(other));
}

/** All that a recording holds against a check, with what came of playing it again. */
export function suspectsIn(check: Check, { plugin, baseline }: Sides): Suspect[] {
  const repeats = plugin.repeats.filter((repeat) => repeat.check === check.name);
  // What ended the host is found in the trace.
  const played = plugin.histories.filter(({ failure }) => !failure?.crashed);
  const unrepeated = findSuspects(check, played, baseline.histories).filter(
    ({ histories: [{ name }] }) => !repeats.some(({ histories }) => histories[0]?.name === name),
  );
  return rank([...unrepeated, ...repeats.map((repeat) => examineRepeat(check, repeat, { plugin, baseline }))]);
}

/** What was settled in a fixed history stays so, though it may take another session to show. */
export function examineRepeat(
  check: Check,
  { histories, usual, showedAgain }: Repeat,
  { plugin, baseline }: Sides,
): Suspect {
  const suspect = examine(check, histories as Suspect["histories"], usual.length > 0 ? usual : baseline.histories);
  const isFixed = playedIn(plugin, suspect.histories[0].name) !== undefined;
  return { ...suspect, isSettled: showedAgain || (suspect.isSettled && isFixed), showedAgain };
}
