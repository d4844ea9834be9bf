// Plays a user's exported session under every check, after the fixed histories.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import { type Action, type History, isPlayable, stepsIn } from "../../record/actions.js";
import type { Played, Recording } from "../../record/recording.js";
import { SESSION_FILE } from "../inputs.js";
import { judge } from "../judge.js";
import { CHECKS } from "../registry.js";
import { playRound, type Stage } from "../stage.js";
import { findSuspects, isFailure, suspectsIn } from "../suspects.js";
import { repeatSuspects } from "./repeat.js";
import { ACTIONS, offeredOnly } from "./vocabulary.js";

/** Each request holds all the messages before it, so a longer session is played in parts of about this many. */
const MESSAGES_IN_A_PART = 300;

export async function playSession(stage: Stage, recording: Recording): Promise<void> {
  const file = join(stage.context.root, SESSION_FILE);
  if (!existsSync(file)) return;
  const history: History = JSON.parse(readFileSync(file, "utf8"));
  const progress = { actions: history.actions.length, played: 0 };
  recording.session = progress;
  const probe = offeredOnly(ACTIONS.probe, recording.seen.conversation ?? []);
  for (const [at, part] of splitHistory(history).entries()) {
    const histories = recording.seen.histories?.hasHooks ? variationsOf(part, probe) : [part];
    const [own] = await examinePart(stage, recording, histories, `part ${at + 1} of the user's session`);
    progress.played += Math.min(part.actions.length, own?.actions.length ?? 0);
  }
}

/** Gives the plays. Each has a host of its own, and is let go once it is judged. */
async function examinePart(stage: Stage, recording: Recording, histories: History[], name: string): Promise<Played[]> {
  const play = async (hasPlugin: boolean): Promise<Played[]> => {
    const playOne = (history: History, at: number) =>
      playRound({ ...stage, hasPlugin }, { [`${name}, play ${at + 1}`]: history });
    const rounds = await pMap(histories, playOne, { concurrency: 2 });
    for (const { hostsStarted } of rounds) recording.hostsStarted += hostsStarted;
    return rounds.flatMap((round) => round.histories);
  };
  const sides = { plugin: recording, baseline: await stage.baseline() };
  const played = await play(true);
  let usual: Played[] | undefined;
  const open = judge(sides).flatMap(({ check, outcome }) => (outcome === "failed" ? [] : check.name));
  for (const check of CHECKS.filter((each) => open.includes(each.name))) {
    const isWarned = suspectsIn(check, sides).some(({ isSettled }) => isSettled);
    const find = () =>
      findSuspects(check, played, usual ?? []).filter(({ findings }) => !isWarned || findings.some(isFailure));
    // What the host does by itself in a long session would use up the tries. A rule with a control cancels that out.
    if (!check.control && find().some(({ findings: [first] }) => !first?.isCertain)) usual ??= await play(false);
    await repeatSuspects(stage, recording, check, find().slice(0, 1));
  }
  return played;
}

/**
 * An export shows neither a restart nor a turn that was undone and sent again, so each is tried at its end. A last turn
 * then shows what they left behind. The session as it was comes first, and is the control of both.
 */
export function variationsOf(history: History, probe: Action): History[] {
  const last = history.actions.at(-1) as Action;
  const between: Action[][] = [[], [{ kind: "restart" }], [{ kind: "undo" }, last]];
  const variations = between
    .map((actions) => ({ ...history, actions: [...history.actions, ...actions, probe] }))
    .filter(({ actions }) => isPlayable(actions));
  const controls = CHECKS.flatMap(({ control }) => control?.(variations[0] ?? history) ?? []);
  return [...variations, ...controls];
}

/** Parts of much the same size. Each begins at a prompt, with the agent and the model of that time. */
export function splitHistory(history: History): History[] {
  const sizeOf = (action: Action): number => 1 + stepsIn(action).length;
  const total = history.actions.reduce((sum, action) => sum + sizeOf(action), 0);
  const share = total / Math.max(1, Math.round(total / MESSAGES_IN_A_PART));
  const parts: History[] = [];
  let [{ session }, size] = [history, 0];
  for (const action of history.actions) {
    if (action.kind === "prompt" && size >= share * parts.length) parts.push({ ...history, session, actions: [] });
    if (action.kind === "agent" || action.kind === "model") session = { ...session, [action.kind]: action.name };
    parts.at(-1)?.actions.push(action);
    size += sizeOf(action);
  }
  return parts;
}
