// Plays a suspect history again in a new project, and shrinks it to the fewest actions that still show its finding.
import type { History } from "../../record/actions.js";
import type { Check, HistoryFinding } from "../../record/check.js";
import { needsOwnProject } from "../../record/imported/setting.js";
import { CONVERSATION, type Played, type Recording, type Repeat } from "../../record/recording.js";
import { playRound, type Round, type Stage } from "../stage.js";
import { examine, examineRepeat, isFailure, type Suspect } from "../suspects.js";
import { shrink } from "./shrink.js";

/** Each try takes a host of its own. */
const MOST_TRIES = { fixed: 6, random: 16, imported: 80 };
const MOST_SUSPECTS_OF_A_CHECK = 3;

/** Repeats a check's suspects, the worst first, until one shows again. Adds what came of that to the recording. */
export async function repeatSuspects(
  stage: Stage,
  recording: Recording,
  check: Check,
  suspects: Suspect[],
): Promise<void> {
  for (const suspect of suspects.slice(0, MOST_SUSPECTS_OF_A_CHECK)) {
    if (suspect.isSettled && recording.histories.includes(suspect.histories[0]) && !needsProof(suspect)) return;
    // Tries cost hosts, so a mere warning gets no further one from a check whose last suspect did not show again.
    const wasMisled = recording.repeats.some((repeat) => repeat.check === check.name && !repeat.showedAgain);
    if (wasMisled && !suspect.findings.some(isFailure)) return;
    const repeat = await new Repeater(stage, recording, check, suspect).run();
    const { findings } = examineRepeat(check, repeat, { plugin: recording, baseline: await stage.baseline() });
    recording.repeats.push(repeat);
    if (repeat.showedAgain && findings.length > 0) return;
  }
}

/** A failure comes with a case, which must show it with no other session. Only the first conversation has met none. */
const needsProof = ({ histories: [{ name }], findings }: Suspect): boolean =>
  name !== CONVERSATION && findings.some((finding) => isFailure(finding) && !finding.timed);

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
    const { actions, isImported } = this.#played.history;
    const history = { ...this.#played.history, actions: actions.slice(0, this.#finding.at + 1) };
    const mostTries = MOST_TRIES[isImported ? "imported" : recording.explored ? "random" : "fixed"];
    // Even a warning must not repeat more of a user's session than it needs.
    if ((await this.#shows(history)) && (isFailure(this.#finding) || isImported))
      await shrink(history, mostTries, (smaller) => this.#shows(smaller));
    if (!this.#best) return { check: check.name, histories: this.suspect.histories, showedAgain: false, usual: [] };
    const { histories, rounds } = this.#best;
    recording.events.push(...rounds.flatMap(({ events }) => events));
    const isKnown =
      this.#finding.isCertain || examine(check, histories, (await stage.baseline()).histories).hasBaseline;
    const usual = isKnown ? undefined : await this.#play(histories[0].history, false);
    return { check: check.name, histories, showedAgain: true, usual: usual?.histories ?? [] };
  }

  async #shows(history: History): Promise<boolean> {
    const tried = await this.#play(history, true);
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
    const groups =
      check.isControlAlone || needsOwnProject(history) ? [own, ...controls] : [Object.assign(own, ...controls)];
    const rounds = await Promise.all(groups.map((group) => playRound({ ...stage, hasPlugin }, group)));
    for (const { hostsStarted } of rounds) recording.hostsStarted += hostsStarted;
    const [first, ...rest] = rounds.flatMap(({ histories }) => histories);
    return first && { histories: [first, ...rest], rounds };
  }
}
