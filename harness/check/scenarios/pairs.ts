import type { Action, History } from "../../record/actions.js";
import { ACTIONS, offeredOnly } from "../explore/vocabulary.js";
import { reacts, workingUses } from "../habits.js";
import { defineScenario } from "../scenario.js";

/** Of the plugin's tools, and of its commands. `--explore` takes the rest. */
const MOST_USES = 3;

/** Histories with and without one action that should not matter: a restart, a fork, an undone turn, another session. */
export default defineScenario({
  name: "pairs of histories",
  when: "restart",
  hasBaseline: true,
  async play({ project, playAll, hasPlugin, seen }) {
    if (!seen.histories?.hasHooks) return null;
    const [notes, probe, write] = [ACTIONS.notes, ACTIONS.probe, ACTIONS.write].map((each) =>
      offeredOnly(each, seen.conversation ?? []),
    );
    const { tools, commands } = workingUses(hasPlugin ? seen : {});
    const uses = [...tools.slice(0, MOST_USES), ...commands.slice(0, MOST_USES)];
    const all: Record<string, History> = {};
    const add = (name: string, ...actions: (Action | undefined)[]): void => {
      all[name] = { actions: actions.filter((action) => action !== undefined) };
    };
    for (const [at, use] of [undefined, ...uses].entries()) {
      const after = use ? ` after use ${at}` : "";
      add(`going on${after}`, notes, use, probe);
      add(`a restart${after}`, notes, use, { kind: "restart" }, probe);
      add(`a fork${after}`, notes, use, { kind: "fork" }, probe);
      add(`an undo${after}`, notes, use ?? probe, { kind: "undo" }, probe);
      add(`another session${after}`, use ?? ACTIONS.plain, { kind: "new session" }, notes);
    }
    // A fork and an undo leave the file as it is, so whatever a plugin then says of it may be true.
    if (!hasPlugin || reacts(project.trace)) {
      add("going on after a change", write, probe);
      add("a restart after a change", write, { kind: "restart" }, probe);
      add("another session after a change", write, { kind: "new session" }, notes);
    }
    await playAll(all);
    return null;
  },
});
