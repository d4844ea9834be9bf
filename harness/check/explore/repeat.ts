// Plays a suspect history again in a new project, and shrinks it to the fewest actions that still show its finding.
import { type Action, type History, isPlayable } from "../../record/actions.js";
import type { Check, HistoryFinding } from "../../record/check.js";
import type { Played, Recording, Repeat } from "../../record/recording.js";
import { playRound, type Round, type Stage } from "../stage.js";
import { examine, examineRepeat, isFailure, type Suspect } from "../suspects.js";

/** Each try takes a host of its own. */
const MOST_TRIES = { fixed: 6, random: 16 };
const MOST_SUSPECTS_OF_A_CHECK = 3;

/** Repeats a check's suspects, the worst first, until one shows again. Adds what came of that to the recording. */
export async function repeatSuspects(
  stage: Stage,
  recording: Recording,
  check: Check,
  suspects: Suspect[],
): Promise<void> {
  for (const suspect of suspects.slice(0, MOST_SUSPECTS_OF_A_CHECK)) {
    if (suspect.isSettled && recording.histories.includes(suspect.histories[0])) return;
    const repeat = await new Repeater(stage, recording, check, suspect).run();
    const { findings } = examineRepeat(check, repeat, await stage.baseline());
    recording.repeats.push(repeat);
    if (repeat.showedAgain && findings.length > 0) return;
  }
}

interface Try {
  histories: Suspect["histories"];
  rounds: Round[];
}

class Repeater {
  readonly #played: Played;
  readonly #finding: HistoryFinding;
  /** The shortest try that showed it. */
  #best?: Try;

  constructor(
    private readonly stage: Stage,
    private readonly recording: Recording,
    private readonly check: Check,
    private readonly suspect: Suspect,
  ) {
    [this.#played] = suspect.histories;
    this.#finding = suspect.findings[0] as HistoryFinding;
  }

  async run(): Promise<Repeat> {
    const { check, stage, recording } = this;
    const actions = this.#played.history.actions.slice(0, this.#finding.at + 1);
    if ((await this.#shows(actions)) && isFailure(this.#finding) && actions.length > 1) await this.#shrink(actions);
    if (!this.#best) return { check: check.name, histories: this.suspect.histories, showedAgain: false, usual: [] };
    const { histories, rounds } = this.#best;
    recording.events.push(...rounds.flatMap(({ events }) => events));
    const isKnown =
      this.#finding.isCertain || examine(check, histories, (await stage.baseline()).histories).hasBaseline;
    const usual = isKnown ? undefined : await this.#play(histories[0].history, false);
    return { check: check.name, histories, showedAgain: true, usual: usual?.histories ?? [] };
  }

  async #shrink(actions: Action[]): Promise<void> {
    const { default: fc } = await import("fast-check");
    let left = MOST_TRIES[this.recording.explored ? "random" : "fixed"];
    const holds = async (some: Action[]) =>
      some.length < actions.length && !(isPlayable(some) && left-- > 0 && (await this.#shows(some)));
    await fc.check(fc.asyncProperty(fc.subarray(actions, { minLength: 1 }), holds), {
      examples: [[actions]],
      numRuns: 1,
    });
  }

  async #shows(actions: Action[]): Promise<boolean> {
    const tried = await this.#play({ ...this.#played.history, actions }, true);
    const [found] = tried ? examine(this.check, tried.histories, []).findings : [];
    const shows = found !== undefined && (isFailure(found) || !isFailure(this.#finding));
    if (shows) this.#best = tried;
    return shows;
  }

  /** With its control, twice, so that noise is told from change. */
  async #play(history: History, hasPlugin: boolean): Promise<Try | undefined> {
    const { check, stage, recording } = this;
    const control = check.control?.(history);
    if (check.control && !control) return undefined;
    const own = { [this.#played.name]: history };
    const controls: Record<string, History>[] = control ? [{ control }, { "control again": control }] : [];
    const groups = check.isControlAlone ? [own, ...controls] : [Object.assign(own, ...controls)];
    const rounds = await Promise.all(groups.map((group) => playRound({ ...stage, hasPlugin }, group)));
    for (const { hostsStarted } of rounds) recording.hostsStarted += hostsStarted;
    const [first, ...rest] = rounds.flatMap(({ histories }) => histories);
    return first && { histories: [first, ...rest], rounds };
  }
}
