// Plays random histories after the fixed ones, and builds on those that reached something new.

import fc from "fast-check";
import { quote as shellQuote } from "shlex";
import { type Action, type History, isPlayable, ONLINE } from "../../record/actions.js";
import { steady, textIn } from "../../record/effects.js";
import { type HostResult, type Played, type Recording, sessionsOf } from "../../record/recording.js";
import { USER } from "../../record/user.js";
import { beyond } from "../../record/words.js";
import { hostsOf } from "../figures.js";
import { workingUses } from "../habits.js";
import { judge } from "../judge.js";
import { CHECKS } from "../registry.js";
import { playRound, type Stage } from "../stage.js";
import { findSuspects, isFailure, suspectsIn } from "../suspects.js";
import { repeatSuspects } from "./repeat.js";
import { ACTIONS, calling, chosen, offeredOnly, prompt } from "./vocabulary.js";
import { wordsOfSource } from "./words.js";

const HISTORIES_IN_A_ROUND = 12;
/** So that searches with neighbouring seeds share no round. */
const SEED_STEP = 1_000_003;
const LONGEST_HISTORY = 6;
/** Half of the histories build on one of the latest that reached something new. */
const MOST_KEPT = 8;
const BETWEEN: Action[][] = [
  ...(["restart", "fork", "compaction", "undo", "new session", "delete"] as const).map((kind) => [{ kind }]),
  [{ kind: "undo" }, { kind: "redo" }],
];

/** `report` gets the number of histories so far. Each round has a new host, so memory does not grow. */
export async function explore(stage: Stage, recording: Recording, report: (histories: number) => void): Promise<void> {
  const { seconds = 0, seed = 0 } = stage.params.explore ?? {};
  const baseline = await stage.baseline();
  const explored = { seed, histories: 0, ms: 0 };
  recording.explored = explored;
  const actions = vocabularyFor(stage, recording);
  const hasServices = beyond(hostsOf(recording.main), hostsOf(baseline.main)).length > 0;
  const places: History["place"][] = [
    undefined,
    hasServices ? ONLINE : undefined,
    "outside git",
    undefined,
    "a worktree",
  ];
  const reached = new Set(recording.histories.flatMap((played) => signsOf(played, recording.main)));
  const kept: Action[][] = [[]];
  const failed = new Set(
    judge({ plugin: recording, baseline }).flatMap(({ check, outcome }) => (outcome === "failed" ? check : [])),
  );
  for (let round = 0; explored.ms < seconds * 1000; round++) {
    const began = performance.now();
    const place = places.at((seed + round) % places.length);
    const drawn = fc.sample(historyFrom(actions, kept), {
      seed: seed + round * SEED_STEP,
      numRuns: HISTORIES_IN_A_ROUND,
    });
    const histories = withControls(
      drawn.map((history) => ({ ...history, place })),
      explored.histories,
    );
    const played = await playRound({ ...stage, context: { ...stage.context, isExploring: true } }, histories);
    explored.ms += performance.now() - began;
    explored.histories += played.histories.length;
    recording.hostsStarted += played.hostsStarted;
    recording.events.push({
      ms: recording.ms,
      event: { kind: "action", title: "explore", detail: JSON.stringify(histories) },
    });
    report(explored.histories);
    if (played.histories.length === 0) return;
    for (const each of played.histories) {
      const known = reached.size;
      for (const sign of signsOf(each, played.main)) reached.add(sign);
      if (reached.size > known) kept.push(each.history.actions.filter((action) => action !== actions.probe));
    }
    kept.splice(0, kept.length - MOST_KEPT);
    for (const check of CHECKS.filter((each) => !failed.has(each))) {
      const isWarned = suspectsIn(check, { plugin: recording, baseline }).some(({ isSettled }) => isSettled);
      const suspects = findSuspects(check, played.histories, baseline.histories).filter(
        ({ findings }) => !isWarned || findings.some(isFailure),
      );
      const repeating = performance.now();
      await repeatSuspects(stage, recording, check, suspects.slice(0, 1));
      explored.ms += performance.now() - repeating;
      const [worst] = suspectsIn(check, { plugin: recording, baseline });
      if (worst?.isSettled && worst.findings.some(isFailure)) failed.add(check);
    }
  }
}

interface Vocabulary {
  action: fc.Arbitrary<Action>;
  probe: Action;
}

function vocabularyFor({ context }: Stage, { seen }: Recording): Vocabulary {
  const offered = (action: Action) => offeredOnly(action, seen.conversation ?? []);
  const { tools, commands } = workingUses(seen);
  const agents = (seen["agents and commands"] ?? []).flatMap(({ kind, name, later }): Action[] =>
    kind === "agent" && later.length > 0 ? [{ kind, name, invokes: true }] : [],
  );
  const words = wordsOfSource(context);
  const withWords = words.flatMap((word) => [
    prompt(word, [{ say: "Very well." }], { invokes: true }),
    prompt("Go on.", [{ say: word }], { invokes: true }),
    prompt("Run it.", [calling({ tool: "shell", input: { command: `echo ${shellQuote(word)}` } }), { say: "Done." }], {
      invokes: true,
    }),
  ]);
  const kinds: [Action[], weight: number][] = [
    [Object.values<Action>(ACTIONS).map(offered), 8],
    [[...tools, ...commands, ...agents], 5],
    [withWords, 2],
  ];
  const choices = kinds.flatMap(([all, weight]) =>
    all.length > 0 ? { weight, arbitrary: fc.constantFrom(...all) } : [],
  );
  return { action: fc.oneof(...choices), probe: offered(ACTIONS.probe) };
}

/** A kept history, further actions, perhaps one that should not matter, and a last turn that shows what is left. */
function historyFrom({ action, probe }: Vocabulary, kept: Action[][]): fc.Arbitrary<History> {
  return fc
    .record({
      session: fc.constantFrom<History["session"]>(undefined, chosen().session, { model: USER.anthropicModel }),
      start: fc.oneof(fc.constant([]), fc.constantFrom(...kept)),
      more: fc.array(action, { minLength: 1, maxLength: 3 }),
      between: fc.constantFrom([], ...BETWEEN),
      last: fc.oneof(fc.constant(probe), action),
    })
    .map(({ session, start, more, between, last }) => ({
      session,
      actions: [...start, ...more, ...between, last].slice(-LONGEST_HISTORY),
    }))
    .filter(({ actions }) => isPlayable(actions));
}

function withControls(drawn: History[], first: number): Record<string, History> {
  const controls = drawn.flatMap((history) => CHECKS.flatMap((check) => check.control?.(history) ?? []));
  const all = new Map(
    [...controls, ...drawn].filter(({ actions }) => isPlayable(actions)).map((each) => [JSON.stringify(each), each]),
  );
  return Object.fromEntries([...all.values()].map((history, at) => [`random history ${first + at + 1}`, history]));
}

/** The hooks, events, errors, deeds, branches and text that a history reached. */
function signsOf(played: Played, { trace }: HostResult): string[] {
  const sessions = sessionsOf(played);
  const calls = trace.calls.filter(({ session = "" }) => sessions.includes(session));
  return [
    ...calls.flatMap(({ name, about, error, deeds, branches = [] }) => [
      ...branches.map(String),
      `${name} ${about} ${error?.at}`,
      ...deeds.map(({ kind, target }) => `${name} ${kind} ${steady(target)}`),
    ]),
    ...played.actions.flatMap(({ requests }) =>
      requests.slice(-1).flatMap((request) => textIn(request).map(({ value }) => value)),
    ),
  ];
}
