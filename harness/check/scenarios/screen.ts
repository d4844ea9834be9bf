import { read, say } from "../../../providers/steps.js";
import type { Fixtures } from "../../driver/fixtures.js";
import type { Project } from "../../driver/project.js";
import type { Tui } from "../../driver/tui.js";
import type { RunningTurn } from "../../driver/turn.js";
import { HostError } from "../../hosts/errors.js";
import type { TuiVisit } from "../../record/seen.js";
import type { Turns } from "../../record/turns.js";
import { FIRST_PROMPT, USER } from "../../record/user.js";
import { defineScenario } from "../scenario.js";

// A toast covers the first rows, so the words that are looked for come further down.
const LAST_WORDS = "Nothing is left to do.";
const REPLY = `${"The build is green.\n\n".repeat(4)}${LAST_WORDS}`;

/** A turn in the TUI, started as users start it. */
export default defineScenario({
  name: "a turn in the TUI",
  isUntouched: true,
  when: "last",
  failsCheck: "keeps the screen",
  async play({ project, turns, turnsIn, fixtures, open, afterUse }) {
    if (project.tuiPlugins.length === 0 && (await afterUse()).every(({ toasts }) => toasts.length === 0)) return null;
    const visit = await visitTui(project, turns, fixtures);
    if (!visit.failure && visit.strayOutput.length === 0) return { visit };
    // A TUI takes seconds to start, so it is tried without the plugin only when there is something to compare.
    const bare = await open({ subject: false });
    return { visit, withoutPlugin: await visitTui(bare, turnsIn(bare), fixtures) };
  },
});

async function visitTui(project: Project, turns: Turns, { settle, blocked }: Fixtures): Promise<TuiVisit> {
  const session = await turns.session();
  let tui: Tui | undefined;
  let failure: string | undefined;
  try {
    tui = await session.tui({ alone: true });
    // A plugin may open a dialog of its own, at the start or after a turn.
    await tui.press("escape");
    const running = tui.start(FIRST_PROMPT, turns.script([read(`${project.directory}/${USER.file}`), say(REPLY)]));
    void allowAll(running, tui);
    const turn = await turns.finish(session, running.done);
    if (!turn?.text.includes(LAST_WORDS) && !tui.screen().includes(LAST_WORDS)) {
      blocked('Not judged: the turn in the TUI did not end with the scripted reply. See the check "keeps the turn".');
    }
    await tui.press("escape");
    await tui.until(LAST_WORDS);
    await settle();
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    failure = error.message;
  } finally {
    // Whether the plugin lets the host end is the business of "cleans up".
    await tui?.quit().catch(() => {});
  }
  return { plugins: tui?.plugins ?? [], strayOutput: tui?.strayOutput ?? [], failure };
}

async function allowAll(running: RunningTurn, tui: Tui): Promise<void> {
  try {
    while (await running.permission()) await tui.answer("once");
  } catch {
    // The turn has ended, or will fail for the same cause.
  }
}
